%% @doc The way from the library into the workspace, which a release may leave out.
-module(beamtalk_live).

-export([call/2]).

%% @doc Applies a function of `beamtalk_live_requests'.
-spec call(atom(), [term()]) -> term().
call(Function, Arguments) ->
    whereis(beamtalk_workspace_sup) =/= undefined orelse refuse(),
    apply(beamtalk_live_requests, Function, Arguments).

-spec refuse() -> no_return().
refuse() ->
    Message = "This system has no compiler and workspace running, so it cannot evaluate, load or patch code",
    Hint = "Start the beamtalk application",
    Error = beamtalk_error:new(workspace_unavailable, 'WorkspaceInterface', undefined, Hint),
    beamtalk_error:raise(beamtalk_error:with_message(Error, Message)).
