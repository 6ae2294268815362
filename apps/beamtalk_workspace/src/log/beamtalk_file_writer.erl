%% @doc Replaces and deletes source files so that each is always whole, and an edit made meanwhile is not lost.
-module(beamtalk_file_writer).

-include_lib("kernel/include/file.hrl").

-export([write_all/1, delete_drafts/2, sync/1]).
-export_type([write/0]).

%% `absent' stands for no file.
-type write() :: {Path :: binary(), Expected :: binary() | absent, New :: binary() | absent}.

%% @doc Writes every new text beside its target, checks that no target has changed, and only then renames them.
%% Raises `flush_io_error', having put back what it had replaced.
-spec write_all([write()]) -> ok | {changed, [binary()]}.
write_all(Writes) ->
    Targets = [{Path, beamtalk_paths:real(Path), New} || {Path, _, New} <- Writes],
    try
        lists:foreach(fun prepare/1, Targets),
        case [Path || {Path, Expected, _} <- Writes, content(Path) =/= Expected] of
            [] -> commit_all(lists:sort(fun deletes_first/2, Writes));
            Changed -> {changed, Changed}
        end
    after
        [file:delete(draft(Target)) || {_, Target, _} <- Targets]
    end.

%% The target is where a symbolic link leads, so the link stays one.
prepare({_Path, _Target, absent}) ->
    ok;
prepare({Path, Target, Text}) ->
    Draft = draft(Target),
    check(filelib:ensure_dir(Target), Path),
    check(file:write_file(Draft, <<>>), Path),
    case file:read_file_info(Target) of
        {ok, #file_info{mode = Mode, uid = Owner, gid = Group}} ->
            %% Only root may give a file away; anyone else keeps it.
            _ = file:change_group(Draft, Group),
            _ = file:change_owner(Draft, Owner),
            check(file:change_mode(Draft, 8#600), Path),
            check(file:write_file(Draft, Text, [sync]), Path),
            check(file:change_mode(Draft, Mode), Path);
        {error, _} ->
            check(file:write_file(Draft, Text, [sync]), Path)
    end.

%% If a crash parts the two halves of a move, the package still builds and the log has the class.
deletes_first({_, _, A}, {_, _, B}) -> A =:= absent orelse B =/= absent.

commit_all([]) ->
    ok;
commit_all([{Path, Old, New} | Rest]) ->
    commit({Path, beamtalk_paths:real(Path), New}),
    try
        commit_all(Rest)
    catch
        error:Failure:Stack ->
            PutBack = {Path, beamtalk_paths:real(Path), Old},
            prepare(PutBack),
            commit(PutBack),
            erlang:raise(error, Failure, Stack)
    end.

%% A rename lasts through a power cut only once its folder is synced.
commit({Path, _Target, absent}) ->
    check(file:delete(Path), Path),
    sync(filename:dirname(Path));
commit({Path, Target, Text}) ->
    case has_other_names(Target) of
        true -> check(file:write_file(Target, Text, [sync]), Path);
        false -> check(file:rename(draft(Target), Target), Path)
    end,
    sync(filename:dirname(Target)).

%% A rename would part a file from its hard links, so such a file is written in place, with its draft as the spare.
has_other_names(Target) ->
    case file:read_file_info(Target) of
        {ok, #file_info{links = Links}} -> Links > 1;
        {error, _} -> false
    end.

%% @doc Puts a file or a folder on the disk, where the file system can.
-spec sync(binary()) -> ok.
sync(Path) ->
    case file:open(Path, [read, raw | [directory || filelib:is_dir(Path)]]) of
        {ok, Device} ->
            _ = file:sync(Device),
            _ = file:close(Device),
            ok;
        {error, _} ->
            ok
    end.

%% @doc Deletes what a VM that has ended left of a flush to these files.
-spec delete_drafts([binary()], OsPid :: binary()) -> ok.
delete_drafts(Paths, Pid) ->
    Targets = [Target || Target <- lists:map(fun beamtalk_paths:real/1, Paths), not has_other_names(Target)],
    lists:foreach(fun(Target) -> file:delete(draft(Target, Pid)) end, Targets).

%% Hidden and without the extension, so that no build takes up one that a crash has left.
draft(Target) -> draft(Target, list_to_binary(os:getpid())).

draft(Target, Pid) ->
    filename:join(filename:dirname(Target), <<".", (filename:basename(Target))/binary, ".", Pid/binary, ".flush">>).

content(Path) ->
    case file:read_file(Path) of
        {ok, Text} -> Text;
        {error, _} -> absent
    end.

check(ok, _Path) ->
    ok;
check({error, Reason}, Path) ->
    Message = ["Cannot write ", Path, ": ", file:format_error(Reason)],
    Hint = "The changes are still in memory, and wait for another flush",
    beamtalk_workspace_error:raise(flush_io_error, Message, Hint).
