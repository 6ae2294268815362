%% @doc Compiles Beamtalk source to BEAM code. It installs nothing. `docs/runtime-interface.md' has the options.
-module(beamtalk_compiler).

-export([compile/2, to_core/2, check/2, emit/3, outline/2, is_incomplete/1]).
-export_type([diagnostic/0, output/0]).

-type diagnostic() :: #{severity := error | warning, category := atom(), message := binary(), atom() => term()}.
-type output() :: #{module := module(), beam := binary() | none, manifest := map(), warnings := [diagnostic()]}.

%% A source of this size is compiled in well under a millisecond, which is as long as a normal scheduler may be held.
-define(SMALL_SOURCE_BYTES, 512).
%% Nested blocks cost far more than their bytes.
-define(SMALL_SOURCE_BLOCKS, 8).

-spec compile(binary(), map()) -> {ok, output()} | {error, [diagnostic()]}.
compile(Source, Options) ->
    case to_core(Source, Options) of
        {ok, {Forms, #{module := Module, file := File, tier := Tier} = Manifest}, Warnings} ->
            case beamtalk_beam:from_core(Forms, File, Tier) of
                {ok, Beam} -> {ok, #{module => Module, beam => Beam, manifest => Manifest, warnings => Warnings}};
                {error, Diagnostic} -> {error, Warnings ++ [Diagnostic]}
            end;
        {error, _} = Refusal ->
            Refusal
    end.

%% @doc The first half of `compile/2', for a caller that gives the code another name before `beamtalk_beam' has it.
%% A test may set the application's `route', to have a whole system compiled another way.
-spec to_core(binary(), map()) ->
    {ok, {cerl:c_module() | none, Manifest :: map()}, Warnings :: [diagnostic()]} | {error, [diagnostic()]}.
to_core(Source, Options) ->
    case application:get_env(beamtalk_compiler, route) of
        undefined -> forms(Source, Options);
        {ok, Route} -> Route(fun forms/2, Source, Options)
    end.

forms(Source, Options) -> run(forms, Source, Options).

%% @doc The errors and warnings of `compile/2', without making code or lowering.
-spec check(binary(), map()) -> [diagnostic()].
check(Source, Options) ->
    case run(check, Source, Options) of
        {ok, none, Warnings} -> Warnings;
        {error, Diagnostics} -> Diagnostics
    end.

-spec emit(core | ir, binary(), map()) -> {ok, Text :: binary()} | {error, [diagnostic()]}.
emit(Form, Source, Options) when Form =:= core; Form =:= ir -> without_warnings(run(Form, Source, Options)).

%% @doc The manifest of what a source declares. With `tolerant', also of one with syntax errors.
-spec outline(binary(), map()) -> {ok, Manifest :: map()} | {error, [diagnostic()]}.
outline(Source, Options) -> without_warnings(call_nif(outline, Source, Options)).

%% @doc Whether a prompt should wait for another line. An empty line may end a `declaration'.
-spec is_incomplete(binary()) -> false | open | declaration.
is_incomplete(Source) -> beamtalk_nif:is_incomplete(Source).

without_warnings({ok, Output, _Warnings}) -> {ok, Output};
without_warnings({error, _} = Refusal) -> Refusal.

run(Goal, Source, Options) ->
    Untrusted = erlang_modules(Source, Options) -- maps:get(trusted_modules, Options, []),
    call_nif(Goal, Source, Options#{erlang_modules => beamtalk_erlang_exports:of_modules(Untrusted)}).

%% The library's own modules may not be built yet.
erlang_modules(_Source, #{package := <<"stdlib">>}) ->
    [];
erlang_modules(Source, Options) ->
    case binary:match(Source, <<"Erlang">>) =/= nomatch andalso call_nif(erlang_modules, Source, Options) of
        {ok, Modules, _Warnings} -> Modules;
        _ -> []
    end.

call_nif(Goal, Source, Options) ->
    case is_small(Source) of
        true -> beamtalk_nif:compile_small(Goal, Source, Options);
        false -> beamtalk_nif:compile_large(Goal, Source, Options)
    end.

is_small(Source) ->
    byte_size(Source) =< ?SMALL_SOURCE_BYTES andalso length(binary:matches(Source, <<"[">>)) =< ?SMALL_SOURCE_BLOCKS.
