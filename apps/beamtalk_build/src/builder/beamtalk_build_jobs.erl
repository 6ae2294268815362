%% @doc Runs the steps of a build on every core, each in a process whose memory goes when it ends.
-module(beamtalk_build_jobs).

-export([map/2, map/3]).

-spec map(fun((Item) -> Result), [Item]) -> [Result].
map(Job, Items) -> map(Job, Items, fun(_Done) -> ok end).

%% @doc As `lists:map/2', calling `Progress' with the count of finished jobs. A job's exception is raised at the end.
-spec map(fun((Item) -> Result), [Item], fun((pos_integer()) -> term())) -> [Result].
map(Job, Items, Progress) ->
    Outcomes = run(Job, lists:enumerate(Items), #{}, #{}, Progress),
    [result(Outcome) || {_Position, Outcome} <- lists:keysort(1, maps:to_list(Outcomes))].

run(_Job, [], Running, Outcomes, _Progress) when map_size(Running) =:= 0 ->
    Outcomes;
run(Job, Waiting, Running, Outcomes, Progress) ->
    %% One more than the cores, since a job also waits for its files.
    case {Waiting, map_size(Running) =< erlang:system_info(schedulers_online)} of
        {[{Position, Item} | Rest], true} ->
            {_Pid, Monitor} = spawn_monitor(erlang, apply, [fun work/2, [Job, Item]]),
            run(Job, Rest, Running#{Monitor => Position}, Outcomes, Progress);
        _ ->
            receive
                {'DOWN', Monitor, process, _, Outcome} when is_map_key(Monitor, Running) ->
                    {Position, Others} = maps:take(Monitor, Running),
                    Progress(map_size(Outcomes) + 1),
                    run(Job, Waiting, Others, Outcomes#{Position => Outcome}, Progress)
            end
    end.

-spec work(fun((Item) -> term()), Item) -> no_return().
work(Job, Item) ->
    exit(try {answered, Job(Item)} catch Class:Reason:Stack -> {raised, Class, Reason, Stack} end).

result({answered, Result}) -> Result;
result({raised, Class, Reason, Stack}) -> erlang:raise(Class, Reason, Stack);
result(Killed) -> exit(Killed).
