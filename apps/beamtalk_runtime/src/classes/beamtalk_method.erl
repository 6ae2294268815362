%% @doc Questions about methods, for reflection and tools. None of them asks a process.
-module(beamtalk_method).

-include("beamtalk_terms.hrl").

-export([info/3, find/3, selectors/2, all/0, object/1, literal/3, frame/1]).

%% @doc The method that this side of this class defines itself.
-spec info(atom(), beamtalk_class:side(), atom()) -> beamtalk_method_table:info() | none.
info(Name, Side, Selector) -> beamtalk_method_table:info(beamtalk_class:key(Name, Side), Selector).

%% @doc The method that a send would reach. Its `class' and `side' say where it is defined.
-spec find(atom(), beamtalk_class:side(), atom()) -> beamtalk_method_table:info() | none.
find(Name, Side, Selector) -> find_from(beamtalk_class:key(Name, Side), Selector).

find_from(nil, _Selector) ->
    none;
find_from(Key, Selector) ->
    case beamtalk_method_table:info(Key, Selector) of
        none -> find_from(beamtalk_class:superclass(Key), Selector);
        Info -> Info
    end.

%% @doc Those that this side of this class defines itself, sorted.
-spec selectors(atom(), beamtalk_class:side()) -> [atom()].
selectors(Name, Side) -> beamtalk_method_table:selectors(beamtalk_class:key(Name, Side)).

-spec all() -> [beamtalk_method_table:info()].
all() -> beamtalk_method_table:all().

%% @doc The CompiledMethod: a snapshot, which later changes leave alone.
-spec object(beamtalk_method_table:info()) -> #{?TAG := 'CompiledMethod', atom() => term()}.
object(Info) ->
    (maps:with([class, side, selector, source, doc, sends], Info))#{?TAG => 'CompiledMethod'}.

%% @doc Wraps a block that a ClassBuilder cascade gives as a method, with what the compiler knows of it.
-spec literal(beamtalk_class:side(), function(), map()) -> map().
literal(Side, Make, Method) -> Method#{?TAG => 'CompiledMethod', side => Side, make => Make}.

%% @doc The method that an entry of an Erlang stack trace belongs to. Blocks and loops count as their method.
-spec frame(tuple()) -> {ok, Class :: atom(), beamtalk_class:side(), Selector :: atom()} | error.
frame({_Module, _Function, _Arity, [{beamtalk_node, _Node, Method} | _]}) ->
    Method;
frame({Module, Function, _Arity, _Location}) when is_atom(Function) ->
    case owner(Module, Function) of
        {ok, {Class, Side, Selector}} -> {ok, Class, Side, Selector};
        error -> error
    end;
frame(_) ->
    error.

%% OTP calls a loop `-NAME/ARITY-...', and the compiler a block `NAME_b0' and its maker `NAME_make0'.
owner(Module, Function) ->
    case beamtalk_method_table:function_owner(Module, Function) of
        error -> owner_of_part(Module, atom_to_list(Function));
        Found -> Found
    end.

owner_of_part(Module, [$- | Name]) ->
    owner_named(Module, before_arity(Name));
owner_of_part(Module, Name) ->
    case lists:dropwhile(fun(C) -> C >= $0 andalso C =< $9 end, lists:reverse(Name)) of
        "b_" ++ Method -> owner_named(Module, lists:reverse(Method));
        "ekam_" ++ Method -> owner_named(Module, lists:reverse(Method));
        _ -> spelled_out(string:split(Name, ">>"))
    end.

%% The code that a block carries is loaded without a manifest, so there is only the name: `Class class>>selector'.
spelled_out([Key, Selector]) ->
    try {list_to_existing_atom(hd(string:split(Key, " "))), list_to_existing_atom(Selector)} of
        {Class, Name} ->
            Side = case lists:suffix(" class", Key) of true -> class; false -> instance end,
            case info(Class, Side, Name) of
                none -> error;
                _ -> {ok, {Class, Side, Name}}
            end
    catch
        error:badarg -> error
    end;
spelled_out(_NoMethod) ->
    error.

before_arity([$/, Digit | _]) when Digit >= $0, Digit =< $9 -> [];
before_arity([Character | Rest]) -> [Character | before_arity(Rest)];
before_arity([]) -> [].

owner_named(Module, Name) ->
    try list_to_existing_atom(Name) of
        Function -> owner(Module, Function)
    catch
        error:badarg -> owner_of_part(Module, Name)
    end.
