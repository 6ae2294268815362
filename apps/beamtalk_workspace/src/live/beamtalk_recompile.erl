%% @doc Compiles running code again from the text that it has, when something that it assumed has changed. Nothing is
%% logged, since no source changes. Used inside a transaction.
-module(beamtalk_recompile).

-export([method/1, method_or_disable/1, declaration/1, scope/1, file/1]).

%% The code of a method that no longer compiles only raises.
-dialyzer({no_return, method_or_disable/1}).

%% @doc A method that no longer compiles keeps its code, and a warning says so.
-spec method(beamtalk_method_table:info()) -> ok.
method(Method) -> keep_if_refused(name(Method), compile(Method)).

%% @doc For code that must not run any more. A method that no longer compiles raises that error until it does again.
-spec method_or_disable(beamtalk_method_table:info()) -> ok.
method_or_disable(Method) ->
    case compile(Method) of
        ok ->
            ok;
        {error, Cause} ->
            Message =
                [name(Method), " no longer compiles, since its class has changed: ", beamtalk_error:format(Cause)],
            Error = beamtalk_error:with_message(Cause, Message),
            Stub = #{impl => {plain, nil}, code => fun(_Args) -> beamtalk_error:raise(Error) end},
            Disabled = maps:merge(Method#{assumes := #{owner => none, selectors => []}}, Stub),
            {ok, ok} = beamtalk_class_registry:recompiled_method(nil, Disabled),
            beamtalk_warnings:warn(Message)
    end.

name(Method) -> beamtalk_method_id:describe(beamtalk_method_id:from(Method)).

compile(#{class := Class, side := Side} = Method) ->
    Options = #{input => {method, Class, Side}, file => file(Method)},
    Text = beamtalk_types:method_text(Method),
    compile(Text, scope(Method), Options, fun(#{module := Module, extensions := [Compiled]}) ->
        beamtalk_class_registry:recompiled_method(Module, Compiled)
    end).

%% @doc The same for a class's superclass and the defaults of its variables.
-spec declaration(beamtalk_class_table:info()) -> ok.
declaration(#{name := Name, file := File} = Class) ->
    Install = fun beamtalk_class_registry:recompiled_declaration/1,
    Outcome = compile(beamtalk_types:declaration_text(Class), scope(Class), #{file => File}, Install),
    keep_if_refused(beamtalk_class_name:text(Name), Outcome).

%% @doc Where the names in a method or a class are looked for.
-spec scope(beamtalk_method_table:info() | beamtalk_class_table:info()) -> beamtalk_namespace:scope().
scope(#{origin := extension, owner := Path}) when is_binary(Path) -> beamtalk_project:scope(Path);
scope(#{selector := _, class := Class}) -> scope(beamtalk_class:info(Class));
scope(#{package := Package, path := Path}) -> beamtalk_namespace:scope(Package, Path).

%% @doc What diagnostics call the place of a method.
-spec file(beamtalk_method_table:info()) -> binary().
file(#{origin := extension, owner := Path}) when is_binary(Path) -> Path;
file(#{origin := defined, class := Class}) -> map_get(file, beamtalk_class:info(Class));
file(#{}) -> <<"patch">>.

compile(Text, Scope, Options, Install) ->
    Source = #{
        text => Text,
        options => maps:merge(beamtalk_project:scope_options(Scope, Text, []), Options),
        facts => []
    },
    Output = {pool, fun(_Source, Manifest, _Warnings) -> Install(Manifest) end},
    case beamtalk_driver:run([Source], beamtalk_live_world:current(), Output) of
        [{_, {ok, {ok, ok}, _Warnings}}] -> ok;
        [{_, {ok, {error, Error}, _Warnings}}] -> {error, Error};
        [{_, {error, Diagnostics}}] -> {error, beamtalk_workspace_error:from_diagnostics(compile_error, Diagnostics)}
    end.

keep_if_refused(_Name, ok) ->
    ok;
keep_if_refused(Name, {error, Error}) ->
    beamtalk_warnings:warn([Name, " keeps its old code, since it no longer compiles: ", beamtalk_error:format(Error)]).
