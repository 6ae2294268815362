%% @doc Builds and loads a package: a folder with a `beamtalk.toml'.
%%
%% Its beams and `.app' file go to `_build/dev/ebin', those of its tests to `_build/test/ebin', and those of a
%% dependency to `_build/deps/NAME/ebin'. `_build/lib' has each as an OTP application, by links.
-module(beamtalk_project).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([find/1, build/2, load/1, load/2, load_native/1, with_options/3, with_checker/3]).
-export([scope/1, compile_options/2, scope_options/3]).
-export_type([options/0, build/0]).

-type diagnostics() :: [beamtalk_build_diagnostic:t()].
-type options() :: beamtalk_project_plan:options().
-type build() :: #{
    units := [beamtalk_builder:result()],
    native := [module()],
    native_tests := [module()],
    diagnostics := diagnostics(),
    %% The diagnostics without the warnings of unchanged files.
    news := diagnostics()
}.
-type loaded() :: #{name := binary(), classes := [atom()], warnings := diagnostics()}.

%% @doc The package's folder around a file or folder.
-spec find(file:filename_all()) -> {ok, string()} | none.
find(Path) ->
    Folder = beamtalk_build_files:absolute(Path),
    case {filelib:is_regular(filename:join(Folder, "beamtalk.toml")), filename:dirname(Folder)} of
        {true, _} -> {ok, Folder};
        {false, Folder} -> none;
        {false, Parent} -> find(Parent)
    end.

%% @doc Builds a package and its dependencies, or with `none' only the extra files, and puts them on the code path.
%% Faults in source files are diagnostics of the build; an error means that nothing could be built.
-spec build(string() | none, options()) -> {ok, build()} | {error, diagnostics()}.
build(Root, Options) ->
    beamtalk_build_diagnostic:catching(fun() ->
        Plan = beamtalk_project_plan:make(Root, Options),
        #{manifests := Manifests, units := Units, native := Native} = Plan,
        Erlang = [beamtalk_native_build:build(Folder, Place) || {_, Folder, Place} <- Native],
        Exports = lists:foldl(fun(#{exports := Own}, All) -> maps:merge(All, Own) end, #{}, Erlang),
        Results = beamtalk_builder:build(Units, builder_options(Options, Exports)),
        Modules = maps:from_list([{Owner, M} || {{Owner, _, _}, #{modules := M}} <- lists:zip(Native, Erlang)]),
        [finish(Unit, Result, Modules) || {#{mode := build} = Unit, Result} <- lists:zip(Units, Results)],
        Gather = fun(Key, Select) ->
            Owned =
                [{Owner, maps:get(Key, Built)} || {{Owner, _, _}, Built} <- lists:zip(Native, Erlang)] ++
                    [{Name, Select(Result)} || #{package := #{name := Name}} = Result <- Results],
            manifest_diagnostics(Manifests, Results) ++ own_or_errors(Owned, lists:last(Results))
        end,
        {ok, #{
            units => Results,
            native => lists:append(maps:values(Modules)),
            native_tests => maps:get(tests, Modules, []),
            diagnostics => Gather(diagnostics, fun(#{diagnostics := All}) -> All end),
            news => Gather(news, fun beamtalk_builder:news/1)
        }}
    end).

builder_options(Options, Exports) ->
    (maps:with([force, report, types], Options))#{built => [beamtalk_packages:read_index(?LIBRARY)], native => Exports}.

finish(#{ebin := Ebin} = Unit, #{package := #{name := Name} = Package, modules := Modules}, Native) ->
    case Unit of
        #{index := true} -> write_application(Package, Modules ++ maps:get(Name, Native), Ebin);
        #{} -> code:add_patha(Ebin)
    end.

write_application(#{name := Name, dependencies := Dependencies} = Package, Modules, Ebin) ->
    #{version := Version, description := Description, licenses := Licenses} = Package,
    Application = binary_to_atom(Name),
    Keys = [
        {description, unicode:characters_to_list(Description)},
        {vsn, binary_to_list(Version)},
        {modules, lists:sort(Modules)},
        {registered, []},
        {applications, [kernel, stdlib, beamtalk_stdlib | lists:map(fun binary_to_atom/1, Dependencies)]},
        {mod, {beamtalk_package_app, Application}},
        {licenses, lists:map(fun unicode:characters_to_list/1, Licenses)}
    ],
    Text = unicode:characters_to_binary(io_lib:format("~tp.~n", [{application, Application, Keys}])),
    Path = filename:join(Ebin, atom_to_list(Application) ++ ".app"),
    case file:read_file(Path) of
        {ok, Text} -> ok;
        _ -> beamtalk_build_files:write(Path, Text)
    end.

%% The warnings of a dependency are for its authors.
own_or_errors(Owned, #{package := #{name := Own}}) ->
    [
        Diagnostic
     || {Owner, Diagnostics} <- Owned,
        Diagnostic <- Diagnostics,
        Owner =:= Own orelse Owner =:= tests orelse beamtalk_build_diagnostic:is_error(Diagnostic)
    ].

manifest_diagnostics([], _Results) ->
    [];
manifest_diagnostics(Manifests, Results) ->
    #{warnings := Warnings, document := Toml} = Own = lists:last(Manifests),
    Defines = fun(Class, #{package := #{names := Names}, failed := Failed}) ->
        is_map_key(Class, Names) orelse Failed =/= []
    end,
    Warnings ++
        [
            beamtalk_build_diagnostic:new(error, Place, ["application.supervisor: there is no class '", Class, "'"])
         || #{supervisor := Class} <- [Own],
            not lists:any(fun(Result) -> Defines(Class, Result) end, Results),
            Place <- [beamtalk_toml:place([<<"application">>, <<"supervisor">>], Toml)]
        ].

-spec load(file:filename_all()) -> {ok, loaded()} | {error, diagnostics()}.
load(Root) -> load(Root, #{}).

%% @doc Builds a package and installs it in a system that may run for long. Its code is loaded, and the code path left
%% as it was unless the VM is ours to `extend'.
-spec load(file:filename_all(), #{tests => boolean(), report => fun(), code_path => extend}) ->
    {ok, loaded()} | {error, diagnostics()}.
load(Path, #{code_path := extend} = Options) ->
    beamtalk_build_diagnostic:catching(fun() -> build_and_load(beamtalk_build_files:absolute(Path), Options) end);
load(Path, Options) ->
    Root = beamtalk_build_files:absolute(Path),
    beamtalk_package_code:borrow_path(Root, fun() -> load(Root, Options#{code_path => extend}) end).

build_and_load(Root, Options) ->
    Tests = [File || maps:get(tests, Options, false), File <- beamtalk_build_files:sources(Root, ["test"])],
    case build(Root, (maps:with([report], Options))#{extra => Tests}) of
        {ok, #{news := News} = Build} -> unless_errors(News, fun() -> load_built(Build) end);
        {error, _} = Error -> Error
    end.

load_built(#{units := Results, native := Modules, news := News}) ->
    beamtalk_package_code:load(Modules),
    Diagnostics = News ++ beamtalk_install:install(Results, all),
    #{package := #{name := Own, names := Names}} = lists:last(Results),
    Classes = lists:sort([Class || {Class, _Visibility} <- maps:values(Names), beamtalk_class:exists(Class)]),
    unless_errors(Diagnostics, fun() -> {ok, #{name => Own, classes => Classes, warnings => Diagnostics}} end).

unless_errors(Diagnostics, Continue) ->
    case beamtalk_build_diagnostic:has_errors(Diagnostics) of
        true -> {error, Diagnostics};
        false -> Continue()
    end.

%% @doc Compiles the package's changed Erlang modules, and loads those that differ from the running ones.
-spec load_native(file:filename_all()) -> ok | {error, diagnostics()}.
load_native(Path) ->
    Root = beamtalk_build_files:absolute(Path),
    Load = fun() ->
        {Folder, Place} = beamtalk_project_plan:native(Root),
        #{modules := Modules, diagnostics := Diagnostics} = beamtalk_native_build:build(Folder, Place),
        unless_errors(Diagnostics, fun() -> beamtalk_package_code:load(Modules) end)
    end,
    beamtalk_build_diagnostic:catching(fun() -> beamtalk_package_code:borrow_path(Root, Load) end).

%% @doc Calls `Use' with a file's text and every option that a build would compile it with. Nothing is compiled.
-spec with_options(string(), options(), fun((binary(), map()) -> Result)) -> Result | {error, diagnostics()}.
with_options(File, Options, Use) ->
    Root = case find(File) of {ok, Found} -> Found; none -> none end,
    beamtalk_build_diagnostic:catching(fun() ->
        #{units := Units, native := Native} = beamtalk_project_plan:make(Root, Options#{extra => [File]}),
        Modules = [Module || {_, Folder, _} <- Native, Module <- beamtalk_native_build:modules(Folder)],
        beamtalk_builder:with_options(Units, builder_options(Options, maps:from_keys(Modules, unbuilt)), Use)
    end).

%% @doc Calls `Use' with the type checker that a build would have, and its names for the files. Only Erlang is compiled.
-spec with_checker(string() | none, options(), fun((beamtalk_types:t(), [binary()]) -> Result)) -> Result.
with_checker(Root, Options, Use) ->
    #{units := Units, native := Native} = beamtalk_project_plan:make(Root, Options),
    _ = [beamtalk_native_build:build(Folder, Place) || {_, Folder, Place} <- Native],
    beamtalk_builder:with_checker(Units, builder_options(Options, #{}), Use).

%% @doc The compiler's options for source that joins a running system, as part of the package around `Path'.
-spec compile_options(file:filename_all(), binary()) -> #{package := binary() | nil, atom() => term()}.
compile_options(Path, Text) ->
    Source = beamtalk_driver:scan(#{text => Text, options => #{file => <<"source">>, package => nil}}, none),
    scope_options(scope(Path), Text, [Name || {Name, _Visibility} <- beamtalk_driver:declared([Source])]).

%% @doc `Declared' are the written names of the classes, protocols and aliases that come with the source.
-spec scope_options(beamtalk_namespace:scope(), binary(), [atom()]) -> #{package := binary() | nil, atom() => term()}.
scope_options(Scope, Source, Declared) ->
    Names = beamtalk_namespace:running_options(beamtalk_syntax:class_names(Source), Scope, Declared),
    Names#{package => beamtalk_namespace:package(Scope)}.

%% @doc Where the names in a file are looked for.
-spec scope(file:filename_all()) -> beamtalk_namespace:scope().
scope(File) ->
    Path = beamtalk_build_files:absolute(File),
    beamtalk_namespace:scope(owner(Path), beamtalk_build_files:text(Path)).

owner(Path) ->
    Around = [
        {byte_size(Root), Name}
     || #{name := Name, root := Root} <- maps:values(beamtalk_packages:all()),
        beamtalk_build_files:is_under(Path, beamtalk_build_files:path(Root))
    ],
    case {Around, find(Path)} of
        {[_ | _], _} ->
            element(2, lists:max(Around));
        {[], {ok, Root}} ->
            case beamtalk_build_diagnostic:catching(fun() -> beamtalk_package_manifest:read(Root, Root) end) of
                #{name := Name} -> Name;
                {error, _} -> nil
            end;
        {[], none} ->
            nil
    end.
