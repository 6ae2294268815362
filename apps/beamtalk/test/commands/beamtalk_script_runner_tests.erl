%% @doc `beamtalk test-script': what it accepts, what it refuses, and its report.
-module(beamtalk_script_runner_tests).

-include_lib("eunit/include/eunit.hrl").

-define(TIME_LIMIT_S, 300).
-define(PT, {"fixtures/Pt.bt", "Value subclass: Pt\n  field: x = 1\n  printString => \"a point\"\n"}).
-define(BROKEN, {"fixtures/Broken.bt", "Value subclass: Broken\n  x => ]\n"}).

runner_test_() ->
    Tests = [
        fun report_goes_on_past_failures/0,
        fun expectations_accept_and_refuse/0,
        fun files_share_classes_but_not_variables/0,
        fun options_choose_what_is_shown/0
    ],
    [{timeout, ?TIME_LIMIT_S, Test} || Test <- Tests].

wildcards_test_() ->
    Cases = [
        {"_", "", true},
        {"Actor(Meter, _)", "Actor(Meter, 0.1.0)", true},
        {"== A ==_b_", "== A ==\nab\n", true},
        {"not_found", "not found", false},
        {"not_found", "not_found", true},
        {"a _ a", "a a", false},
        {"a_", "ba", false},
        {"_a", "ab", false},
        {"(_).*", "(x)yz", false},
        {"", "x", false}
    ],
    Matches = fun(Pattern, Text) -> beamtalk_script_expectation:matches(list_to_binary(Pattern), Text) end,
    [{Pattern, ?_assertEqual(Fits, Matches(Pattern, list_to_binary(Text)))} || {Pattern, Text, Fits} <- Cases].

report_goes_on_past_failures() ->
    Files = [
        {"s/sums.btscript", "// Sums.\n\n1 + 1\n// => 3\n\n2 + 2\n\n// => 4\n3 + 3\n// => 6\n"},
        {"s/a.btscript", "1\n// => 1\n// @load nothing.bt\n"},
        {"s/deeper/fine.btscript", "\x{FEFF}\t\"é\"\r\n  // => é"},
        {"s/bytes.btscript", <<"1\n// => \xff\n">>}
    ],
    Report =
        "  a: 1 tests, 0 passed, 1 failed ✗\n"
        "  bytes: 1 tests, 0 passed, 1 failed ✗\n"
        "  fine: 1 tests, 1 passed ✓\n"
        "  sums: 3 tests, 1 passed, 2 failed ✗\n"
        "\nFAIL a.btscript:3 `@load nothing.bt`\n  expected: the file loads\n"
        "  got:      ERROR: file_not_found\n            Error: File not found: nothing.bt\n"
        "\nFAIL bytes.btscript:2 ``\n  expected: a well-formed script\n  got:      the file is not valid UTF-8\n"
        "\nFAIL sums.btscript:3 `1 + 1`\n  expected: 3\n  got:      2\n"
        "\nFAIL sums.btscript:6 `2 + 2`\n  expected: a well-formed script\n"
        "  got:      no `// =>` line follows this input, so it was not run\n"
        "\n4 file(s), 6 tests, 2 passed, 4 failed\n",
    ?assertEqual({1, Report, ""}, run(["s"], Files)).

%% Each input is asserted twice, with a text that must pass and with one that must fail.
expectations_accept_and_refuse() ->
    Cases = [
        {"\"\"", "", "x"},
        {"1 foo", "ERROR:", "_"},
        {"1 foo", "ERROR: does_not_understand", "ERROR: type_error"},
        {"1 foo", "ERROR: Check spelling", "ERROR: check spelling"},
        {"1 foo", "ERROR: understand 'foo'", "ERROR: understand _"},
        {"1 / 0", "ERROR: badarith", "ERROR: badarg"},
        {"1 + ]", "ERROR: expected expression, found ]", "_"},
        {"1", "_", "ERROR:"},
        {"7 // 2", "WARNING: starts a comment", "NO-WARNING: starts a comment"},
        {"7", "NO-WARNING: starts a comment", "WARNING:"},
        {"\"a,bc\"", "INCLUDES:bc", "INCLUDES:b"},
        {"\"a\nb\"", "a\\nb", "a b"},
        {"#(1, \"a\", #b, 2.5, nil, #(true))", "[1,\"a\",\"b\",\"2.5\",\"nil\",[true]]", "#(_)"},
        {"Tuple withAll: #(#ok, 1)", "{ok,1}", "{ok, 1}"},
        {"Tuple withAll: #(#ok, 1)", "{#ok, 1}", "{#ok,1}"},
        {"Pt new", "a point", "Pt"},
        {"Pt new", "Pt(x: 1)", "Pt(x: 2)"},
        {"Actor subclass: Named\nstate: n = 0\nprintString => \"named\"", "Named", "named"},
        {"n := Named spawn", "Actor(Named, _)", "Actor(Named)"},
        {"n", "named", "Named"},
        {":bindings", "_\\nn", "No bindings"},
        {":actors", "Named (<_>)_", "No actors"},
        {":kill Named", "ok", "nil"},
        {":dirty", "false", "true"},
        {":load fixtures/Pt.bt", "Loaded: Pt", "Pt"},
        {":clear", "ok", "Bindings cleared."}
    ],
    Script = fun(Column, Phrase) ->
        Loads = ["// @load-error fixtures/Broken.bt => ", Phrase, "\n// @load fixtures/Pt.bt\n"],
        [Loads | [[element(1, Case), "\n// => ", element(Column, Case), "\n"] || Case <- Cases]]
    end,
    Run = fun(Text) -> run(["-q", "t.btscript"], [?PT, ?BROKEN, {"t.btscript", Text}]) end,
    All = length(Cases) + 1,
    ?assertEqual({0, "\n" ++ totals(1, All, 0), ""}, Run(Script(2, "expected expression"))),
    {1, Refusals, ""} = Run(Script(3, "sealed")),
    ?assertEqual(totals(1, 0, All), string:find(Refusals, "1 file(s)")).

files_share_classes_but_not_variables() ->
    Files = [
        {"s/fixtures/Pt.bt", element(2, ?PT)},
        {"fixtures/Pt.bt", "Value subclass: Pt\n  field: x = 2\n"},
        {"Other.bt", "Value subclass: Other\n"},
        {"s/1.btscript", "// @load fixtures/Pt.bt\n// @load Other.bt\np := Pt new x\n// => 1\nPt >> y => 5\n// => _\n"},
        {"s/2.btscript", "Pt new y\n// => 5\np\n// => ERROR: Undefined variable: p\n"}
    ],
    ?assertEqual({0, "\n" ++ totals(2, 4, 0), ""}, run(["-q", "s"], Files)).

options_choose_what_is_shown() ->
    Files = [
        {"Odd.bt", "Value subclass: Odd\n  half => 7 // 2\n"},
        {"empty/notes.txt", ""},
        {"t.btscript", "// @load Odd.bt\nConsole printLine: \"said\". Transcript show: \"shown\". 1\n// => 1\n"}
    ],
    Passed = "\n" ++ totals(1, 1, 0),
    ?assertMatch({0, Passed, "warning" ++ _}, run(["-q", "t.btscript"], Files)),
    {0, Shown, ""} = run(["-q", "--no-warnings", "--show-output", "t.btscript"], Files),
    ?assertMatch("said\nshown" ++ _, Shown),
    ?assertMatch({1, "  t: 1 tests, 0 passed, 1 failed" ++ _, ""}, run(["--warnings-as-errors", "t.btscript"], Files)),
    ?assertEqual({0, "\n" ++ totals(0, 0, 0), ""}, run(["empty"], Files)),
    ?assertEqual({1, "", "Error: Path not found: nothing\n"}, run(["nothing"], Files)).

totals(Files, Passed, Failed) ->
    lists:concat([Files, " file(s), ", Passed + Failed, " tests, ", Passed, " passed, ", Failed, " failed\n"]).

run(Arguments, Files) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        beamtalk_test_command:write(Folder, Files),
        {Status, Out, Err} = beamtalk_test_command:run(["test-script" | Arguments], Folder),
        {Status, unicode:characters_to_list(Out), unicode:characters_to_list(Err)}
    end).
