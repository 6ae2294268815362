%% @doc Each program's first run in a new VM, built, against its warm run there.
-module(bench_first_run).

-export([run/0]).

-define(VMS, 2).
-define(WARM_RUNS, 3).

-spec run() -> [bench_runner:figure()].
run() ->
    Suites = bench_twins:with_suites(fun(#{folder := Folder, programs := Programs}) ->
        [{atom_to_list(Class), ratio(Folder, Program)} || #{class := Class} = Program <- Programs]
    end),
    Ratios = lists:append(Suites),
    [bench_twins:figure(Name, Ratio, 2) || {Name, Ratio} <- Ratios] ++
        [bench_twins:figure("geometric mean", bench_twins:geometric_mean(Ratios), none)].

ratio(Folder, #{class := Class, size := Size}) ->
    Round = fun() ->
        Peer = bench_twins:start_peer(Folder),
        Times =
            [peer:call(Peer, bench_twins, time, [{program, Class, Size}], infinity) || _ <- lists:seq(0, ?WARM_RUNS)],
        peer:stop(Peer),
        Times
    end,
    [First | Warm] = bench_twins:best_times(Round, ?VMS),
    First / lists:min(Warm).
