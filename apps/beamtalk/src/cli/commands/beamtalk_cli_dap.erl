%% @doc The command `dap'.
-module(beamtalk_cli_dap).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "",
        operands => {0, 0},
        summary => "Serve the Debug Adapter Protocol on standard input and output",
        details => "An editor starts it, to launch an input or tests under the debugger, or to attach to a node.",
        options => []
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run([], _Options) -> beamtalk_dap:serve().
