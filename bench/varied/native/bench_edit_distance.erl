%% @doc The twin of `EditDistance'.
-module(bench_edit_distance).

-export([run/1]).

-spec run(pos_integer()) -> integer().
run(N) ->
    A = array:from_list([I * 7 rem 13 || I <- lists:seq(1, N)]),
    B = array:from_list([I * 5 rem 11 || I <- lists:seq(1, N)]),
    Next = fun(I, Above) -> row(1, N, array:get(I - 1, A), B, Above, array:set(0, I, Above)) end,
    array:get(N, lists:foldl(Next, array:from_list(lists:seq(0, N)), lists:seq(1, N))).

row(J, N, _Letter, _B, _Above, Row) when J > N ->
    Row;
row(J, N, Letter, B, Above, Row) ->
    Cost =
        case array:get(J - 1, B) of
            Letter -> 0;
            _ -> 1
        end,
    Best = min(min(array:get(J, Above) + 1, array:get(J - 1, Row) + 1), array:get(J - 1, Above) + Cost),
    row(J + 1, N, Letter, B, Above, array:set(J, Best, Row)).
