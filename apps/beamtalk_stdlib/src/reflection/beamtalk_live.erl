%% @doc The way from the library into the workspace, which a release may leave out.
-module(beamtalk_live).

-export([require/0, call/2, tell/2]).

%% @doc Raises `workspace_unavailable' unless a workspace runs.
-spec require() -> ok.
require() ->
    case is_running() of
        true -> ok;
        false -> refuse()
    end.

%% @doc Applies a function of `beamtalk_live_requests'.
-spec call(atom(), [term()]) -> term().
call(Function, Arguments) ->
    require(),
    apply(beamtalk_live_requests, Function, Arguments).

%% @doc The same for news that matters only if there is a workspace.
-spec tell(atom(), [term()]) -> ok.
tell(Function, Arguments) ->
    _ = is_running() andalso call(Function, Arguments),
    ok.

is_running() -> whereis(beamtalk_workspace_sup) =/= undefined.

-spec refuse() -> no_return().
refuse() ->
    Message = "This system has no compiler and workspace running, so it cannot evaluate, load or patch code",
    Hint = "Start the beamtalk application",
    Error = beamtalk_error:new(workspace_unavailable, 'WorkspaceInterface', undefined, Hint),
    beamtalk_error:raise(beamtalk_error:with_message(Error, Message)).
