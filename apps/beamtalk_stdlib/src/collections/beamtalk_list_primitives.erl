%% @doc The primitives of List.
%%
%% Blocks are called directly, first element first, so one with the wrong number of parameters fails as it does in
%% the compiler's inlined loops.
-module(beamtalk_list_primitives).

-compile({no_auto_import, [size/1]}).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class withAll:'/2, size/1, first/1, last/1, rest/1, 'at:'/2, atRandom/1, 'includes:'/2, 'indexOf:'/2]).
-export(['addFirst:'/2, '++'/2, 'take:'/2, 'drop:'/2, 'from:to:'/3, reversed/1, flatten/1, 'intersperse:'/2, 'zip:'/2]).
-export([sort/1, 'sort:'/2, unique/1, sum/1, join/1, 'join:'/2, printString/1]).
-export(['do:'/2, 'collect:'/2, 'select:'/2, 'reject:'/2, 'inject:into:'/3, 'detect:ifNone:'/3]).
-export(['count:'/2, 'anySatisfy:'/2, 'allSatisfy:'/2]).
-export(['takeWhile:'/2, 'dropWhile:'/2, 'flatMap:'/2, 'groupBy:'/2, 'partition:'/2]).

-type predicate() :: fun((term()) -> boolean()).

-spec 'class withAll:'(tuple(), term()) -> list().
'class withAll:'(_Class, List) when is_list(List) -> List;
'class withAll:'(_Class, Other) -> beamtalk_argument:refuse(list, Other, {'List', 'withAll:'}).

%%% Elements

-spec size(list()) -> non_neg_integer().
size(List) -> length(List).

-spec first([T]) -> T.
first([First | _]) -> First;
first([]) -> beamtalk_refusal:empty('List', first).

-spec last([T]) -> T.
last([Last]) -> Last;
last([_ | Rest]) -> last(Rest);
last([]) -> beamtalk_refusal:empty('List', last).

-spec rest([T]) -> [T].
rest([_ | Rest]) -> Rest;
rest([]) -> [].

-spec 'at:'([T], term()) -> T.
'at:'(List, Index) ->
    case is_integer(Index) andalso Index >= 1 andalso skip(Index - 1, List) of
        [Element | _] -> Element;
        _ -> beamtalk_refusal:element('List', Index, length(List))
    end.

skip(Count, [_ | Rest]) when Count > 0 -> skip(Count - 1, Rest);
skip(_Count, List) -> List.

-spec atRandom([T]) -> T.
atRandom([]) -> beamtalk_error:raise_type_error('List', atRandom, <<"An empty List has nothing to choose from.">>);
atRandom(List) -> lists:nth(rand:uniform(length(List)), List).

-spec 'includes:'(list(), term()) -> boolean().
'includes:'(List, Item) -> 'indexOf:'(List, Item) =/= nil.

-spec 'indexOf:'(list(), term()) -> pos_integer() | nil.
'indexOf:'(List, Item) -> index_of(List, Item, 1).

index_of([], _Item, _Index) ->
    nil;
index_of([Element | Rest], Item, Index) when Element =/= Item, not ?IS_COMPOUND(Element) ->
    index_of(Rest, Item, Index + 1);
index_of([Element | Rest], Item, Index) ->
    case beamtalk_collection_primitives:matches(Element, Item) of
        true -> Index;
        false -> index_of(Rest, Item, Index + 1)
    end.

%%% New Lists

-spec 'addFirst:'([T], T) -> [T, ...].
'addFirst:'(List, Element) -> [Element | List].

-spec '++'(list(), term()) -> list().
'++'(List, Tail) when is_list(Tail) -> List ++ Tail;
'++'(_List, Other) -> beamtalk_argument:refuse(list, Other, {'List', '++'}).

-spec 'take:'([T], term()) -> [T].
'take:'(List, Count) -> lists:sublist(List, count(Count, 'take:')).

-spec 'drop:'([T], term()) -> [T].
'drop:'(List, Count) -> skip(count(Count, 'drop:'), List).

count(Count, _Selector) when is_integer(Count), Count >= 0 -> Count;
count(Other, Selector) -> beamtalk_argument:refuse(non_negative, Other, {'List', Selector}).

-spec 'from:to:'([T], term(), term()) -> [T].
'from:to:'(List, From, To) when is_integer(From), is_integer(To), From >= 1 ->
    lists:sublist(skip(From - 1, List), max(0, To - From + 1));
'from:to:'(List, From, To) when is_integer(To) ->
    beamtalk_refusal:index('List', 'from:to:', From, length(List));
'from:to:'(_List, _From, Other) ->
    beamtalk_argument:refuse(integer, Other, {'List', 'from:to:'}).

-spec reversed([T]) -> [T].
reversed(List) -> lists:reverse(List).

-spec flatten(list()) -> list().
flatten(List) -> lists:flatten(List).

-spec 'intersperse:'([T], T) -> [T].
'intersperse:'(List, Separator) -> lists:join(Separator, List).

-spec 'zip:'(list(), term()) -> [list()].
'zip:'([A | As], [B | Bs]) -> [[A, B] | 'zip:'(As, Bs)];
'zip:'(_List, Others) when is_list(Others) -> [];
'zip:'(_List, Other) -> beamtalk_argument:refuse(list, Other, {'List', 'zip:'}).

%%% Order

-spec sort([T]) -> [T].
sort(List) -> beamtalk_order:sort(List).

-spec 'sort:'([T], fun((T, T) -> boolean())) -> [T].
'sort:'(List, Block) -> beamtalk_order:sort(List, fun(A, B) -> boolean(Block(A, B), 'sort:') end).

-spec unique([T]) -> [T].
unique(List) -> sort(lists:uniq(beamtalk_value_shape:refreshed(List))).

%%% Summaries

-spec sum([number()]) -> number().
sum(List) -> lists:sum(List).

-spec join(list()) -> binary().
join(List) -> beamtalk_capacity:joined(strings(List, join)).

-spec 'join:'(list(), term()) -> binary().
'join:'(List, Separator) ->
    beamtalk_argument:check(string, Separator, {'List', 'join:'}),
    beamtalk_capacity:joined(lists:join(Separator, strings(List, 'join:'))).

%% The VM would take a small Integer for a byte.
strings(List, Selector) ->
    case [Other || Element <- List, not is_binary(Element), Other <- lists:flatten([Element]), not is_binary(Other)] of
        [] ->
            List;
        [Other | _] ->
            Class = beamtalk_class_name:text(beamtalk_object:class_name(Other)),
            Hint = ["Only Strings are joined: send displayString to each ", Class],
            beamtalk_error:raise(argument_error, 'List', Selector, Hint)
    end.

-spec printString(maybe_improper_list()) -> binary().
printString(List) -> beamtalk_print:elements("#(", List, ")").

%%% Running blocks

-spec 'do:'([T], fun((T) -> term())) -> nil.
'do:'([Element | Rest], Block) ->
    Block(Element),
    'do:'(Rest, Block);
'do:'([], _Block) ->
    nil.

-spec 'collect:'([A], fun((A) -> B)) -> [B].
'collect:'(List, Block) -> [Block(Element) || Element <- List].

-spec 'select:'([T], predicate()) -> [T].
'select:'(List, Block) -> [Element || Element <- List, boolean(Block(Element), 'select:')].

-spec 'reject:'([T], predicate()) -> [T].
'reject:'(List, Block) -> [Element || Element <- List, not boolean(Block(Element), 'reject:')].

-spec 'inject:into:'([T], Acc, fun((Acc, T) -> Acc)) -> Acc.
'inject:into:'([Element | Rest], Acc, Block) -> 'inject:into:'(Rest, Block(Acc, Element), Block);
'inject:into:'([], Acc, _Block) -> Acc.

-spec 'detect:ifNone:'([T], predicate(), fun(() -> None)) -> T | None.
'detect:ifNone:'(List, Block, None) ->
    case from_first(true, List, Block, 'detect:ifNone:') of
        [Found | _] -> Found;
        [] -> None()
    end.

-spec 'count:'(list(), predicate()) -> non_neg_integer().
'count:'(List, Block) -> length([Element || Element <- List, boolean(Block(Element), 'count:')]).

-spec 'anySatisfy:'(list(), predicate()) -> boolean().
'anySatisfy:'(List, Block) -> from_first(true, List, Block, 'anySatisfy:') =/= [].

-spec 'allSatisfy:'(list(), predicate()) -> boolean().
'allSatisfy:'(List, Block) -> from_first(false, List, Block, 'allSatisfy:') =:= [].

-spec 'takeWhile:'([T], predicate()) -> [T].
'takeWhile:'(List, Block) -> lists:takewhile(fun(Element) -> boolean(Block(Element), 'takeWhile:') end, List).

-spec 'dropWhile:'([T], predicate()) -> [T].
'dropWhile:'(List, Block) -> from_first(false, List, Block, 'dropWhile:').

-spec 'flatMap:'([A], fun((A) -> [B])) -> [B].
'flatMap:'(List, Block) -> [Each || Element <- List, Each <- answered_list(Block(Element))].

answered_list(List) when is_list(List) -> List;
answered_list(Other) -> beamtalk_argument:refuse("the block to answer a List", Other, {'List', 'flatMap:'}).

-spec 'groupBy:'([T], fun((T) -> Key)) -> #{Key => [T]}.
'groupBy:'(List, Block) ->
    %% OTP's own grouping visits the last element first, so the block is run beforehand.
    Keyed = [{Block(Element), Element} || Element <- List],
    maps:groups_from_list(fun({Key, _}) -> Key end, fun({_, Element}) -> Element end, Keyed).

-spec 'partition:'([T], predicate()) -> #{binary() => [T]}.
'partition:'(List, Block) ->
    {Matching, Others} = lists:partition(fun(Element) -> boolean(Block(Element), 'partition:') end, List),
    #{<<"matching">> => Matching, <<"nonMatching">> => Others}.

%% The list from the first element for which the block answers `Wanted'.
from_first(Wanted, [Element | Rest] = List, Block, Selector) ->
    case boolean(Block(Element), Selector) of
        Wanted -> List;
        _ -> from_first(Wanted, Rest, Block, Selector)
    end;
from_first(_Wanted, [], _Block, _Selector) ->
    [].

-compile({inline, [boolean/2]}).
boolean(Answer, _Selector) when is_boolean(Answer) -> Answer;
boolean(Other, Selector) -> beamtalk_inline:not_boolean(Other, Selector).
