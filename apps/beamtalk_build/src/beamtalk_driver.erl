%% @doc Compiles sources that may use each other against a world: for a build, and for a running system alike.
%%
%% `scan' finds what each source declares, `join' names that and adds it to the world, and `run' compiles. So files need
%% no order, and a caller can leave out those that it has compiled before.
-module(beamtalk_driver).

-export([scan/2, declared/1, join/3, run/3, run/4, superclasses_first/1]).
-export_type([source/0, outline/0, output/0, outcome/0]).

-type diagnostics() :: [beamtalk_build_diagnostic:t()].
%% Of a source alone, so its names are the written ones.
-type outline() :: #{facts := [beamtalk_world:fact()], words := [binary()], lines := #{atom() => pos_integer()}}.
-type source() :: #{
    text := binary(),
    %% The compiler's.
    options := #{file := binary(), package := binary() | nil, atom() => term()},
    levels => beamtalk_build_diagnostic:levels(),
    outline => outline(),
    facts => [beamtalk_world:fact()],
    atom() => term()
}.
%% A pooled module lasts until the fun answers, and after that while something uses it.
-type output() ::
    none | {beams, Folder :: string()} | {pool, fun((source(), Manifest :: map(), diagnostics()) -> term())}.
%% For beams, the manifest and the beam's MD5. For the pool, what the fun answered.
-type outcome() :: {ok, term(), Warnings :: diagnostics()} | {error, diagnostics()}.

%% @doc Compiling a source reports its errors. What it last declared keeps them from spreading to other files.
-spec scan(source(), Last :: outline() | none) -> source().
scan(#{text := Text, options := Options} = Source, Last) ->
    Outline =
        case {beamtalk_compiler:outline(Text, Options#{tolerant => Last =:= none}), Last} of
            {{ok, #{classes := Classes, protocols := Protocols, aliases := Aliases} = Manifest}, _} ->
                Lines = [{Name, Line} || #{name := Name, line := Line} <- Classes ++ Protocols ++ Aliases],
                #{facts => beamtalk_build_facts:of_manifest(Manifest), lines => maps:from_list(Lines)};
            {{error, _}, none} ->
                #{facts => [], lines => #{}};
            {{error, _}, _} ->
                Last
        end,
    Source#{outline => Outline#{words => beamtalk_syntax:class_names(Text)}}.

%% @doc The written names of the classes, protocols and aliases of scanned sources.
-spec declared([source()]) -> [{atom(), public | internal}].
declared(Sources) ->
    [{Name, visibility(Declared)} || #{outline := #{facts := Facts}} <- Sources, {{_Sort, Name}, Declared} <- Facts].

visibility(#{internal := true}) ->
    internal;
visibility(Declared) ->
    case lists:member(internal, maps:get(modifiers, Declared, [])) of
        true -> internal;
        false -> public
    end.

%% @doc `Naming' answers the options of `beamtalk_namespace' for a scanned source. Each source gets those, and its
%% `facts' about run-time names. A class that is defined again keeps none of its methods in the new world.
-spec join([source()], Naming :: fun((source()) -> map()), beamtalk_world:t()) -> {[source()], beamtalk_world:t()}.
join(Sources, Naming, World) ->
    Named = [with_facts(Source#{options := maps:merge(Own, Naming(Source))}) || #{options := Own} = Source <- Sources],
    Facts = lists:append([Own || #{facts := Own} <- Named]),
    {Named, beamtalk_world:update(World, [{forget_methods, Class} || {{class, Class}, _} <- Facts] ++ Facts)}.

with_facts(#{text := Text, options := #{class_names := Names} = Options, outline := #{facts := Written}} = Source) ->
    case map_size(Names) > 0 andalso beamtalk_compiler:outline(Text, Options#{tolerant => true}) of
        {ok, Manifest} -> Source#{facts => beamtalk_build_facts:of_manifest(Manifest)};
        _ -> Source#{facts => Written}
    end.

-spec run([source()], beamtalk_world:t(), output()) -> [{source(), outcome()}].
run(Sources, World, Output) -> run(Sources, World, Output, fun(_Done) -> ok end).

%% @doc Pooled modules are handed over one by one in the caller, in an order in which they can be installed. Other
%% sources compile on every core, the largest first so that none is left to run alone, and count towards `Progress'.
-spec run([source()], beamtalk_world:t(), output(), Progress :: fun((pos_integer()) -> term())) ->
    [{source(), outcome()}].
run(Sources, World, {pool, _Use} = Output, _Progress) ->
    Ordered = superclasses_first(lists:map(fun shape/1, Sources)),
    [{Source, compile(Source, World, Output)} || #{source := Source} <- Ordered];
run(Sources, World, Output, Progress) ->
    Sorted = lists:sort(fun(#{text := A}, #{text := B}) -> byte_size(A) >= byte_size(B) end, Sources),
    Jobs = [maps:with([text, options, levels], Source) || Source <- Sorted],
    lists:zip(Sorted, beamtalk_build_jobs:map(fun(Job) -> compile(Job, World, Output) end, Jobs, Progress)).

shape(#{facts := Facts} = Source) ->
    Classes = [Class || {{class, _}, Class} <- Facts],
    #{source => Source, classes => Classes, extensions => [Method || {{method, _, _, _}, Method} <- Facts]}.

compile(#{text := Text, options := Options} = Source, World, none) ->
    judge(Source, beamtalk_compiler:check(Text, Options#{world => World}), fun(Warnings) -> {ok, none, Warnings} end);
compile(#{text := Text, options := Options} = Source, World, Output) ->
    IsBuilt = element(1, Output) =:= beams,
    case
        beamtalk_compiler:to_core(
            Text, maps:merge(#{module => bt@live}, Options#{world => World, names_functions => IsBuilt})
        )
    of
        {ok, {Forms, Manifest}, Found} ->
            judge(Source, Found, fun(Warnings) ->
                case put_out(Output, Forms, Manifest, {Source, Warnings}) of
                    {ok, Result} -> {ok, Result, Warnings};
                    {error, Refusal} -> {error, Warnings ++ [Refusal]}
                end
            end);
        {error, Found} ->
            {error, with_levels(Source, Found)}
    end.

put_out({beams, Folder}, Forms, #{module := Module, file := File, tier := Tier} = Manifest, _Judged) ->
    case beamtalk_beam:from_core(Forms, File, Tier) of
        {ok, Beam} ->
            beamtalk_build_files:write(filename:join(Folder, atom_to_list(Module) ++ ".beam"), Beam),
            {ok, {Manifest, erlang:md5(Beam)}};
        {error, _} = Refusal ->
            Refusal
    end;
put_out({pool, Use}, Forms, Compiled, {Source, Warnings}) ->
    beamtalk_tier:with_loaded(Forms, Compiled, fun(Manifest) -> Use(Source, Manifest, Warnings) end).

%% The diagnostics of every file pass here, and its package may have made errors of some warnings.
judge(Source, Found, Keep) ->
    Diagnostics = with_levels(Source, Found),
    case beamtalk_build_diagnostic:has_errors(Diagnostics) of
        true -> {error, Diagnostics};
        false -> Keep(Diagnostics)
    end.

with_levels(Source, Diagnostics) -> beamtalk_build_diagnostic:with_levels(Diagnostics, maps:get(levels, Source, #{})).

%% @doc Sorts manifests. Files that extend a class come after all the classes.
-spec superclasses_first([map()]) -> [map()].
superclasses_first(Manifests) ->
    Superclasses = maps:from_list([{N, S} || #{classes := Own} <- Manifests, #{name := N, superclass := S} <- Own]),
    Rank = fun
        (#{classes := [#{name := Name} | _]}) -> depth(Name, Superclasses);
        (#{extensions := [_ | _]}) -> map_size(Superclasses) + 1;
        (#{}) -> 0
    end,
    [Manifest || {_, Manifest} <- lists:keysort(1, [{Rank(Manifest), Manifest} || Manifest <- Manifests])].

depth(Name, Superclasses) ->
    case maps:take(Name, Superclasses) of
        {Superclass, Others} -> 1 + depth(Superclass, Others);
        error -> 0
    end.
