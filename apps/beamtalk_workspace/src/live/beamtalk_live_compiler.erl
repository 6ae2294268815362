%% @doc Compiles against the running system, into a module from the pool. Inputs, patches and files all come here.
-module(beamtalk_live_compiler).

-export([with_code/3, check/2, emit/3, text/1]).

%% @doc Compiles and loads `Source', and calls `Use' with its manifest. After that the module lasts only as long as an
%% installed method or a block needs it. Raises `compile_error' or `undefined_variable'.
-spec with_code(unicode:chardata(), map(), fun((Manifest :: map()) -> Result)) -> Result.
with_code(Source, Options, Use) ->
    Text = text(Source),
    beamtalk_code:with_module(fun(Module) ->
        Settings = options(Module, Options),
        case beamtalk_compiler:to_core(Text, Settings#{drafts => true}) of
            {ok, {Forms, #{draft := IsDraft} = Manifest}, Warnings} ->
                beamtalk_warnings:report(Warnings),
                _ = Forms =/= none andalso load(Forms, Manifest, finish(Forms, Manifest)),
                Result = Use(Manifest),
                _ = IsDraft andalso beamtalk_optimiser:later(Manifest, Text, Settings),
                Result;
            {error, Diagnostics} ->
                refuse(Diagnostics, Options)
        end
    end).

%% Statements with no loop and no closure run once, so optimising them would cost more than it saves.
finish(_Forms, #{draft := true}) ->
    quick;
finish(Forms, #{classes := [], extensions := []}) ->
    case lists:any(fun({_Name, Fun}) -> has_function(cerl:fun_body(Fun)) end, cerl:module_defs(Forms)) of
        true -> optimised;
        false -> quick
    end;
finish(_Forms, _Manifest) ->
    optimised.

has_function(Tree) -> cerl_trees:fold(fun(Node, Found) -> Found orelse cerl:is_c_fun(Node) end, false, Tree).

load(Forms, #{module := Module, file := File} = Manifest, Finish) ->
    case beamtalk_beam:from_core(Forms, File, Finish) of
        {ok, Beam} ->
            logger:debug("Compiled ~ts into ~ts", [File, Module], #{domain => [beamtalk, compiler]}),
            beamtalk_code:load(Module, Beam);
        {error, _} when Finish =:= quick ->
            load(Forms, Manifest, optimised);
        {error, Diagnostic} ->
            beamtalk_workspace_error:raise_diagnostics(compile_error, [Diagnostic])
    end.

%% @doc The errors and warnings that compiling would give.
-spec check(binary(), map()) -> [beamtalk_compiler:diagnostic()].
check(Text, Options) -> beamtalk_compiler:check(Text, options(bt@live, Options)).

-spec emit(core | ir, unicode:chardata(), map()) -> binary().
emit(Form, Source, Options) ->
    case beamtalk_compiler:emit(Form, text(Source), options(bt@live, Options)) of
        {ok, Text} -> Text;
        {error, Diagnostics} -> refuse(Diagnostics, Options)
    end.

%% @doc A binary goes to the compiler as it is, which says where it is not UTF-8.
-spec text(unicode:chardata()) -> binary().
text(Source) when is_binary(Source) -> Source;
text(Source) -> <<_/binary>> = unicode:characters_to_binary(Source).

options(Module, Options) ->
    maps:merge(#{module => Module, pooled => true, world => beamtalk_live_world:current()}, Options).

-spec refuse([map()], map()) -> no_return().
refuse(Diagnostics, Options) ->
    case {Options, [Category || #{severity := error, category := Category} <- Diagnostics]} of
        {#{input := repl}, [undefined_variable | _]} ->
            beamtalk_workspace_error:raise_diagnostics(undefined_variable, Diagnostics);
        _ ->
            beamtalk_workspace_error:raise_diagnostics(compile_error, Diagnostics)
    end.
