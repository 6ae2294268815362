%% @doc The debugger at the prompt, and in `beamtalk test --debug'.
-module(beamtalk_debug_prompt_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_terminal, [type/2, await/2, await_exit/1]).

-define(TILL, {"src/Till.bt", [
    "Actor subclass: Till\n  state: total = 0\n\n",
    "  add: n =>\n    doubled := n * 2\n    self.total := self.total + doubled\n    self.total\n\n",
    "  taxed => (self perform: #tax) + 1\n"
]}).

prompt_test_() ->
    beamtalk_test_package:tests([
        fun piped/1, fun a_failing_test_is_repaired/1, fun ctrl_c_pauses_a_run_and_stops_an_evaluation/1
    ]).

piped(Folder) ->
    beamtalk_test_command:write(Folder, [{"beamtalk.toml", beamtalk_test_package:manifest("shop")}, ?TILL]),
    Dialogue = [
        {"till := Till spawn", "Actor(Till"},
        {":debug till add: 1", "Paused in the input (line 1)"},
        {":step", "Paused in Till>>add: (src/Till.bt:5)"},
        {":next", "=>   6    self.total := self.total + doubled"},
        {"doubled := 20", "20"},
        {":inspect self", "Inspector(Till)\n  total: 0"},
        {":back", "1 step back, in Till>>add: (src/Till.bt:5)"},
        {":where", "=> Till>>add: (src/Till.bt:5)\n   the input (line 1)"},
        {":continue", "20"},
        {":break Till.bt:7 when n > 1", "Breakpoint 1 at Till>>add: line 7 when n > 1"},
        {"till add: 1", "22"},
        {"till add: 2", "Paused at a breakpoint in Till>>add: (src/Till.bt:7)"},
        {"Till >> add: n => self.total := self.total + n", "a CompiledMethod"},
        {":restart", "self.total = 22"},
        {":continue", "24"},
        {"till add: 100!", ""},
        {":paused", "n = 100"},
        {":return 5", "It has ended, and answered 5"},
        {":unbreak", "Removed the breakpoint"},
        {"till taxed", ""},
        {":debug", "Till >> tax =>"},
        {"Till >> tax => self.total", "a CompiledMethod"},
        {":retry", "25"},
        {":debug till add: 1", "Paused"},
        {":abort", "Goodbye!"}
    ],
    Input = [[Line, "\n"] || {Line, _} <- Dialogue],
    {_, Out, _} =
        beamtalk_test_package:says(["repl"], Folder, #{input => Input}, #{status => 1, err_has => ["aborted"]}),
    in_order(Out, [Answer || {_, Answer} <- Dialogue]).

in_order(Out, Parts) ->
    Next = fun(Part, Rest) ->
        case string:find(Rest, Part) of
            nomatch -> io:put_chars(user, Out), error({missing, Part});
            Found -> string:prefix(Found, Part)
        end
    end,
    lists:foldl(Next, Out, Parts).

a_failing_test_is_repaired(Folder) ->
    Test =
        "TestCase subclass: TillTest\n  testAdd =>\n    till := Till spawn\n    self assert: (till add: 1) equals: 1\n",
    Files = [{"beamtalk.toml", beamtalk_test_package:manifest("shop")}, ?TILL, {"test/TillTest.bt", Test}],
    beamtalk_test_command:write(Folder, Files),
    Shown = ["Expected 1, got 2", "TillTest>>testAdd (test/TillTest.bt:4)"],
    Repair = "Till >> add: n => n\n:restart\n:continue\n",
    beamtalk_test_package:says(["test", "--debug"], Folder, #{input => Repair}, #{
        out_has => ["1 passed, 0 failed" | Shown]
    }),
    beamtalk_test_package:says(["test", "--debug"], Folder, #{status => 1, out_has => ["0 passed, 1 failed" | Shown]}).

ctrl_c_pauses_a_run_and_stops_an_evaluation(_Folder) ->
    beamtalk_test_terminal:with("exec \"$BEAMTALK\" repl", #{}, fun(Terminal) ->
        await(Terminal, "> "),
        type(Terminal, ":debug on := true. Console printLine: \"spin\" uppercase. [on] whileTrue: [nil]. 6 * 7\r"),
        await(Terminal, "debug> "),
        type(Terminal, ":continue\r"),
        await(Terminal, "SPIN\n"),
        type(Terminal, "\x03"),
        await(Terminal, "on = true"),
        await(Terminal, "debug> "),
        type(Terminal, "on := false\r"),
        await(Terminal, "\nfalse\n"),
        await(Terminal, "debug> "),
        type(Terminal, ":continue\r"),
        await(Terminal, "\n42\n"),
        await(Terminal, "> "),
        endless_evaluations(Terminal),
        type(Terminal, ":exit\r"),
        0 = await_exit(Terminal)
    end).

%% In a paused input, in the caller of a paused actor, and in that actor.
endless_evaluations(Terminal) ->
    Enter = fun(Line, Answer) ->
        type(Terminal, [Line, "\r"]),
        await(Terminal, Answer),
        await(Terminal, "> ")
    end,
    Stop = fun(Loss, Ending) ->
        type(Terminal, "Console printLine: \"spin\" uppercase. [true] whileTrue: [nil]\r"),
        await(Terminal, "SPIN\n"),
        type(Terminal, "\x03"),
        await(Terminal, Loss),
        type(Terminal, "\x03"),
        await(Terminal, Ending),
        await(Terminal, "> ")
    end,
    Enter("Actor subclass: Till\r  state: total = 0\r  add: n => self.total := self.total + n\r", "\nTill\n"),
    Enter("till := Till spawn", "Actor(Till"),
    Enter(":debug till add: 1", "Paused in the input"),
    Stop("the paused input", "Interrupted"),
    Enter(":debug till add: 100", "Paused in the input"),
    Enter(":step", "Paused in Till>>add:"),
    Enter(":up", "the input"),
    Stop("the paused input", "Interrupted"),
    Enter("till add: 1", "\n101\n"),
    Enter(":break Till >> add:", "Breakpoint 1"),
    Enter("till add: 1", "Paused at a breakpoint"),
    Stop("an actor's state", "actor process has terminated"),
    Enter("till isAlive", "\nfalse\n").
