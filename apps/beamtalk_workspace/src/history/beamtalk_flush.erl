%% @doc Writes pending changes to their files: all that are chosen or, if any file is in conflict, none.
-module(beamtalk_flush).

-export([flush/2, after_change/1, autoflush/0, set_autoflush/1]).
-export_type([filter/0]).

%% An entry must have one of the listed values for each key.
-type filter() :: #{class | selector | side | kind | author | file => [term()]}.

%% @doc Answers a FlushResult. The files of removed classes are deleted only if `Confirmed'.
-spec flush(filter(), Confirmed :: boolean()) -> map().
flush(Filter, Confirmed) ->
    beamtalk_change_queue:run(fun() ->
        Pending = beamtalk_change_log:pending(),
        warn_of_unflushable([Entry || #{flushable := false} = Entry <- choose(Pending, Filter), is_dirty(Entry)]),
        write(Pending, Filter, Confirmed)
    end).

-spec autoflush() -> boolean().
autoflush() -> beamtalk_change_log:setting(autoflush, false).

-spec set_autoflush(boolean()) -> ok.
set_autoflush(IsOn) -> beamtalk_change_log:set(autoflush, IsOn).

%% @doc Called in the change queue with each new entry. A flush that fails here does not fail the change.
-spec after_change(beamtalk_change_log:entry()) -> ok.
after_change(#{intent := durable, flushable := true, class := Class, side := Side, selector := Selector} = Entry) ->
    Warn = fun(Why) -> beamtalk_warnings:warn([beamtalk_change_log:describe(Entry), " was not flushed: ", Why]) end,
    Filter = #{side => [Side], selector => [Selector]},
    try autoflush() andalso write(beamtalk_change_log:pending(Class), Filter, false) of
        #{conflicts := [#{detail := Detail}]} -> Warn(Detail);
        _ -> ok
    catch
        error:#{error := Error} -> Warn(beamtalk_error:format(Error))
    end;
after_change(_Entry) ->
    ok.

write(Pending, Filter, Confirmed) ->
    Chosen = [Entry || #{flushable := true} = Entry <- choose(Pending, Filter), is_still_its_file(Entry)],
    IsUnconfirmed = fun(#{kind := Kind}) -> Kind =:= 'remove-class' andalso not Confirmed end,
    {Skipped, Entries} = lists:partition(IsUnconfirmed, Chosen),
    ByFile = maps:groups_from_list(fun(#{file := File}) -> File end, Entries),
    Plans = [beamtalk_flush_plan:for_file(File, Own) || {File, Own} <- lists:sort(maps:to_list(ByFile))],
    Writes = [Write || {write, Write, _} <- Plans],
    case [Conflict || {conflict, Conflict} <- Plans] of
        [] ->
            case beamtalk_file_writer:write_all(Writes) of
                ok ->
                    settle(Pending, Entries),
                    beamtalk_loaded_files:flushed(Writes),
                    Files = [File || {File, _, _} <- Writes],
                    Files =/= [] andalso beamtalk_system_events:publish('FlushCompleted', #{files => Files}),
                    result([Entry || {write, _, Written} <- Plans, Entry <- Written], Files, Skipped, []);
                {changed, Files} ->
                    result([], [], Skipped, [beamtalk_flush_plan:edited(File, map_get(File, ByFile)) || File <- Files])
            end;
        Conflicts ->
            result([], [], Skipped, Conflicts)
    end.

%% Of the durable entries for one method only the last counts, whether or not the filter takes it.
choose(Pending, Filter) ->
    Latest = maps:from_list([{beamtalk_method_id:from(Entry), Entry} || #{intent := durable} = Entry <- Pending]),
    Wanted = fun(Entry) -> lists:all(fun({Key, Values}) -> has(Key, Entry, Values) end, maps:to_list(Filter)) end,
    lists:sort(fun(#{seq := A}, #{seq := B}) -> A =< B end, lists:filter(Wanted, maps:values(Latest))).

has(file, #{file := File}, Files) when is_binary(File) ->
    lists:member(beamtalk_paths:real(File), lists:map(fun beamtalk_paths:real/1, Files));
has(Key, Entry, Values) ->
    lists:member(map_get(Key, Entry), Values).

%% A ClassBuilder can redefine a class without the workspace taking part.
is_still_its_file(#{kind := 'remove-class'}) -> true;
is_still_its_file(#{class := Class, file := File}) -> beamtalk_saved:path(Class) =:= File.

settle(Pending, Written) ->
    Keys = maps:from_keys(lists:map(fun beamtalk_method_id:from/1, Written), true),
    Done = [Entry || #{intent := durable} = Entry <- Pending, is_map_key(beamtalk_method_id:from(Entry), Keys)],
    beamtalk_change_log:settle(Done, flushed).

is_dirty(Entry) -> not map_get(clean, beamtalk_change_entry:compare(Entry)).

warn_of_unflushable([]) ->
    ok;
warn_of_unflushable(Entries) ->
    Changes = lists:join(", ", lists:map(fun beamtalk_change_log:describe/1, Entries)),
    beamtalk_warnings:warn(["Not flushed, having no place in a file of the workspace's package: ", Changes]).

result(Written, Files, Skipped, Conflicts) ->
    #{
        '$beamtalk_class' => 'FlushResult',
        flushed => length(Written),
        newClasses => length([Entry || #{kind := 'new-class'} = Entry <- Written]),
        removedClasses => length([Entry || #{kind := 'remove-class'} = Entry <- Written]),
        files => Files,
        skipped => [
            #{class => atom_to_binary(Class), reason => <<"destructive">>, seq => Seq}
         || #{class := Class, seq := Seq} <- Skipped
        ],
        conflicts => Conflicts
    }.
