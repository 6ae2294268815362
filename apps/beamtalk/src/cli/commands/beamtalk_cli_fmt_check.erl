%% @doc The command `fmt-check'.
-module(beamtalk_cli_fmt_check).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() -> (beamtalk_cli_fmt:describe())#{summary := "The same as 'fmt --check'", options := []}.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, Options) -> beamtalk_cli_fmt:run(Operands, Options#{check => true}).
