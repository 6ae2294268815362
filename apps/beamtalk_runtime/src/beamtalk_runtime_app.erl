%% @doc Starts the runtime. It has no classes until the library's application installs them.
-module(beamtalk_runtime_app).
-behaviour(application).

-export([start/2, prep_stop/1, stop/1]).

-spec start(application:start_type(), term()) -> {ok, pid()} | {error, term()}.
start(_Type, _Arguments) ->
    %% Together they load in the time that the third which starting needs would take one by one.
    {ok, Modules} = application:get_key(beamtalk_runtime, modules),
    _ = code:ensure_modules_loaded(Modules),
    case beamtalk_capacity:configure() of
        ok -> {ok, _} = beamtalk_runtime_sup:start_link();
        {error, _} = Error -> Error
    end.

-spec prep_stop(State) -> State.
prep_stop(State) ->
    _ = beamtalk_service:before_stop(beamtalk_runtime, beamtalk_runtime_sup),
    State.

-spec stop(term()) -> ok.
stop(_State) -> ok.
