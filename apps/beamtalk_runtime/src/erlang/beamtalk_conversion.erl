%% @doc Converts the arguments and the result of a call to Erlang by the function's plan. A value that is not as the
%% spec says is left as it is.
-module(beamtalk_conversion).

-include("beamtalk_terms.hrl").

-export([arguments/2, result/3]).

-type plan() :: beamtalk_conversion_plan:plan() | no_spec.

-spec arguments(plan(), [term()]) -> [term()].
arguments(no_spec, Args) ->
    Args;
arguments({keep, _, _}, Args) ->
    Args;
arguments({Steps, _, _}, Args) ->
    pairwise(Steps, Args);
arguments({overloaded, Clauses}, Args) ->
    case fitting(Clauses, Args) of
        [{_, _, Clause} | _] -> arguments(Clause, Args);
        [] -> made_to_fit(Clauses, Args)
    end.

made_to_fit([], Args) ->
    Args;
made_to_fit([{Shapes, _, Clause} | Rest], Args) ->
    Converted = arguments(Clause, Args),
    case all_fit(Converted, Shapes) of
        true -> Converted;
        false -> made_to_fit(Rest, Args)
    end.

%% @doc What the send answers. `Args' are as the function got them.
-spec result(plan(), [term()], term()) -> term().
result(no_spec, _Args, Value) ->
    answer(Value, [ok, error]);
result({_, Step, Outcomes}, _Args, Value) ->
    answer(convert(Step, Value), Outcomes);
result({overloaded, Clauses}, Args, Value) ->
    Chosen = [Clause || {_, Shape, Clause} <- fitting(Clauses, Args), fits(Value, Shape)],
    Converted = agreed([convert(Step, Value) || {_, Step, _} <- Chosen], Value),
    answer(Converted, [Outcome || {_, _, Outcomes} <- Chosen, Outcome <- Outcomes]).

answer({Tag, _} = Tuple, _Outcomes) when Tag =:= ok; Tag =:= error ->
    beamtalk_result:from_tagged_tuple(Tuple);
answer(Atom, Outcomes) when Atom =:= ok; Atom =:= error ->
    case lists:member(Atom, Outcomes) of
        true -> beamtalk_result:from_tagged_tuple({Atom, nil});
        false -> Atom
    end;
answer(Value, _Outcomes) ->
    Value.

%%% Steps

convert(keep, Value) ->
    Value;
convert(to_string, List) when is_list(List) ->
    try unicode:characters_to_binary(List) of
        Text when is_binary(Text) -> Text;
        _NotUnicode -> List
    catch
        error:badarg -> List
    end;
convert(to_binary, List) when is_list(List) ->
    try
        list_to_binary(List)
    catch
        error:badarg -> List
    end;
convert(to_characters, Binary) when is_binary(Binary) ->
    case unicode:characters_to_list(Binary) of
        Characters when is_list(Characters) -> Characters;
        _NotUtf8 -> Binary
    end;
convert(to_bytes, Binary) when is_binary(Binary) ->
    binary_to_list(Binary);
convert(to_pid, Value) when is_tuple(Value) ->
    case beamtalk_actor:is_actor(Value) of
        true -> beamtalk_actor:live_pid(Value, pid);
        false -> Value
    end;
convert({each, Step}, List) when length(List) >= 0 ->
    [convert(Step, Element) || Element <- List];
convert({tuple, Steps}, Tuple) when tuple_size(Tuple) =:= length(Steps) ->
    list_to_tuple(pairwise(Steps, tuple_to_list(Tuple)));
%% What an object holds is its own business.
convert({map, Entries}, Map) when ?IS_DICTIONARY(Map) ->
    Converted = maps:from_list([entry(Entries, Key, Value) || {Key, Value} <- maps:to_list(Map)]),
    case map_size(Converted) =:= map_size(Map) of
        true -> Converted;
        false -> Map
    end;
convert({choice, first, Options}, Value) ->
    convert(first_step(Options, Value), Value);
convert({choice, agreed, Options}, Value) ->
    agreed([convert(Step, Value) || {Shape, Step} <- Options, fits(Value, Shape)], Value);
convert(_Step, Value) ->
    Value.

pairwise([Step | Steps], [Value | Values]) -> [convert(Step, Value) | pairwise(Steps, Values)];
pairwise([], []) -> [].

entry([], Key, Value) ->
    {Key, Value};
entry([{Shape, KeyStep, ValueStep} | Rest], Key, Value) ->
    NewKey = convert(KeyStep, Key),
    case fits(Key, Shape) orelse fits(NewKey, Shape) of
        true -> {NewKey, convert(ValueStep, Value)};
        false -> entry(Rest, Key, Value)
    end.

%% An argument need not fit the shape until it has been converted.
first_step([], _Value) ->
    keep;
first_step([{Shape, Step} | Rest], Value) ->
    case fits(Value, Shape) orelse (is_tuple(Step) andalso may_fit(Value, Shape, Step)) of
        true -> Step;
        false -> first_step(Rest, Value)
    end.

may_fit(Tuple, {tuple, [{atom, Tag} | _]}, _Step) when element(1, Tuple) =/= Tag -> false;
may_fit(Value, Shape, Step) -> fits(convert(Step, Value), Shape).

agreed([Converted | Others], Original) ->
    case lists:all(fun(Other) -> Other =:= Converted end, Others) of
        true -> Converted;
        false -> Original
    end;
agreed([], Original) ->
    Original.

%%% Shapes

fitting(Clauses, Args) -> [Clause || {Shapes, _, _} = Clause <- Clauses, all_fit(Args, Shapes)].

all_fit([Value | Values], [Shape | Shapes]) -> fits(Value, Shape) andalso all_fit(Values, Shapes);
all_fit(Values, Shapes) -> Values =:= Shapes.

%% A list is judged by its first element, so this takes no longer for a large value.
fits(Value, {atom, Atom}) -> Value =:= Atom;
fits(Value, {union, Shapes}) -> lists:any(fun(Shape) -> fits(Value, Shape) end, Shapes);
fits(Value, {opaque, Shape}) -> fits(Value, Shape);
fits(Value, {integer, Low, High}) ->
    is_integer(Value) andalso (Low =:= unbounded orelse Value >= Low) andalso (High =:= unbounded orelse Value =< High);
fits([First | _], {list, Shape}) -> fits(First, Shape);
fits([First | _], {text, deep}) -> is_integer(First) orelse is_binary(First) orelse fits(First, {text, deep});
fits([First | _], {text, _}) -> is_integer(First);
fits(Value, {Kind, _}) when Kind =:= list; Kind =:= text -> Value =:= [];
fits(Value, {tuple, Shapes}) -> is_tuple(Value) andalso all_fit(tuple_to_list(Value), Shapes);
fits(Value, {map, _}) -> is_map(Value);
fits(Value, {function, any}) -> is_function(Value);
fits(Value, {function, Arity}) -> is_function(Value, Arity);
fits(Value, empty_list) -> Value =:= [];
fits(Value, iolist) -> is_list(Value);
fits(Value, atom) -> is_atom(Value);
fits(Value, float) -> is_float(Value);
fits(Value, binary) -> is_bitstring(Value);
fits(Value, pid) -> is_pid(Value);
fits(Value, port) -> is_port(Value);
fits(Value, reference) -> is_reference(Value);
fits(Value, tuple) -> is_tuple(Value);
fits(_Value, Shape) when Shape =:= any; Shape =:= recursive -> true.
