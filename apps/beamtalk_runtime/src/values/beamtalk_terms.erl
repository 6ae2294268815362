%% @doc The terms of Arrays and Sets, as far as compiled code and other classes need to see inside them.
-module(beamtalk_terms).

-export([array/1, array_elements/1]).
-export_type([array/0, set/0]).

-type array() :: #{'$beamtalk_class' := 'Array', data := #{non_neg_integer() => term()}}.
-type set() :: #{'$beamtalk_class' := 'Set', elements := list()}.

-spec array(list()) -> array().
array(Elements) -> #{'$beamtalk_class' => 'Array', data => maps:from_list(lists:enumerate(0, Elements))}.

-spec array_elements(array()) -> list().
array_elements(#{data := Data}) -> in_order(Data, map_size(Data) - 1, []).

in_order(_Data, -1, Elements) -> Elements;
in_order(Data, Index, Elements) -> in_order(Data, Index - 1, [map_get(Index, Data) | Elements]).
