%% @doc What a PATH on the command line stands for: a package, or some source files.
-module(beamtalk_cli_target).

-export([of_operands/1, path/1, is_script/1, package/1]).
-export_type([t/0]).

-type t() :: {package, Root :: string()} | {files, Root :: string() | none, Folder :: string() | none, [string(), ...]}.

-spec of_operands([string()]) -> t().
of_operands([]) ->
    {package, package(".")};
of_operands([Given]) ->
    Path = path(Given),
    Root = case beamtalk_project:find(Path) of {ok, Found} -> Found; none -> none end,
    case filelib:is_dir(Path) andalso beamtalk_build_files:find(Path, "**/*.bt") of
        false -> {files, Root, none, [Path]};
        [_ | _] = Files when Root =/= Path -> {files, Root, Path, Files};
        _ -> {package, package(Path)}
    end.

%% @doc The absolute path of a folder or a source file. A manifest stands for its folder.
-spec path(string()) -> string().
path(Given) ->
    Path = beamtalk_build_files:absolute(Given),
    case {filelib:is_dir(Path), filelib:is_regular(Path), filename:basename(Path), filename:extension(Path)} of
        {true, _, _, _} -> Path;
        {_, false, _, _} -> beamtalk_build_diagnostic:stop(["Path not found: ", Given]);
        {_, _, "beamtalk.toml", _} -> filename:dirname(Path);
        {_, _, _, ".bt"} -> Path;
        {_, _, _, ".btscript"} -> beamtalk_build_diagnostic:stop([Given, " is a script for 'beamtalk test-script'"]);
        _ -> beamtalk_build_diagnostic:stop([Given, " is not a Beamtalk source: the name of one ends in .bt"])
    end.

%% @doc Whether the file has a `#!' line or statements, and is not one that a project builds.
-spec is_script(Absolute :: string()) -> boolean().
is_script(Path) ->
    filelib:is_regular(Path) andalso not is_built(Path, beamtalk_source_tree:find(Path)) andalso
        reads_as_script(filename:extension(Path), beamtalk_build_files:read(Path)).

is_built(_Path, none) ->
    false;
is_built(Path, {_Sort, Root}) ->
    Folders = filename:split(beamtalk_build_files:relative(Path, Root)),
    lists:member("src", Folders) orelse lists:member("test", Folders).

reads_as_script(_Extension, <<"#!", _/binary>>) ->
    true;
reads_as_script(".bt", Text) ->
    AtMargin = [Line || <<First, _/binary>> = Line <- binary:split(Text, <<"\n">>, [global]), First > $\s],
    lists:any(fun(Line) -> beamtalk_syntax:opening(Line) =:= statement end, AtMargin);
reads_as_script(_Extension, _Text) ->
    false.

%% @doc The package around a path, without which the command fails.
-spec package(string()) -> string().
package(Path) ->
    case beamtalk_project:find(Path) of
        {ok, Root} ->
            Root;
        none ->
            Folder = beamtalk_build_files:absolute(Path),
            Advice = "'beamtalk new NAME' makes a package.",
            beamtalk_build_diagnostic:stop(["No beamtalk.toml found in ", Folder, " or above it. ", Advice])
    end.
