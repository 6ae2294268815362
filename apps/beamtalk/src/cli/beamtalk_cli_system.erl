%% @doc Starts Beamtalk for a command that runs code, and loads the package into it.
-module(beamtalk_cli_system).

-export([start/0, start/1, open_workspace/1, load/1]).

-spec start() -> ok.
start() -> start(beamtalk).

-spec start(Application :: atom()) -> ok.
start(Application) ->
    beamtalk_cli_log:to_stderr(),
    case application:ensure_all_started(Application) of
        {ok, _} -> ok;
        {error, Reason} -> beamtalk_build_diagnostic:stop(io_lib:format("Beamtalk did not start: ~tp", [Reason]))
    end.

%% @doc Starts the system for a session, with the package around the current folder if there is one.
-spec open_workspace(logger:level() | none) -> {ok, Package :: binary()} | none | failed.
open_workspace(LogLevel) ->
    start(),
    beamtalk_cli_log:for_sessions(LogLevel),
    beamtalk_log_settings:open(),
    case beamtalk_project:find(".") of
        {ok, Root} -> load(Root);
        none -> none
    end.

%% @doc Builds and installs a package, and prints its diagnostics.
-spec load(string()) -> {ok, Package :: binary()} | failed.
load(Root) ->
    case beamtalk_project:load(Root, #{report => fun beamtalk_cli_output:progress/1, code_path => extend}) of
        {ok, #{name := Name, warnings := Warnings}} ->
            beamtalk_cli_output:diagnostics(Warnings),
            {ok, Name};
        {error, Diagnostics} ->
            1 = beamtalk_cli_report:print(Diagnostics, #{}),
            failed
    end.
