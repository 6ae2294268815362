%% @doc A process that a run has been in, and how the debugger has it run something.
-module(beamtalk_debug_peer).

-export([this/0, is_server/0, ask/2, tell/2]).
-export_type([peer/0]).

-type peer() :: {pid(), beamtalk_role:home(), IsServer :: boolean()}.

%% How long, in milliseconds, an actor that has gone on to other work may take to show its part.
-define(PATIENCE, 1000).

-spec this() -> peer().
this() -> {self(), beamtalk_role:home(), is_server()}.

-spec is_server() -> boolean().
is_server() -> beamtalk_actors:current() =/= none orelse beamtalk_role:current() =:= class.

%% @doc Runs `Fun' in a process that waits for this one, or that is free to take a message.
-spec ask(peer(), fun(() -> Result)) -> {ok, Result} | error.
ask({Pid, _, _}, Fun) when Pid =:= self() ->
    {ok, Fun()};
ask({Pid, Home, IsServer}, Fun) ->
    case beamtalk_call:can_visit(Home) of
        true ->
            {ok, beamtalk_call:visit(Home, Fun)};
        false when IsServer ->
            try gen_server:call(Pid, request(fun() -> beamtalk_call:attempt(Fun) end), ?PATIENCE) of
                {ok, Outcome} -> {ok, beamtalk_call:result(Outcome)}
            catch
                exit:_BusyOrEnded -> error
            end;
        false ->
            error
    end.

%% @doc Has these servers run `Fun', each when it has time.
-spec tell([pid()], fun(() -> term())) -> ok.
tell(Servers, Fun) ->
    _ = spawn(fun() -> [gen_server:send_request(Server, request(Fun)) || Server <- Servers] end),
    ok.

request(Fun) -> {apply, debugger, Fun, #{}}.
