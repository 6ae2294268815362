%% @doc What one input at the prompt means: its definitions are installed, and then its statements run.
-module(beamtalk_input).

-export([evaluate/2, define/1, emit/2]).
-export_type([kind/0]).

-type kind() ::
    statements | class | {method, Class :: atom(), instance | class, Selector :: atom()} | {protocol | alias, atom()}.

%% Whoever types a class with one of these names means to change the library's, and is told that it cannot be done.
-define(FOUNDATIONS, ['ProtoObject', 'Object', 'Value', 'Actor', 'Number', 'Integer', 'Float', 'String', 'Boolean']).

%% @doc Raises if the input cannot be compiled or installed. What is left to do, running the statements or naming what
%% was defined, is handed to `Run', so that the caller can tell a failure of the program from those.
-spec evaluate(unicode:chardata(), fun((kind(), fun(() -> term())) -> Outcome)) -> Outcome.
evaluate(Input, Run) ->
    Source = beamtalk_live_compiler:text(Input),
    beamtalk_live_compiler:with_code(Source, options(Source), fun(Manifest) ->
        define(Manifest, Source),
        #{module := Module, extensions := Patches} = Manifest,
        lists:foreach(fun(Method) -> beamtalk_patch:install(Module, Method, #{}) end, Patches),
        {Kind, Answer} = answer(Manifest),
        Run(Kind, Answer)
    end).

%% @doc Installs the definitions of an input, and runs nothing.
-spec define(binary()) -> ok.
define(Source) ->
    beamtalk_live_compiler:with_code(Source, options(Source), fun(Manifest) -> define(Manifest, Source) end).

%% @doc An input that folds to a constant has no code, so it is shown as it is before the passes.
-spec emit(core | ir, unicode:chardata()) -> binary().
emit(Form, Source) ->
    Options = options(Source),
    HasCode = beamtalk_live_compiler:emit(ir, Source, Options) =/= <<>>,
    beamtalk_live_compiler:emit(Form, Source, Options#{passes => HasCode}).

options(Source) ->
    (package_options(beamtalk_live_compiler:text(Source)))#{
        input => repl,
        file => <<"repl">>,
        variables => maps:keys(beamtalk_variables:bindings()),
        globals => beamtalk_globals:names()
    }.

%% A patch is compiled as if it stood in its class, where a flush will put it. Anything else that is typed belongs to
%% no package, though its class names mean what they do in the workspace's.
package_options(Text) ->
    Prompt = beamtalk_vocabulary:scope(),
    case beamtalk_compiler:outline(Text, #{input => repl}) of
        {ok, #{classes := [], extensions := [#{class := Written}], statements := none}} ->
            patch_options(Text, Written, Prompt);
        {ok, #{classes := Classes, protocols := Protocols, aliases := Aliases}} ->
            Declared = [Name || #{name := Name} <- Classes ++ Protocols ++ Aliases],
            beamtalk_project:scope_options(Prompt, Text, Declared -- ?FOUNDATIONS);
        {error, _} ->
            beamtalk_project:scope_options(Prompt, Text, [])
    end.

patch_options(Text, Written, Prompt) ->
    Class = beamtalk_namespace:find(Written, Prompt),
    case beamtalk_class:info(Class) of
        #{package := Own} when Own =/= nil, Own =/= <<"stdlib">> ->
            #{class_names := Names} = Options = beamtalk_project:package_options(Own, Text),
            Options#{class_names := Names#{Written => Class}};
        _ ->
            beamtalk_project:scope_options(Prompt, Text, [])
    end.

define(#{classes := [], protocols := [], aliases := []}, _Source) -> ok;
define(Manifest, Source) -> beamtalk_class_change:define_typed(Manifest#{extensions := []}, Source).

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
