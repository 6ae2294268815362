%% @doc Whether a patch slows down when 20,000 actors are alive.
-module(bench_crowd).

-export([run/0]).

-define(ACTORS, 20000).
-define(ROUNDS, 500).

-spec run() -> [bench_runner:figure()].
run() -> bench_live:with_package([bench_live:class_source("Member", 5)], fun(_Folder) -> measure() end).

measure() ->
    Class = beamtalk:class('Member'),
    Probe = beamtalk:send(Class, spawn, []),
    Idle = latencies(Probe),
    Actors = [beamtalk:send(Class, spawn, []) || _ <- lists:seq(1, ?ACTORS)],
    [beamtalk:send(Actor, bump, []) || Actor <- Actors],
    Crowded = latencies(Probe),
    Names = ["a patch to their class", "a patch to Object"],
    [
        #{name => [Name, " among 20,000 actors, against idle"], value => Slow / Fast, unit => "times", target => 3}
     || {Name, Fast, Slow} <- lists:zip3(Names, Idle, Crowded)
    ].

latencies(Probe) ->
    Patch = fun(Class, Selector) ->
        fun(Round) ->
            bench_live:eval([Class, " >> ", atom_to_list(Selector), " => ", integer_to_list(Round)]),
            Round = beamtalk:send(Probe, Selector, [])
        end
    end,
    bench_live:medians([Patch("Member", own), Patch("Object", inherited)], ?ROUNDS).
