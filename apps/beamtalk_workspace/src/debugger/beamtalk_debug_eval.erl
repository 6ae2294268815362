%% @doc Evaluates statements as if they stood in a frame. They are given a cell for each variable, and what they have
%% assigned is handed on only if they succeed.
-module(beamtalk_debug_eval).

-include("beamtalk_debug.hrl").
-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([evaluate/3, repeatedly/2, check/3]).

%% @doc In the first of these frames of this process. The past can be read, but not assigned.
-spec evaluate([#frame{}, ...], beamtalk_debug_record:moment() | now, Source :: binary()) -> term().
evaluate(Frames, Moment, Source) -> evaluate(Frames, Moment, Source, fun(_Key, Compile) -> Compile() end).

%% @doc For a breakpoint's condition, which is compiled once.
-spec repeatedly([#frame{}, ...], Source :: binary()) -> term().
repeatedly(Frames, Source) -> evaluate(Frames, now, Source, fun beamtalk_debug_code:cached/2).

evaluate([Frame | _] = Frames, Moment, Source, Obtain) ->
    Receiver = beamtalk_debug_variables:receiver(Frames),
    Method = method(Frame, Receiver),
    Before = maps:merge(of_session(Method), beamtalk_debug_variables:read(Frames, Moment)),
    Names = lists:sort(maps:keys(Before)),
    {Code, Hold} = Obtain({Source, Method, Names}, fun() -> compile(Source, Method, Names) end),
    Cells = maps:map(fun(Name, Value) -> beamtalk_cell:capture(Value, Name, none) end, Before),
    Value = run(Code, Receiver, Cells, Moment),
    beamtalk_code:let_go(Hold),
    After = maps:map(fun(_Name, Cell) -> beamtalk_cell:read(Cell) end, Cells),
    case maps:filter(fun(Name, New) -> New =/= map_get(Name, Before) end, After) of
        Assigned when map_size(Assigned) =:= 0 -> ok;
        Assigned when Moment =:= now -> beamtalk_debug_variables:assign(Frames, Assigned);
        _ -> refuse_past()
    end,
    Value.

%% A block to run is in no method, but may have been written in one. A native frame does not know its receiver.
method(#frame{kind = native}, _Receiver) -> none;
method(#frame{activation = #activation{origin = #origin{method = none}}}, nil) -> none;
method(#frame{activation = #activation{origin = #origin{method = none}}}, ?CLASS_OBJECT(Name)) -> {Name, class, nil};
method(#frame{activation = #activation{origin = #origin{method = none}}}, Self) ->
    {beamtalk_object:class_name(Self), instance, nil};
method(#frame{activation = #activation{origin = #origin{method = Method}}}, _Receiver) -> Method.

of_session(none) -> beamtalk_variables:values(beamtalk_variables:snapshot());
of_session(_Method) -> #{}.

compile(Source, Method, Names) ->
    lists:member(beamtalk_syntax:opening(Source), [class, protocol, patch]) andalso
        beamtalk_workspace_error:raise(compile_error, "A frame evaluates statements, and this is a definition"),
    Load = fun(#{module := Module} = Manifest) -> {code(Manifest), beamtalk_code:hold(Module)} end,
    case beamtalk_compiler:to_core(Source, (options(Source, Method, Names))#{drafts => true}) of
        {ok, {Forms, Manifest}, _Warnings} ->
            {ok, Loaded} = beamtalk_tier:with_loaded(Forms, Manifest, Load),
            Loaded;
        {error, Diagnostics} ->
            refuse(Diagnostics)
    end.

code(#{module := Module, extensions := [#{impl := {Convention, Function}}]}) -> {Convention, Module, Function};
code(#{module := Module, statements := {function, Function}}) -> {statements, Module, Function};
code(#{statements := {value, Value}}) -> {value, Value};
code(#{}) -> {value, nil}.

options(Source, Method, Names) ->
    (scope(Source, Method))#{
        module => bt@live, file => <<"repl">>, world => beamtalk_live_world:current(), variables => Names
    }.

scope(Source, none) ->
    beamtalk_typed_input:options(Source);
scope(Source, {Class, Side, Selector}) ->
    Scope =
        case beamtalk_method:info(Class, Side, Selector) of
            none -> beamtalk_recompile:scope(beamtalk_class:info(Class));
            Info -> beamtalk_recompile:scope(Info)
        end,
    (beamtalk_project:scope_options(Scope, Source, []))#{input => {frame, Class, Side}}.

%% @doc Raises unless the source compiles in this method, with these variables or with `any'.
-spec check(Source :: binary(), beamtalk_method_id:id(), [atom()] | any) -> ok.
check(Source, Method, Names) ->
    Found = beamtalk_compiler:check(Source, options(Source, Method, [Name || Names =/= any, Name <- Names])),
    case [
        Each
     || #{severity := error, category := Kind} = Each <- Found, Names =/= any orelse Kind =/= undefined_variable
    ] of
        [] -> ok;
        Errors -> refuse(Errors)
    end.

-spec refuse([map()]) -> no_return().
refuse(Diagnostics) ->
    case [Category || #{severity := error, category := Category} <- Diagnostics] of
        [undefined_variable | _] -> beamtalk_workspace_error:raise_diagnostics(undefined_variable, Diagnostics);
        _ -> beamtalk_workspace_error:raise_diagnostics(compile_error, Diagnostics)
    end.

run({value, Value}, _Receiver, _Cells, _Moment) ->
    Value;
run({statements, Module, Function}, _Receiver, Cells, _Moment) ->
    element(1, Module:Function(Cells));
run({plain, Module, Function}, Receiver, Cells, _Moment) ->
    all_or_nothing(fun() -> apply(Module, Function, arguments(Receiver, Cells)) end);
run({stateful, Module, Function}, Receiver, Cells, Moment) ->
    on_state(Receiver, Moment, fun() ->
        all_or_nothing(fun() ->
            {Value, State} = apply(Module, Function, arguments(Receiver, Cells) ++ [beamtalk_state:published()]),
            beamtalk_state:update(State),
            Value
        end)
    end).

arguments(Receiver, Cells) -> [Receiver | [Cell || {_Name, Cell} <- lists:keysort(1, maps:to_list(Cells))]].

all_or_nothing(Fun) ->
    Slot = beamtalk_state:slot(),
    try
        beamtalk_state:lend(Fun)
    catch
        Class:Reason:Stack ->
            beamtalk_state:restore_slot(Slot),
            erlang:raise(Class, Reason, Stack)
    end.

on_state(#beamtalk_object{address = Address} = Receiver, now, Fun) ->
    case not beamtalk_state:is_here(Receiver) andalso is_pid(Address) andalso beamtalk_call:can_visit(Address) of
        true -> beamtalk_call:visit(Address, fun() -> beamtalk_state:with_owner(Receiver, Fun) end);
        false -> beamtalk_actor:within(Receiver, 'evaluate:', Fun)
    end;
on_state(Receiver, Moment, Fun) ->
    Fields = beamtalk_debug_variables:fields(Receiver, Moment),
    beamtalk_state:borrow(Receiver, Fields, fun() ->
        Value = Fun(),
        beamtalk_state:published() =:= Fields orelse refuse_past(),
        Value
    end).

-spec refuse_past() -> no_return().
refuse_past() ->
    beamtalk_workspace_error:raise(
        runtime_error, "A step that is past cannot be changed", "Step forward, or restart the frame."
    ).
