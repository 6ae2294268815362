%% @doc The twin of `LazyStages'.
-module(bench_lazy_stages).

-export([run/1]).

-spec run(pos_integer()) -> integer().
run(N) ->
    Doubled = array:map(fun(_, I) -> I * 2 end, array:from_list(lists:seq(1, N))),
    lists:sum(even_squares(1, N)) + lists:sum([I || I <- array:to_list(Doubled), I rem 3 =:= 0]).

even_squares(_I, 0) -> [];
even_squares(I, Count) when I rem 3 =:= 0, I * I rem 2 =:= 0 -> [I * I | even_squares(I + 1, Count - 1)];
even_squares(I, Count) -> even_squares(I + 1, Count).
