%% @doc `beamtalk repl' with its input from a pipe, and `beamtalk eval'.
-module(beamtalk_piped_tests).

-include_lib("eunit/include/eunit.hrl").

-define(TIME_LIMIT_S, 300).
-define(METER,
    "Actor subclass: Meter\n  state: total = 0\n\n  /// Adds one.\n  tick => self.total := self.total + 1\n"
).

piped_test_() ->
    Tests = [
        fun values_go_to_stdout_and_the_rest_to_stderr/0,
        fun lines_make_inputs_as_in_a_file/0,
        fun saved_text_gives_the_same_session/0,
        fun commands_print_their_answers/0,
        fun commands_refuse_what_is_wrong/0,
        fun commands_save_and_recover_a_package/0,
        fun eval_ends_with_the_programs_status/0,
        fun streams_may_be_non_blocking_and_the_home_unknown/0
    ],
    [{timeout, ?TIME_LIMIT_S, Test} || Test <- Tests].

values_go_to_stdout_and_the_rest_to_stderr() ->
    {Out, Err} = session([
        "#(1, \"a\", #b, #(2.5, nil))\n",
        "42 foo\n",
        "_error selector\n",
        "7 // 2\n",
        "Console errorLine: \"aside\". Transcript show: \"shown\". Console print: \"partial\". [:a | a]\n",
        "Console readLine size\nfour\n",
        "exit\n",
        ":exit\n",
        "\"never\"\n"
    ]),
    ?assertEqual(["#(1, a, b, #(2.5, nil))", "foo", "7"], lists:sublist(Out, 3)),
    ?assertEqual(["Block/1", "4", "Goodbye!"], lists:nthtail(length(Out) - 3, Out)),
    assert_has(["shown"], Out),
    assert_has(["partial"], Out),
    assert_has(["Error: Integer does not understand 'foo'", "Hint: ", "⚠ '//' starts", "aside", "type :exit"], Err).

lines_make_inputs_as_in_a_file() ->
    Inputs = [
        {"#(1,\n\n2) size", "2"},
        {"1 +\n2", "3"},
        {"#(1, 2)\n  inject: 10\n  into: [:a :b | a + b]", "13"},
        {"\"one\n:two\" size", "8"},
        {?METER ++ "\n  // A comment.\n  twice =>\n    self tick\n\n    self tick", "Meter"},
        {"Meter spawn twice", "2"},
        {"/// Three.\nMeter >> thrice =>\n  self twice\n\n  self tick", "a CompiledMethod (#thrice in Meter)"},
        {"Meter spawn thrice", "3"},
        {"(Meter >> #thrice) doc", "Three."},
        {"Value subclass: Flat\nfield: x = 1\nnext => self.x + 1", "Flat"},
        {"Flat new next", "2"},
        {"Protocol define: Ticking\ntick\n", "Protocol Ticking defined"},
        {"Meter conformsTo: #Ticking", "true"},
        {"type Count = Integer", "Count"},
        {"Value subclass: Last\n  one => 1", "Last"}
    ],
    ?assertEqual({[Out || {_, Out} <- Inputs] ++ ["Goodbye!"], []}, session([[In, "\n"] || {In, _} <- Inputs])).

saved_text_gives_the_same_session() ->
    Text = "\x{FEFF}Value subclass: Pt\r\n\tfield: x = \"é\"\r\n\r\n\tsize => self.x size\r\nPt new size\r\n:bindings",
    ?assertEqual({["Pt", "1", "No bindings.", "Goodbye!"], []}, session(Text)).

commands_print_their_answers() ->
    Dialogue = [
        {":help", ":show-codegen"},
        {":load \"my src/Meter.bt\"", "Loaded: Meter"},
        {":r", "Reloaded: Meter"},
        {":l my src", "Loaded 1 file from my src"},
        {":reload Meter", "Meter"},
        {"m := Meter spawn\n:b", "  m"},
        {":actors", "Meter (<0."},
        {":help Meter", "== Meter < Actor =="},
        {":h Meter tick", "Adds one."},
        {":help Meter class spawn", "(inherited from Actor)"},
        {":help m", "== Meter < Actor =="},
        {":help Workspace flush", "== WorkspaceInterface >> flush =="},
        {":help stdlib@Integer", "== Integer < Number =="},
        {":help Erlang lists reverse", "lists:reverse/1"},
        {":sc m tick", "'tick'("},
        {":sc 1 + 2", "'+'(1, 2)"},
        {":show-codegen Meter >> tick", "'total'"},
        {"Meter >> tick => 77\n:show-codegen --ir Meter>>tick", "77"},
        {":changes", "ChangeLog with 1 entry"},
        {":dirty", "#{#Meter => Set(#tick)}"},
        {":history Meter >> tick", "    tick => self.total := self.total + 1"},
        {":undo", "Undid the change to Meter>>tick"},
        {"m tick + 500", "501"},
        {":remove-method Meter #tick\nm respondsTo: #tick", "false"},
        {":remove-class Meter\nno", "Aborted:"},
        {":remove-class Meter\nyes\nm isAlive", "false"},
        {":reload\n:unload Meter", "Class 'Meter' removed from system"},
        {":interrupt", "Interrupt sent."},
        {":clear", "Bindings cleared."},
        {":bindings", "No bindings."}
    ],
    in_folder([{"my src/Meter.bt", ?METER}], fun(Folder) ->
        {Out, Err} = session([[In, "\n"] || {In, _} <- Dialogue], Folder),
        ?assertEqual([], [Line || "Error" ++ _ = Line <- Err]),
        assert_has([Answer || {_, Answer} <- Dialogue], Out)
    end).

commands_refuse_what_is_wrong() ->
    Dialogue = [
        {":lod x", "Did you mean :load?"},
        {":reload", "No previous :load"},
        {":load nothing.bt", "File not found: nothing.bt"},
        {":help Strng", "Did you mean 'String'?"},
        {":help String upercase", "Did you mean 'uppercase'?"},
        {":help uppercase", "'uppercase' is a method of "},
        {":sc Integer >> bitAnd:", "Integer>>bitAnd: is built in"},
        {":unload Integer", "Cannot remove stdlib class"},
        {":unload Nothing", "Class not found"},
        {":history String >> nothing", "String does not define #nothing"},
        {":sync", "No beamtalk.toml found"},
        {<<":help \xff">>, "not valid UTF-8"}
    ],
    Incomplete = [":load", ":unload", ":history", ":remove-method String", ":remove-class", ":show-codegen"],
    {Out, Err} = session(iolist_to_binary([[In, "\n"] || In <- [In || {In, _} <- Dialogue] ++ Incomplete])),
    assert_has([Answer || {_, Answer} <- Dialogue], Err),
    assert_has(["Usage: " ++ hd(string:split(Command, " ")) || Command <- Incomplete], Out).

commands_save_and_recover_a_package() ->
    Files = [
        {"beamtalk.toml", "[package]\nname = \"lab\"\nversion = \"0.1.0\"\n"},
        {"src/Meter.bt", ?METER},
        {"src/Old.bt", "Value subclass: Old\n"},
        {"test/MeterTest.bt", "TestCase subclass: MeterTest\n  testTick => self assert: Meter spawn tick equals: 5\n"}
    ],
    in_folder(Files, fun(Folder) ->
        {First, _} = session(":test\nMeter >> tick => 5\n:test MeterTest\n", Folder),
        assert_has(["1 failed", "1 tests, 1 passed"], First),
        {Second, _} = session(":recover\n:flush Meter\n:sync\n:remove-class Old\ny\n:flush-destructive\ny\n", Folder),
        assert_has(["did not flush", "Applied Meter>>tick", "flushed: 1", "Reloaded ", "removedClasses: 1"], Second),
        ?assertMatch({["5", "nil", "Goodbye!"], _}, session("Meter spawn tick\nBeamtalk classNamed: #Old\n", Folder))
    end).

eval_ends_with_the_programs_status() ->
    in_folder([], fun(Folder) ->
        Eval = fun(Source, Input) -> beamtalk_test_command:run(["eval", Source], Folder, #{input => Input}) end,
        ?assertEqual({0, <<"É\n"/utf8>>, <<>>}, Eval("Console readLine uppercase", "é\n")),
        ?assertEqual({0, <<"2\n">>, <<>>}, Eval("Value subclass: Pt\n  two => 2\nPt new two", "")),
        ?assertEqual({0, <<"hi\n1\n">>, <<>>}, Eval("Transcript show: \"hi\". 1", "")),
        ?assertEqual({3, <<>>, <<>>}, Eval("Program exit: 3", "")),
        ?assertMatch({1, <<>>, <<"Error: Integer does not understand 'foo'\n", _/binary>>}, Eval("42 foo", ""))
    end).

%% `dd' leaves the flag on the pipes that it shares with the prompt.
streams_may_be_non_blocking_and_the_home_unknown() ->
    Script =
        "mkfifo in out; { dd iflag=nonblock oflag=nonblock count=0 status=none; exec \"$0\" repl; } <in >out & "
        "exec 3>in 4<out; read -r _ <&4; read -r _ <&4; "
        "echo '\"x\" repeat: 300000' >&3; echo '6 * 7' >&3; exec 3>&-; tail -n 2 <&4; wait $!",
    Command = ["sh", "-c", Script, beamtalk_test_command:launcher()],
    Homeless = #{env => [{"HOME", false}, {"XDG_DATA_HOME", false}]},
    in_folder([], fun(Folder) ->
        ?assertEqual({0, <<"42\nGoodbye!\n">>, <<>>}, beamtalk_test_command:program(Command, Folder, Homeless))
    end).

session(Input) -> in_folder([], fun(Folder) -> session(Input, Folder) end).

%% The lines of stdout after the greeting, and those of stderr.
session(Input, Folder) ->
    {Status, Out, Err} = beamtalk_test_command:run(["repl"], Folder, #{input => Input}),
    ?assertEqual(min(1, length([Line || "Error" ++ _ = Line <- lines(Err)])), Status),
    ["Beamtalk v" ++ _, "Type :help for available commands, :exit to quit." | Answers] = lines(Out),
    {Answers, lines(Err)}.

in_folder(Files, Fun) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        beamtalk_test_command:write(Folder, Files),
        Fun(Folder)
    end).

lines(Text) -> string:lexemes(unicode:characters_to_list(Text), "\n").

%% Each part is in a later line than the one before it.
assert_has([], _Lines) ->
    ok;
assert_has([Part | Parts], Lines) ->
    case lists:dropwhile(fun(Line) -> string:find(Line, Part) =:= nomatch end, Lines) of
        [_ | Later] -> assert_has(Parts, Later);
        [] -> error({not_printed, Part, Lines})
    end.
