%% @doc The primitives of Array, whose elements are a map from the index, counted from 0.
-module(beamtalk_array_primitives).

-compile({no_auto_import, [size/1]}).

-export(['class withAll:'/2, size/1, 'at:'/2, 'at:put:'/3, first/1, last/1, asList/1, 'do:'/2, printString/1]).

-type array() :: beamtalk_terms:array().

-spec 'class withAll:'(tuple(), term()) -> array().
'class withAll:'(_Class, List) when is_list(List) -> beamtalk_terms:array(List);
'class withAll:'(_Class, Other) -> beamtalk_argument:refuse(list, Other, {'Array', 'withAll:'}).

-spec size(array()) -> non_neg_integer().
size(#{data := Data}) -> map_size(Data).

-spec 'at:'(array(), term()) -> term().
'at:'(#{data := Data}, Index) ->
    case Data of
        #{(Index - 1) := Element} -> Element;
        _ -> beamtalk_refusal:element('Array', Index, map_size(Data))
    end.

-spec 'at:put:'(array(), term(), term()) -> array().
'at:put:'(#{data := Data} = Array, Index, Element) when is_integer(Index), Index >= 1, Index =< map_size(Data) ->
    Array#{data := Data#{Index - 1 := Element}};
'at:put:'(#{data := Data}, Index, _Element) ->
    beamtalk_refusal:index('Array', 'at:put:', Index, map_size(Data)).

-spec first(array()) -> term().
first(#{data := #{0 := First}}) -> First;
first(_Empty) -> beamtalk_refusal:empty('Array', first).

-spec last(array()) -> term().
last(#{data := Data}) when map_size(Data) > 0 -> map_get(map_size(Data) - 1, Data);
last(_Empty) -> beamtalk_refusal:empty('Array', last).

-spec asList(array()) -> list().
asList(Array) -> beamtalk_terms:array_elements(Array).

-spec 'do:'(array(), fun((term()) -> term())) -> nil.
'do:'(Array, Block) -> each(Array, Block).

each([Element | Rest], Block) ->
    Block(Element),
    each(Rest, Block);
each([], _Block) ->
    nil;
each(Unfetched, Block) ->
    each(beamtalk_inline:elements(Unfetched), Block).

-spec printString(array()) -> binary().
printString(Array) -> beamtalk_print:elements("#[", asList(Array), "]").
