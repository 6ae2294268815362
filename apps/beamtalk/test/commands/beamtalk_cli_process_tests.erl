%% @doc `bin/beamtalk' as a process: its signals, its streams, its log and the folder that it starts in.
-module(beamtalk_cli_process_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/1, manifest/2, says/3, says/4, contains/2]).
-import(beamtalk_test_command, [write/2]).

process_test_() ->
    beamtalk_test_package:tests([
        fun a_terminated_run_has_not_passed/1,
        fun the_whole_log_reaches_stderr/1,
        fun unwritten_output_is_a_failure/1,
        fun a_stray_beam_does_not_replace_otps/1,
        fun scripts_ignore_cdpath_and_pass_input_on/1,
        fun a_copy_for_another_erlang_says_so/1
    ]).

a_terminated_run_has_not_passed(Root) ->
    Terminate = "OS run: \"kill -TERM {System pid}\". Timer sleep: 600000",
    write(Root, [
        {"beamtalk.toml", manifest("shop", "[application]\nsupervisor = \"Top\"\n")},
        {"src/Top.bt", "Supervisor subclass: Top\n  class children => #()\n"},
        {"test/HungTest.bt", ["TestCase subclass: HungTest\n  testHangs => ", Terminate, "\n"]}
    ]),
    says(["test"], Root, #{status => 143, out => ""}),
    says(["repl"], Root, #{input => Terminate}, #{status => 143, err_has => ["shop", "stopped"], lacks => ["rror"]}).

the_whole_log_reaches_stderr(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop")},
        {"src/Main.bt",
            "Object subclass: Main\n"
            "  class flood =>\n"
            "    1 to: 1200 do: [:n | Logger warn: \"event {n}\"]\n"
            "    Logger error: \"last\" metadata: #{#time => \"10:00\", #user_time => 1, #gl => 1, #order => 7}\n"
            "  class leave => self flood. Program exit: 3\n"}
    ]),
    Count = fun({_Status, _Out, Err}) -> length(binary:matches(Err, <<"warning: event">>)) end,
    Last = ["error: last\n"],
    ?assertEqual(1200, Count(says(["run", "Main", "leave"], Root, #{status => 3, out => "", err_has => Last}))),
    ?assertEqual(1200, Count(says(["eval", "Main flood"], Root, #{out => "nil\n", err_has => Last}))),
    ?assertEqual(1200, Count(says(["repl"], Root, #{input => "Main flood"}, #{err_has => Last}))),
    Kept = string:lexemes(beamtalk_build_files:read(filename:join(Root, ".beamtalk/workspace.log")), "\n"),
    [Event, _] = [Line || Line <- Kept, contains(Line, ["\"last\""])],
    ?assertMatch(
        {ok, #{<<"time">> := <<"2", _/binary>>, <<"user_time">> := 1, <<"user_user_time">> := <<"10:00">>}},
        beamtalk_runtime_nif:json_parse(Event)
    ).

unwritten_output_is_a_failure(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop")},
        {"src/Main.bt", "Object subclass: Main\n  class run => Console printLine: 1. Program exit: 0\n"}
    ]),
    [
        begin
            {Status, _, Err} = shell("\"$0\" " ++ Command ++ " >/dev/full", Root, []),
            ?assertEqual({Command, 1, true}, {Command, Status, contains(Err, ["no space left"])})
        end
     || {ok, _} <- [file:read_file_info("/dev/full")],
        Command <- ["run Main run", "check --json"]
    ].

a_stray_beam_does_not_replace_otps(Folder) ->
    {ok, sets, Beam} = compile:forms([{attribute, 1, module, sets}]),
    ok = file:write_file(filename:join(Folder, "sets.beam"), Beam),
    says(["eval", "(Erlang sets size: Erlang sets new) + 1"], Folder, #{out => "1\n"}).

%% A copy of the scripts, with a build that is up to date and tools that would read their input.
scripts_ignore_cdpath_and_pass_input_on(Folder) ->
    Tool = fun(Version) -> ["#!/bin/sh\ncat >/dev/null\necho ", Version, "\n"] end,
    write(Folder, [
        {"tools/cargo", Tool("cargo 1.999.0")},
        {"tools/rebar3", Tool("rebar 3.999.0")},
        {"scripts/build", "#!/bin/sh\n"},
        {"bin/beamtalk", "#!/bin/sh\nexec cat\n"}
    ]),
    Script =
        "cp \"$1/setup\" \"$1/tools.sh\" scripts && chmod +x tools/* scripts/* bin/* && "
        "echo '6 * 7' | PATH=$PWD/tools:$PATH CDPATH=. scripts/setup repl",
    ?assertMatch({0, <<"6 * 7\n">>, _}, shell(Script, Folder, [filename:absname("scripts")])).

a_copy_for_another_erlang_says_so(Folder) ->
    write(Folder, [{"lib/erlang-version", "Erlang (SMP) (BEAM) emulator version 5.1\n"}]),
    Script =
        "mkdir bin scripts && cp \"$0\" bin && cp \"$1/tools.sh\" scripts && BEAMTALK_LIBRARIES= bin/beamtalk eval 1",
    {1, <<>>, Err} = shell(Script, Folder, [filename:absname("scripts")]),
    ?assert(contains(Err, ["built for another release of Erlang"])).

shell(Script, Folder, Arguments) ->
    beamtalk_test_command:program(["sh", "-c", Script, beamtalk_test_command:launcher() | Arguments], Folder, #{}).
