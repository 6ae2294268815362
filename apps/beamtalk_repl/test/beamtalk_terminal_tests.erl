%% @doc The prompt in a terminal, on its own and inside the Erlang shell.
-module(beamtalk_terminal_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_terminal, [with/3, type/2, await/2, enter/3, await_exit/1, bytes/1]).

-define(TIME_LIMIT_S, 300).
-define(REPL, "exec \"$BEAMTALK\" repl").
-define(SHELL, "ERL_LIBS=$BEAMTALK_LIBRARIES exec erl").

-define(CTRL_A, "\x01").
-define(CTRL_C, "\x03").
-define(CTRL_D, "\x04").
-define(CTRL_U, "\x15").
-define(BACKSPACE, "\x7f").
-define(UP, "\e[A").

terminal_test_() ->
    Tests = [
        fun own_prompt/0,
        fun prompt_inside_the_erlang_shell/0,
        fun history_outlasts_the_prompt/0,
        fun editing_outlasts_the_low_descriptors/0,
        fun colour_can_be_turned_off/0,
        fun terminal_is_left_as_it_was_found/0
    ],
    [{timeout, ?TIME_LIMIT_S, Test} || Test <- Tests].

own_prompt() ->
    at_prompt(?REPL, #{}, fun(Terminal) ->
        any_prompt(Terminal),
        bracketed_paste_waits_for_enter(Terminal),
        interrupt_discards_an_unfinished_input(Terminal),
        output_leaves_the_edited_line_whole(Terminal),
        type(Terminal, ?CTRL_D),
        await(Terminal, "Goodbye!"),
        ?assertEqual(0, await_exit(Terminal))
    end).

prompt_inside_the_erlang_shell() ->
    with(?SHELL, #{env => [{"LC_ALL", "C"}]}, fun(Terminal) ->
        await(Terminal, "1> "),
        type(Terminal, "application:ensure_all_started(beamtalk), beamtalk:repl().\r"),
        await_greeting(Terminal),
        any_prompt(Terminal),
        enter(Terminal, ":exit", "Goodbye!\nok"),
        enter(Terminal, "beamtalk:send(beamtalk:send(beamtalk:class('Typed'), spawn, []), next, []).", "1"),
        enter(Terminal, "beamtalk:eval(\":unload Typed\").", "{ok,<<\"Class 'Typed' removed from system\">>}"),
        enter(Terminal, "lists:revers\t[1, 2] ++ [x]).", "[x,2,1]")
    end).

editing_outlasts_the_low_descriptors() ->
    at_prompt("ulimit -n 2048; " ++ ?REPL, #{}, fun(Terminal) ->
        Open = "(File open: \"f\" mode: #write) unwrap",
        enter(Terminal, ["files := (1 to: 1100) asList collect: [:_i | ", Open, "]. files size"], "1100"),
        enter(Terminal, ["* 7", ?CTRL_A, "6 "], "42")
    end).

any_prompt(Terminal) ->
    lines_are_edited_and_recalled(Terminal),
    tab_completes(Terminal),
    interrupt_keeps_the_session(Terminal),
    typed_definition_ends_at_an_empty_line(Terminal),
    pasted_definition_goes_past_empty_lines(Terminal),
    code_reads_the_keyboard(Terminal),
    question_is_asked_before_removal(Terminal).

lines_are_edited_and_recalled(Terminal) ->
    enter(Terminal, ["40 + 1", ?CTRL_A, "x := "], "41"),
    type(Terminal, ?UP),
    await(Terminal, "x := 40 + 1"),
    enter(Terminal, [?BACKSPACE, "2"], "42"),
    enter(Terminal, ["\"é日本x", ?BACKSPACE, "\" uppercase"], "É日本").

tab_completes(Terminal) ->
    enter(Terminal, "Dictio\t name", "Dictionary"),
    enter(Terminal, "x printString size isEv\t", "true"),
    enter(Terminal, ":bind\t", "  x"),
    type(Terminal, "x bit\t\t"),
    await(Terminal, "bitXor:"),
    enter(Terminal, [?CTRL_U, "x"], "42").

interrupt_keeps_the_session(Terminal) ->
    type(Terminal, "x := 0. Console printLine: \"spin\" uppercase. [true] whileTrue: [nil]\r"),
    await(Terminal, "SPIN\n"),
    type(Terminal, ?CTRL_C),
    await(Terminal, "Interrupted\n"),
    await(Terminal, "> "),
    enter(Terminal, "x", "42").

typed_definition_ends_at_an_empty_line(Terminal) ->
    Lines = ["Actor subclass: Typed", "  state: n = 0", "  next =>", "    self.n := self.n + 1", "  twice => 2"],
    [begin type(Terminal, [Line, "\r"]), await(Terminal, "\n..> ") end || Line <- Lines],
    type(Terminal, "\r"),
    await(Terminal, "Typed\n> "),
    enter(Terminal, "Typed spawn next + Typed spawn twice", "3").

pasted_definition_goes_past_empty_lines(Terminal) ->
    type(Terminal, [pasted_class("Pasted"), "Pasted new double + Pasted new other\r"]),
    await(Terminal, "\n107\n"),
    await(Terminal, "> ").

bracketed_paste_waits_for_enter(Terminal) ->
    enter(Terminal, ["\e[200~", pasted_class("Bracketed"), "\e[201~"], "Bracketed"),
    enter(Terminal, "Bracketed new double + Bracketed new other", "107").

pasted_class(Name) ->
    ["Value subclass: ", Name, "\r\tfield: n = 3\r\r\tdouble =>\r\t\tm := self.n\r\r\t\tm * 2\r\r\tother => 101\r"].

code_reads_the_keyboard(Terminal) ->
    type(Terminal, "Console printLine: \"name?\" uppercase. Console readLine uppercase\r"),
    await(Terminal, "NAME?\n"),
    enter(Terminal, "ada", "ADA").

question_is_asked_before_removal(Terminal) ->
    type(Terminal, ":remove-class Pasted\r"),
    await(Terminal, "[y/N] "),
    enter(Terminal, "", "Aborted: nothing was changed."),
    enter(Terminal, "Pasted new other", "101").

interrupt_discards_an_unfinished_input(Terminal) ->
    type(Terminal, "x := #(1,\r"),
    await(Terminal, "..> "),
    type(Terminal, ?CTRL_C),
    await(Terminal, "\n> "),
    enter(Terminal, "x", "42").

%% The timer prints once the test has made a file, which it does in the middle of a line.
output_leaves_the_edited_line_whole(Terminal) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        Wait = ["[File exists: \"", Folder, "/go\"] whileFalse: [Timer sleep: 10]"],
        enter(Terminal, ["Timer after: 0 do: [", Wait, ". Console errorLine: \"late\" uppercase]. x"], "42"),
        type(Terminal, "x + 1"),
        await(Terminal, "x + 1"),
        beamtalk_test_command:write(Folder, [{"go", ""}]),
        await(Terminal, "LATE\n> x + 1"),
        enter(Terminal, "0", "52")
    end).

history_outlasts_the_prompt() ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        Run = fun(Keys) ->
            at_prompt(?REPL, #{folder => Folder}, fun(Terminal) ->
                enter(Terminal, Keys, "5040"),
                type(Terminal, ?CTRL_D),
                ?assertEqual(0, await_exit(Terminal))
            end)
        end,
        Run("7 factorial"),
        Run(?UP)
    end).

colour_can_be_turned_off() ->
    IsColoured = fun(Command, Env) ->
        at_prompt(Command, #{env => Env}, fun(Terminal) ->
            enter(Terminal, "42 foo", "Error: Integer does not understand 'foo'"),
            re:run(bytes(Terminal), "\\e\\[[0-9;]*m") =/= nomatch
        end)
    end,
    ?assert(IsColoured(?REPL, [])),
    ?assertNot(IsColoured(?REPL, [{"NO_COLOR", "1"}])),
    ?assertNot(IsColoured(?REPL ++ " --no-color", [])),
    ?assertNot(IsColoured(?REPL, [{"TERM", "dumb"}])).

terminal_is_left_as_it_was_found() ->
    Command = "before=$(stty -g); \"$BEAMTALK\" repl; [ \"$(stty -g)\" = \"$before\" ]",
    at_prompt(Command, #{}, fun(Terminal) ->
        type(Terminal, "Timer after: 200 do: [Erlang erlang halt: 0]\r"),
        ?assertEqual(0, await_exit(Terminal))
    end).

at_prompt(Command, Options, Fun) ->
    with(Command, Options, fun(Terminal) ->
        await_greeting(Terminal),
        Fun(Terminal)
    end).

await_greeting(Terminal) ->
    await(Terminal, ":exit to quit.\n"),
    await(Terminal, "> ").
