%% @doc Builds and installs a package with some of its tests. A file with errors leaves the others usable.
-module(beamtalk_test_suite).

-export([load/3, inner_packages/1, by_file/1]).
-export_type([t/0]).

-type t() :: #{
    %% Those of the test files, not of the fixtures.
    classes := [atom()],
    files := non_neg_integer(),
    eunit_modules := [module()],
    manifests := [binary()],
    diagnostics := [beamtalk_build_diagnostic:t()]
}.

%% @doc `Path' is a test file or a folder of them, and absolute.
-spec load(string() | none, string(), beamtalk_project:options()) ->
    {ok, t()} | {error, [beamtalk_build_diagnostic:t()]}.
load(Root, Path, Options) ->
    {Tests, Fixtures} = files(Root, Path),
    Sources = [File || Root =/= none, File <- beamtalk_build_files:sources(Root, ["src"])],
    Extra = (Fixtures ++ Tests) -- Sources,
    case beamtalk_project:build(Root, Options#{extra => Extra, native_tests => not filelib:is_regular(Path)}) of
        {ok, #{units := Results, native_tests := Modules, diagnostics := Diagnostics}} ->
            Refusals = beamtalk_install:install(Results, all),
            Wanted = sets:from_list(Tests, [{version, 2}]),
            IsTest = fun(Class) -> sets:is_element(source(beamtalk_class:info(Class)), Wanted) end,
            Classes = lists:filter(IsTest, beamtalk_class:all()),
            {ok, #{
                classes => Classes,
                files => length(Tests),
                eunit_modules => Modules,
                manifests => [Manifest || #{manifests := Manifests} <- Results, Manifest <- Manifests],
                diagnostics => Diagnostics ++ Refusals ++ orphans(Classes, Root)
            }};
        {error, _} = Error ->
            Error
    end.

%% The path of a file outside the package, or the current folder, has `..' in it.
source(#{path := Path}) when Path =/= nil -> beamtalk_build_files:absolute(Path);
source(#{}) -> none.

%% A class whose superclass is missing is no TestCase, so its tests would vanish without a word.
orphans(Classes, Root) ->
    [
        beamtalk_build_diagnostic:new(error, place(Class, Root), ["Its superclass '", Name, "' is not loaded"])
     || Class <- Classes, {missing, Ancestor} <- [missing_ancestor(Class)], Name <- [atom_to_binary(Ancestor)]
    ].

missing_ancestor(nil) ->
    none;
missing_ancestor(Class) ->
    case beamtalk_class:info(Class) of
        #{superclass := Superclass} -> missing_ancestor(Superclass);
        none -> {missing, Class}
    end.

place(Class, Root) ->
    #{path := Path} = Info = beamtalk_class:info(Class),
    Base = beamtalk_build_files:absolute(case Root of none -> "."; _ -> Root end),
    File = beamtalk_build_files:text(beamtalk_build_files:relative(beamtalk_build_files:path(Path), Base)),
    beamtalk_build_diagnostic:place(File, Path, maps:get(line, Info, 1), 1).

%% A folder `fixtures' serves the tests in the folder around it, and those further down.
files(Root, Path) ->
    Found =
        case filelib:is_regular(Path) of
            true -> [Path];
            false -> beamtalk_build_files:find(Path, "**/*.bt") --
                beamtalk_build_files:sources(Path, inner_packages(Path))
        end,
    Tests = [File || File <- Found, served_by(File, Path) =:= none],
    Serves = fun(Folder) -> lists:any(fun(Test) -> beamtalk_build_files:is_under(Test, Folder) end, Tests) end,
    Inside = [File || File <- Found, {ok, Folder} <- [served_by(File, Path)], Folder =:= Path orelse Serves(Folder)],
    Beside = beamtalk_build_files:sources(filename:dirname(Path), ["fixtures"]),
    Home = case Root of none -> "."; _ -> Root end,
    IsOwn = Root =/= none orelse beamtalk_build_files:is_under(Path, beamtalk_build_files:absolute("test")),
    Shared = [File || IsOwn, File <- beamtalk_build_files:sources(Home, ["test/fixtures"])],
    {Tests, lists:usort(Inside ++ Beside ++ Shared) -- Tests}.

served_by(File, Path) ->
    Steps = filename:split(beamtalk_build_files:relative(File, Path)),
    case lists:splitwith(fun(Step) -> Step =/= "fixtures" end, Steps) of
        {Above, [_ | _]} -> {ok, filename:join([Path | Above])};
        {_, []} -> none
    end.

%% @doc The packages below a folder of tests. Their files are not its tests.
-spec inner_packages(string()) -> [string()].
inner_packages(Path) ->
    [filename:dirname(Manifest) || Manifest <- beamtalk_build_files:find(Path, "**/beamtalk.toml")] -- [Path].

%% @doc The text of the diagnostics of each file.
-spec by_file([beamtalk_build_diagnostic:t()]) -> [{File :: binary(), Text :: binary()}].
by_file(Diagnostics) ->
    Render = fun(Diagnostic) -> beamtalk_diagnostic:render(Diagnostic, full) end,
    Groups = maps:groups_from_list(fun(#{file := File}) -> File end, Render, Diagnostics),
    [{File, iolist_to_binary(lists:join("\n\n", Texts))} || {File, Texts} <- lists:sort(maps:to_list(Groups))].
