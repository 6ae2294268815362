%% @doc Writes pending changes to their files: all that are chosen or, if any file is in conflict, none.
-module(beamtalk_flush).
-behaviour(beamtalk_commit).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([flush/2, diff/0, committed/1, autoflush/0, set_autoflush/1]).
-export_type([filter/0]).

%% An entry must have one of the listed values for each key.
-type filter() :: #{class | selector | side | kind | author | file => [term()]}.

%% @doc Answers a FlushResult. The files of removed classes are deleted only if `Confirmed'.
-spec flush(filter(), Confirmed :: boolean()) -> map().
flush(Filter, Confirmed) ->
    Checkout = beamtalk_checkout:current(),
    beamtalk_change_queue:run(fun() ->
        Pending = beamtalk_change_log:pending(),
        write(Checkout, placed(Checkout, choose(Pending, Filter)), Pending, Confirmed)
    end).

%% @doc What a flush of everything would do, as a patch. Raises if a file is in conflict.
-spec diff() -> binary().
diff() ->
    Checkout = beamtalk_checkout:current(),
    beamtalk_change_queue:run(fun() ->
        Plans = plans(Checkout, by_file(placed(Checkout, choose(beamtalk_change_log:pending(), #{})))),
        Conflicts = [[File, ": ", Detail] || {conflict, #{file := File, detail := Detail}, _} <- Plans],
        Conflicts =:= [] orelse beamtalk_workspace_error:raise(flush_conflict, lists:join($\n, Conflicts)),
        Name = fun(File) -> beamtalk_paths:relative(File, beamtalk_checkout:root(Checkout)) end,
        iolist_to_binary([beamtalk_unified_diff:of_file(Name(File), Old, New) || {write, {File, Old, New}, _} <- Plans])
    end).

placed(Checkout, Entries) ->
    {Placed, Others} = beamtalk_checkout:place(Checkout, Entries),
    warn_of_unflushable(lists:filter(fun is_dirty/1, Others)),
    Placed.

by_file(Entries) -> maps:groups_from_list(fun(#{target := File}) -> File end, Entries).

plans(Checkout, ByFile) ->
    [
        beamtalk_checkout:call(Checkout, beamtalk_flush_plan, for_file, [File, Own])
     || {File, Own} <- lists:sort(maps:to_list(ByFile))
    ].

-spec autoflush() -> boolean().
autoflush() -> beamtalk_change_log:setting(autoflush, false).

-spec set_autoflush(boolean()) -> ok.
set_autoflush(IsOn) -> beamtalk_change_log:set(autoflush, IsOn).

%% @doc The autoflush. A flush that fails here does not fail the change.
-spec committed(beamtalk_commit:event()) -> ok.
committed(#{methods := Methods, defined := Classes}) ->
    case autoflush() of
        true -> lists:foreach(fun flush_latest/1, [{Class, nil, nil} || Class <- Classes] ++ Methods);
        false -> ok
    end.

flush_latest({Class, Side, Selector} = Id) ->
    Pending = beamtalk_change_log:pending(Class),
    case lists:reverse([Entry || Entry <- Pending, beamtalk_method_id:from(Entry) =:= Id]) of
        [#{intent := durable, flushable := true} = Entry | _] ->
            Change = beamtalk_change_log:describe(Entry),
            Warn = fun(Why) -> beamtalk_warnings:warn([Change, " was not flushed: ", Why]) end,
            {Chosen, _} = beamtalk_checkout:place(own, choose(Pending, #{side => [Side], selector => [Selector]})),
            try write(own, Chosen, Pending, false) of
                #{conflicts := [#{detail := Detail}]} -> Warn(Detail);
                _ -> ok
            catch
                error:#{error := Error} -> Warn(beamtalk_error:format(Error))
            end;
        _ ->
            ok
    end.

write(Checkout, Chosen, Pending, Confirmed) ->
    IsUnconfirmed = fun(#{kind := Kind}) -> Kind =:= 'remove-class' andalso not Confirmed end,
    {Skipped, Allowed} = lists:partition(IsUnconfirmed, Chosen),
    Entries = without_half_moves(
        Allowed, choose(Pending, #{kind => ['remove-class']}) -- [maps:remove(target, Each) || Each <- Allowed]
    ),
    ByFile = by_file(Entries),
    Plans = plans(Checkout, ByFile),
    Writes = [Write || {write, Write, _} <- Plans],
    case [Conflict || {conflict, Conflict, _} <- Plans] of
        [] ->
            case beamtalk_checkout:call(Checkout, beamtalk_file_writer, write_all, [Writes]) of
                ok ->
                    Changed = [Entry || {write, _, Written} <- Plans, Entry <- Written],
                    beamtalk_change_queue:complete(
                        [
                            fun() ->
                                fun() ->
                                    note([Write || Checkout =:= own, Write <- Writes], Changed, Pending, Entries)
                                end
                            end
                        ]
                    ),
                    Files = [File || {File, _, _} <- Writes],
                    Files =/= [] andalso beamtalk_system_events:publish('FlushCompleted', #{files => Files}),
                    result(Changed, Files, Skipped, []);
                {changed, Files} ->
                    result([], [], Skipped, [beamtalk_flush_plan:edited(File, map_get(File, ByFile)) || File <- Files])
            end;
        Conflicts ->
            %% The user now knows of these edits, so patching again replaces them.
            Edits = lists:append([Own || {conflict, _, Own} <- Plans]),
            lists:foreach(fun({Id, Text}) -> beamtalk_originals:note_seen(Id, Text) end, Edits),
            result([], [], Skipped, Conflicts)
    end.

%% A class in two files would not build.
without_half_moves(Entries, RemovalsLeft) ->
    Moves = [
        {Class, Old}
     || #{class := Class, file := Old, flushable := true} <- RemovalsLeft,
        lists:any(fun(#{class := Own, kind := Kind}) -> {Own, Kind} =:= {Class, 'new-class'} end, Entries),
        filelib:is_file(Old)
    ],
    Warn = fun({Class, Old}) ->
        Why = [" was not flushed, since ", Old, " still defines it. Workspace flushIncludingDestructive moves it"],
        beamtalk_warnings:warn([beamtalk_class_name:text(Class), Why])
    end,
    lists:foreach(Warn, Moves),
    [Entry || #{class := Class} = Entry <- Entries, not lists:keymember(Class, 1, Moves)].

%% Of the durable entries for one method only the last counts, whether or not the filter takes it.
choose(Pending, Filter) ->
    Latest = maps:from_list([{beamtalk_change_log:subject(Entry), Entry} || #{intent := durable} = Entry <- Pending]),
    Wanted = fun(Entry) -> lists:all(fun({Key, Values}) -> has(Key, Entry, Values) end, maps:to_list(Filter)) end,
    lists:sort(fun(#{seq := A}, #{seq := B}) -> A =< B end, lists:filter(Wanted, maps:values(Latest))).

has(file, #{file := File}, Files) when is_binary(File) ->
    lists:member(beamtalk_paths:real(File), lists:map(fun beamtalk_paths:real/1, Files));
has(Key, Entry, Values) ->
    lists:member(map_get(Key, Entry), Values).

note(Writes, Changed, Pending, Entries) ->
    beamtalk_loaded_files:flushed(Writes),
    Methods = [Entry || #{side := Side} = Entry <- Changed, Side =/= nil],
    See = fun(Entry) ->
        beamtalk_originals:note_seen(beamtalk_method_id:from(Entry), beamtalk_flush_plan:text(Entry))
    end,
    lists:foreach(See, Methods),
    settle(Pending, Entries).

settle(Pending, Written) ->
    Keys = maps:from_keys(lists:map(fun beamtalk_change_log:subject/1, Written), true),
    Done = [Entry || #{intent := durable} = Entry <- Pending, is_map_key(beamtalk_change_log:subject(Entry), Keys)],
    beamtalk_change_log:settle(Done, flushed).

is_dirty(Entry) -> not map_get(clean, beamtalk_change_entry:compare(Entry)).

warn_of_unflushable([]) ->
    ok;
warn_of_unflushable(Entries) ->
    Changes = lists:join(", ", lists:map(fun beamtalk_change_log:describe/1, Entries)),
    beamtalk_warnings:warn(["Not flushed, having no place in a file of the workspace's package: ", Changes]).

result(Written, Files, Skipped, Conflicts) ->
    #{
        ?TAG => 'FlushResult',
        flushed => length(Written),
        newClasses => length([Entry || #{kind := 'new-class'} = Entry <- Written]),
        removedClasses => length([Entry || #{kind := 'remove-class'} = Entry <- Written]),
        files => Files,
        skipped => [
            #{class => beamtalk_class_name:text(Class), reason => <<"destructive">>, seq => Seq}
         || #{class := Class, seq := Seq} <- Skipped
        ],
        conflicts => Conflicts
    }.
