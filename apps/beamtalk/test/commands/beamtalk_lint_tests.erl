%% @doc The command `lint'. Its rules are tested with the checks' crate.
-module(beamtalk_lint_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/2, says/3]).

lint_test_() -> beamtalk_test_package:tests([fun reports_and_fixes_a_package_with_its_tests/1]).

reports_and_fixes_a_package_with_its_tests(Root) ->
    beamtalk_test_command:write(Root, [
        {"beamtalk.toml", manifest("shop", "[diagnostics]\nunused_value = \"hint\"\nneedless_period = \"off\"\n")},
        {"src/A.bt", "\x{FEFF}Object subclass: A\r\n  class a: n =>\r\n    1.\r\n    ^((\"😀{n inspect}\"))"},
        {"test/ATest.bt", "TestCase subclass: ATest\n  testA => ^self assert: true\n"}
    ]),
    says(["check", "--json"], Root, #{out => "[]\n"}),
    says(
        ["lint", "--json"],
        Root,
        #{status => 1, out_has => ["\"category\":\"final_return\"", "\"severity\":\"lint\"", "ATest.bt"]}
    ),
    says(["lint", "--fix"], Root, #{err_has => ["Fixed src/A.bt", "Fixed test/ATest.bt", "This value is not used"]}),
    Fixed = <<"\x{FEFF}Object subclass: A\r\n  class a: n =>\r\n    1.\r\n    \"😀{n printString}\""/utf8>>,
    ?assertEqual({ok, Fixed}, file:read_file(filename:join(Root, "src/A.bt"))).
