%% @doc `beamtalk dap', as an editor that launches a program sees it.
-module(beamtalk_dap_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_editor, [ask/3, request/3, event/2, output/1]).

till(Factor) ->
    {"src/Till.bt", [
        "Actor subclass: Till\n  state: total = 0\n\n",
        "  add: n =>\n    many := (1 to: 300) asList\n    self.total := self.total + (n * ", Factor, ")\n",
        "    Console printLine: \"añadido {many size}\"\n    self.total\n"
    ]}.

dap_test_() -> beamtalk_test_package:tests([fun an_input_is_stepped_and_repaired/1, fun a_failing_test_stops/1]).

an_input_is_stepped_and_repaired(Folder) ->
    beamtalk_test_command:write(Folder, [{"beamtalk.toml", beamtalk_test_package:manifest("shop")}, till("2")]),
    Source = #{path => list_to_binary(filename:join(Folder, "src/Till.bt"))},
    beamtalk_test_editor:with([], fun(Editor) ->
        _ = ask(Editor, launch, #{
            cwd => list_to_binary(Folder), eval => <<"till := Till spawn. till add: 1. till add: 5">>
        }),
        Wanted = [
            #{line => 6, condition => <<"n > 1">>}, #{line => 8, logMessage => <<"now {self.total}">>}, #{line => 2}
        ],
        ?assertMatch(
            #{<<"breakpoints">> := [#{<<"verified">> := true}, #{<<"line">> := 8}, #{<<"verified">> := false}]},
            ask(Editor, setBreakpoints, #{source => Source, breakpoints => Wanted})
        ),
        _ = ask(Editor, configurationDone, #{}),
        {<<"breakpoint">>, #{<<"id">> := Frame, <<"name">> := <<"Till>>add:">>, <<"line">> := 6}} = stop(Editor),
        #{<<"scopes">> := [#{<<"name">> := <<"Locals">>} = Locals, Fields]} = ask(Editor, scopes, #{frameId => Frame}),
        [#{<<"name">> := <<"many">>, <<"indexedVariables">> := 300} = Many, #{<<"value">> := <<"5">>}] =
            open(Editor, Locals, #{}),
        ?assertMatch([#{<<"value">> := <<"101">>}, _], open(Editor, Many, #{start => 100, count => 2})),
        _ = ask(Editor, setVariable, (reference(Fields))#{name => total, value => <<"100">>}),
        ?assertMatch(
            #{<<"result">> := <<"105">>}, ask(Editor, evaluate, #{frameId => Frame, expression => <<"self.total + n">>})
        ),
        ?assertMatch(
            #{<<"success">> := false}, request(Editor, evaluate, #{frameId => Frame, expression => <<"1 / 0">>})
        ),
        _ = ask(Editor, next, #{threadId => 1}),
        {<<"step">>, #{<<"line">> := 7}} = stop(Editor),
        _ = ask(Editor, stepBack, #{threadId => 1}),
        {<<"step">>, #{<<"line">> := 6, <<"id">> := Past}} = stop(Editor),
        beamtalk_test_command:write(Folder, [till("1000")]),
        _ = ask(Editor, restartFrame, #{frameId => Past}),
        {<<"restart">>, #{<<"line">> := 5}} = stop(Editor),
        _ = ask(Editor, continue, #{threadId => 1}),
        {<<"breakpoint">>, _} = stop(Editor),
        _ = ask(Editor, continue, #{threadId => 1}),
        ?assertEqual(
            <<"Compiling 1 file (shop)\nañadido 300\nnow 2\nañadido 300\nnow 5002\n5002\n"/utf8>>, output(Editor)
        )
    end).

a_failing_test_stops(Folder) ->
    Test = {
        "test/TillTest.bt",
        "TestCase subclass: TillTest\n  testAdd =>\n    self assert: (Till spawn add: 1) equals: 1\n"
    },
    beamtalk_test_command:write(Folder, [{"beamtalk.toml", beamtalk_test_package:manifest("shop")}, till("2"), Test]),
    beamtalk_test_editor:with([], fun(Editor) ->
        _ = ask(Editor, configurationDone, #{}),
        _ = ask(Editor, launch, #{cwd => list_to_binary(Folder), test => <<"test/TillTest.bt">>, stopOnEntry => true}),
        {<<"entry">>, #{<<"name">> := <<"TillTest>>testAdd">>}} = stop(Editor),
        _ = ask(Editor, continue, #{threadId => 1}),
        {<<"exception">>, #{<<"line">> := 3}} = stop(Editor),
        _ = ask(Editor, continue, #{threadId => 1}),
        ?assertNotEqual(nomatch, string:find(output(Editor), "0 passed, 1 failed"))
    end).

stop(Editor) ->
    #{<<"reason">> := Reason, <<"threadId">> := Thread} = event(Editor, stopped),
    #{<<"stackFrames">> := [Frame | _]} = ask(Editor, stackTrace, #{threadId => Thread}),
    {Reason, Frame}.

reference(#{<<"variablesReference">> := Reference}) -> #{variablesReference => Reference}.

open(Editor, Whole, Page) -> map_get(<<"variables">>, ask(Editor, variables, maps:merge(reference(Whole), Page))).
