%% @doc Works out what a flush would do to one file, or why it must not touch it. Writes nothing.
-module(beamtalk_flush_plan).

-export([for_file/2, edited/2]).

-type entry() :: beamtalk_change_log:entry().
-type conflict() :: #{file := binary(), seqs := [non_neg_integer()], reason := binary(), detail := binary()}.

%% @doc `Entries' has at most one for each method. A plan lists those that make a difference to the file.
-spec for_file(binary(), [entry(), ...]) ->
    {write, beamtalk_file_writer:write(), [entry()]} | unchanged | {conflict, conflict()}.
for_file(Path, Entries) ->
    {Whole, Methods} = lists:partition(fun(#{side := Side}) -> Side =:= nil end, Entries),
    try plan(Path, file:read_file(Path), Whole, Methods) of
        {Same, Same, _} -> unchanged;
        {Old, New, Written} -> {write, {Path, Old, New}, Written}
    catch
        throw:{conflict, Reason, Detail} -> {conflict, conflict(Path, Entries, Reason, Detail)}
    end.

%% @doc The conflict of a file that changed while the flush was under way.
-spec edited(binary(), [entry()]) -> conflict().
edited(Path, Entries) -> conflict(Path, Entries, external_edit, "The file changed during the flush.").

plan(_Path, {error, enoent}, [#{kind := 'remove-class'} | _], _Methods) ->
    {absent, absent, []};
plan(_Path, {ok, Text}, [#{kind := 'remove-class', base := Digest} = Entry | _], _Methods) ->
    beamtalk_saved:digest(Text) =:= Digest orelse
        refuse(external_edit, "The file has changed since its class was removed."),
    {Text, absent, [Entry]};
plan(Path, {error, enoent}, [#{kind := 'new-class', source := Source} = Entry | _], Methods) ->
    {New, Written} = edit(Path, Source, Methods),
    {absent, New, [Entry | Written]};
plan(_Path, _Exists, [#{kind := 'new-class'} | _], _Methods) ->
    refuse(target_exists, "A file has been made at the path of the new class.");
plan(Path, Read, [], Methods) ->
    case {Read, beamtalk_change_log:unwritten(Path)} of
        {_, {ok, _}} ->
            refuse(source_file_unreadable, "The class is new: flush the whole class, which makes its file.");
        {{error, Reason}, none} ->
            refuse(source_file_unreadable, ["The file cannot be read: ", file:format_error(Reason), "."]);
        {{ok, Text}, none} ->
            {New, Written} = edit(Path, Text, Methods),
            {Text, New, Written}
    end.

edit(_Path, Text, []) ->
    {Text, []};
edit(Path, Text, [#{class := Name} | _] = Entries) ->
    case beamtalk_saved:parse(Path, Text) of
        #{outline := #{classes := [#{name := Name} = Class]}} = File ->
            Needed = [Entry || Entry <- Entries, is_needed(Entry, File)],
            Changes = [{beamtalk_method_id:from(Entry), wanted(Entry)} || Entry <- Needed],
            New = beamtalk_source_edit:rewrite(File, Class, Changes),
            verify(File, Changes, beamtalk_saved:parse(Path, New)),
            {New, Needed};
        #{outline := broken} ->
            refuse_edited(Entries, Text, "The file has been edited and does not parse.");
        _ ->
            refuse_edited(Entries, Text, ["The file no longer defines ", atom_to_binary(Name), "."])
    end.

is_needed(#{base := Base} = Entry, #{text := Text} = File) ->
    Key = beamtalk_method_id:from(Entry),
    {OnDisk, _} = beamtalk_saved:method(File, Key),
    case {beamtalk_method_text:is_same(OnDisk, wanted(Entry)), beamtalk_method_text:is_same(OnDisk, Base)} of
        {true, _} -> false;
        {false, true} -> true;
        {false, false} when map_get(clean, Entry) -> false;
        {false, false} ->
            Detail = [beamtalk_change_log:describe(Key), " has been edited on disk since it was changed."],
            refuse_edited([Entry], Text, Detail)
    end.

%% A generated method has no text: it comes back when the written one is cut out.
wanted(#{source := <<>>}) -> nil;
wanted(#{source := Source}) -> Source.

%% The new text is read back, so a layout that the edit does not fit gives a conflict and never a damaged file.
verify(#{outline := Before, methods := Old}, Changes, #{outline := After, methods := New}) ->
    Sources = fun(Methods) -> maps:map(fun(_Key, #{source := Source}) -> Source end, Methods) end,
    Expected = maps:merge(Sources(Old), maps:from_list(Changes)),
    Found = Sources(New),
    IsRight = fun(Key) -> beamtalk_method_text:is_same(maps:get(Key, Expected, nil), maps:get(Key, Found, nil)) end,
    (After =/= broken andalso shape(After) =:= shape(Before) andalso
        lists:all(IsRight, maps:keys(maps:merge(Expected, Found)))) orelse
        refuse(external_edit, "The change does not fit the file's layout. Give each member lines of its own.").

shape(#{classes := Classes, extensions := Extensions, aliases := Aliases}) ->
    Fields = [Name || #{fields := Own, class_vars := Shared} <- Classes, #{name := Name} <- Own ++ Shared],
    {Fields, [Source || #{source := Source} <- Extensions], length(Aliases)}.

-spec refuse_edited([entry()], binary(), unicode:chardata()) -> no_return().
refuse_edited(Entries, Text, Detail) ->
    case [Entry || #{base_end := End} = Entry <- Entries, End > byte_size(Text)] of
        [] -> refuse(external_edit, Detail);
        _ -> refuse(span_out_of_range, Detail)
    end.

-spec refuse(atom(), unicode:chardata()) -> no_return().
refuse(Reason, Detail) -> throw({conflict, Reason, Detail}).

conflict(Path, Entries, Reason, Detail) ->
    #{
        file => Path,
        seqs => [Seq || #{seq := Seq} <- Entries],
        reason => atom_to_binary(Reason),
        detail => unicode:characters_to_binary(Detail)
    }.
