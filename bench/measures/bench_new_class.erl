%% @doc Each program's run just after an unrelated class is defined, against the run before.
-module(bench_new_class).

-export([run/0]).

-define(ROUNDS, 9).

-spec run() -> [bench_runner:figure()].
run() -> lists:append(bench_twins:with_suites(fun(#{programs := Programs}) -> lists:map(fun figure/1, Programs) end)).

figure(#{class := Class, size := Size}) ->
    Round = fun() ->
        Before = bench_twins:time({program, Class, Size}),
        define_class(),
        [Before, bench_twins:time({program, Class, Size})]
    end,
    [Before, After] = bench_twins:best_times(Round, ?ROUNDS),
    bench_twins:figure(atom_to_list(Class), After / Before, 1.1).

%% Its selectors are ones that the programs send to other classes.
define_class() ->
    Name = ["Unrelated", integer_to_list(erlang:unique_integer([positive]))],
    bench_live:eval(["Value subclass: ", Name, "\n  field: width = 0\n  at: index => index\n  class run: n => n\n"]).
