%% @doc Carries warnings from wherever a change is made to the session that asked for it.
-module(beamtalk_warnings).

-export([collect/1, report/1, warn/1]).
-export_type([warning/0]).

-type warning() :: beamtalk_diagnostic:t().

-define(KEY, '$beamtalk_warnings').

%% @doc Runs `Fun', which does not raise, and answers the warnings that this process reported meanwhile.
-spec collect(fun(() -> Result)) -> {Result, [warning()]}.
collect(Fun) ->
    Outer = put(?KEY, []),
    Result = Fun(),
    {Result, lists:reverse(put(?KEY, Outer))}.

%% @doc With nobody collecting, the workspace's own warnings go to the logger and the compiler's are dropped.
-spec report([warning()]) -> ok.
report(Warnings) ->
    case get(?KEY) of
        undefined -> _ = [logger:warning("~ts", [Text]) || #{category := workspace, message := Text} <- Warnings];
        Earlier -> put(?KEY, lists:reverse(Warnings, Earlier))
    end,
    ok.

-spec warn(unicode:chardata()) -> ok.
warn(Message) -> report([beamtalk_diagnostic:new(warning, workspace, nowhere, Message)]).
