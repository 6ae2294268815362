%% @doc Builds Beamtalk sources: the library, packages, their tests and rebar3 applications alike.
%%
%% A unit is the files that go to one folder of beams. Every unit is outlined before any is compiled, so files need no
%% order and compile in parallel. Two units may be of one package, as its sources and its tests are.
-module(beamtalk_builder).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([build/2, with_options/3, with_checker/3, news/1]).
-export_type([unit/0, package/0, options/0, event/0, result/0]).

-type package() :: #{name := binary() | nil, dependencies := [binary()], strict => boolean(), atom() => term()}.
-type unit() :: #{
    package := package(),
    sources := [string()],
    %% Module names are the prefix and a source's path from `folder'. Diagnostics give its path from `base'.
    prefix := binary(),
    folder := string(),
    base := string(),
    ebin := string(),
    cache := string(),
    %% `check' writes nothing; `outline' only lends its declarations to later units.
    mode := build | check | outline,
    %% Whether to write the module that `beamtalk_packages' installs from, and to delete other beams with the prefix.
    index => boolean(),
    prune => boolean(),
    %% Whether the sources are a selection, so that what was built from other files is kept while those exist.
    partial => boolean(),
    %% Whether a file's module gets a new name each time that its code changes.
    versioned => boolean(),
    input => file | script,
    primitives => boolean(),
    cover => boolean(),
    lints => boolean(),
    levels => beamtalk_build_diagnostic:levels()
}.
-type event() ::
    {compiling, package(), Stale :: non_neg_integer(), All :: non_neg_integer()}
    | {compiled, Done :: pos_integer(), Stale :: pos_integer()}.
-type options() :: #{
    %% Packages that are built already.
    built := [beamtalk_packages:index()],
    %% The Erlang modules of the units' packages. Calls to one that is not built draw no warning.
    native => #{module() => [{atom(), arity()}] | unbuilt},
    force => boolean(),
    %% Whether the last unit's package is checked for types, as it is unless it is another's dependency.
    types => boolean(),
    report => fun((event()) -> term())
}.
-type result() :: #{
    package := package(),
    %% Of the files without errors.
    manifests := [binary()],
    modules := [module()],
    compiled := [File :: binary()],
    failed := [File :: binary()],
    diagnostics := [beamtalk_build_diagnostic:t()]
}.

%% @doc Each unit comes after those that it uses. Manifests are answered in the external term format.
-spec build([unit()], options()) -> [result()].
build(Units, Options) ->
    each_unit(Units, Options, fun beamtalk_build_unit:build/2).

%% @doc Calls `Use' with the text and the compiler's options for the one source of the last unit.
-spec with_options([unit()], options(), fun((binary(), map()) -> Result)) -> Result.
with_options(Units, Options, Use) ->
    Visit = fun
        (#{mode := outline}, _Context) ->
            skipped;
        (#{scanned := [#{text := Text, options := Own}]}, #{world := World}) ->
            Use(Text, Own#{world => World})
    end,
    lists:last(each_unit(Units, Options, Visit)).

%% @doc Calls `Use' with the type checker for the last unit, and with the names that it has for that unit's files.
-spec with_checker([unit()], options(), fun((beamtalk_types:t(), [binary()]) -> Result)) -> Result.
with_checker(Units, Options, Use) ->
    {#{scanned := Sources} = Unit, Context} = lists:last(each_unit(Units, Options, fun(Each, Its) -> {Each, Its} end)),
    Use(beamtalk_build_findings:checker(Unit, Context), lists:sort([File || #{file := File} <- Sources])).

%% @doc A result's diagnostics, without the compiler's warnings that an earlier build gave. The type checker's
%% findings are always there, since a change to one file can make them in another.
-spec news(result()) -> [beamtalk_build_diagnostic:t()].
news(#{diagnostics := Diagnostics, compiled := Compiled, failed := Failed}) ->
    Fresh = sets:from_list(Compiled ++ Failed, [{version, 2}]),
    [
        Each
     || #{file := File, code := Code} = Each <- Diagnostics,
        Code =/= nil orelse File =:= nil orelse sets:is_element(File, Fresh)
    ].

each_unit(Units, #{built := Built} = Options, Visit) ->
    Version = beamtalk_build_cache:version(),
    Scanned = [scan(Unit, Version, Options) || Unit <- Units],
    Given = [{Package, lists:flatmap(fun built_facts/1, Manifests)} || {Package, Manifests} <- Built],
    Names = names(Scanned),
    Shared = Options#{version => Version, clashes => clashes(Scanned, Given)},
    #{package := #{name := Root}} = lists:last(Units),
    Step = fun(#{package := #{name := Name}, mode := Mode, scanned := Sources} = Unit, {Before, Known, Texts}) ->
        Packages = beamtalk_namespace:with_part(map_get(package, Unit), declared(Unit), Names, Before),
        Visible = [Name, ?LIBRARY | beamtalk_namespace:dependencies(Name, Packages)],
        Outside = lists:append([Facts || {Package, Facts} <- Known, lists:member(Package, Visible)]),
        Naming = fun(Source) -> compiler_options(Source, Name, Packages, maps:get(native, Options, #{})) end,
        {Named, World} = beamtalk_driver:join(Sources, Naming, beamtalk_world:new(Outside)),
        Own = lists:append([Facts || #{facts := Facts} <- Named]),
        Seen = [Each || {Package, Each} <- Texts, lists:member(Package, Visible)],
        Context = Shared#{facts => Outside ++ Own, world => World, packages => Packages, seen => Seen},
        IsJudged = Name =:= Root andalso Mode =/= outline andalso maps:get(types, Options, true),
        Result = Visit(Unit#{scanned := Named, is_judged => IsJudged}, Context),
        {Result, {Packages, Known ++ [{Name, Own}], Texts ++ [{Name, {sources, Named}}]}}
    end,
    Packages = maps:from_list([{Name, Package} || {#{name := Name} = Package, _} <- Given]),
    Texts = [{Name, {built, Name, Manifests}} || {#{name := Name}, Manifests} <- Built],
    {Results, _} =
        lists:mapfoldl(Step, {Packages, [{Name, Facts} || {#{name := Name}, Facts} <- Given], Texts}, Scanned),
    Results.

compiler_options(#{text := Text, outline := #{words := Words}}, Package, Packages, Exports) ->
    IsNamed = fun(Module, _Functions) -> binary:match(Text, atom_to_binary(Module)) =/= nomatch end,
    Native = maps:to_list(maps:filter(IsNamed, Exports)),
    (beamtalk_namespace:options(Words, Package, Packages))#{
        trusted_modules => [Unbuilt || {Unbuilt, unbuilt} <- Native],
        %% The compiler reads these for itself. Here they make the file stale when they change.
        native_exports => Native
    }.

built_facts(Manifest) -> beamtalk_world:facts_of(binary_to_term(Manifest)).

scan(#{cache := Cache} = Unit, Version, Options) ->
    Entries =
        case Options of
            #{force := true} -> #{};
            #{} -> beamtalk_build_cache:read(Cache, Version)
        end,
    Unit#{entries => Entries, scanned => beamtalk_build_sources:scan(Unit, Entries)}.

%% The run-time names of what each package declares.
names(Units) ->
    Declare = fun(#{package := #{name := Name}} = Unit, All) ->
        All#{Name => declared(Unit) ++ maps:get(Name, All, [])}
    end,
    #{package := #{name := Root}} = lists:last(Units),
    beamtalk_namespace:assign(lists:foldl(Declare, #{}, Units), Root).

declared(#{scanned := Sources}) -> beamtalk_driver:declared(Sources).

%% Errors, by file, for each name that a built package or an earlier file of its own package defines already.
clashes(Units, Given) ->
    Taken = maps:from_list([{Name, Package} || {#{name := Package}, Facts} <- Given, {{_Sort, Name}, _} <- Facts]),
    Definitions = [
        {{Package, Name}, {File, Text, Line, 1}}
     || #{package := #{name := Package}, scanned := Sources} <- Units,
        #{file := File, text := Text, outline := #{lines := Lines}} <- Sources,
        {Name, Line} <- maps:to_list(Lines)
    ],
    First = maps:from_list(lists:reverse(Definitions)),
    maps:from_list([
        {File, beamtalk_build_diagnostic:new(error, Place, ["'", atom_to_binary(Name), "' is already ", Where])}
     || {{Package, Name} = Key, {File, _, _, _} = Place} <- Definitions,
        Where <- clash(File, maps:get(Key, First), maps:find(beamtalk_class_name:given(Package, Name), Taken))
    ]).

clash(_File, _First, {ok, Package}) -> [["defined in ", Package]];
clash(File, {File, _, _, _}, error) -> [];
clash(_File, {First, _, _, _}, error) -> [["defined in ", First]].
