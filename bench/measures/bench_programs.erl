%% @doc All the programs, warm, against their twins in hand-written Erlang.
-module(bench_programs).

-export([run/0]).

-import(bench_twins, [figure/3, geometric_mean/1]).

-define(ROUNDS, 7).

-spec run() -> [bench_runner:figure()].
run() ->
    [Small, Ordinary, Varied] = bench_twins:with_suites(fun(#{programs := Programs}) ->
        [{atom_to_list(Class), bench_twins:ratio(Program, ?ROUNDS)} || #{class := Class} = Program <- Programs]
    end),
    suite("programs", Small, 2.5, 1.5) ++ suite("ordinary", Ordinary, 4, 2) ++ suite("varied", Varied, 4, 2) ++
        [figure("geometric mean of all", geometric_mean(Small ++ Ordinary ++ Varied), none)].

suite(Suite, Ratios, Each, Mean) ->
    [figure(Name, Ratio, Each) || {Name, Ratio} <- Ratios] ++
        [figure(["geometric mean of ", Suite, "/"], geometric_mean(Ratios), Mean)].
