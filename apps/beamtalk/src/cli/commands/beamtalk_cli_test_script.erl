%% @doc The command `test-script'.
-module(beamtalk_cli_test_script).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "PATH...",
        operands => {1, infinity},
        summary => "Run .btscript files",
        details => "Each PATH is a script or a folder of scripts.",
        options => [
            beamtalk_cli_command:option(quiet),
            beamtalk_cli_command:option(no_warnings),
            beamtalk_cli_command:option(warnings_as_errors),
            {show_output, ["--show-output"], flag, "Show their Transcript"}
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Paths, Options) ->
    Warnings =
        case Options of
            #{warnings_as_errors := true} -> error;
            #{no_warnings := true} -> hide;
            #{} -> show
        end,
    beamtalk_cli_system:start(),
    beamtalk_cli_log:for_sessions(none),
    beamtalk_script_runner:run(Paths, (maps:with([quiet, show_output], Options))#{warnings => Warnings}).
