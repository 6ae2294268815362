%% @doc Compiles source files into the running system: one file, a folder or a package.
-module(beamtalk_source_loader).

-export([load/1, reload/1, load_class/3, load_file/2, load_files/1, load_package/1, load_native/1]).
-export_type([failure/0]).

-type loaded() :: #{classes := [beamtalk_class:object()], files := non_neg_integer()}.
-type failure() :: {Given :: binary(), beamtalk_error:error()}.

%% @doc In a folder, a file that fails does not hold back the others. Its error is raised when they are in.
-spec load(file:filename_all()) -> loaded().
load(Name) ->
    Given = beamtalk_paths:text(Name),
    Path = beamtalk_paths:absolute(Given),
    {Classes, Count} =
        case {filelib:is_dir(Path), beamtalk_paths:is_package(Path)} of
            {false, _} -> {load_file(Given, Path), 1};
            {true, false} -> load_folder(Given, Path);
            {true, true} -> load_package(Path)
        end,
    #{classes => lists:map(fun beamtalk_class:object/1, Classes), files => Count}.

-spec reload(atom()) -> ok.
reload(Class) ->
    case beamtalk_class:info(Class) of
        #{path := Path, source_file := Given} when is_binary(Path) ->
            Kinds = [compile_error, file_not_found, io_error, native_compile_failed],
            %% A reload does not bring back a class that is removed meanwhile.
            Check = fun(Manifest) ->
                beamtalk_saved:path(beamtalk_class:name(beamtalk_class:fetch(Class))) =:= Path orelse
                    beamtalk_workspace_error:raise(reload_failed, [atom_to_binary(Class), " has left ", Given]),
                check_defines(Manifest, Class, Given)
            end,
            _ = beamtalk_workspace_error:rename(Kinds, reload_failed, fun() -> load_file(Given, Path, Check) end),
            ok;
        none ->
            beamtalk_class:not_found(Class);
        _ ->
            beamtalk_workspace_error:raise(no_source_file, [atom_to_binary(Class), " has no source file"])
    end.

%% @doc Loads a file that must define the class.
-spec load_class(atom(), Given :: binary(), Path :: binary()) -> ok.
load_class(Class, Given, Path) ->
    _ = load_file(Given, Path, fun(Manifest) -> check_defines(Manifest, Class, Given) end),
    ok.

check_defines(Manifest, Class, Given) ->
    lists:member(Class, defined(Manifest)) orelse
        beamtalk_workspace_error:raise(reload_failed, [Given, " no longer defines ", atom_to_binary(Class)]).

%% @doc Answers the names of what the file defines. `Given' is what `sourceFile' and diagnostics call it.
-spec load_file(Given :: binary(), Path :: binary()) -> [atom()].
load_file(Given, Path) -> load_file(Given, Path, fun anything/1).

load_file(Given, Path, Check) ->
    Text = read(Given, Path),
    load_native(Path),
    compile(Given, Path, Text, #{}, Check).

anything(_Manifest) -> true.

load_folder(Given, Path) ->
    Folder = beamtalk_build_files:path(Path),
    Found = [beamtalk_build_files:relative(File, Folder) || File <- beamtalk_build_files:find(Folder, "**/*.bt")],
    Files = [filename:join(Given, beamtalk_build_files:text(File)) || File <- Found, not is_generated(File)],
    load_native(Path),
    case load_files(Files) of
        {Loaded, []} -> {lists:append(Loaded), length(Files)};
        {_, Failures} -> beamtalk_error:raise(beamtalk_workspace_error:combined([Error || {_, Error} <- Failures]))
    end.

is_generated(File) -> lists:member("_build", filename:split(File)).

%% @doc Loads files that may use each other, superclasses first. Answers what each good one defines, and the failures.
-spec load_files([binary()]) -> {[[atom()]], [failure()]}.
load_files(Files) ->
    Scanned = [attempt(Given, fun() -> outline(Given) end) || Given <- Files],
    Outlines = beamtalk_install:superclasses_first([Outline || {ok, Outline} <- Scanned]),
    Options = #{world => beamtalk_world:with_manifests(beamtalk_live_world:current(), Outlines)},
    Results = [
        attempt(Given, fun() -> compile(Given, Path, Text, Options, fun anything/1) end)
     || #{file := Given, path := Path, text := Text} <- Outlines
    ],
    {[Classes || {ok, Classes} <- Results], lists:keysort(1, [Failure || {failed, Failure} <- Scanned ++ Results])}.

outline(Given) ->
    Path = beamtalk_paths:absolute(Given),
    Text = read(Given, Path),
    case beamtalk_compiler:outline(Text, options(Given, Path, Text)) of
        {ok, Outline} -> Outline#{path => Path, text => Text};
        {error, Diagnostics} -> beamtalk_workspace_error:raise_diagnostics(compile_error, Diagnostics)
    end.

attempt(Given, Fun) ->
    try
        {ok, Fun()}
    catch
        error:#{error := Error} -> {failed, {Given, Error}}
    end.

%% Other changes go on while a file compiles. If one of them writes it, it is compiled again, and this time they wait.
compile(Given, Path, Text, Options, Check) ->
    beamtalk_live_compiler:with_code(Text, maps:merge(options(Given, Path, Text), Options), fun(Manifest) ->
        Placed = Manifest#{source_file => Given, path => Path, source_hash => beamtalk_loaded_files:hash(Text)},
        beamtalk_change_queue:run(fun() ->
            case read(Given, Path) of
                Text ->
                    Check(Manifest),
                    beamtalk_commit:commit([{define, Placed, loaded}]),
                    defined(Manifest);
                Newer ->
                    compile(Given, Path, Newer, Options, Check)
            end
        end)
    end).

options(Given, Path, Text) -> (beamtalk_project:compile_options(Path, Text))#{file => Given}.

defined(#{classes := Classes, protocols := Protocols}) -> [Name || #{name := Name} <- Classes ++ Protocols].

%% A new class that waits for a flush has no file yet.
read(Given, Path) ->
    case beamtalk_change_queue:run(fun() -> {file:read_file(Path), beamtalk_change_log:unwritten(Path)} end) of
        {{ok, Text}, _} ->
            Text;
        {_, {ok, Source}} ->
            Source;
        {{error, Missing}, none} when Missing =:= enoent; Missing =:= enotdir ->
            beamtalk_workspace_error:raise(file_not_found, ["File not found: ", Given]);
        {{error, Reason}, none} ->
            beamtalk_workspace_error:raise(io_error, ["Cannot read ", Given, ": ", file:format_error(Reason)])
    end.

%% @doc Builds and installs a package and its dependencies. A workspace that has no package takes it as its own.
-spec load_package(binary()) -> {[atom()], Files :: non_neg_integer()}.
load_package(Root) ->
    case beamtalk_project:load(Root) of
        {ok, #{classes := Classes, warnings := Warnings}} ->
            beamtalk_warnings:report(Warnings),
            _ = beamtalk_workspace:root() =:= none andalso beamtalk_workspace:set_root(Root),
            {Classes, length(beamtalk_build_files:sources(Root, ["src"]))};
        {error, Diagnostics} ->
            beamtalk_workspace_error:raise_diagnostics(compile_error, Diagnostics)
    end.

%% @doc Compiles and loads the changed Erlang modules of the package around a path.
-spec load_native(binary()) -> ok.
load_native(Path) ->
    Roots = [Root || {ok, Root} <- [beamtalk_project:find(Path)], filelib:is_dir(filename:join(Root, "native"))],
    case lists:map(fun beamtalk_project:load_native/1, Roots) of
        [{error, Diagnostics}] -> beamtalk_workspace_error:raise_diagnostics(native_compile_failed, Diagnostics);
        _ -> ok
    end.
