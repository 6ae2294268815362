%% @doc The primitives of Array.
-module(beamtalk_array_primitives).

-compile({no_auto_import, [size/1]}).

-export(['class withAll:'/2, size/1, 'at:'/2, 'at:put:'/3, first/1, last/1, asList/1, printString/1]).
-export(['do:'/2, 'collect:'/2]).

-type array() :: beamtalk_array:t().

-spec 'class withAll:'(tuple(), term()) -> array().
'class withAll:'(_Class, List) when is_list(List) -> beamtalk_array:from_list(List);
'class withAll:'(_Class, Other) -> beamtalk_argument:refuse(list, Other, {'Array', 'withAll:'}).

-spec size(array()) -> non_neg_integer().
size(Array) -> beamtalk_array:size(Array).

-spec 'at:'(array(), term()) -> term().
'at:'(#{data := Data}, Index) when is_integer(Index), Index >= 1, Index =< tuple_size(Data) ->
    element(Index, Data);
'at:'(#{size := Size} = Array, Index) when is_integer(Index), Index >= 1, Index =< Size ->
    beamtalk_array:at(Array, Index);
'at:'(Array, Index) ->
    beamtalk_refusal:element('Array', Index, size(Array)).

-spec 'at:put:'(array(), term(), term()) -> array().
'at:put:'(Array, Index, Element) ->
    case size(Array) of
        Size when is_integer(Index), Index >= 1, Index =< Size -> beamtalk_array:put(Array, Index, Element);
        Size -> beamtalk_refusal:index('Array', 'at:put:', Index, Size)
    end.

-spec first(array()) -> term().
first(#{data := {}}) -> beamtalk_refusal:empty('Array', first);
first(Array) -> beamtalk_array:at(Array, 1).

-spec last(array()) -> term().
last(#{data := {}}) -> beamtalk_refusal:empty('Array', last);
last(Array) -> beamtalk_array:at(Array, size(Array)).

-spec asList(array()) -> list().
asList(Array) -> beamtalk_array:to_list(Array).

-spec 'do:'(array(), fun((term()) -> term())) -> nil.
'do:'(Array, Block) -> each(Array, Block).

each([Element | Rest], Block) ->
    Block(Element),
    each(Rest, Block);
each([], _Block) ->
    nil;
each(Unfetched, Block) ->
    each(beamtalk_inline:elements(Unfetched), Block).

-spec 'collect:'(array(), fun((term()) -> term())) -> array().
'collect:'(Array, Block) -> beamtalk_array:from_list([Block(Element) || Element <- asList(Array)]).

-spec printString(array()) -> binary().
printString(Array) -> beamtalk_print:elements("#[", asList(Array), "]").
