%% @doc Removes duplicates from sorted lists by exact equality. OTP's `usort' and `ordsets' take 1 and 1.0 for one.
-module(beamtalk_sorted).

-export([distinct/2]).

%% @doc `Settle' gets each run of elements that are `==' without all being `=:=', and answers those to keep.
-spec distinct([T], Settle :: fun(([T]) -> [T])) -> [T].
distinct(Sorted, Settle) -> distinct(Sorted, Settle, []).

distinct([Same | [Same | _] = Rest], Settle, Kept) ->
    distinct(Rest, Settle, Kept);
distinct([A, B | _] = Sorted, Settle, Kept) when A == B ->
    {Run, Rest} = lists:splitwith(fun(Element) -> Element == A end, Sorted),
    distinct(Rest, Settle, lists:reverse(Settle(Run), Kept));
distinct([Element | Rest], Settle, Kept) ->
    distinct(Rest, Settle, [Element | Kept]);
distinct([], _Settle, Kept) ->
    lists:reverse(Kept).
