%% @doc The change log on disk. docs/live-programming.md gives the format.
%%
%% Each run appends to a file of its own and holds a lock on it, so two VMs can share a package. A record is one line of
%% JSON, written by one call and led by a line break: a line that a crash has cut short does not parse, and spoils no
%% other.
-module(beamtalk_journal).

-export([create_table/0, new/1, place/1, write/2, close/0, settle/2, read/1]).
-export_type([journal/0]).

-opaque journal() :: {Root :: binary(), File :: binary()}.

-define(FORMAT, 1).

%% So many of the newest runs stay for their history when nothing in them is pending.
-define(RUNS_KEPT, 50).

-define(WORDS, #{
    kind => [instance, class, 'remove-method', 'new-class', 'remove-class', definition, 'built-class'],
    side => [instance, class, nil],
    intent => [durable, ephemeral],
    author => [human, agent],
    status => [flushed, replaced, replayed, discarded, cleared]
}).

%% @doc The calling process owns the table, which keeps the lock.
-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

%% @doc Names this run's file, which is made with its first record.
-spec new(Root :: binary()) -> journal().
new(Root) ->
    Name = io_lib:format("~16..0b-~s.jsonl", [os:system_time(microsecond), os:getpid()]),
    {Root, filename:join(folder(Root), list_to_binary(Name))}.

folder(Root) -> filename:join(beamtalk_paths:state_folder(Root), <<"changes">>).

%% @doc Where to write the next entry.
-spec place(journal() | none) -> {File :: binary(), Id :: non_neg_integer()} | none.
place(none) -> none;
place({_Root, File}) -> {File, erlang:unique_integer([positive, monotonic])}.

-spec write(journal(), #{written_to := {binary(), non_neg_integer()}, _ => _}) -> ok | {error, term()}.
write({Root, _}, #{file := Path, written_to := {File, Id}} = Entry) ->
    Fields = maps:with([kind, class, side, selector, intent, author, time, source, base, flushable, clean], Entry),
    append(File, line(maps:merge(Fields#{id => Id, file => relative(Path, Root)}, displaced(Entry))), Root).

displaced(#{remains := #{displaced := Entries}}) ->
    #{displaced => [[filename:basename(File), Id] || #{written_to := {File, Id}} <- Entries]};
displaced(_Entry) ->
    #{}.

%% The file stays open for a run of changes.
append(File, Line, Root) ->
    case get(?MODULE) of
        {File, Device} ->
            file:write(Device, Line);
        _ ->
            close(),
            case open(File, Root) of
                {ok, Device} ->
                    put(?MODULE, {File, Device}),
                    file:write(Device, Line);
                {error, _} = Error ->
                    Error
            end
    end.

open(File, Root) ->
    case filelib:is_regular(File) orelse create(File, Root) of
        {error, _} = Error -> Error;
        _ -> file:open(File, [append, raw])
    end.

create(File, Root) ->
    case beamtalk_paths:make_state_folder(Root) of
        {ok, _} ->
            case filelib:ensure_dir(File) of
                ok -> lock(file:write_file(File, <<>>, [append, raw]), File);
                Error -> Error
            end;
        Error ->
            Error
    end.

lock(ok, File) -> ets:insert(?MODULE, {lock, beamtalk_runtime_nif:lock_file(File)});
lock(Error, _File) -> Error.

%% @doc Closes the file that this process has been writing, and has it synced in the background. The next record makes
%% it again if it has been deleted.
-spec close() -> ok.
close() ->
    case erase(?MODULE) of
        {File, Device} ->
            _ = file:close(Device),
            _ = spawn(fun() -> lists:foreach(fun beamtalk_file_writer:sync/1, [File, filename:dirname(File)]) end),
            ok;
        undefined ->
            ok
    end.

%% @doc Records the end of entries in the files that hold them. If that fails, the next run offers them once more.
-spec settle([{binary(), non_neg_integer()}], beamtalk_change_log:status()) -> ok.
settle(Places, Status) ->
    Write = fun(File, Ids) ->
        case filelib:is_regular(File) of
            true -> file:write_file(File, line(#{ids => Ids, status => Status}), [append, raw]);
            false -> ok
        end
    end,
    maps:foreach(Write, maps:groups_from_list(fun({File, _}) -> File end, fun({_, Id}) -> Id end, Places)).

line(Fields) -> [$\n, beamtalk_json:generate(Fields#{format => ?FORMAT})].

%% @doc The entries of every run that has ended, oldest first. Deletes the files of old runs that have nothing pending.
-spec read(Root :: binary()) -> [map()].
read(Root) ->
    Folder = folder(Root),
    Names = lists:reverse(lists:sort(filelib:wildcard("*.jsonl", unicode:characters_to_list(Folder)))),
    Files = [filename:join(Folder, Name) || Name <- Names],
    Ended = [File || File <- Files, not beamtalk_runtime_nif:is_file_locked(File)],
    Runs = [read_run(File, Age > ?RUNS_KEPT, Root) || {Age, File} <- lists:enumerate(Ended)],
    lists:sort(fun(#{time := A}, #{time := B}) -> A =< B end, lists:append(lists:reverse(Runs))).

read_run(File, IsOld, Root) ->
    case file:read_file(File) of
        {ok, Text} ->
            Lines = binary:split(Text, <<"\n">>, [global]),
            Records = [Record || Line <- Lines, {ok, #{} = Record} <- [beamtalk_runtime_nif:json_parse(Line)]],
            case [Format || #{<<"format">> := Format} <- Records, Format =/= ?FORMAT] of
                [] -> keep_or_delete(File, entries(Records, File, Root), IsOld);
                _ -> skip(File, "a newer version of Beamtalk wrote it")
            end;
        {error, Reason} ->
            skip(File, file:format_error(Reason))
    end.

skip(File, Why) ->
    beamtalk_warnings:warn(["Cannot read the change log ", File, ": ", Why]),
    [].

keep_or_delete(File, Entries, IsOld) ->
    Pending = [Entry || #{status := pending} = Entry <- Entries],
    Pid = lists:last(binary:split(filename:basename(File, ".jsonl"), <<"-">>)),
    beamtalk_file_writer:delete_drafts(lists:usort([Path || #{file := Path} <- Pending, Path =/= nil]), Pid),
    case IsOld andalso Pending =:= [] of
        true ->
            _ = file:delete(File),
            [];
        false ->
            Entries
    end.

entries(Records, File, Root) ->
    Statuses = maps:from_list([
        {Id, Status}
     || #{<<"ids">> := Ids} = Record <- Records, is_list(Ids), Status <- word(status, Record), Id <- Ids
    ]),
    [
        Entry#{status => Status, written_to => {File, Id}, displaced_places => displaced_places(Record, Root)}
     || #{<<"id">> := Id} = Record <- lists:uniq(Records),
        Status <- [maps:get(Id, Statuses, pending)],
        Status =/= cleared,
        Entry <- entry(Record, Root)
    ].

displaced_places(#{<<"displaced">> := Places}, Root) when is_list(Places) ->
    [{filename:join(folder(Root), Name), Id} || [Name, Id] <- Places, is_binary(Name)];
displaced_places(_Record, _Root) ->
    [].

%% No entry for a record with a part missing or of the wrong type.
entry(#{<<"class">> := Class, <<"time">> := Time} = Record, Root) when is_integer(Time), is_binary(Class) ->
    [
        #{
            kind => Kind, class => Name, side => Side, selector => Selector, intent => Intent, author => Author,
            time => Time, source => Source, base => Base, file => absolute(Path, Root),
            flushable => maps:get(<<"flushable">>, Record, false) =:= true,
            clean => maps:get(<<"clean">>, Record, false) =:= true
        }
     || Kind <- word(kind, Record),
        Side <- word(side, Record),
        Intent <- word(intent, Record),
        Author <- word(author, Record),
        Name <- name(class, Record),
        Selector <- name(selector, Record),
        Source <- text(source, Record),
        Base <- text(base, Record),
        Path <- text(file, Record)
    ];
entry(_Record, _Root) ->
    [].

text(Key, Record) -> [Text || Text <- [maps:get(atom_to_binary(Key), Record, nil)], is_binary(Text) or (Text =:= nil)].

word(Key, Record) ->
    [Word || Text <- text(Key, Record), Word <- map_get(Key, ?WORDS), lists:member(Text, [Word, atom_to_binary(Word)])].

name(Key, Record) ->
    case text(Key, Record) of
        [nil] -> [nil];
        Texts -> [binary_to_atom(Text) || Text <- Texts, byte_size(Text) =< 255]
    end.

%% Files are named from the root, so a package can be moved with its log.
relative(nil, _Root) -> nil;
relative(Path, Root) -> beamtalk_paths:relative(Path, Root).

absolute(nil, _Root) -> nil;
absolute(Path, Root) -> filename:join(Root, Path).
