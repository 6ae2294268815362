%% @doc Fetches git dependencies. No shell is involved, and no URL or reference can be taken for an option.
-module(beamtalk_git).

-export([head/1, fetch/4]).

%% Those of `git rev-parse --local-env-vars' that name a place. Inside a hook, they point at the user's own repository.
-define(PLACES,
    "GIT_DIR GIT_WORK_TREE GIT_IMPLICIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY "
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_GRAFT_FILE GIT_SHALLOW_FILE GIT_REPLACE_REF_BASE GIT_PREFIX "
    "GIT_INTERNAL_SUPER_PREFIX GIT_CONFIG GIT_NAMESPACE GIT_QUARANTINE_PATH"
).

%% @doc The commit of a checkout that `fetch/4' made.
-spec head(string()) -> binary() | none.
head(Folder) ->
    case file:read_file(head_file(Folder)) of
        {ok, Commit} -> Commit;
        {error, _} -> none
    end.

%% What git's own HEAD holds depends on the user's settings.
head_file(Folder) -> filename:join(Folder, ".git/beamtalk-commit").

%% @doc Replaces `Folder' by a checkout, unless that fails. A relative URL starts at `From'.
-spec fetch(binary(), {tag | branch | rev, binary()}, string(), string()) -> {ok, binary()} | {error, iodata()}.
fetch(Url, Reference, From, Folder) ->
    Draft = Folder ++ "." ++ os:getpid(),
    try
        _ = filelib:ensure_dir(Draft),
        _ = must(From, ["clone", "--quiet", "--no-checkout", "--origin", "origin", "--", Url, Draft]),
        Commit = commit(Draft, Reference),
        _ = must(Draft, ["checkout", "--quiet", "--detach", Commit]),
        beamtalk_build_files:write(head_file(Draft), Commit),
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

commit(Clone, {Kind, Name} = Reference) ->
    case find(Clone, Reference) of
        {ok, Commit} -> Commit;
        error -> throw({?MODULE, ["it has no ", atom_to_list(Kind), " '", Name, "'"]})
    end.

find(Clone, {tag, Name}) ->
    named(Clone, <<"refs/tags/", Name/binary>>);
find(Clone, {branch, Name}) ->
    named(Clone, <<"refs/remotes/origin/", Name/binary>>);
find(_Clone, {rev, <<"-", _/binary>>}) ->
    error;
find(Clone, {rev, Revision}) ->
    case {peeled(Clone, Revision), object_id(Revision)} of
        %% A clone has only what branches and tags reach, and a pinned commit may have been rewritten away.
        {error, {ok, Revision}} ->
            _ = git(Clone, ["fetch", "--quiet", "origin", Revision]),
            peeled(Clone, Revision);
        {Found, _} ->
            Found
    end.

%% `show-ref' takes a name as it is, where `rev-parse' would read `main~1' as an expression.
named(Clone, Ref) ->
    case git(Clone, ["show-ref", "--verify", "--quiet", Ref]) of
        {ok, _} -> peeled(Clone, Ref);
        {error, _} -> error
    end.

peeled(Clone, Revision) ->
    case git(Clone, ["rev-parse", "--verify", "--quiet", <<Revision/binary, "^{commit}">>]) of
        {ok, Output} -> object_id(Output);
        {error, _} -> error
    end.

%% Traces and warnings come on lines of their own.
object_id(Text) ->
    case re:run(Text, "^[0-9a-f]{40,64}$", [multiline, {capture, first, binary}]) of
        {match, [Id]} -> {ok, Id};
        nomatch -> error
    end.

must(Folder, Arguments) ->
    case git(Folder, Arguments) of
        {ok, Output} -> Output;
        {error, Output} -> throw({?MODULE, string:trim(Output)})
    end.

git(Folder, Arguments) ->
    Git = os:find_executable("git"),
    Git =:= false andalso throw({?MODULE, "git is not installed"}),
    Environment = [{"GIT_TERMINAL_PROMPT", "0"} | [{Name, false} || Name <- string:lexemes(?PLACES, " ")]],
    Options = [{args, ["-c", "protocol.ext.allow=never" | Arguments]}, {cd, Folder}, {env, Environment}],
    collect(open_port({spawn_executable, Git}, [binary, exit_status, stderr_to_stdout | Options]), <<>>).

collect(Port, Output) ->
    receive
        {Port, {data, More}} -> collect(Port, <<Output/binary, More/binary>>);
        {Port, {exit_status, 0}} -> {ok, Output};
        {Port, {exit_status, _}} -> {error, Output}
    end.
