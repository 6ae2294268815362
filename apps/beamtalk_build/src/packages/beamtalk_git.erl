%% @doc Fetches git dependencies. No shell is involved, and no URL or reference can be taken for an option.
-module(beamtalk_git).

-export([head/1, fetch/4]).

%% @doc The commit of a checkout that `fetch/4' made.
-spec head(string()) -> binary() | none.
head(Folder) ->
    case file:read_file(filename:join(Folder, ".git/HEAD")) of
        {ok, Commit} -> string:trim(Commit);
        {error, _} -> none
    end.

%% @doc Replaces `Folder' by a checkout, unless that fails. A relative URL starts at `From'.
-spec fetch(binary(), {tag | branch | rev, binary()}, string(), string()) -> {ok, binary()} | {error, iodata()}.
fetch(Url, Reference, From, Folder) ->
    Draft = Folder ++ "." ++ os:getpid(),
    try
        _ = filelib:ensure_dir(Draft),
        _ = git(From, ["-c", "protocol.ext.allow=never", "clone", "--quiet", "--no-checkout", "--", Url, Draft]),
        Commit = commit(Draft, Reference),
        _ = git(Draft, ["checkout", "--quiet", "--detach", Commit]),
        _ = file:del_dir_r(Folder),
        case file:rename(Draft, Folder) of
            ok -> {ok, Commit};
            {error, Reason} -> {error, file:format_error(Reason)}
        end
    catch
        throw:{?MODULE, Why} -> {error, Why}
    after
        file:del_dir_r(Draft)
    end.

commit(Clone, {Kind, Name}) ->
    Prefix = maps:get(Kind, #{tag => "refs/tags/", branch => "refs/remotes/origin/", rev => ""}),
    Wanted = iolist_to_binary([Prefix, Name, "^{commit}"]),
    try
        git(Clone, ["rev-parse", "--verify", "--quiet", "--end-of-options", Wanted])
    catch
        throw:{?MODULE, _} -> throw({?MODULE, ["it has no ", atom_to_list(Kind), " '", Name, "'"]})
    end.

git(Folder, Arguments) ->
    Git = os:find_executable("git"),
    Git =:= false andalso throw({?MODULE, "git is not installed"}),
    %% Inside a git hook, these would point git at the user's own repository.
    Unset = [{Name, false} || Name <- ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"]],
    Options = [{args, Arguments}, {cd, Folder}, {env, [{"GIT_TERMINAL_PROMPT", "0"} | Unset]}],
    collect(open_port({spawn_executable, Git}, [binary, exit_status, stderr_to_stdout | Options]), <<>>).

collect(Port, Output) ->
    receive
        {Port, {data, More}} -> collect(Port, <<Output/binary, More/binary>>);
        {Port, {exit_status, 0}} -> string:trim(Output);
        {Port, {exit_status, _}} -> throw({?MODULE, string:trim(Output)})
    end.
