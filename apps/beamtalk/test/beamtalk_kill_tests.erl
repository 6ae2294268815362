%% @doc Kills each process of Beamtalk's applications, again and again, in a VM that is busy.
-module(beamtalk_kill_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [eval/1, eventually/1]).

-define(KILLS, 12).
-define(TOPS, [beamtalk_runtime_sup, beamtalk_stdlib_sup, beamtalk_workspace_sup]).
-define(FILES, [
    {"src/Ping.bt", "Announcement subclass: Ping\n"},
    {"src/Tally.bt",
        "Actor subclass: Tally\n  classState: made = 0\n  state: heard = 0\n  class mint => self.made := self.made + 1\n"
        "  listen: bell => bell when: Ping do: [:e | self hear]\n  hear => self.heard := self.heard + 1\n"
        "  heard => self.heard\n  version => 0\n"}
]).

each_process_is_killed_under_load_test_() -> {timeout, 300, fun() -> in_own_vm(fun kill_each/0) end}.

a_top_supervisor_takes_its_dependents_along_test_() -> {timeout, 120, fun() -> in_own_vm(fun kill_top/0) end}.

in_own_vm(Test) ->
    beamtalk_test_workspace:with_files(?FILES, fun(Folder) ->
        beamtalk_test_workspace:with_run(Folder, fun(Call) ->
            ok = Call(logger, set_primary_config, [level, none]),
            Call(erlang, apply, [Test, []])
        end)
    end).

kill_each() ->
    {ok, _} = beamtalk:load("src"),
    Tally = eval("tally := Tally spawn"),
    Bell = eval("bell := Announcer new. tally listen: bell. bell"),
    Table = eval("table := Ets new: #kept type: #set. table at: 1 put: 2. table"),
    Proxy = eval("proxy := TimeoutProxy spawn. proxy setTarget: tally. proxy"),
    Ping = eval("Ping new"),
    Announcer = repeat(fun(_) -> beamtalk:send(Bell, 'announce:', [Ping]), timer:sleep(1) end),
    Patcher = repeat(fun(Round) -> patch(Tally, Round) end),
    Victims = [{Top, Name} || Top <- ?TOPS, {Name, _, _, _} <- supervisor:which_children(Top)],
    ?assert(length(Victims) >= 12),
    _ = [kill(Victim) || Victim <- Victims, _ <- lists:seq(1, ?KILLS)],
    Announced = finish(Announcer),
    ?assert(finish(Patcher) > 0),
    eventually(fun() -> beamtalk:send(Proxy, heard, []) >= Announced end),
    beamtalk:send(Bell, 'announceAndWait:', [Ping]),
    ?assertEqual(Announced + 1, beamtalk:send(Tally, heard, [])),
    ?assertEqual(2, beamtalk:send(Table, 'at:', [1])),
    ?assertEqual(1, eval("Tally mint")),
    eval("Transcript kill"),
    ?assertEqual([<<"back">>], eval("Transcript show: \"back\". Transcript recent")).

%% A patch whose process was killed may or may not be in effect, and is in the log if it is.
patch(Tally, Round) ->
    Source = <<"version => ", (integer_to_binary(Round))/binary>>,
    Before = beamtalk:send(Tally, version, []),
    Allowed =
        try beamtalk:send(beamtalk:class('Tally'), 'compile:source:', [version, Source]) of
            _ -> [Round]
        catch
            error:#{error := Error} when element(2, Error) =:= interrupted -> [Before, Round]
        end,
    Logged = settled_log(),
    Version = beamtalk:send(Tally, version, []),
    ?assert(lists:member(Version, Allowed)),
    ?assertEqual(Version =:= Round, lists:member(Source, Logged)).

settled_log() ->
    try
        [Source || #{source := Source} <- beamtalk_change_queue:run(fun beamtalk_change_log:entries/0)]
    catch
        error:#{error := Error} when element(2, Error) =:= interrupted -> settled_log()
    end.

repeat(Step) ->
    Loop = fun Loop(Round) ->
        Step(Round),
        receive finish -> exit({rounds, Round}) after 0 -> Loop(Round + 1) end
    end,
    spawn_monitor(fun() -> Loop(1) end).

finish({Pid, Monitor}) ->
    Pid ! finish,
    receive {'DOWN', Monitor, process, _, Reason} -> {rounds, Rounds} = Reason, Rounds end.

kill({Top, Name}) ->
    {Name, Pid, _, _} = lists:keyfind(Name, 1, supervisor:which_children(Top)),
    exit(Pid, kill),
    timer:sleep(5).

kill_top() ->
    eval("1"),
    exit(whereis(beamtalk_runtime_sup), kill),
    Ours = [beamtalk, beamtalk_runtime, beamtalk_stdlib, beamtalk_workspace, beamtalk_repl],
    eventually(fun() -> Ours -- [Name || {Name, _, _} <- application:which_applications()] =:= Ours end),
    {ok, _} = application:ensure_all_started(beamtalk),
    ?assertEqual(3, eval("1 + 2")).
