%% @doc Sorted lists in which 1 and 1.0 differ. OTP's `sort' may swap the two, and its `usort' takes them for one.
-module(beamtalk_sorted).

-export([stable/1, distinct/2]).

%% @doc Elements that are `==' keep their order. Only a list with such ties pays for the slower sort.
-spec stable([T]) -> [T].
stable(List) ->
    Sorted = lists:sort(List),
    case has_inexact_tie(Sorted) of
        true -> lists:sort(fun erlang:'=<'/2, List);
        false -> Sorted
    end.

has_inexact_tie([A, B | _]) when A == B, A =/= B -> true;
has_inexact_tie([_ | Rest]) -> has_inexact_tie(Rest);
has_inexact_tie([]) -> false.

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
