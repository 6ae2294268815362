%% @doc The command `test'.
-module(beamtalk_cli_test_tests).

-import(beamtalk_test_package, [manifest/1, says/3]).
-import(beamtalk_test_command, [write/2]).

-include_lib("eunit/include/eunit.hrl").

-define(GOOD, "TestCase subclass: GoodTest\n  testOne => self assert: Helper one equals: 1\n  testTwo => self skip\n").
-define(HELPER, "Object subclass: Helper\n  class one => 1\n").

command_test_() ->
    beamtalk_test_package:tests([
        fun the_report/1,
        fun broken_files_hide_no_other/1,
        fun without_a_manifest/1,
        fun warnings/1,
        fun erlang_tests/1,
        fun a_test_that_ends_its_process/1,
        fun serial_classes_run_last/1,
        fun a_test_that_runs_all_others/1
    ]).

the_report(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop")},
        {"test/GoodTest.bt", ?GOOD},
        {"test/fixtures/Helper.bt", ?HELPER},
        {"test/fixtures/Failing.bt", "TestCase subclass: Failing\n  testNever => self fail: \"ran\"\n"},
        {"test/deep/BadTest.bt",
            "TestCase subclass: BadTest\n  testText =>\n"
            "    Logger error: \"noise\"\n    self assert: \"1\" equals: 1\n"}
    ]),
    says(["test", "-j", "1"], Root, #{
        status => 1,
        err_has => ["noise"],
        out =>
            "  BadTest: 1 tests, 0 passed, 1 failed ✗\n"
            "  GoodTest: 2 tests, 1 passed, 1 skipped ✓\n\n"
            "FAIL BadTest testText: Expected 1, got 1\n"
            "  expected: 1\n"
            "  got:      \"1\"\n"
            "  at BadTest>>testText (test/deep/BadTest.bt:4)\n\n"
            "2 file(s), 3 tests, 1 passed, 1 failed\n"
    }),
    says(["test", "-q", "test/GoodTest.bt"], Root, #{out => "\n1 file(s), 2 tests, 1 passed, 0 failed\n"}),
    says(["test", "-q"], Root, #{status => 1, lacks => ["Compiling", "GoodTest"]}),
    says(["test", "test/None.bt"], Root, #{status => 1, err_has => ["None.bt"]}),
    says(["test", "-j", "many"], Root, #{status => 2}).

broken_files_hide_no_other(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop")},
        {"src/Helper.bt", ?HELPER},
        {"src/Unfinished.bt", "Object subclass: Unfinished\n  a => (\n"},
        {"test/GoodTest.bt", ?GOOD},
        {"test/BaseTest.bt", "TestCase subclass: BaseTest\n  testA => undefined\n"},
        {"test/ChildTest.bt", "BaseTest subclass: ChildTest\n  testB => 1\n"},
        {"test/Twin.bt", "TestCase subclass: GoodTest\n"},
        {"test/Latin1.bt", <<"TestCase subclass: LatinTest // caf", 233, "\n">>}
    ]),
    says(["test"], Root, #{
        status => 1,
        out_has => [
            "GoodTest: 2 tests", "FAIL src/Unfinished.bt", "test/BaseTest.bt:2:12", "FAIL test/ChildTest.bt",
            "already defined in test/GoodTest.bt", "UTF-8", "1 passed, 5 failed\n"
        ]
    }).

without_a_manifest(Folder) ->
    says(["test"], Folder, #{status => 1, err_has => ["not found"]}),
    write(Folder, [
        {"test/unit/GoodTest.bt", ?GOOD},
        {"test/fixtures/Helper.bt", ?HELPER},
        {"test/scripts/fixtures/refused.bt", "]"},
        {"test/inner/beamtalk.toml", manifest("inner")},
        {"test/inner/test/Own.bt", "]"}
    ]),
    Before = filelib:wildcard("**", Folder),
    says(["test"], Folder, #{out_has => ["1 file(s), 2 tests, 1 passed, 0 failed\n"], err_has => ["test/inner"]}),
    says(["test", "test/unit/GoodTest.bt"], Folder, #{out_has => ["1 passed, 0 failed\n"]}),
    says(["test", "../unit"], filename:join(Folder, "test/scripts"), #{out_has => ["2 tests, 1 passed, 0"]}),
    says(["test", "test/scripts"], Folder, #{status => 1, out_has => ["refused.bt"]}),
    ?assertEqual(Before, filelib:wildcard("**", Folder)).

warnings(Folder) ->
    write(Folder, [{"test/ATest.bt", "TestCase subclass: ATest\n  testA =>\n    idle := 1\n    2\n"}]),
    says(["test"], Folder, #{err_has => ["idle"]}),
    says(["test", "--no-warnings"], Folder, #{lacks => ["idle"]}),
    says(["test", "--warnings-as-errors"], Folder, #{status => 1, out_has => ["idle"]}).

erlang_tests(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop")},
        {"native/include/shop.hrl", "-define(RATE, 20).\n"},
        {"native/tax.erl", "-module(tax).\n-export([rate/0]).\n-include(\"shop.hrl\").\nrate() -> ?RATE.\n"},
        {"native/test/tax_tests.erl",
            "-module(tax_tests).\n-include_lib(\"eunit/include/eunit.hrl\").\n"
            "right_test() -> ?assertEqual(20, tax:rate()).\nwrong_test() -> ?assertEqual(21, tax:rate()).\n"}
    ]),
    says(["test"], Root, #{status => 1, out_has => ["FAIL tax_tests wrong_test", "2 tests, 1 passed, 1 failed\n"]}).

a_test_that_ends_its_process(Folder) ->
    write(Folder, [
        {"test/fixtures/Helper.bt", ?HELPER},
        {"test/GoodTest.bt", ?GOOD},
        {"test/FatalTest.bt",
            "TestCase subclass: FatalTest\n"
            "  testA => Program exit: 0\n"
            "  testB => Actor spawn kill. Timer sleep: 600000\n"
            "  testC => nil\n"}
    ]),
    says(["test"], Folder, #{status => 1, out_has => ["testB: The process", "testC: Not run", "1 passed, 3 failed\n"]}).

serial_classes_run_last(Folder) ->
    Test = fun(Name, More) ->
        {"test/" ++ Name ++ ".bt", ["TestCase subclass: ", Name, "\n  testA => Console errorLine: self class\n", More]}
    end,
    write(Folder, [Test("Alone", "  class serial => true\n"), Test("Both", ""), Test("Both2", "")]),
    {0, _, Err} = says(["test", "-j", "3"], Folder, #{}),
    ?assertEqual(<<"Alone">>, lists:last(string:lexemes(Err, "\n"))).

a_test_that_runs_all_others(Folder) ->
    write(Folder, [
        {"test/fixtures/Helper.bt", ?HELPER},
        {"test/fixtures/GoodTest.bt", ?GOOD},
        {"test/fixtures/Failing.bt", "TestCase subclass: Failing\n  testNever => self fail: \"no\"\n"},
        {"test/AllTest.bt",
            "TestCase subclass: AllTest\n"
            "  testAll => #(TestRunner runAll, TestRunner runAll: 0) do: [:run |\n"
            "    self assert: #(run passed, run skipped, run failed) equals: #(1, 1, 1)]\n"}
    ]),
    says(["test"], Folder, #{out_has => ["1 tests, 1 passed, 0 failed\n"]}).
