%% @doc Starts the services that let a running system compile and change itself.
-module(beamtalk_workspace_app).
-behaviour(application).

-export([start/2, prep_stop/1, stop/1]).

-spec start(application:start_type(), term()) -> {ok, pid()}.
start(_Type, _Arguments) ->
    case beamtalk_project:find(".") of
        {ok, Root} -> beamtalk_workspace:set_root(Root);
        none -> beamtalk_workspace:set_root(none)
    end,
    {ok, _} = beamtalk_workspace_sup:start_link().

-spec prep_stop(State) -> State.
prep_stop(State) ->
    beamtalk_workspace:close(),
    State.

-spec stop(term()) -> ok.
stop(_State) -> ok.
