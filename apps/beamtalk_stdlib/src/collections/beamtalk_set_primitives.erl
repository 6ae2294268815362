%% @doc The primitives of Set, whose elements are a sorted list.
-module(beamtalk_set_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class withAll:'/2, 'fromList:'/2, 'includes:'/2, 'add:'/2, 'remove:'/2]).
-export(['union:'/2, 'intersection:'/2, 'difference:'/2, 'isSubsetOf:'/2, printString/1]).

-type set() :: beamtalk_terms:set().

-spec 'class withAll:'(tuple(), term()) -> set().
'class withAll:'(_Class, List) -> from_list(List, 'withAll:').

-spec 'fromList:'(set(), term()) -> set().
'fromList:'(_Set, List) -> from_list(List, 'fromList:').

from_list(List, _Selector) when is_list(List) -> set(distinct(lists:sort(refreshed(List))));
from_list(Other, Selector) -> beamtalk_argument:refuse(list, Other, {'Set', Selector}).

-spec 'includes:'(set(), term()) -> boolean().
'includes:'(Set, Item) -> lists:member(refreshed(Item), comparable(Set, Item)).

-spec 'add:'(set(), term()) -> set().
'add:'(Set, Item) -> Set#{elements := insert(refreshed(Item), comparable(Set, Item))}.

insert(Item, [Element | Rest]) when Element < Item ->
    [Element | insert(Item, Rest)];
insert(Item, [Element | _] = Elements) when Element == Item ->
    {Equal, Rest} = lists:splitwith(fun(Other) -> Other == Item end, Elements),
    distinct([Item | Equal]) ++ Rest;
insert(Item, Elements) ->
    [Item | Elements].

-spec 'remove:'(set(), term()) -> set().
'remove:'(Set, Item) -> Set#{elements := lists:delete(refreshed(Item), comparable(Set, Item))}.

-spec 'union:'(set(), term()) -> set().
'union:'(Set, Other) -> set(distinct(lists:merge(elements(Set), elements(Other, 'union:')))).

-spec 'intersection:'(set(), term()) -> set().
'intersection:'(Set, Other) -> set(sift(true, elements(Set), elements(Other, 'intersection:'))).

-spec 'difference:'(set(), term()) -> set().
'difference:'(Set, Other) -> set(sift(false, elements(Set), elements(Other, 'difference:'))).

-spec 'isSubsetOf:'(set(), term()) -> boolean().
'isSubsetOf:'(Set, Other) -> sift(false, elements(Set), elements(Other, 'isSubsetOf:')) =:= [].

%% The elements that are, or are not, among `Others'.
sift(Among, Elements, Others) ->
    Index = maps:from_keys(Others, []),
    [Element || Element <- Elements, is_map_key(Element, Index) =:= Among].

-spec printString(set()) -> binary().
printString(#{elements := Elements}) -> beamtalk_print:elements("Set(", Elements, ")").

set(Elements) -> #{'$beamtalk_class' => 'Set', elements => Elements}.

refreshed(Term) -> beamtalk_value_shape:refreshed(Term).

%% Only a term that can hold a Value makes it worth bringing the elements up to date.
comparable(Set, Item) when ?IS_COMPOUND(Item) -> elements(Set);
comparable(#{elements := Elements}, _Item) -> Elements.

elements(Set) -> map_get(elements, refreshed(Set)).

elements(#{'$beamtalk_class' := 'Set'} = Set, _Selector) -> elements(Set);
elements(Other, Selector) -> beamtalk_argument:refuse("a Set", Other, {'Set', Selector}).

distinct(Sorted) -> beamtalk_sorted:distinct(Sorted, fun in_exact_order/1).

%% Equal Sets must be one term, so 1 and 1.0 need an order too. Maps compare their keys exactly, Integers first.
in_exact_order(Run) -> lists:flatmap(fun maps:keys/1, lists:usort([#{Element => []} || Element <- Run])).
