%% @doc What an error costs on its way back through a chain of actors. `CHAIN_ACTORS' sets the longer chain.
-module(bench_error_chain).

-export([run/0]).

-define(SOURCE, "Actor subclass: Relay
  fail: n =>
    n =:= 0 ifTrue: [self error: \"the far end\"]
    (Relay spawn fail: n - 1) + 1
").

-spec run() -> [bench_runner:figure()].
run() -> bench_live:with_package([{"Relay", ?SOURCE}], fun(_Folder) -> measure() end).

measure() ->
    Long = bench_runner:setting("CHAIN_ACTORS", 2000),
    [_WarmUp, Few, Many] = [memory(Count) || Count <- [Long div 10, Long div 10, Long]],
    [
        #{name => "memory of the long chain", value => Many / 1.0e6, unit => "MB", target => none},
        #{name => "against that of a tenth as many actors", value => Many / Few, unit => "times", target => 12}
    ].

%% The actors are idle afterwards, and have collected nothing since the error passed.
memory(Count) ->
    Binaries = erlang:memory(binary),
    user_error = bench_live:eval(["[Relay spawn fail: ", integer_to_list(Count), "] on: Error do: [:e | e kind]"]),
    Actors = beamtalk_actors:of_class('Relay'),
    Heaps = lists:sum([element(2, process_info(beamtalk_actor:pid(Actor), memory)) || Actor <- Actors]),
    Bytes = Heaps + max(0, erlang:memory(binary) - Binaries),
    beamtalk_actor_lifecycle:stop_all(Actors),
    Bytes.
