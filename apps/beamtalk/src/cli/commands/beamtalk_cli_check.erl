%% @doc The command `check'.
-module(beamtalk_cli_check).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "[PATH]",
        operands => {0, 1},
        summary => "Report what a build would, and write nothing",
        details => "PATH is a package, a folder or a file.",
        options => [
            {json, ["--json"], flag, "Print the diagnostics on stdout, as a JSON array"},
            beamtalk_cli_command:option(no_warnings),
            beamtalk_cli_command:option(warnings_as_errors),
            beamtalk_cli_command:option(primitives)
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, Options) ->
    Check = fun(Out) -> check(Operands, (maps:with([primitives], Options))#{mode => check, out => Out}) end,
    case beamtalk_build_diagnostic:catching(fun() -> beamtalk_build_files:with_temporary(Check) end) of
        {ok, #{diagnostics := Diagnostics}} -> beamtalk_cli_report:print(Diagnostics, Options);
        {error, Diagnostics} -> beamtalk_cli_report:print(Diagnostics, Options)
    end.

check(Operands, Settings) ->
    case beamtalk_cli_target:of_operands(Operands) of
        {package, Root} -> beamtalk_project:build(Root, Settings);
        {files, Root, _Folder, Files} -> beamtalk_project:build(Root, Settings#{extra => Files, only_into => none})
    end.
