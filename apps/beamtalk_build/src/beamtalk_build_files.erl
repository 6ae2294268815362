%% @doc Paths and files for the build. A path is a string in the VM's file name encoding.
-module(beamtalk_build_files).

-export([path/1, text/1, absolute/1, relative/2, is_under/2, find/2, read/1, write/2, with_temporary/1]).

%% @doc The path that a UTF-8 binary names.
-spec path(file:filename_all()) -> string().
path(Name) when is_binary(Name) -> unicode:characters_to_list(Name, file:native_name_encoding());
path(Name) -> Name.

-spec text(string()) -> binary().
text(Path) -> unicode:characters_to_binary(Path, unicode, file:native_name_encoding()).

%% @doc The absolute path, without `.' or `..'.
-spec absolute(file:filename_all()) -> string().
absolute(Path) ->
    Step = fun
        (".", Parts) -> Parts;
        ("..", [Root]) -> [Root];
        ("..", [_ | Parts]) -> Parts;
        (Part, Parts) -> [Part | Parts]
    end,
    filename:join(lists:reverse(lists:foldl(Step, [], filename:split(filename:absname(path(Path)))))).

%% @doc The way from the folder `Base' to `Path'. Both are absolute.
-spec relative(string(), string()) -> string().
relative(Path, Base) -> steps(filename:split(Path), filename:split(Base)).

steps([Same | Path], [Same | Base]) -> steps(Path, Base);
steps([], []) -> ".";
steps(Path, Base) -> filename:join([".." || _ <- Base] ++ Path).

-spec is_under(string(), string()) -> boolean().
is_under(Path, Folder) -> lists:prefix(filename:split(Folder), filename:split(Path)).

%% @doc The files under a folder that match a wildcard, sorted, without hidden ones such as editors leave.
-spec find(string(), string()) -> [string()].
find(Folder, Wildcard) ->
    _ = [refuse_misnamed(Each, Wildcard) || Each <- [Folder | shown(Folder, filename:dirname(Wildcard))]],
    [Path || Path <- shown(Folder, Wildcard), not filelib:is_dir(Path)].

shown(Folder, Wildcard) ->
    IsShown = fun(File) -> lists:all(fun(Part) -> hd(Part) =/= $. end, filename:split(File)) end,
    [filename:join(Folder, File) || File <- filelib:wildcard(Wildcard, Folder), IsShown(File)].

%% A wildcard passes over a name that is not UTF-8, which would leave a source out unnoticed.
refuse_misnamed(Folder, Wildcard) ->
    Extension = text(filename:extension(Wildcard)),
    [
        beamtalk_build_diagnostic:stop(["The name of ", text(Folder), "/", binary_to_list(Name), " is not UTF-8"])
     || {ok, Names} <- [file:list_dir_all(Folder)],
        <<First, _/binary>> = Name <- Names,
        First =/= $.,
        filename:extension(Name) =:= Extension orelse filelib:is_dir(filename:join(Folder, Name))
    ].

%% @doc Stops the build if the file cannot be read.
-spec read(string()) -> binary().
read(Path) ->
    case file:read_file(Path) of
        {ok, Bytes} -> Bytes;
        {error, Reason} -> refuse("read", Path, Reason)
    end.

%% @doc Replaces a file in one step, so that an interrupted or concurrent build never leaves half of one.
-spec write(string(), iodata()) -> ok.
write(Path, Bytes) ->
    Draft = filename:join(filename:dirname(Path), "." ++ unique_name()),
    try
        ok = filelib:ensure_dir(Path),
        ok = file:write_file(Draft, Bytes, [raw]),
        ok = file:rename(Draft, Path)
    catch
        error:{badmatch, {error, Reason}} ->
            _ = file:delete(Draft),
            refuse("write", Path, Reason)
    end.

%% @doc Calls `Use' with a new folder, and removes the folder afterwards.
-spec with_temporary(fun((string()) -> Result)) -> Result.
with_temporary(Use) ->
    Folder = absolute(filename:join(os:getenv("TMPDIR", "/tmp"), "beamtalk-" ++ unique_name())),
    case file:make_dir(Folder) of
        ok -> ok;
        {error, Reason} -> refuse("make", Folder, Reason)
    end,
    try Use(Folder) after file:del_dir_r(Folder) end.

unique_name() ->
    lists:concat([os:getpid(), "-", os:system_time(), "-", erlang:unique_integer([positive])]).

-spec refuse(string(), string(), term()) -> no_return().
refuse(Verb, Path, Reason) ->
    beamtalk_build_diagnostic:stop(["Cannot ", Verb, " ", text(Path), ": ", file:format_error(Reason)]).
