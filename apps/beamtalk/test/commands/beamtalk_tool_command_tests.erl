%% @doc Coverage, watching and pages.
-module(beamtalk_tool_command_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [says/3, manifest/1]).

-define(SIGN,
    "/// Of a <number>.\nObject subclass: Sign\n  class of: n =>\n    n > 0 ifTrue: [\n      ^1\n    ]\n"
    "    n match: [\n      0 -> 0\n      _ -> -1\n    ]\n\n  class unused => 0\n"
).
-define(
    SIGN_TEST, "TestCase subclass: SignTest\n  testSigns => self assert: #(Sign of: 0, Sign of: 0) equals: #(0, 0)\n"
).

tools_test_() -> beamtalk_test_package:tests([fun coverage/1, fun pages/1, fun watching/1]).

package(Folder) ->
    Files = [{"beamtalk.toml", manifest("shop")}, {"src/Sign.bt", ?SIGN}, {"test/SignTest.bt", ?SIGN_TEST}],
    beamtalk_test_command:write(Folder, Files).

coverage(Folder) ->
    package(Folder),
    says(["test", "--cover"], Folder, #{out_has => ["1 passed", "3 of     6 lines  50%  not run: 5, 9-12"]}),
    ?assertEqual(
        {ok, <<"SF:src/Sign.bt\nDA:4,2\nDA:5,0\nDA:7,2\nDA:8,2\nDA:9,0\nDA:12,0\nLF:6\nLH:3\nend_of_record\n">>},
        file:read_file(filename:join(Folder, "_build/cover/lcov.info"))
    ).

pages(Folder) ->
    package(Folder),
    beamtalk_test_command:write(Folder, [{"docs/use.md", "# Use"}]),
    says(["doc", "--site", "--output", "html"], Folder, #{}),
    {ok, Page} = file:read_file(filename:join(Folder, "html/classes/Sign.html")),
    ?assert(beamtalk_test_package:contains(Page, ["Of a &lt;number&gt;.", "id=\"class-of:\""])),
    ?assert(filelib:is_regular(filename:join(Folder, "html/guide/docs/use.html"))).

watching(Folder) ->
    package(Folder),
    Command = beamtalk_test_command:launcher(),
    Settings = [{args, ["test", "--watch"]}, {cd, Folder}, {env, beamtalk_test_command:environment()}],
    Port = open_port({spawn_executable, Command}, [{line, 200}, stderr_to_stdout, exit_status | Settings]),
    {os_pid, Id} = erlang:port_info(Port, os_pid),
    try
        run_says(Port, "1 passed, 0 failed"),
        beamtalk_test_command:write(Folder, [{"src/Sign.bt", string:replace(?SIGN, "0 -> 0", "0 -> 7")}]),
        run_says(Port, "0 passed, 1 failed")
    after
        os:cmd("kill " ++ integer_to_list(Id))
    end.

%% Not "up to the line that says it waits": that goes to another stream, and may overtake the report.
run_says(Port, Expected) ->
    receive
        {Port, {data, {_, Line}}} -> string:find(Line, Expected) =/= nomatch orelse run_says(Port, Expected);
        {Port, {exit_status, Status}} -> error({ended, Status})
    after 60000 -> error({never_said, Expected})
    end.
