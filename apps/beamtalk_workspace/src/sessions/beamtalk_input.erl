%% @doc What one input at the prompt means: its definitions are installed, and then its statements run.
-module(beamtalk_input).

-export([evaluate/2, evaluate/3, emit/2, findings/1]).
-export_type([kind/0]).

-type kind() ::
    statements | class | {method, Class :: atom(), instance | class, Selector :: atom()} | {protocol | alias, atom()}.

%% @doc Raises if the input cannot be compiled or installed. What is left to do, running the statements or naming what
%% was defined, is handed to `Run', so that the caller can tell a failure of the program from those.
-spec evaluate(unicode:chardata(), fun((kind(), fun(() -> term())) -> Outcome)) -> Outcome.
evaluate(Input, Run) -> evaluate(Input, #{}, Run).

%% @doc With more options for the compiler.
-spec evaluate(unicode:chardata(), map(), fun((kind(), fun(() -> term())) -> Outcome)) -> Outcome.
evaluate(Input, Extra, Run) ->
    Source = beamtalk_live_compiler:text(Input),
    beamtalk_live_compiler:with_code(Source, maps:merge(options(Source), Extra), fun(Manifest) ->
        beamtalk_typed_input:define(Manifest, Source),
        #{module := Module, extensions := Patches} = Manifest,
        lists:foreach(fun(Method) -> beamtalk_patch:install(Module, Method, #{}) end, Patches),
        {Kind, Answer} = answer(Manifest),
        Run(Kind, Answer)
    end).

%% @doc An input that folds to a constant has no code, so it is shown as it is before the passes.
-spec emit(core | ir, unicode:chardata()) -> binary().
emit(Form, Source) ->
    Options = options(Source),
    HasCode = beamtalk_live_compiler:emit(ir, Source, Options) =/= <<>>,
    beamtalk_live_compiler:emit(Form, Source, Options#{passes => HasCode}).

%% @doc What the type checker finds in statements, against the classes as they are now.
-spec findings(binary()) -> [beamtalk_diagnostic:t()].
findings(Source) -> beamtalk_recheck:statements(Source, options(Source)).

options(Source) ->
    Options = beamtalk_typed_input:options(beamtalk_live_compiler:text(Source)),
    Options#{variables => maps:keys(beamtalk_variables:bindings())}.

answer(#{statements := {value, Value}}) ->
    {statements, fun() -> Value end};
answer(#{statements := {function, Function}, module := Module}) ->
    {statements, fun() -> run_statements(Module, Function) end};
answer(#{extensions := [_ | _] = Patches, module := Module}) ->
    #{class := Class, side := Side, selector := Selector} = Method = lists:last(Patches),
    {{method, Class, Side, Selector}, fun() -> beamtalk_method:object(Method#{module => Module, origin => patch}) end};
answer(#{classes := [#{name := Name} | _]}) ->
    {class, fun() -> beamtalk_class:object(Name) end};
answer(#{protocols := [#{name := Name} | _]}) ->
    {{protocol, Name}, fun() -> beamtalk_class:object(Name) end};
answer(#{aliases := [_ | _] = Aliases}) ->
    #{name := Name} = lists:last(Aliases),
    {{alias, Name}, fun() -> Name end};
answer(#{}) ->
    {statements, fun() -> nil end}.

run_statements(Module, Function) ->
    Bindings = beamtalk_variables:bindings(),
    {Value, Touched} = Module:Function(Bindings),
    beamtalk_variables:assign(Touched, Bindings),
    Value.
