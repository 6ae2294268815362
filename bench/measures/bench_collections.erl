%% @doc Whether building, iterating and folding a collection take time in proportion to its size.
-module(bench_collections).

-export([run/0]).

-define(SMALL, 100000).
-define(LARGE, 1000000).
-define(ROUNDS, 2).
-define(PASSES, 4).

-spec run() -> [bench_runner:figure()].
run() ->
    Uses = [
        {"iterating", "[:all | n := 0. all do: [:each | n := n + 1]. n]"},
        {"folding", "[:all | all inject: 0 into: [:n :each | n + 1]]"}
    ],
    Counting = [{Verb, bench_live:eval(Source)} || {Verb, Source} <- Uses],
    [Reference] = figures("a map in Erlang", fun(Size) -> filled(Size, #{}) end, []),
    Figures = [figures(Name, bench_live:eval(Source), Counting) || {Name, Source} <- collections()],
    [Reference#{target := none} | lists:append(Figures)].

%% A Dictionary is a map, so this is the best that building one can do.
filled(0, Map) -> Map;
filled(Key, Map) -> filled(Key - 1, Map#{Key => Key}).

%% A Set's elements come in no order, since a sorted List would spare it the work.
collections() ->
    [
        {"a Dictionary", "[:size | (1 to: size) inject: #{} into: [:all :i | all at: i put: i]]"},
        {"a Set", "[:size | Set withAll: ((1 to: size) collect: [:i | i * 7919 % size])]"},
        {"an Array", "[:size | Array withAll: (1 to: size) asList]"},
        {"a String", "[:size | (1 to: size) inject: \"\" into: [:all :i | all ++ \"x\"]]"},
        {"a String of accented letters", <<"[:size | ((1 to: size) collect: [:i | \"é\"]) join]"/utf8>>}
    ].

figures(Name, Build, Uses) ->
    Rounds = [{mean_times(Build, Uses, ?SMALL), mean_times(Build, Uses, ?LARGE)} || _ <- lists:seq(1, ?ROUNDS)],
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

%% The small size runs ten times as often, since one run of it is too short to time.
mean_times(Build, Uses, Size) ->
    [First | _] = Runs = [times(Build, Uses, Size) || _ <- lists:seq(1, ?LARGE div Size)],
    maps:map(fun(Verb, _) -> lists:sum([map_get(Verb, Run) || Run <- Runs]) / length(Runs) end, First).

%% In a fresh process, so that each size pays for growing its own heap.
times(Build, Uses, Size) ->
    {Pid, Monitor} = spawn_monitor(fun() ->
        {Building, Collection} = cpu_time(fun() -> Build(Size) end),
        Used = [{Verb, counting(Use, Collection, Size)} || {Verb, Use} <- Uses],
        exit({times, maps:from_list([{"building", Building} | Used])})
    end),
    receive
        {'DOWN', Monitor, process, Pid, {times, Times}} -> Times;
        {'DOWN', Monitor, process, Pid, Reason} -> error(Reason)
    end.

%% The collection is moved to the old heap first, or a pass would sometimes pay for that and sometimes not.
counting(Use, Collection, Size) ->
    [garbage_collect(self(), [{type, Type}]) || Type <- [major, minor, minor]],
    {Milliseconds, _} = cpu_time(fun() -> [Size = Use(Collection) || _ <- lists:seq(1, ?PASSES)] end),
    Milliseconds.

%% Unlike the clock, it does not count the time that other programs take.
cpu_time(Job) ->
    {Before, _} = statistics(runtime),
    Result = Job(),
    {After, _} = statistics(runtime),
    {After - Before, Result}.
