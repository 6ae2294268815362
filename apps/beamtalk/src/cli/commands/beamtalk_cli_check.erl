%% @doc The command `check'.
-module(beamtalk_cli_check).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2, diagnostics/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "[PATH]",
        operands => {0, 1},
        summary => "Report what a build would, and write nothing",
        details => "PATH is a package, a rebar3 project, a folder, a file or a script.",
        options => [
            {json, ["--json"], flag, "Print the diagnostics on stdout, as a JSON array"},
            beamtalk_cli_command:option(no_warnings),
            beamtalk_cli_command:option(warnings_as_errors),
            beamtalk_cli_command:option(primitives)
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, Options) -> beamtalk_cli_report:print(element(2, diagnostics(Operands, Options)), Options).

%% @doc With the folder from which they name files. With the option `lints', tests are checked too.
-spec diagnostics([string()], beamtalk_cli_command:options()) -> {string(), [beamtalk_build_diagnostic:t()]}.
diagnostics(Operands, Options) ->
    Check = fun(Out) -> check(Operands, (maps:with([primitives, lints], Options))#{mode => check, out => Out}) end,
    case beamtalk_build_diagnostic:catching(fun() -> beamtalk_build_files:with_temporary(Check) end) of
        {error, Diagnostics} -> {".", Diagnostics};
        Checked -> Checked
    end.

check([Given] = Operands, Settings) ->
    Path = beamtalk_build_files:absolute(Given),
    case beamtalk_cli_target:is_script(Path) of
        true -> build(".", none, Settings#{extra => [Path], only_into => none, input => script});
        false -> check_sources(Operands, Settings)
    end;
check([], Settings) ->
    check_sources([], Settings).

check_sources(Operands, Settings) ->
    Path = beamtalk_cli_target:path(hd(Operands ++ ["."])),
    case {beamtalk_source_tree:find(Path), Operands} of
        {{rebar3, Root}, []} -> {Root, beamtalk_rebar3_check:run(Root, Root, Settings)};
        {{rebar3, Root}, _} -> {Root, beamtalk_rebar3_check:run(Root, Path, Settings)};
        _ -> build(beamtalk_cli_target:of_operands(Operands), Settings)
    end.

build({package, Root}, #{lints := true} = Settings) ->
    build(Root, Root, Settings#{extra => beamtalk_source_tree:tests(Root)});
build({package, Root}, Settings) -> build(Root, Root, Settings);
build({files, none, _Folder, Files}, Settings) -> build(".", none, Settings#{extra => Files, only_into => none});
build({files, Root, _Folder, Files}, Settings) -> build(Root, Root, Settings#{extra => Files, only_into => none}).

build(Base, Root, Settings) ->
    case beamtalk_project:build(Root, Settings) of
        {ok, #{diagnostics := Diagnostics}} -> {Base, Diagnostics};
        {error, Diagnostics} -> {Base, Diagnostics}
    end.
