%% @doc Ends the VM without losing what was logged or printed.
-module(beamtalk_cli_exit).

-export([halt/1, terminate/2]).

-compile({no_auto_import, [halt/1]}).

%% How long a reader that takes no output may hold up a VM that was told to end.
-define(PATIENCE_MS, 2000).

%% @doc A run whose output could not be written has not succeeded.
-spec halt(byte()) -> no_return().
halt(Status) ->
    beamtalk_cli_log:flush(),
    case beamtalk_standard_io:drain() of
        ok ->
            erlang:halt(Status);
        {error, Reason} ->
            beamtalk_cli_output:error(["Cannot write to standard output: ", file:format_error(Reason)]),
            erlang:halt(max(Status, 1))
    end.

%% @doc Ends the VM in the middle of a command. A package's application is stopped in order, as in a release.
-spec terminate(Command :: pid(), byte()) -> no_return().
terminate(Command, Status) ->
    %% Killing it would take its linked actors along, each with a report.
    true = erlang:suspend_process(Command),
    [application:stop(Name) || {Name, _, _} <- application:which_applications(infinity), is_package(Name)],
    {_Pid, Monitor} = spawn_monitor(?MODULE, halt, [Status]),
    receive
        {'DOWN', Monitor, process, _, _} -> ok
    after ?PATIENCE_MS -> ok
    end,
    erlang:halt(Status, [{flush, false}]).

is_package(Name) -> application:get_key(Name, mod) =:= {ok, {beamtalk_package_app, Name}}.
