%% @doc The command `build'.
-module(beamtalk_cli_build).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "[PATH]",
        operands => {0, 1},
        summary => "Compile a package into an OTP application",
        details => "PATH is a package, by default the current one, or a file, which goes to build/ beside it.",
        options => [
            {force, ["--force"], flag, "Compile unchanged files too"},
            beamtalk_cli_command:option(no_warnings),
            beamtalk_cli_command:option(warnings_as_errors),
            beamtalk_cli_command:option(primitives),
            {unsupported, ["--escript", "--entry", "-o"], "escripts are not supported; make a release with rebar3"}
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, Options) ->
    Settings = (maps:with([force, primitives], Options))#{report => fun beamtalk_cli_output:progress/1},
    case build(beamtalk_cli_target:of_operands(Operands), Settings) of
        {ok, #{diagnostics := Diagnostics, units := Results}} ->
            Status = beamtalk_cli_report:print(Diagnostics, Options),
            say_if_unchanged(Status, Results),
            Status;
        {error, Diagnostics} ->
            beamtalk_cli_report:print(Diagnostics, Options)
    end.

build({package, Root}, Settings) ->
    beamtalk_project:build(Root, Settings);
build({files, Root, Folder, _Files}, Settings) when Root =/= none, Folder =/= none ->
    beamtalk_project:build(Root, Settings);
build({files, Root, Folder, [First | _] = Files}, Settings) ->
    Beside = case Folder of none -> filename:dirname(First); _ -> Folder end,
    Apart = Settings#{extra => Files, only_into => filename:join(Beside, "build")},
    beamtalk_build_files:with_temporary(fun(Out) -> beamtalk_project:build(Root, Apart#{out => Out}) end).

say_if_unchanged(Status, Results) ->
    #{manifests := Own} = lists:last(Results),
    Files = beamtalk_cli_output:count(length(Own), "file"),
    case [File || #{compiled := Compiled} <- Results, File <- Compiled] of
        [] when Status =:= 0 -> beamtalk_cli_output:line(["All ", Files, " unchanged — nothing to compile"]);
        _ -> ok
    end.
