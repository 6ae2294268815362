%% @doc The primitives of Set. One that takes two Sets costs as much as the smaller.
-module(beamtalk_set_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-compile({no_auto_import, [size/1]}).

-export(['class new'/1, 'class withAll:'/2, 'fromList:'/2, size/1, 'includes:'/2, anyOne/1, 'add:'/2, 'remove:'/2]).
-export(['union:'/2, 'intersection:'/2, 'difference:'/2, 'isSubsetOf:'/2, asList/1, printString/1]).

-type set() :: beamtalk_set:t().

%% A larger map is a hash tree.
-define(LARGEST_FLAT_MAP, 32).

-spec 'class new'(tuple()) -> set().
'class new'(_Class) -> beamtalk_set:from_list([]).

-spec 'class withAll:'(tuple(), term()) -> set().
'class withAll:'(_Class, List) -> from_list(List, 'withAll:').

-spec 'fromList:'(set(), term()) -> set().
'fromList:'(_Set, List) -> from_list(List, 'fromList:').

from_list(List, Selector) ->
    beamtalk_set:from_list(beamtalk_value_shape:refreshed(beamtalk_argument:check(list, List, {'Set', Selector}))).

-spec size(set()) -> non_neg_integer().
size(#{members := Members}) -> map_size(Members).

-spec 'includes:'(set(), term()) -> boolean().
'includes:'(#{members := Members}, Item) -> has(Item, Members).

%% Finding the least of many would make taking them out one by one quadratic.
-spec anyOne(set()) -> term().
anyOne(#{members := Members}) when map_size(Members) =:= 0 -> beamtalk_refusal:empty('Set', anyOne);
anyOne(#{members := Members} = Set) when map_size(Members) =< ?LARGEST_FLAT_MAP -> hd(asList(Set));
anyOne(#{members := Members}) -> element(1, maps:next(maps:iterator(Members))).

-spec 'add:'(set(), term()) -> set().
'add:'(#{members := Members} = Set, Item) -> Set#{members := add(Item, Members)}.

-spec 'remove:'(set(), term()) -> set().
'remove:'(#{members := Members} = Set, Item) -> Set#{members := remove(Item, Members)}.

-spec 'union:'(set(), term()) -> set().
'union:'(#{members := Members} = Set, Other) ->
    {Fewer, More} = by_size(Members, members(Other, 'union:')),
    Set#{members := lists:foldl(fun add/2, More, maps:keys(Fewer))}.

-spec 'intersection:'(set(), term()) -> set().
'intersection:'(#{members := Members}, Other) ->
    {Fewer, More} = by_size(Members, members(Other, 'intersection:')),
    sift(true, Fewer, More).

-spec 'difference:'(set(), term()) -> set().
'difference:'(#{members := Members} = Set, Other) ->
    Others = members(Other, 'difference:'),
    case map_size(Others) < map_size(Members) of
        true -> Set#{members := lists:foldl(fun remove/2, Members, maps:keys(Others))};
        false -> sift(false, Members, Others)
    end.

-spec 'isSubsetOf:'(set(), term()) -> boolean().
'isSubsetOf:'(#{members := Members}, Other) ->
    Others = members(Other, 'isSubsetOf:'),
    map_size(Members) =< map_size(Others) andalso lists:all(fun(Key) -> has(Key, Others) end, maps:keys(Members)).

%% The members that are, or are not, among `Others'.
sift(Among, Members, Others) ->
    beamtalk_set:from_list([Member || Member <- maps:keys(Members), has(Member, Others) =:= Among]).

by_size(A, B) when map_size(A) =< map_size(B) -> {A, B};
by_size(A, B) -> {B, A}.

has(Item, Members) -> is_map_key(key(Item, Members), Members).

add(Item, Members) -> Members#{key(Item, Members) => []}.

remove(Item, Members) -> maps:remove(key(Item, Members), Members).

%% A Value may be a member in the shape that its class had before a reload.
key(Item, _Members) when not ?IS_COMPOUND(Item) -> Item;
key(Item, Members) when is_map_key(Item, Members) -> Item;
key(Item, Members) -> beamtalk_value_shape:key_in(Members, Item).

members(#{?TAG := 'Set', members := Members}, _Selector) -> Members;
members(Other, Selector) -> beamtalk_argument:refuse("a Set", Other, {'Set', Selector}).

-spec asList(set()) -> list().
asList(Set) -> beamtalk_set:to_list(Set).

-spec printString(set()) -> binary().
printString(Set) -> beamtalk_print:elements("Set(", asList(Set), ")").
