%% @doc The command `eval'.
-module(beamtalk_cli_eval).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "EXPR",
        operands => {1, 1},
        summary => "Evaluate an expression and print its value",
        details => "EXPR is anything that the prompt takes. The package around the current folder is loaded first.",
        options => []
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run([Source], _Options) ->
    case beamtalk_cli_system:open_workspace(none) of
        failed -> 1;
        _ -> beamtalk_repl:eval(unicode:characters_to_binary(Source), #{color => beamtalk_cli_output:has_color()})
    end.
