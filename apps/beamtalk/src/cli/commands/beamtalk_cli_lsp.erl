%% @doc The command `lsp'.
-module(beamtalk_cli_lsp).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "",
        operands => {0, 0},
        summary => "Serve an editor, by the Language Server Protocol",
        details => "It speaks on stdin and stdout, needs no build, and runs none of your code.",
        options => [
            {stdio, ["--stdio"], flag, "Accepted for editors that give it"},
            {remsh, ["--remsh", "--node"], "NODE", "The running node in which the editor may evaluate and patch"},
            {cookie, ["--cookie"], "COOKIE", "That node's cookie, if it is not the one in ~/.erlang.cookie"}
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run([], Options) ->
    beamtalk_cli_log:to_stderr(),
    beamtalk_lsp:serve(maps:with([remsh, cookie], Options)).
