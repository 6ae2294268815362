%% @doc Starts the library's processes, and installs its classes and those of the packages on the code path.
-module(beamtalk_stdlib_app).
-behaviour(application).

-export([start/2, prep_stop/1, stop/1]).

-spec start(application:start_type(), term()) -> {ok, pid()}.
start(_Type, _Arguments) ->
    {ok, Supervisor} = beamtalk_stdlib_sup:start_link(),
    beamtalk_logger:show_by_default(true),
    ok = beamtalk_packages:install_found(),
    {ok, Supervisor}.

-spec prep_stop(State) -> State.
prep_stop(State) ->
    _ = beamtalk_service:before_stop(beamtalk_stdlib, beamtalk_stdlib_sup),
    beamtalk_shutdown:all_processes(),
    State.

-spec stop(term()) -> ok.
stop(_State) -> beamtalk_logger:show_by_default(false).
