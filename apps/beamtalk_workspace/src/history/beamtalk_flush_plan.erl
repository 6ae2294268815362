%% @doc Works out what a flush would do to one file, or why it must not touch it. Writes nothing.
-module(beamtalk_flush_plan).

-export([for_file/2, edited/2, text/1]).

-type entry() :: beamtalk_change_log:entry().
-type conflict() :: #{file := binary(), seqs := [non_neg_integer()], reason := binary(), detail := binary()}.

%% @doc `Entries' has at most one for each method. A plan lists those that make a difference to the file. A conflict
%% comes with the edits on disk that it tells of.
-spec for_file(binary(), [entry(), ...]) ->
    {write, beamtalk_file_writer:write(), [entry()]}
    | unchanged
    | {conflict, conflict(), [{beamtalk_method_id:id(), binary() | nil}]}.
for_file(Path, Entries) ->
    {Whole, Methods} = lists:partition(fun(#{side := Side}) -> Side =:= nil end, Entries),
    try plan(Path, file:read_file(Path), Whole, Methods) of
        {Same, Same, _} -> unchanged;
        {Old, New, Written} -> {write, {Path, Old, New}, Written}
    catch
        throw:{conflict, Reason, Detail, Edits} -> {conflict, conflict(Path, Entries, Reason, Detail), Edits}
    end.

%% @doc The conflict of a file that changed while the flush was under way.
-spec edited(binary(), [entry()]) -> conflict().
edited(Path, Entries) -> conflict(Path, Entries, external_edit, "The file changed during the flush.").

plan(_Path, {error, enoent}, [#{kind := 'remove-class'} | _], _Methods) ->
    {absent, absent, []};
plan(_Path, {ok, Text}, [#{kind := 'remove-class', base := Digest} = Entry | _], _Methods) ->
    beamtalk_saved:digest(Text) =:= Digest orelse
        refuse(external_edit, "The file has changed since its class was loaded. Load it and remove the class again."),
    {Text, absent, [Entry]};
plan(Path, {error, enoent}, [#{kind := 'new-class', source := Source} = Entry | _], Methods) ->
    {New, Written} = edit(Path, Source, Methods),
    {absent, New, [Entry | Written]};
plan(Path, Read, [#{kind := 'new-class', source := Source} | _], Methods) ->
    %% A flush may have been killed after it wrote the file.
    {New, _} = edit(Path, Source, Methods),
    Read =:= {ok, New} orelse refuse(target_exists, "A file has been made at the path of the new class."),
    {New, New, []};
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
            check_not_edited(Needed, File),
            Changes = [{beamtalk_method_id:from(Entry), text(Entry)} || Entry <- Needed],
            New = beamtalk_source_edit:rewrite(File, Class, Changes),
            Rewritten = beamtalk_saved:parse(Path, New),
            verify(File, Changes, Rewritten),
            check_compiles(Path, Text, New),
            check_fields(Class, maps:with([Id || {Id, _} <- Changes], map_get(methods, Rewritten))),
            {New, Needed};
        #{outline := broken} ->
            refuse_edited(Entries, Text, "The file has been edited and does not parse.", []);
        _ ->
            refuse_edited(Entries, Text, ["The file no longer defines ", beamtalk_class_name:text(Name), "."], [])
    end.

%% A change that ends where it began leaves the disk its own way.
is_needed(#{base := Base} = Entry, File) ->
    not lists:any(fun(Text) -> beamtalk_method_text:is_same(Text, text(Entry)) end, [Base, on_disk(Entry, File)]).

on_disk(Entry, File) -> element(1, beamtalk_saved:method(File, beamtalk_method_id:from(Entry))).

check_not_edited(Entries, #{text := Text} = File) ->
    case [Entry || #{base := Base} = Entry <- Entries, not beamtalk_method_text:is_same(Base, on_disk(Entry, File))] of
        [] ->
            ok;
        Edited ->
            Edits = [{beamtalk_method_id:from(Entry), on_disk(Entry, File)} || Entry <- Edited],
            Detail = [[beamtalk_method_id:describe(Id), " has been edited on disk. "] || {Id, _} <- Edits],
            WaysOut = "Patch again to keep your version, or reload to keep the file's.",
            refuse_edited(Edited, Text, [Detail, WaysOut], Edits)
    end.

%% @doc What the file is to have for an entry's method. A generated method comes back when the written one is cut out.
-spec text(entry()) -> binary() | nil.
text(#{source := <<>>}) -> nil;
text(#{source := Source}) -> Source.

%% A method may use what an edit elsewhere in the file has taken away. Errors that the file has anyway are its author's.
check_compiles(_Path, Same, Same) ->
    ok;
check_compiles(Path, Old, New) ->
    Errors = errors(Path, New),
    case Errors =/= [] andalso Errors -- errors(Path, Old) of
        [Message | _] -> refuse(external_edit, ["With the changes, the file would not compile: ", Message]);
        _ -> ok
    end.

%% A method that names a field which its class lacks compiles, and fails when it runs.
check_fields(#{name := Class, fields := Declared}, Methods) ->
    Names = fun(Fields) -> [Name || #{name := Name} <- Fields] end,
    Gone = Names(beamtalk_class_table:variables(Class, instance)) -- Names(Declared),
    Uses = [
        [beamtalk_method_id:describe(Id), " uses ", atom_to_binary(Name), ", which the file no longer declares."]
     || {{_, instance, _} = Id, #{reads := Reads, writes := Writes}} <- maps:to_list(Methods),
        {Name, _Line} <- Reads ++ Writes,
        lists:member(Name, Gone -- Names(beamtalk_class:fields(beamtalk_class:superclass(Class))))
    ],
    case Uses of
        [Use | _] -> refuse(external_edit, Use);
        [] -> ok
    end.

errors(Path, Text) ->
    Options = (beamtalk_project:compile_options(Path, Text))#{file => Path},
    [Message || #{severity := error, message := Message} <- beamtalk_live_compiler:check(Text, Options)].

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

-spec refuse_edited([entry()], binary(), unicode:chardata(), list()) -> no_return().
refuse_edited(Entries, Text, Detail, Edits) ->
    case [Entry || #{base_end := End} = Entry <- Entries, End > byte_size(Text)] of
        [] -> throw({conflict, external_edit, Detail, Edits});
        _ -> throw({conflict, span_out_of_range, Detail, Edits})
    end.

-spec refuse(atom(), unicode:chardata()) -> no_return().
refuse(Reason, Detail) -> throw({conflict, Reason, Detail, []}).

conflict(Path, Entries, Reason, Detail) ->
    #{
        file => Path,
        seqs => [Seq || #{seq := Seq} <- Entries],
        reason => atom_to_binary(Reason),
        detail => unicode:characters_to_binary(Detail)
    }.
