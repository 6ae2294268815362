%% @doc The meaning of a send: finds the method in the tables and runs it. Linked code is a short cut to the same.
-module(beamtalk_lookup).

-export([shape/2, find/3, start/3, send/4, self_send/5, lending/4, not_understood/2, invoke/3]).

-define(SHORT_BINARY, 256).
-define(HOOK, 'doesNotUnderstand:args:').

-type from() :: beamtalk_actor:from().
-type state() :: beamtalk_state:state().

%% @doc The receiver's shape, as far as this selector can tell. It spares reading a long binary to see if it is text.
-spec shape(term(), atom()) -> beamtalk_object:shape().
shape(Bytes, Selector) when is_binary(Bytes), byte_size(Bytes) > ?SHORT_BINARY ->
    case beamtalk_method_table:lookup('String', Selector) =:= beamtalk_method_table:lookup('Binary', Selector) of
        true -> {builtin, 'Binary'};
        false -> beamtalk_object:shape(Bytes)
    end;
shape(Receiver, _Selector) ->
    beamtalk_object:shape(Receiver).

-spec find(beamtalk_object:shape(), atom(), from()) -> beamtalk_method_table:impl() | none.
find(Shape, Selector, From) ->
    case {search(Shape, Selector, From), Shape, From} of
        {{constructor, _, Fields}, _, {at, Key}} -> constructor(Key, Fields);
        {{constructor, _, Fields}, {_, Key}, _} -> constructor(Key, Fields);
        {Impl, _, _} -> Impl
    end.

%% An inherited constructor makes the class that it was sent to.
constructor(Key, Fields) -> {constructor, element(1, beamtalk_class:from_key(Key)), Fields}.

search(_Shape, Selector, {at, Key}) ->
    beamtalk_method_table:lookup(Key, Selector);
search(_Shape, Selector, {above, Key}) ->
    beamtalk_method_table:lookup(beamtalk_class_table:parent(Key), Selector);
search({Kind, Key}, Selector, default) ->
    case beamtalk_method_table:lookup(Key, Selector) of
        %% Its class may be on another node, with methods of its own in place of Value's.
        none when Kind =:= tagged, node() =/= nonode@nohost -> none;
        none when Kind =:= tagged -> search_for_stranger(Key, 'Value', Selector);
        none when Kind =:= actor -> search_for_stranger(Key, 'Actor', Selector);
        none when Kind =:= builtin -> beamtalk_term_order:method(Selector);
        Impl -> Impl
    end.

%% Erlang code or another node may hand over an instance of a class that was never defined here.
search_for_stranger(Class, Root, Selector) ->
    case beamtalk_class_table:parent(Class) of
        none -> beamtalk_method_table:lookup(Root, Selector);
        _ -> none
    end.

%% @doc Where a send starts its lookup. One by the library passes over an extension that hides the library's method.
-spec start(beamtalk_object:shape(), atom(), from() | {library, from()}) -> from().
start({_Kind, Key}, Selector, {library, From}) ->
    First =
        case From of
            default -> Key;
            {at, Own} -> Own;
            {above, Own} -> beamtalk_class_table:parent(Own)
        end,
    case beamtalk_method_table:hidden(First, Selector) of
        {ok, Hidden} -> {at, Hidden};
        none -> From
    end;
start(_Shape, _Selector, From) ->
    From.

%% A miss in a class counts only once the class is known to be there: it may have been removed, and even be back.
reach(Receiver, {Kind, _} = Shape, Selector, From) ->
    case find(Shape, Selector, From) of
        none when Kind =:= class ->
            _ = beamtalk_class:fetch(beamtalk_class:name(Receiver)),
            find(Shape, Selector, From);
        Found ->
            Found
    end.

%% @doc A send by code that has no state at hand.
-spec send(term(), atom(), [term()], from()) -> term().
send(Receiver, Selector, Args, From) ->
    {Kind, _} = Shape = shape(Receiver, Selector),
    case reach(Receiver, Shape, Selector, From) of
        {in_sender, Code} -> call(Code, Selector, [Receiver | Args]);
        _ when Kind =:= actor, From =:= default -> beamtalk_actor:call(Receiver, Selector, Args, From);
        none when Selector =:= ?HOOK -> not_understood(Receiver, hd(Args));
        none -> send(Receiver, ?HOOK, [Selector, Args], default);
        {stateful, _} when Kind =:= actor; Kind =:= class -> beamtalk_actor:call(Receiver, Selector, Args, From);
        {stateful, Code} -> element(1, call(Code, Selector, [Receiver | Args ++ [Receiver]]));
        Impl -> run(Impl, Receiver, Selector, Args)
    end.

%% @doc A send to `self' or `super' by a method that passes its state along.
-spec self_send(term(), atom(), [term()], state(), from()) -> {term(), state()}.
self_send(Self, Selector, Args, State, From) ->
    case reach(Self, beamtalk_object:shape(Self), Selector, From) of
        none when Selector =:= ?HOOK -> not_understood(Self, hd(Args));
        none -> self_send(Self, ?HOOK, [Selector, Args], State, default);
        {stateful, Code} -> call(Code, Selector, [Self | Args ++ [State]]);
        Impl -> lending(State, Self, fun() -> run(Impl, Self, Selector, Args) end)
    end.

%% @doc Runs a method that takes no state, for a caller that has one.
-spec lending(state(), module(), atom(), [term(), ...]) -> {term(), state()}.
lending(State, Module, Function, [Self | _] = Arguments) ->
    beamtalk_state:publish(State, Self),
    Result = apply(Module, Function, Arguments),
    {Result, beamtalk_state:published()}.

lending(State, Self, Method) ->
    beamtalk_state:publish(State, Self),
    Result = Method(),
    {Result, beamtalk_state:published()}.

-spec not_understood(term(), atom()) -> no_return().
not_understood(Receiver, '>>') ->
    beamtalk_error:raise(type_error, beamtalk_object:class_name(Receiver), '>>', <<"The left side must be a class.">>);
not_understood(Receiver, Selector) ->
    %% Classes do not travel with their instances.
    is_alive() andalso is_map(Receiver) andalso beamtalk_class:fetch(beamtalk_object:class_name(Receiver)),
    beamtalk_class:is_class(Receiver) andalso not beamtalk_class:exists(beamtalk_class:name(Receiver)) andalso
        beamtalk_class:not_found(beamtalk_class:name(Receiver)),
    Error = beamtalk_error:does_not_understand(beamtalk_object:class_name(Receiver), Selector),
    %% Advice on spelling would mislead someone who sent an instance a message meant for its class.
    case beamtalk_method:find('Class', instance, Selector) of
        #{class := Owner} when Owner =:= 'Class'; Owner =:= 'Behaviour' ->
            Hint = ["'", atom_to_binary(Selector), "' is a class-side message: send 'class' first"],
            beamtalk_error:raise(beamtalk_error:with_hint(Error, Hint));
        _ ->
            beamtalk_error:raise(Error)
    end.

%% @doc Runs a method on its receiver, its arguments and, if it takes that, the state.
-spec invoke(beamtalk_method_table:impl(), Selector :: atom(), [term(), ...]) -> term().
invoke({stateful, Code}, Selector, All) -> call(Code, Selector, All);
invoke(Impl, Selector, [Receiver | Args]) -> run(Impl, Receiver, Selector, Args).

run({plain, Code}, Receiver, Selector, Args) -> call(Code, Selector, [Receiver | Args]);
run({in_sender, Code}, Receiver, Selector, Args) -> call(Code, Selector, [Receiver | Args]);
run({getter, Field}, Receiver, _Selector, []) -> beamtalk_object:field(Receiver, Field);
run({wither, Field}, Receiver, _Selector, [Value]) -> Receiver#{Field => Value};
run({constructor, Class, Fields}, _Receiver, Selector, Args) ->
    beamtalk_instance:new(Class, Selector, maps:from_list(lists:zip(Fields, Args)));
run(delegate, Receiver, Selector, Args) -> beamtalk_actor:delegate(Receiver, Selector, Args).

%% The hold lives until the call is made, and from then on the process is in the module.
call({Module, Function, _Hold}, Selector, Arguments) ->
    case beamtalk_watch:diverts(Selector, Module, Function) of
        never -> apply(Module, Function, Arguments);
        if_followed -> call_if_followed(beamtalk_watch:is_followed(), Module, Function, Arguments);
        always -> beamtalk_watch:enter(Module, Function, Arguments)
    end;
call(Fun, _Selector, Arguments) ->
    Fun(Arguments).

call_if_followed(true, Module, Function, Arguments) -> beamtalk_watch:enter(Module, Function, Arguments);
call_if_followed(false, Module, Function, Arguments) -> apply(Module, Function, Arguments).
