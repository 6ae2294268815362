%% @doc Where the sources of a package or a rebar3 project are, for tools that only read them. It fetches nothing,
%% writes nothing and runs no script.
-module(beamtalk_source_tree).

-export([find/1, read/1, tests/1, exports/1]).
-export_type([t/0, part/0, contents/0]).

-type t() :: {package | rebar3, Root :: string()}.
%% Files that are compiled together.
-type part() :: #{
    package := beamtalk_builder:package(),
    role := dependency | sources | tests,
    folders := [string()],
    files := [string()],
    levels := beamtalk_build_diagnostic:levels()
}.
%% Each part comes after those that it uses. `erlang' has the source of each Erlang module.
-type contents() :: #{parts := [part()], erlang := #{binary() => string()}, problems := [beamtalk_diagnostic:t()]}.

%% @doc The innermost around a file or folder.
-spec find(file:filename_all()) -> t() | none.
find(Given) ->
    Path = beamtalk_build_files:absolute(Given),
    case {beamtalk_project:find(Path), beamtalk_rebar3_project:find(Path)} of
        {{ok, Package}, {ok, Project}} when length(Project) > length(Package) -> {rebar3, Project};
        {{ok, Package}, _} -> {package, Package};
        {none, {ok, Project}} -> {rebar3, Project};
        {none, none} -> none
    end.

%% @doc If its description is broken, that is a problem, and it is taken as a package with no dependencies.
-spec read(t()) -> contents().
read({_Sort, Root} = Tree) ->
    case beamtalk_build_diagnostic:catching(fun() -> described(Tree) end) of
        {error, Problems} -> (contents([bare(Root)]))#{problems => Problems};
        Contents -> Contents
    end.

described({rebar3, Root}) ->
    (contents(beamtalk_rebar3_project:applications(Root)))#{problems => []};
described({package, Root}) ->
    {Manifests, _Pins} = beamtalk_dependencies:resolve(Root, none, fun(_Event) -> ok end),
    Present = [Name || #{name := Name} <- Manifests],
    Absent = [
        beamtalk_build_diagnostic:new(warning, beamtalk_toml:place([<<"dependencies">>, Name], Toml), [
            "Dependency '", Name, "' has not been fetched, so its classes are unknown: run 'beamtalk build'"
        ])
     || #{dependencies := Direct, document := Toml} <- Manifests, {Name, _} <- Direct, not lists:member(Name, Present)
    ],
    Packages = [
        (bare(Folder))#{
            package := #{name => Name, strict => Strict, dependencies => [Used || {Used, _Origin} <- Direct]},
            is_own := Folder =:= Root,
            levels := Levels
        }
     || #{name := Name, root := Folder, strict := Strict, dependencies := Direct, levels := Levels} <- Manifests
    ],
    (contents(Packages))#{problems => map_get(warnings, lists:last(Manifests)) ++ Absent}.

bare(Root) ->
    #{
        package => #{name => nil, dependencies => []},
        is_own => true,
        sources => [filename:join(Root, "src")],
        erlang => [filename:join(Root, "native")],
        root => Root,
        levels => #{}
    }.

contents(Packages) ->
    Erlang = [
        {beamtalk_build_files:text(filename:basename(File, ".erl")), File}
     || #{erlang := Folders} <- Packages, Folder <- Folders, File <- beamtalk_build_files:find(Folder, "**/*.erl")
    ],
    #{parts => lists:flatmap(fun parts/1, Packages), erlang => maps:from_list(Erlang)}.

parts(#{root := Root, sources := Folders, is_own := IsOwn} = Package) ->
    Part = (maps:with([package, levels], Package))#{
        folders => Folders, files => beamtalk_build_files:sources(Root, Folders)
    },
    case IsOwn of
        true ->
            [
                Part#{role => sources},
                Part#{role => tests, folders := [filename:join(Root, "test")], files := tests(Root)}
            ];
        false -> [Part#{role => dependency}]
    end.

%% @doc The files in `test', without those of the packages in there.
-spec tests(string()) -> [string()].
tests(Root) ->
    Inner =
        lists:map(fun filename:dirname/1, beamtalk_build_files:find(filename:join(Root, "test"), "**/beamtalk.toml")),
    beamtalk_build_files:sources(Root, ["test"]) -- beamtalk_build_files:sources(Root, Inner).

%% @doc What an Erlang source exports, if that is certain without compiling it.
-spec exports(string()) -> [{atom(), arity()}] | unbuilt.
exports(Path) ->
    IsDoubtful =
        fun(Form) ->
            element(1, Form) =:= error orelse element(1, Form) =:= attribute andalso element(3, Form) =:= compile
        end,
    Forms = beamtalk_erlang_specs:source_forms(Path),
    case lists:any(IsDoubtful, Forms) of
        true -> unbuilt;
        false ->
            [{module_info, 0}, {module_info, 1} | [Function || {attribute, _, export, Some} <- Forms, Function <- Some]]
    end.
