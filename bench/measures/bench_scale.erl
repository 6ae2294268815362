%% @doc Whether each program keeps its ratio to its twin when both have ten times the work.
-module(bench_scale).

-export([run/0]).

-spec run() -> [bench_runner:figure()].
run() -> lists:append(bench_twins:with_suites(fun(#{programs := Programs}) -> lists:map(fun figure/1, Programs) end)).

figure(#{class := Class, size := Size} = Program) ->
    Usual = bench_twins:ratio(Program, 3),
    Large = bench_twins:ratio(Program#{size := larger(Class, Size)}, 2),
    bench_twins:figure(io_lib:format("~s: ~.2f against ~.2f", [Class, Large, Usual]), Large / Usual, 1.3).

%% The work of these is not in proportion to their n. No number of queens gives nearer than five times as much.
larger('Fib', Size) -> Size + 5;
larger(Square, Size) when Square =:= 'Mandelbrot'; Square =:= 'EditDistance'; Square =:= 'MazeSearch' ->
    round(Size * math:sqrt(10));
larger('Matrices', Size) -> round(Size * math:pow(10, 1 / 3));
larger('Queens', Size) -> Size + 2;
larger(_Class, Size) -> 10 * Size.
