%% @doc Replaces and deletes source files so that each is always whole, and an edit made meanwhile is not lost.
-module(beamtalk_file_writer).

-include_lib("kernel/include/file.hrl").

-export([write_all/1]).
-export_type([write/0]).

%% `absent' stands for no file.
-type write() :: {Path :: binary(), Expected :: binary() | absent, New :: binary() | absent}.

%% @doc Writes every new text beside its target, checks that no target has changed, and only then renames them.
%% Raises `flush_io_error'.
-spec write_all([write()]) -> ok | {changed, [binary()]}.
write_all(Writes) ->
    Targets = [{Path, beamtalk_paths:real(Path), New} || {Path, _, New} <- Writes],
    try
        lists:foreach(fun prepare/1, Targets),
        case [Path || {Path, Expected, _} <- Writes, content(Path) =/= Expected] of
            [] -> lists:foreach(fun commit/1, Targets);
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

commit({Path, _Target, absent}) -> check(file:delete(Path), Path);
commit({Path, Target, _Text}) -> check(file:rename(draft(Target), Target), Path).

%% Hidden and without the extension, so that no build takes up one that a crash has left.
draft(Target) ->
    Name = <<".", (filename:basename(Target))/binary, ".", (list_to_binary(os:getpid()))/binary, ".flush">>,
    filename:join(filename:dirname(Target), Name).

content(Path) ->
    case file:read_file(Path) of
        {ok, Text} -> Text;
        {error, _} -> absent
    end.

check(ok, _Path) ->
    ok;
check({error, Reason}, Path) ->
    Message = ["Cannot write ", Path, ": ", file:format_error(Reason)],
    beamtalk_workspace_error:raise(flush_io_error, Message, "The changes are still in memory and in the change log").
