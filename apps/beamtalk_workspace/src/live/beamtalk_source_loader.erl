%% @doc Compiles source files into the running system: one file, a folder or a package.
-module(beamtalk_source_loader).

-export([load/1, reload/1, load_class/3, load_file/2, update_files/2, load_package/1, load_native/1]).

-type loaded() :: #{classes := [beamtalk_class:object()], files := non_neg_integer()}.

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
                HasLeft = [beamtalk_class_name:text(Class), " has left ", Given],
                beamtalk_saved:path(beamtalk_class:name(beamtalk_class:fetch(Class))) =:= Path orelse
                    beamtalk_workspace_error:raise(reload_failed, HasLeft),
                check_defines(Manifest, Class, Given)
            end,
            _ = beamtalk_workspace_error:rename(Kinds, reload_failed, fun() -> load_file(Given, Path, Check) end),
            ok;
        none ->
            beamtalk_class:not_found(Class);
        _ ->
            beamtalk_workspace_error:raise(no_source_file, [beamtalk_class_name:text(Class), " has no source file"])
    end.

%% @doc Loads a file that must define the class.
-spec load_class(atom(), Given :: binary(), Path :: binary()) -> ok.
load_class(Class, Given, Path) ->
    _ = load_file(Given, Path, fun(Manifest) -> check_defines(Manifest, Class, Given) end),
    ok.

check_defines(Manifest, Class, Given) ->
    lists:member(Class, defined(Manifest)) orelse
        beamtalk_workspace_error:raise(reload_failed, [Given, " no longer defines ", beamtalk_class_name:text(Class)]).

%% @doc Answers the names of what the file defines. `Given' is what `sourceFile' and diagnostics call it.
-spec load_file(Given :: binary(), Path :: binary()) -> [atom()].
load_file(Given, Path) -> load_file(Given, Path, fun anything/1).

load_file(Given, Path, Check) ->
    Source = source(Given, Path),
    load_native(Path),
    load_one(Source, Check).

load_one(Source, Check) ->
    case load_sources([Source], Check) of
        [{ok, Classes}] -> Classes;
        [{failed, {_Given, Error}}] -> beamtalk_error:raise(Error)
    end.

anything(_Manifest) -> true.

load_folder(Given, Path) ->
    Folder = beamtalk_build_files:path(Path),
    Found = [beamtalk_build_files:relative(File, Folder) || File <- beamtalk_build_files:find(Folder, "**/*.bt")],
    Files = [filename:join(Given, beamtalk_build_files:text(File)) || File <- Found, not is_generated(File)],
    load_native(Path),
    case load_files(Files) of
        {Classes, []} -> {Classes, length(Files)};
        {_, Failures} -> beamtalk_error:raise(beamtalk_workspace_error:combined([Error || {_, Error} <- Failures]))
    end.

is_generated(File) -> lists:member("_build", filename:split(File)).

%% @doc Loads files that may use each other, and takes away what the deleted ones defined.
-spec update_files(Changed :: [binary()], Deleted :: [binary()]) -> beamtalk_workspace_api:update().
update_files(Changed, Deleted) ->
    {Classes, Failures} = load_files(Changed),
    #{classes => Classes, failures => Failures, kept => unload_files(Deleted)}.

load_files(Files) ->
    Read = [attempt(Given, fun() -> source(Given, beamtalk_paths:absolute(Given)) end) || Given <- Files],
    {Checked, _} = lists:mapfoldl(fun refuse_redefinition/2, #{}, Read),
    Results = load_sources([Source || {ok, Source} <- Checked], fun anything/1),
    Failures = lists:keysort(1, [Failure || {failed, Failure} <- Checked ++ Results]),
    {[Class || {ok, Own} <- Results, Class <- Own], Failures}.

refuse_redefinition({ok, Source} = Read, Homes) ->
    #{outline := #{lines := Lines}, scope := Scope, text := Text, options := #{file := Given}} = Source,
    Own = [{Scope, Name} || Name <- maps:keys(Lines)],
    Errors = [
        beamtalk_build_diagnostic:new(error, {Given, Text, map_get(Name, Lines), 1}, Message)
     || {{_, Name}, Home} <- maps:to_list(maps:with(Own, Homes)),
        Message <- [["'", atom_to_binary(Name), "' is already defined in ", Home]]
    ],
    case Errors of
        [] -> {Read, maps:merge(Homes, maps:from_keys(Own, Given))};
        _ -> {{failed, {Given, beamtalk_workspace_error:from_diagnostics(compile_error, Errors)}}, Homes}
    end;
refuse_redefinition(Failed, Homes) ->
    {Failed, Homes}.

source(Given, Path) ->
    Scope = beamtalk_project:scope(Path),
    Options = #{file => Given, package => beamtalk_namespace:package(Scope)},
    beamtalk_driver:scan(#{path => Path, scope => Scope, text => read(Given, Path), options => Options}, none).

load_sources(Sources, Check) ->
    Scopes = maps:groups_from_list(fun(#{scope := Scope}) -> Scope end, Sources),
    Declared = maps:map(fun(_Scope, Own) -> [Name || {Name, _} <- beamtalk_driver:declared(Own)] end, Scopes),
    Naming = fun(#{outline := #{words := Words}, scope := Scope}) ->
        InView = lists:append(maps:values(maps:with([Scope, {sources, Scope}], Declared))),
        beamtalk_namespace:running_options(Words, Scope, InView)
    end,
    {Named, World} = beamtalk_driver:join(Sources, Naming, beamtalk_live_world:current()),
    Install = fun(#{options := #{file := Given}} = Source, Manifest, Warnings) ->
        beamtalk_warnings:report(Warnings),
        attempt(Given, fun() -> install(Source, Manifest, Check) end)
    end,
    lists:map(fun result/1, beamtalk_driver:run(Named, World, {pool, Install})).

result({_Source, {ok, Result, _Warnings}}) ->
    Result;
result({#{options := #{file := Given}}, {error, Diagnostics}}) ->
    {failed, {Given, beamtalk_workspace_error:from_diagnostics(compile_error, Diagnostics)}}.

%% Other changes go on while a file compiles. If one of them writes it, it is compiled again, and this time they wait.
install(#{path := Path, text := Text, scope := Scope, options := #{file := Given}}, Manifest, Check) ->
    %% The `text' makes it a change to deploy, which a package's tests are not.
    Deployed = maps:from_list([{text, Text} || not is_binary(Scope)]),
    Placed = maps:merge(
        Manifest, Deployed#{source_file => Given, path => Path, source_hash => beamtalk_loaded_files:hash(Text)}
    ),
    beamtalk_change_queue:run(fun() ->
        case read(Given, Path) of
            Text ->
                Check(Manifest),
                beamtalk_commit:commit([{define, Placed, loaded}]),
                defined(Manifest);
            _Newer ->
                load_one(source(Given, Path), Check)
        end
    end).

%% Loading a file with nothing in it takes away the extensions and aliases that it had.
unload_files(Files) ->
    Unload = fun(Class) -> attempt(Class, fun() -> beamtalk_class_change:unload(Class) end) end,
    Results = lists:map(Unload, beamtalk_class:subclasses_first(classes_of(Files))),
    Nothing = #{module => nil, classes => [], protocols => [], aliases => [], extensions => []},
    Forget = fun(File) ->
        beamtalk_commit:commit([{define, Nothing#{source_file => File, path => File}, loaded}]),
        beamtalk_loaded_files:forget(File)
    end,
    lists:foreach(Forget, Files -- lists:map(fun beamtalk_saved:path/1, classes_of(Files))),
    [Error || {failed, {_Class, Error}} <- Results].

classes_of([]) -> [];
classes_of(Files) -> [Class || Class <- beamtalk_class:all(), lists:member(beamtalk_saved:path(Class), Files)].

attempt(Subject, Fun) ->
    try
        {ok, Fun()}
    catch
        error:#{error := Error} -> {failed, {Subject, Error}}
    end.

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
