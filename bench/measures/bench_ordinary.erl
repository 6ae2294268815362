%% @doc The programs of `bench/ordinary' against their Erlang twins, at their default sizes.
-module(bench_ordinary).

-export([run/0]).

-define(FOLDER, "bench/ordinary").
-define(ROUNDS, 7).

-spec run() -> [bench_runner:figure()].
run() ->
    beamtalk_build_files:with_temporary(fun(Copy) ->
        bench_twins:copy(?FOLDER, Copy),
        {ok, _} = beamtalk:load(Copy),
        Ratios = lists:map(fun ratio/1, bench_live:eval("OpenBench new programs")),
        [bench_twins:figure(Name, Ratio, 4) || {Name, Ratio} <- Ratios] ++
            [bench_twins:figure("geometric mean", bench_twins:geometric_mean(Ratios), 2)]
    end).

ratio([Class, Twin, Sizes]) ->
    {Name, Size} = {beamtalk_class:name(Class), lists:last(Sizes)},
    Round = fun() -> [bench_twins:time({twin, Twin, Size}), bench_twins:time({program, Name, Size})] end,
    [Theirs, Ours] = bench_twins:best_times(Round, ?ROUNDS),
    {atom_to_list(Name), Ours / Theirs}.
