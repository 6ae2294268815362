%% @doc The class of a half-typed expression's value, from the variables' present values and declared return types.
-module(beamtalk_receiver).

-export([type/3]).
-export_type([type/0]).

-type type() :: {instance | class, Class :: atom()} | {erlang, Module :: binary()} | unknown.

%% @doc What would answer if the selectors were sent in turn to the origin.
-spec type(beamtalk_syntax:origin(), Selectors :: [binary()], Variables :: #{atom() => term()}) -> type().
type(Origin, Selectors, Variables) -> lists:foldl(fun answer/2, origin(Origin, Variables), Selectors).

origin({instance, Class}, _Variables) ->
    named(instance, Class);
origin({name, Text}, Variables) ->
    case beamtalk_vocabulary:existing(Text) of
        {ok, Name} when is_map_key(Name, Variables) -> type_of(map_get(Name, Variables));
        _ -> named(class, Text)
    end.

named(Side, Text) ->
    case beamtalk_vocabulary:class(Text) of
        {ok, Class} -> {Side, Class};
        error -> unknown
    end.

type_of(Value) ->
    case beamtalk_class:is_class(Value) andalso beamtalk_class:side(Value) of
        instance -> {class, beamtalk_class:name(Value)};
        _ -> {instance, beamtalk_object:class_name(Value)}
    end.

answer(Module, {class, 'Erlang'}) ->
    {erlang, Module};
answer(<<"class">>, {instance, Class}) ->
    {class, Class};
answer(<<"class">>, {class, _}) ->
    {instance, 'Metaclass'};
answer(Text, {Side, Class}) when Side =/= erlang ->
    Types = [
        declared(Type, Class)
     || {ok, Selector} <- [beamtalk_vocabulary:existing(Text)],
        #{return_type := Type} <- [beamtalk_method:find(Class, Side, Selector)]
    ],
    hd(Types ++ [unknown]);
answer(_Selector, _Unknown) ->
    unknown.

%% A union tells no one class, and type arguments do not change the selectors.
declared({named, 'Self', _}, Receiver) -> {instance, Receiver};
declared({class_of, 'Self'}, Receiver) -> {class, Receiver};
declared({named, 'Nil', _}, _Receiver) -> {instance, 'UndefinedObject'};
declared({named, Class, _}, _Receiver) -> existing(instance, Class);
declared({class_of, Class}, _Receiver) -> existing(class, Class);
declared(_NoneOrSeveral, _Receiver) -> unknown.

existing(Side, Class) ->
    case beamtalk_class:exists(Class) of
        true -> {Side, Class};
        false -> unknown
    end.
