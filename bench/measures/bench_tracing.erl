%% @doc What an actor's call costs while Tracing counts.
-module(bench_tracing).

-export([run/0]).

-define(CALLS, 20000).
-define(ROUNDS, 25).

-spec run() -> [bench_runner:figure()].
run() -> bench_live:with_package([bench_live:class_source("Member", 5)], fun(_Folder) -> measure() end).

%% Counting cannot be turned off again, so each time is taken against a system message's in the same rounds.
measure() ->
    Actor = beamtalk:send(beamtalk:class('Member'), spawn, []),
    Calls = fun(_Round) -> repeat(?CALLS, fun() -> beamtalk:send(Actor, bump, []) end) end,
    Bare = fun(_Round) -> repeat(?CALLS, fun() -> sys:statistics(beamtalk:send(Actor, pid, []), get) end) end,
    [Plain, Before] = bench_live:medians([Calls, Bare], ?ROUNDS),
    bench_live:eval("Tracing clear"),
    [Counted, After] = bench_live:medians([Calls, Bare], ?ROUNDS),
    Ratio = (Counted / After) / (Plain / Before),
    [#{name => "an actor call while Tracing counts", value => Ratio, unit => "times", target => 1.2}].

repeat(0, _Job) ->
    ok;
repeat(Count, Job) ->
    Job(),
    repeat(Count - 1, Job).
