%% @doc Whether building, iterating and folding a collection take time in proportion to its size.
-module(bench_collections).

-export([run/0]).

-define(SMALL, 100000).
-define(LARGE, 1000000).
-define(ROUNDS, 5).

-spec run() -> [bench_runner:figure()].
run() ->
    Uses = [
        {"iterating", "[:all | n := 0. all do: [:each | n := n + 1]. n]"},
        {"folding", "[:all | all inject: 0 into: [:n :each | n + 1]]"}
    ],
    lists:flatmap(fun(Collection) -> figures(Collection, Uses) end, collections()).

%% A Set's elements come in no order, since a sorted List would spare it the work.
collections() ->
    [
        {"a Dictionary", "[:size | (1 to: size) inject: #{} into: [:all :i | all at: i put: i]]"},
        {"a Set", "[:size | Set withAll: ((1 to: size) collect: [:i | i * 7919 % size])]"},
        {"an Array", "[:size | Array withAll: (1 to: size) asList]"},
        {"a String", "[:size | (1 to: size) inject: \"\" into: [:all :i | all ++ \"x\"]]"},
        {"a String of accented letters", <<"[:size | ((1 to: size) collect: [:i | \"é\"]) join]"/utf8>>}
    ].

figures({Name, Source}, Uses) ->
    Build = bench_live:eval(Source),
    Counted = [{Verb, bench_live:eval(Use)} || {Verb, Use} <- Uses],
    Rounds = [{times(Build, Counted, ?SMALL), times(Build, Counted, ?LARGE)} || _ <- lists:seq(1, ?ROUNDS)],
    [
        #{
            name => [Verb, " ", Name, ": 1,000,000 against 100,000"],
            value => best(Verb, [Large || {_, Large} <- Rounds]) / best(Verb, [Small || {Small, _} <- Rounds]),
            unit => "times",
            target => 15
        }
     || Verb <- ["building" | [Verb || {Verb, _} <- Uses]]
    ].

best(Verb, Rounds) -> lists:min([map_get(Verb, Times) || Times <- Rounds]).

%% In a fresh process, so that each size pays for growing its own heap.
times(Build, Uses, Size) ->
    {Pid, Monitor} = spawn_monitor(fun() ->
        {Building, Collection} = timer:tc(Build, [Size]),
        Used = [{Verb, counting(Use, Collection, Size)} || {Verb, Use} <- Uses],
        exit({times, maps:from_list([{"building", Building} | Used])})
    end),
    receive
        {'DOWN', Monitor, process, Pid, {times, Times}} -> Times;
        {'DOWN', Monitor, process, Pid, Reason} -> error(Reason)
    end.

counting(Use, Collection, Size) ->
    garbage_collect(),
    {Microseconds, Size} = timer:tc(Use, [Collection]),
    Microseconds.
