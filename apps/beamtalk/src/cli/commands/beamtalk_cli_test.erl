%% @doc The command `test'.
-module(beamtalk_cli_test).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2, run/3]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "[PATH]",
        operands => {0, 1},
        summary => "Run TestCase classes",
        details => "PATH is a file or folder, by default the package's test/. Its fixtures/ are compiled with it.",
        options => [
            {jobs, ["-j", "--jobs"], "N", "Run at most N classes at once; 0, the default, is one for each core"},
            {debug, ["--debug"], flag, "Open the debugger's prompt where a test fails"},
            {only, ["--only"], "SELECTOR", "Run only the test methods with this selector"},
            {cover, ["--cover"], flag, "Report the lines of src/ that ran, as a table and as lcov"},
            {watch, ["--watch"], flag, "Run the tests again whenever a file is saved"},
            beamtalk_cli_command:option(quiet),
            beamtalk_cli_command:option(no_warnings),
            beamtalk_cli_command:option(warnings_as_errors)
        ]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run(Operands, #{debug := true} = Options) -> run(Operands, Options, fun beamtalk_test_debug:at_prompt/1);
run(Operands, Options) ->
    run(Operands, Options#{jobs => maps:get(jobs, Options, "0")}, fun(RunTests) -> RunTests() end).

%% @doc Once the tests are loaded, `Supervise' is given their run. By default one class runs at a time.
-spec run([string()], beamtalk_cli_command:options(), Supervise :: fun((fun(() -> Tests)) -> Tests)) ->
    beamtalk_cli_command:status().
run(Operands, Options, Supervise) ->
    Jobs = jobs(maps:get(jobs, Options, "1")),
    {Root, Path} = locate(Operands),
    HasErlangTests = Root =/= none andalso filelib:is_dir(filename:join(Root, "native/test")),
    filelib:is_file(Path) orelse HasErlangTests orelse beamtalk_build_diagnostic:stop(["Path not found: ", Path]),
    lists:foreach(fun mention_package/1, beamtalk_test_suite:inner_packages(Path)),
    beamtalk_cli_system:start(),
    Load =
        fun(Settings) ->
            beamtalk_test_suite:load(Root, Path, Settings#{report => fun beamtalk_cli_output:progress/1})
        end,
    Run = fun(Settings) ->
        case Load(Settings) of
            {ok, Suite} -> report_coverage(run_suite(Suite, Jobs, Options, Supervise), Suite, Root, Options);
            {error, Diagnostics} -> beamtalk_cli_report:print(Diagnostics, #{})
        end
    end,
    with_settings(Root, Options, fun
        (Settings) when is_map_key(watch, Options) ->
            beamtalk_cli_watch:forever(watched(Root, Path), fun() -> Run(Settings) end);
        (Settings) -> Run(Settings)
    end).

with_settings(Root, #{cover := true} = Options, _Use) when Root =:= none; is_map_key(watch, Options) ->
    beamtalk_cli_command:wrong_usage("test", "--cover needs a package, and does not go with --watch");
with_settings(Root, #{cover := true}, Use) ->
    beamtalk_counts:begin_counting(),
    Use(#{cover => true, out => filename:join(Root, "_build/cover")});
with_settings(none, _Options, Use) ->
    beamtalk_build_files:with_temporary(fun(Out) -> Use(#{out => Out}) end);
with_settings(_Root, _Options, Use) ->
    Use(#{}).

watched(Root, Path) ->
    Around = case filelib:is_dir(Path) of true -> Path; false -> filename:dirname(Path) end,
    lists:usort([Around | [filename:join(Root, Folder) || Root =/= none, Folder <- ["src", "native", "test"]]]).

report_coverage(Status, #{manifests := Manifests}, Root, #{cover := true}) ->
    beamtalk_coverage:report(Manifests, Root),
    Status;
report_coverage(Status, _Suite, _Root, _Options) ->
    Status.

mention_package(Folder) ->
    Shown = beamtalk_build_files:relative(Folder, beamtalk_build_files:absolute(".")),
    filelib:is_dir(filename:join(Folder, "test")) andalso
        beamtalk_cli_output:line(["Leaving out the package in ", Shown, ": run 'beamtalk test ", Shown, "'"]).

jobs(Text) ->
    case string:to_integer(Text) of
        {Count, ""} when Count >= 0 -> Count;
        _ -> beamtalk_cli_command:wrong_usage("test", ["-j needs a number from 0 up, not '", Text, "'"])
    end.

%% The package is the one around the path, or else the one around the current folder.
locate(Operands) ->
    Paths = lists:map(fun beamtalk_cli_target:path/1, Operands),
    case {[Root || Place <- Paths ++ ["."], {ok, Root} <- [beamtalk_project:find(Place)]], Paths} of
        {[], []} -> {none, beamtalk_build_files:absolute("test")};
        {[], [Path]} -> {none, Path};
        {[Root | _], [Path]} when Path =/= Root -> {Root, Path};
        {[Root | _], _} -> {Root, filename:join(Root, "test")}
    end.

run_suite(#{diagnostics := Diagnostics} = Suite, Jobs, Options, Supervise) ->
    {Errors, Warnings} = lists:partition(fun beamtalk_build_diagnostic:is_error/1, Diagnostics),
    Failures =
        case Options of
            #{warnings_as_errors := true} -> Diagnostics;
            #{no_warnings := true} -> Errors;
            #{} -> beamtalk_cli_output:diagnostics(Warnings), Errors
        end,
    Settings = #{jobs => Jobs, quiet => is_map_key(quiet, Options), broken => beamtalk_test_suite:by_file(Failures)},
    Whole = maps:merge(maps:with([classes, files, eunit_modules, only], maps:merge(Options, Suite)), Settings),
    case
        beamtalk_test_report:run(
            Whole#{around => fun(RunTests) -> beamtalk_cli_log:briefly(fun() -> Supervise(RunTests) end) end}
        )
    of
        passed -> 0;
        failed -> 1
    end.
