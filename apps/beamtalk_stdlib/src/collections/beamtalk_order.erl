%% @doc Sorting and extremes. Objects whose class has an order are asked, and anything else goes by term order.
%% Elements that tie keep their order.
-module(beamtalk_order).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([sort/1, sort/2, max/1, min/1]).

-type comparator() :: fun((term(), term()) -> boolean()).

-spec sort([T]) -> [T].
sort(List) ->
    case own_order(List, none) of
        none -> in_term_order(List);
        IsBefore -> lists:sort(fun(A, B) -> not IsBefore(B, A) end, List)
    end.

%% @doc A comparator may answer either way for a tie. OTP keeps the order of those for which it answers `true'; the
%% others end up side by side, and are put back in the order in which they came.
-spec sort([T], comparator()) -> [T].
sort(List, Comparator) ->
    Precedes = fun({_, A}, {_, B}) -> Comparator(A, B) end,
    untied(lists:sort(Precedes, lists:enumerate(List)), [], Precedes).

untied([A | Rest], Tied, Precedes) ->
    case Rest =:= [] orelse Precedes(A, hd(Rest)) of
        true when Tied =:= [] -> [element(2, A) | untied(Rest, [], Precedes)];
        true -> [Element || {_, Element} <- lists:keysort(1, [A | Tied])] ++ untied(Rest, [], Precedes);
        false -> untied(Rest, [A | Tied], Precedes)
    end;
untied([], [], _Precedes) ->
    [].

%% OTP's own sort may swap 1 and 1.0. Only a list with such ties pays for the slower one.
in_term_order(List) ->
    Sorted = lists:sort(List),
    case has_inexact_tie(Sorted) of
        true -> lists:sort(fun erlang:'=<'/2, List);
        false -> Sorted
    end.

has_inexact_tie([A, B | _]) when A == B, A =/= B -> true;
has_inexact_tie([_ | Rest]) -> has_inexact_tie(Rest);
has_inexact_tie([]) -> false.

-spec max([T, ...]) -> T.
max([First | Rest] = List) ->
    case own_order(List, none) of
        none -> lists:max(comparable(List, max));
        IsBefore -> lists:foldl(fun(Next, Best) -> either(IsBefore(Best, Next), Next, Best) end, First, Rest)
    end.

-spec min([T, ...]) -> T.
min([First | Rest] = List) ->
    case own_order(List, none) of
        none -> lists:min(comparable(List, min));
        IsBefore -> lists:foldl(fun(Next, Best) -> either(IsBefore(Next, Best), Next, Best) end, First, Rest)
    end.

either(true, Next, _Best) -> Next;
either(false, _Next, Best) -> Best.

comparable([First | Rest] = List, Selector) ->
    case [Other || Other <- Rest, is_number(Other) =/= is_number(First)] of
        [] -> List;
        [Other | _] -> beamtalk_term_order:incomparable(First, Selector, Other)
    end.

%% The strict order of the first element that has one. `Without' is the last class that was found to have none.
own_order([#{?TAG := Class} = Object | Rest], Without) when Class =/= Without ->
    own_order(Object, Rest, Class);
own_order([#beamtalk_object{class = Class} = Object | Rest], Without) when Class =/= Without ->
    own_order(Object, Rest, Class);
own_order([_ | Rest], Without) ->
    own_order(Rest, Without);
own_order([], _Without) ->
    none.

own_order(Object, Rest, Class) ->
    case lists:search(fun(Operator) -> beamtalk_dispatch:responds_to(Object, Operator) end, ['<', '>', '<=', '>=']) of
        {value, '<'} -> fun(A, B) -> holds(A, '<', B) end;
        {value, '>'} -> fun(A, B) -> holds(B, '>', A) end;
        {value, '<='} -> fun(A, B) -> not holds(B, '<=', A) end;
        {value, '>='} -> fun(A, B) -> not holds(A, '>=', B) end;
        false -> own_order(Rest, Class)
    end.

holds(A, Operator, B) ->
    case beamtalk_dispatch:send(A, Operator, [B]) of
        Answer when is_boolean(Answer) ->
            Answer;
        Other ->
            beamtalk_argument:refuse("a Boolean for an answer", Other, {beamtalk_object:class_name(A), Operator})
    end.
