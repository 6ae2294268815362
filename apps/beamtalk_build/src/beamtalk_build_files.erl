%% @doc Paths and files for the build. A path is a string in the VM's file name encoding.
-module(beamtalk_build_files).

-include_lib("kernel/include/file.hrl").

-export([path/1, text/1, absolute/1, relative/2, is_under/2, find/2, sources/2]).
-export([read/1, write/2, with_temporary/1]).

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

-spec is_under(string(), string()) -> boolean(); (binary(), binary()) -> boolean().
is_under(Path, Folder) -> lists:prefix(filename:split(Folder), filename:split(Path)).

%% @doc The files that match, sorted, without hidden ones such as editors leave. The pattern is a name with at most one
%% `*', after `**/' for the folders below too. Links are followed, but into no folder twice and never upwards.
-spec find(string(), string()) -> [string()].
find(Folder, "**/" ++ Pattern) ->
    Above = maps:from_keys([identity(Parent) || Parent <- parents(absolute(Folder))], true),
    lists:sort(walk([Folder], [], Pattern, maps:remove(identity(Folder), Above)));
find(Folder, Pattern) ->
    lists:sort([Path || {file, Path} <- entries(Folder, Pattern)]).

%% Links come last, so that a file is found by its real name if it has one here.
walk([], [], _Pattern, _Seen) ->
    [];
walk([], Links, Pattern, Seen) ->
    walk(lists:sort(Links), [], Pattern, Seen);
walk([Folder | Folders], Links, Pattern, Seen) ->
    case identity(Folder) of
        Identity when is_map_key(Identity, Seen) ->
            walk(Folders, Links, Pattern, Seen);
        Identity ->
            Entries = entries(Folder, Pattern),
            Below = [Path || {folder, Path} <- Entries] ++ Folders,
            Linked = [Path || {link, Path} <- Entries] ++ Links,
            [Path || {file, Path} <- Entries] ++ walk(Below, Linked, Pattern, Seen#{Identity => true})
    end.

parents(Path) ->
    case filename:dirname(Path) of
        Path -> [];
        Parent -> [Parent | parents(Parent)]
    end.

identity(Folder) ->
    case file:read_file_info(Folder, [raw, {time, posix}]) of
        {ok, #file_info{major_device = Device, inode = Inode}} -> {Device, Inode};
        {error, _} -> Folder
    end.

entries(Folder, Pattern) ->
    case file:list_dir_all(Folder) of
        {ok, Names} -> [Entry || Name <- Names, not is_hidden(Name), Entry <- entry(Folder, Name, Pattern)];
        {error, Missing} when Missing =:= enoent; Missing =:= enotdir -> [];
        {error, Reason} -> refuse("read", Folder, Reason)
    end.

is_hidden(Name) -> hd(characters(Name)) =:= $..

%% A name that is not in the VM's encoding comes as a binary.
characters(Name) when is_binary(Name) -> binary_to_list(Name);
characters(Name) -> Name.

entry(Folder, Name, Pattern) ->
    Path = filename:join(Folder, Name),
    Kind = kind(Path),
    case Kind =/= file orelse matches(characters(Name), string:split(Pattern, "*")) of
        false ->
            [];
        true when is_binary(Name) ->
            beamtalk_build_diagnostic:stop(["The name of ", text(Folder), "/", characters(Name), " is not UTF-8"]);
        true ->
            [{Kind, Path}]
    end.

kind(Path) ->
    case file:read_link_info(Path, [raw, {time, posix}]) of
        {ok, #file_info{type = directory}} -> folder;
        {ok, #file_info{type = symlink}} -> case filelib:is_dir(Path) of true -> link; false -> file end;
        _ -> file
    end.

matches(Name, [Whole]) -> Name =:= Whole;
matches(Name, [Start, End]) -> lists:prefix(Start, Name) andalso lists:suffix(End, lists:nthtail(length(Start), Name)).

%% @doc The Beamtalk files in some of a package's folders.
-spec sources(file:filename_all(), [file:filename_all()]) -> [string()].
sources(Root, Folders) -> lists:append([find(absolute(filename:join(Root, Folder)), "**/*.bt") || Folder <- Folders]).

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
