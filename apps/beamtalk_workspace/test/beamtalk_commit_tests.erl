%% @doc The way that a change takes: its doors, sets of changes, and the end of a process along the way.
-module(beamtalk_commit_tests).

-include_lib("eunit/include/eunit.hrl").

-export([committed/1]).

-import(beamtalk_test_workspace, [eval/1, eventually/1]).

with_loom(Test) ->
    Files = [{"src/Loom.bt", "Actor subclass: Loom\n  class warp => 0\n  weft => 0\n  rest => Timer sleep: 60000\n"}],
    beamtalk_test_workspace:in_package(Files, Test).

patches_come_in_by_the_two_doors_test_() ->
    with_loom(fun() ->
        Doors = [{beamtalk_object_class, Door, 4} || Door <- [put_method, put_class_method]],
        {module, _} = code:ensure_loaded(beamtalk_object_class),
        [1 = erlang:trace_pattern(Door, true, [call_count]) || Door <- Doors],
        Patches = ["Loom >> weft => 1", "Loom class >> warp => 1", "Loom class compile: #warp source: \"2\""],
        lists:foreach(fun beamtalk_test_workspace:eval/1, Patches),
        Counts = [erlang:trace_info(Door, call_count) || Door <- Doors],
        [erlang:trace_pattern(Door, false, [call_count]) || Door <- Doors],
        ?assertEqual([{call_count, 1}, {call_count, 2}], Counts)
    end).

set_of_changes_is_made_whole_or_not_at_all_and_announced_once_test_() ->
    with_loom(fun() ->
        Listeners = beamtalk_change_log:setting(listeners, []),
        register(?MODULE, self()),
        beamtalk_commit:listen([?MODULE]),
        Remove = fun(Ids) -> beamtalk_commit:commit([{remove_method, Id, #{}} || Id <- Ids]) end,
        Both = [{'Loom', class, warp}, {'Loom', instance, weft}],
        try
            ?assertError(#{error := _}, Remove(Both ++ [{'Loom', instance, absent}])),
            ?assertEqual([0, 0], eval("#(Loom warp, Workspace changes size)")),
            Remove(Both)
        after
            beamtalk_commit:listen(Listeners),
            unregister(?MODULE)
        end,
        ?assertEqual([#{methods => Both, defined => [], removed => []}], events()),
        ?assertEqual(2, eval("Workspace changes size"))
    end).

committed(Event) ->
    ?MODULE ! {committed, Event},
    ok.

events() ->
    receive {committed, Event} -> [Event | events()] after 0 -> [] end.

%% With the linker held still, a patch is in the method table and not yet in the log.
patch_that_is_in_effect_is_logged_whatever_is_killed_test_() ->
    with_loom(fun() ->
        ok = logger:set_module_level(supervisor, none),
        Kill = fun({Number, Victim}) ->
            Source = <<"class warp => ", (integer_to_binary(Number))/binary>>,
            %% Or the last patch's full code could take the registry's turn, and wait there for the linker.
            ok = beamtalk_optimiser:catch_up(),
            ok = sys:suspend(beamtalk_linker),
            {_, Monitor} = spawn_monitor(fun() ->
                try beamtalk_patch:compile({'Loom', class, warp}, Source, #{}) catch _:_ -> interrupted end
            end),
            eventually(fun() -> beamtalk_held_method:current_source({'Loom', class, warp}) =:= Source end),
            exit(whereis(Victim), kill),
            _ = Victim =:= beamtalk_linker orelse sys:resume(beamtalk_linker),
            receive {'DOWN', Monitor, process, _, _} -> ok end,
            ?assertEqual([Number, Number], eval("#(Loom warp, Workspace changes allEntries size)")),
            [Journal] = filelib:wildcard(binary_to_list(beamtalk_test_workspace:path(".beamtalk/changes/*"))),
            ?assertNotEqual(nomatch, binary:match(beamtalk_build_files:read(Journal), Source))
        end,
        lists:foreach(Kill, lists:enumerate([beamtalk_change_queue, beamtalk_class_registry, beamtalk_linker])),
        ok = logger:unset_module_level(supervisor)
    end).

%% With the module pool held still, a reload has read its file and not yet compiled it.
reload_takes_up_a_flush_that_came_while_it_compiled_test_() ->
    with_loom(fun() ->
        eval("Loom class >> warp => 1"),
        ok = sys:suspend(beamtalk_code),
        {Reload, Monitor} = spawn_monitor(fun() -> beamtalk_source_loader:reload('Loom') end),
        eventually(fun() ->
            {messages, Requests} = process_info(whereis(beamtalk_code), messages),
            [Caller || {'$gen_call', {Caller, _}, _} <- Requests, Caller =:= Reload] =/= []
        end),
        ?assertMatch(#{flushed := 1}, beamtalk_flush:flush(#{}, false)),
        ok = sys:resume(beamtalk_code),
        receive {'DOWN', Monitor, process, _, Reason} -> ?assertEqual(normal, Reason) end,
        ?assertEqual(1, eval("Loom warp"))
    end).

removal_asks_every_actor_before_it_waits_for_one_test_() ->
    with_loom(fun() ->
        [Busy, Idle] = eval("busy := Loom spawn. busy rest!\n#(busy, Loom spawn)"),
        {_, Monitor} = spawn_monitor(fun() -> beamtalk_actor_lifecycle:stop_all([Busy, Idle]) end),
        eventually(fun() -> not beamtalk_actor_lifecycle:is_alive(Idle) end),
        ?assert(beamtalk_actor_lifecycle:is_alive(Busy)),
        beamtalk_actor_lifecycle:kill(Busy),
        receive {'DOWN', Monitor, process, _, Reason} -> ?assertEqual(normal, Reason) end
    end).

input_ends_with_its_caller_test_() ->
    with_loom(fun() ->
        Caller = spawn(fun() -> beamtalk:eval("Workspace bind: 1 as: #begun. [Timer sleep: 10] repeat") end),
        eventually(fun() -> beamtalk_globals:find(begun) =/= error end),
        exit(Caller, kill),
        ?assertEqual(3, eval("1 + 2"))
    end).

actor_can_show_itself_test_() ->
    with_loom(fun() ->
        eval("Loom >> weft => Transcript show: self. 1"),
        ?assertMatch([1, <<"Actor(Loom", _/binary>>], eval("#(Loom spawn weft, Transcript recent last)"))
    end).
