%% @doc The twin of `Matrices'.
-module(bench_matrices).

-export([run/1]).

-spec run(pos_integer()) -> integer().
run(N) ->
    A = [[I * J rem 7 || J <- lists:seq(1, N)] || I <- lists:seq(1, N)],
    Columns = [[lists:nth(J, Row) || Row <- A] || J <- lists:seq(1, N)],
    Product = [[lists:sum([X * Y || {X, Y} <- lists:zip(Row, Column)]) || Column <- Columns] || Row <- A],
    lists:sum([lists:max(Row) + index_of_odd(Row, 1) || Row <- Product]).

index_of_odd([], _Index) -> 0;
index_of_odd([Each | _], Index) when Each rem 2 =:= 1 -> Index;
index_of_odd([_ | Rest], Index) -> index_of_odd(Rest, Index + 1).
