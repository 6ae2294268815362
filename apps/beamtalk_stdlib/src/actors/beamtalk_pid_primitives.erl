%% @doc The primitives of Pid.
-module(beamtalk_pid_primitives).

-export([asString/1, isAlive/1, kill/1, 'exit:'/2]).

-spec asString(pid()) -> binary().
asString(Pid) -> list_to_binary(["#Pid", pid_to_list(Pid)]).

-spec isAlive(pid()) -> boolean().
isAlive(Pid) -> beamtalk_actor_lifecycle:is_alive(Pid).

-spec kill(pid()) -> true.
kill(Pid) -> exit(Pid, kill).

-spec 'exit:'(pid(), term()) -> true.
'exit:'(Pid, Reason) -> exit(Pid, Reason).
