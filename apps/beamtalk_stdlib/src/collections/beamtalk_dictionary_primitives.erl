%% @doc The primitives of Dictionary.
%%
%% `maps:keys/1' and a map's iterator differ in order on a large map, so everything here uses the iterator.
-module(beamtalk_dictionary_primitives).

-compile({no_auto_import, [size/1]}).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class new:'/2, size/1, 'at:'/2, 'at:ifAbsent:'/3, 'at:put:'/3, 'removeKey:'/2, 'includesKey:'/2, 'merge:'/2]).
-export([keys/1, values/1, 'do:'/2, 'keysAndValuesDo:'/2, 'inject:into:'/3, 'collect:'/2, printString/1]).
-export(['select:'/2, 'reject:'/2, 'withValues:'/2]).

%% Up to this size a map is a sorted row of keys. Replacing a value there is quicker than adding one, and shares the
%% row.
-define(FLAT, 32).

-spec 'class new:'(tuple(), term()) -> map().
'class new:'(_Class, Map) when ?IS_DICTIONARY(Map) -> Map;
'class new:'(_Class, Other) -> beamtalk_argument:refuse(dictionary, Other, {'Dictionary', 'new:'}).

-spec size(map()) -> non_neg_integer().
size(Map) -> map_size(Map).

-spec 'at:'(#{K => V}, K) -> V.
'at:'(Map, Key) ->
    case Map of
        #{Key := Value} -> Value;
        _ -> map_get(own_key(Map, Key), Map)
    end.

-spec 'at:ifAbsent:'(#{K => V}, K, fun(() -> Absent)) -> V | Absent.
'at:ifAbsent:'(Map, Key, Block) ->
    case Map of
        #{Key := Value} -> Value;
        _ when ?IS_COMPOUND(Key) -> value_or(maps:find(own_key(Map, Key), Map), Block);
        _ -> Block()
    end.

value_or({ok, Value}, _Block) -> Value;
value_or(error, Block) -> Block().

-spec 'at:put:'(map(), term(), term()) -> map().
'at:put:'(Map, Key, Value) when map_size(Map) =< ?FLAT, is_map_key(Key, Map) -> Map#{Key := Value};
'at:put:'(Map, Key, Value) -> Map#{own_key(Map, Key) => Value}.

-spec 'removeKey:'(map(), term()) -> map().
'removeKey:'(Map, Key) -> maps:remove(own_key(Map, Key), Map).

-spec 'includesKey:'(map(), term()) -> boolean().
'includesKey:'(Map, Key) -> is_map_key(own_key(Map, Key), Map).

%% A Value from before a reload and one from after it can be equal, and yet be different terms.
-compile({inline, [own_key/2]}).
own_key(Map, Key) when ?IS_COMPOUND(Key), not is_map_key(Key, Map) -> beamtalk_value_shape:key_in(Map, Key);
own_key(_Map, Key) -> Key.

-spec 'merge:'(map(), term()) -> map().
'merge:'(Map, Other) when ?IS_DICTIONARY(Other) ->
    case beamtalk_value_shape:has_changed() of
        true -> maps:fold(fun(Key, Value, Merged) -> 'at:put:'(Merged, Key, Value) end, Map, Other);
        false -> maps:merge(Map, Other)
    end;
'merge:'(_Map, Other) -> error({badmap, Other}).

-spec keys(#{K => _}) -> [K].
keys(Map) -> lists:reverse(maps:fold(fun(Key, _, Keys) -> [Key | Keys] end, [], Map)).

-spec values(#{_ => V}) -> [V].
values(Map) -> lists:reverse(maps:fold(fun(_, Value, Values) -> [Value | Values] end, [], Map)).

-spec 'do:'(#{_ => V}, fun((V) -> term())) -> nil.
'do:'(Map, Block) ->
    maps:foreach(fun(_, Value) -> Block(Value) end, Map),
    nil.

-spec 'keysAndValuesDo:'(#{K => V}, fun((K, V) -> term())) -> nil.
'keysAndValuesDo:'(Map, Block) ->
    maps:foreach(fun(Key, Value) -> Block(Key, Value) end, Map),
    nil.

-spec 'inject:into:'(#{_ => V}, Acc, fun((Acc, V) -> Acc)) -> Acc.
'inject:into:'(Map, Initial, Block) -> maps:fold(fun(_, Value, Acc) -> Block(Acc, Value) end, Initial, Map).

-spec 'collect:'(#{K => A}, fun((A) -> B)) -> #{K => B}.
'collect:'(Map, Block) -> maps:map(fun(_, Value) -> Block(Value) end, Map).

-spec 'withValues:'(#{K => _}, [V]) -> #{K => V}.
'withValues:'(Map, Values) -> maps:from_list(lists:zip(keys(Map), Values)).

-spec 'select:'(#{K => V}, fun((V) -> boolean())) -> #{K => V}.
'select:'(Map, Block) -> filter(Map, true, Block, 'select:').

-spec 'reject:'(#{K => V}, fun((V) -> boolean())) -> #{K => V}.
'reject:'(Map, Block) -> filter(Map, false, Block, 'reject:').

filter(Map, Wanted, Block, Selector) ->
    Keep = fun(Key, Value, Kept) ->
        case Block(Value) of
            Wanted -> [{Key, Value} | Kept];
            Answer when is_boolean(Answer) -> Kept;
            Other -> beamtalk_inline:not_boolean(Other, Selector)
        end
    end,
    maps:from_list(maps:fold(Keep, [], Map)).

-spec printString(map()) -> binary().
printString(Map) ->
    beamtalk_print:entries("#{", maps:to_list(Map), "}").
