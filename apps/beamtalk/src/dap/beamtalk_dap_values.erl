%% @doc The parts that an editor can open a value into.
-module(beamtalk_dap_values).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([shape/1, parts/3, named/1]).

%% @doc The elements of a collection are `indexed', so the editor asks for them in pages.
-spec shape(term()) -> plain | named | {indexed, pos_integer()}.
shape(Value) ->
    case elements(Value) of
        [_ | _] = Elements -> {indexed, length(Elements)};
        none when is_map(Value), map_size(Value) > 1; ?IS_ACTOR(Value) -> named;
        _ -> plain
    end.

elements(List) when length(List) >= 0 -> List;
elements(#{?TAG := 'Array'} = Array) -> beamtalk_array:to_list(Array);
elements(#{?TAG := 'Set'} = Set) -> beamtalk_set:to_list(Set);
elements(Dictionary) when ?IS_DICTIONARY(Dictionary) -> lists:sort(maps:to_list(Dictionary));
elements(Tuple) when is_tuple(Tuple), not is_record(Tuple, beamtalk_object) -> tuple_to_list(Tuple);
elements(_Other) -> none.

%% @doc Each with its name. Elements count from 1, as in the language, though the page's `start' counts from 0.
-spec parts(term(), beamtalk_debugger:session(), Arguments :: map()) -> [{binary(), term()}].
parts(Value, Session, Arguments) ->
    case {elements(Value), maps:get(<<"filter">>, Arguments, any)} of
        {none, <<"indexed">>} -> [];
        {none, _} -> named(beamtalk_debug_session:ask(Session, {fields, Value}));
        {_, <<"named">>} -> [];
        {Elements, _} -> [label(Value, Each) || Each <- page(lists:enumerate(Elements), Arguments)]
    end.

page(All, Arguments) ->
    Start = min(maps:get(<<"start">>, Arguments, 0), length(All)),
    case maps:get(<<"count">>, Arguments, 0) of
        0 -> lists:nthtail(Start, All);
        Count -> lists:sublist(All, Start + 1, Count)
    end.

label(Dictionary, {_Index, {Key, Value}}) when ?IS_DICTIONARY(Dictionary) -> {beamtalk_debug_report:value(Key), Value};
label(_Collection, {Index, Element}) -> {integer_to_binary(Index), Element}.

-spec named(#{atom() => term()}) -> [{binary(), term()}].
named(Values) ->
    [{atom_to_binary(Name), Value} || {Name, Value} <- lists:keysort(1, maps:to_list(Values)), is_atom(Name)].
