%% @doc Compiles against the running system, into a module from the pool. Inputs, patches and files all come here.
-module(beamtalk_live_compiler).

-export([with_code/3, check/2, emit/3, text/1]).

%% @doc Compiles and loads `Source', and calls `Use' with its manifest. After that the module lasts only as long as an
%% installed method or a block needs it. Raises `compile_error' or `undefined_variable'.
-spec with_code(unicode:chardata(), map(), fun((Manifest :: map()) -> Result)) -> Result.
with_code(Source, Options, Use) ->
    Text = text(Source),
    beamtalk_capacity:has_room_for_source(byte_size(Text)) orelse error(beamtalk_too_many_symbols),
    Settings = options(Options),
    case beamtalk_compiler:to_core(Text, Settings#{drafts => true}) of
        {ok, {Forms, Compiled}, Warnings} ->
            beamtalk_warnings:report(Warnings),
            UseAndOptimise = fun(Manifest) ->
                Result = Use(Manifest),
                beamtalk_optimiser:later(Manifest, Text, Settings),
                Result
            end,
            case beamtalk_tier:with_loaded(Forms, Compiled, UseAndOptimise) of
                {ok, Result} -> Result;
                {error, Diagnostic} -> refuse([Diagnostic], Options)
            end;
        {error, Diagnostics} ->
            refuse(Diagnostics, Options)
    end.

%% @doc The errors and warnings that compiling would give.
-spec check(binary(), map()) -> [beamtalk_compiler:diagnostic()].
check(Text, Options) -> beamtalk_compiler:check(Text, options(Options)).

-spec emit(core | ir, unicode:chardata(), map()) -> binary().
emit(Form, Source, Options) ->
    case beamtalk_compiler:emit(Form, text(Source), options(Options)) of
        {ok, Text} -> Text;
        {error, Diagnostics} -> refuse(Diagnostics, Options)
    end.

%% @doc A binary goes to the compiler as it is, which says where it is not UTF-8.
-spec text(unicode:chardata()) -> binary().
text(Source) when is_binary(Source) -> Source;
text(Source) -> <<_/binary>> = unicode:characters_to_binary(Source).

%% The code gets its real name when it is loaded.
options(Options) ->
    maps:merge(#{module => bt@live, world => beamtalk_live_world:current()}, Options).

-spec refuse([map()], map()) -> no_return().
refuse(Diagnostics, Options) ->
    case {Options, [Category || #{severity := error, category := Category} <- Diagnostics]} of
        {#{input := repl}, [undefined_variable | _]} ->
            beamtalk_workspace_error:raise_diagnostics(undefined_variable, Diagnostics);
        _ ->
            beamtalk_workspace_error:raise_diagnostics(compile_error, Diagnostics)
    end.
