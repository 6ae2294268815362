%% @doc Starts the services that let a running system compile and change itself.
-module(beamtalk_workspace_app).
-behaviour(application).

-export([start/2, prep_stop/1, stop/1]).

-spec start(application:start_type(), term()) -> {ok, pid()}.
start(_Type, _Arguments) ->
    beamtalk_workspace:set_root(beamtalk_workspace:find_root()),
    {ok, Supervisor} = beamtalk_workspace_sup:start_link(),
    beamtalk_workspace_api:register(beamtalk_workspace_service),
    case beamtalk_workspace:is_release() orelse application:get_env(beamtalk, change_log_dir) =/= undefined of
        true -> beamtalk_boot_recovery:run();
        false -> ok
    end,
    {ok, Supervisor}.

-spec prep_stop(State) -> State.
prep_stop(State) ->
    case beamtalk_service:before_stop(beamtalk_workspace, beamtalk_workspace_sup) of
        whole -> beamtalk_workspace:close();
        broken -> ok
    end,
    State.

-spec stop(term()) -> ok.
stop(_State) -> beamtalk_workspace_api:register(none).
