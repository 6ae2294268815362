%% @doc Calls a process of the runtime that may be killed and started again meanwhile.
-module(beamtalk_service).

-export([call/2]).

%% @doc The request must do no harm if it is served twice. A server that fails over it is not asked again.
-spec call(atom(), term()) -> term().
call(Name, Request) ->
    try
        gen_server:call(Name, Request, infinity)
    catch
        exit:{Reason, _} = Exit:Stack when Reason =:= killed; Reason =:= noproc ->
            case whereis(beamtalk_runtime_sup) of
                undefined -> erlang:raise(exit, Exit, Stack);
                _ -> receive after 1 -> call(Name, Request) end
            end
    end.
