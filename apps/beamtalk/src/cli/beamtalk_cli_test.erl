%% @doc The commands `test' and `test-script'.
-module(beamtalk_cli_test).

-export([test/2, test_script/2]).

-spec test([string()], map()) -> beamtalk_cli:status().
test(Operands, Options) ->
    Jobs = jobs(maps:get(jobs, Options, "0")),
    {Root, Path} = locate(Operands),
    HasErlangTests = Operands =:= [] andalso Root =/= none andalso filelib:is_dir(filename:join(Root, "native/test")),
    filelib:is_file(Path) orelse HasErlangTests orelse beamtalk_cli:fail(["Path not found: ", Path]),
    lists:foreach(fun mention_package/1, beamtalk_test_suite:inner_packages(Path)),
    beamtalk_cli:start_system(),
    Run = fun(Settings) ->
        Reporting = Settings#{report => fun beamtalk_cli_output:progress/1},
        case beamtalk_test_suite:load(Root, Path, Reporting) of
            {ok, Suite} -> run(Suite, Jobs, Options);
            {error, Diagnostics} -> beamtalk_cli_build:report(Diagnostics, #{})
        end
    end,
    case Root of
        none -> beamtalk_build_files:with_temporary(fun(Out) -> Run(#{out => Out}) end);
        _ -> Run(#{})
    end.

mention_package(Folder) ->
    Shown = beamtalk_build_files:relative(Folder, beamtalk_build_files:absolute(".")),
    filelib:is_dir(filename:join(Folder, "test")) andalso
        beamtalk_cli_output:line(["Leaving out the package in ", Shown, ": run 'beamtalk test ", Shown, "'"]).

jobs(Text) ->
    case string:to_integer(Text) of
        {Count, ""} when Count >= 0 -> Count;
        _ -> beamtalk_cli_arguments:wrong_usage("test", ["-j needs a number from 0 up, not '", Text, "'"])
    end.

%% The package is the one around the path, or else the one around the current folder.
locate(Operands) ->
    Paths = lists:map(fun beamtalk_build_files:absolute/1, Operands),
    case {[Root || Place <- Paths ++ ["."], {ok, Root} <- [beamtalk_project:find(Place)]], Paths} of
        {[], []} -> {none, beamtalk_build_files:absolute("test")};
        {[], [Path]} -> {none, Path};
        {[Root | _], [Path]} when Path =/= Root -> {Root, Path};
        {[Root | _], _} -> {Root, filename:join(Root, "test")}
    end.

run(#{diagnostics := Diagnostics} = Suite, Jobs, Options) ->
    {Errors, Warnings} = lists:partition(fun beamtalk_build_diagnostic:is_error/1, Diagnostics),
    Failures =
        case Options of
            #{warnings_as_errors := true} -> Diagnostics;
            #{no_warnings := true} -> Errors;
            #{} -> beamtalk_cli_output:diagnostics(Warnings), Errors
        end,
    Settings = #{jobs => Jobs, quiet => is_map_key(quiet, Options), broken => beamtalk_test_suite:by_file(Failures)},
    case beamtalk_test_report:run(maps:merge(maps:with([classes, files, eunit_modules], Suite), Settings)) of
        passed -> 0;
        failed -> 1
    end.

-spec test_script([string()], map()) -> beamtalk_cli:status().
test_script(Paths, Options) ->
    Warnings =
        case Options of
            #{warnings_as_errors := true} -> error;
            #{no_warnings := true} -> hide;
            #{} -> show
        end,
    beamtalk_cli:start_system(),
    beamtalk_script_runner:run(Paths, (maps:with([quiet, show_output], Options))#{warnings => Warnings}).
