%% @doc The terms of Arrays and Sets, as far as compiled code and other classes need to see inside them.
-module(beamtalk_terms).

-export([array/1, array_elements/1]).
-export_type([array/0, set/0]).

-type array() :: #{'$beamtalk_class' := 'Array', data := #{non_neg_integer() => term()}}.
-type set() :: #{'$beamtalk_class' := 'Set', elements := list()}.

%% A larger map is a hash tree.
-define(LARGEST_FLAT_MAP, 32).
-define(LARGEST_TUPLE, 16#FFFFFF).

-spec array(list()) -> array().
array(Elements) -> #{'$beamtalk_class' => 'Array', data => maps:from_list(lists:enumerate(0, Elements))}.

%% @doc Looking up each index of a hash tree misses the cache, so its entries are read as they lie and put in place.
-spec array_elements(array()) -> list().
array_elements(#{data := Data}) when map_size(Data) > ?LARGEST_FLAT_MAP, map_size(Data) =< ?LARGEST_TUPLE ->
    {First, Others} = maps:take(0, Data),
    [First | tuple_to_list(erlang:make_tuple(map_size(Others), nil, maps:to_list(Others)))];
array_elements(#{data := Data}) ->
    in_order(Data, map_size(Data) - 1, []).

in_order(_Data, -1, Elements) -> Elements;
in_order(Data, Index, Elements) -> in_order(Data, Index - 1, [map_get(Index, Data) | Elements]).
