%% @doc `beamtalk test-script': finds the scripts, runs them in turn and prints the report.
-module(beamtalk_script_runner).

-export([run/2, scripts/1, format_failures/1]).

-type options() :: #{quiet => boolean(), show_output => boolean(), warnings => show | hide | error}.

%% @doc Answers the exit status.
-spec run([file:filename_all()], options()) -> 0 | 1.
run(Paths, Options) ->
    case [Path || Path <- Paths, not filelib:is_file(Path)] of
        [] ->
            case beamtalk_build_diagnostic:catching(fun() -> lists:flatmap(fun scripts/1, Paths) end) of
                {error, [#{message := Message}]} -> refuse(Message);
                Files -> report(run_all(Files, Options))
            end;
        [Missing | _] ->
            refuse(["Path not found: ", Missing])
    end.

refuse(Message) ->
    io:format(standard_error, "Error: ~ts~n", [Message]),
    1.

%% @doc The file itself, or the scripts under a folder, sorted.
-spec scripts(file:filename_all()) -> [file:filename_all()].
scripts(Path) ->
    case filelib:is_dir(Path) of
        true -> beamtalk_build_files:find(beamtalk_build_files:path(Path), "**/*.btscript");
        false -> [Path]
    end.

run_all(Files, Options) ->
    Report = group_leader(),
    Scratch = beamtalk_script_run:open_scratch_workspace(),
    true = group_leader(output(Options), self()),
    try
        [announce(beamtalk_script_run:file(File, Options), Report, Options) || File <- Files]
    after
        true = group_leader(Report, self()),
        beamtalk_script_run:close_scratch_workspace(Scratch)
    end.

%% It stays open, since actors that a script leaves running may go on writing.
output(#{show_output := true}) ->
    group_leader();
output(#{}) ->
    {ok, Nowhere} = file:open("/dev/null", [read, write, {encoding, utf8}]),
    Nowhere.

announce(#{failures := []} = Result, _Report, #{quiet := true}) ->
    Result;
announce(#{file := File, passed := Passed, failures := Failures} = Result, Report, _Options) ->
    Verdict =
        case length(Failures) of
            0 -> " ✓";
            Failed -> io_lib:format(", ~b failed ✗", [Failed])
        end,
    Name = filename:basename(File, ".btscript"),
    io:format(Report, "  ~ts: ~b tests, ~b passed~ts~n", [Name, Passed + length(Failures), Passed, Verdict]),
    Result.

report(Results) ->
    Passed = lists:sum([Count || #{passed := Count} <- Results]),
    Failed = lists:sum([length(Failures) || #{failures := Failures} <- Results]),
    io:put_chars([format_failures(Result#{file := filename:basename(File)}) || #{file := File} = Result <- Results]),
    io:format("~n~b file(s), ~b tests, ~b passed, ~b failed~n", [length(Results), Passed + Failed, Passed, Failed]),
    min(Failed, 1).

%% @doc Each failure's place, input, and expected and actual texts, after an empty line.
-spec format_failures(beamtalk_script_run:result()) -> unicode:chardata().
format_failures(#{file := File, failures := Failures}) ->
    Format = "~nFAIL ~ts:~b `~ts`~n  expected: ~ts~n  got:      ~ts~n",
    [
        io_lib:format(Format, [File, Line, Input, Expected, aligned(Got)])
     || #{line := Line, input := Input, expected := Expected, got := Got} <- Failures
    ].

aligned(Text) -> binary:replace(Text, <<"\n">>, <<"\n            ">>, [global]).
