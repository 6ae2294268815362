%% @doc Compiles against the running system, into a module from the pool. Inputs, patches and files all come here.
-module(beamtalk_live_compiler).

-export([with_code/3, emit/3, text/1]).

%% @doc Compiles and loads `Source', and calls `Use' with its manifest. After that the module lasts only as long as an
%% installed method or a block needs it. Raises `compile_error' or `undefined_variable'.
-spec with_code(unicode:chardata(), map(), fun((Manifest :: map()) -> Result)) -> Result.
with_code(Source, Options, Use) ->
    Text = text(Source),
    beamtalk_code:with_module(fun(Module) ->
        case beamtalk_compiler:to_core(Text, options(Module, Options)) of
            {ok, {Forms, Manifest}, Warnings} ->
                beamtalk_warnings:report(Warnings),
                Plan = plan(Text, Manifest),
                _ = Forms =/= none andalso load(Forms, Manifest, Plan),
                Result = Use(Manifest),
                _ = Forms =/= none andalso Plan =:= draft_for_now andalso beamtalk_optimiser:later(Manifest, Forms),
                Result;
            {error, Diagnostics} ->
                refuse(Diagnostics, Options)
        end
    end).

%% Statements without a block have no loop and run once, so optimising them would cost more than it saves.
plan(_Text, #{classes := [], extensions := [_ | _], statements := none}) ->
    draft_for_now;
plan(Text, #{classes := [], extensions := []}) ->
    case binary:match(Text, <<"[">>) of
        nomatch -> draft;
        _ -> optimised
    end;
plan(_Text, _Manifest) ->
    optimised.

load(Forms, Manifest, draft_for_now) ->
    load(Forms, Manifest, draft);
load(Forms, #{module := Module, file := File} = Manifest, Finish) ->
    case beamtalk_beam:from_core(Forms, File, Finish) of
        {ok, Beam} ->
            logger:debug("Compiled ~ts into ~ts", [File, Module], #{domain => [beamtalk, compiler]}),
            beamtalk_code:load(Module, Beam);
        {error, _} when Finish =:= draft ->
            load(Forms, Manifest, optimised);
        {error, Diagnostic} ->
            beamtalk_workspace_error:raise_diagnostics(compile_error, [Diagnostic])
    end.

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
    maps:merge(#{module => Module, pooled => true, lookup => fun beamtalk_class:compiler_lookup/1}, Options).

-spec refuse([map()], map()) -> no_return().
refuse(Diagnostics, Options) ->
    case {Options, [Category || #{severity := error, category := Category} <- Diagnostics]} of
        {#{input := repl}, [undefined_variable | _]} ->
            beamtalk_workspace_error:raise_diagnostics(undefined_variable, Diagnostics);
        _ ->
            beamtalk_workspace_error:raise_diagnostics(compile_error, Diagnostics)
    end.
