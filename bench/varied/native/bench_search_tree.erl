%% @doc The twin of `SearchTree'.
-module(bench_search_tree).

-export([run/1]).

-spec run(pos_integer()) -> integer().
run(N) ->
    Tree = lists:foldl(fun(I, SoFar) -> insert(I * 7919 rem 100003, SoFar) end, insert(50000, nil), lists:seq(1, N)),
    Even = fun
        (Key, Total) when Key rem 2 =:= 0 -> Total + Key;
        (_Key, Total) -> Total
    end,
    lists:foldl(fun(_, Total) -> fold(Even, Total, Tree) end, 0, lists:seq(1, 5)) + height(Tree).

insert(New, nil) -> #{key => New, left => nil, right => nil};
insert(New, #{key := Key, left := Left} = Tree) when New < Key -> Tree#{left := insert(New, Left)};
insert(New, #{key := Key, right := Right} = Tree) when New > Key -> Tree#{right := insert(New, Right)};
insert(_New, Tree) -> Tree.

fold(_Fun, Total, nil) -> Total;
fold(Fun, Total, #{key := Key, left := Left, right := Right}) -> fold(Fun, Fun(Key, fold(Fun, Total, Left)), Right).

height(nil) -> 0;
height(#{left := Left, right := Right}) -> 1 + max(height(Left), height(Right)).
