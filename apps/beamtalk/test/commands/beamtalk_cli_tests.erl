%% @doc The command line as a user meets it: usage, `new', `build', `check', `emit' and `run'.
-module(beamtalk_cli_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/1, manifest/2, says/3, says/4]).
-import(beamtalk_test_command, [write/2]).

-define(BROKEN, "Object subclass: Broken\n  total => 1 + ]\n").
-define(WARNED, "Object subclass: Warned\n  total => Nowhere new\n").

wrong_usage_test_() ->
    [
        {string:join(Arguments, " "), fun() ->
            {wrong_usage, _, Message} = try beamtalk_cli_arguments:parse(Arguments) catch throw:Thrown -> Thrown end,
            ?assertNotEqual(nomatch, string:find(Message, Part))
        end}
     || {Arguments, Part} <- [
            {[], "a command is needed"},
            {["frob"], "unknown command 'frob'"},
            {["new"], "new needs NAME"},
            {["check", "a", "b"], "unexpected argument 'b'"},
            {["test", "--fast"], "unknown option '--fast'"},
            {["test", "-j"], "-j needs N"},
            {["build", "--force=1"], "takes no value"},
            {["run", "--connect", "A", "b"], "background workspaces are not supported"},
            {["repl", "--workspace", "w"], "background workspaces are not supported"},
            {["workspace", "stop"], "background workspaces are not supported"}
        ]
    ].

options_test() ->
    Read = fun(Arguments) ->
        {run, _, Operands, Options} = beamtalk_cli_arguments:parse(Arguments),
        {Operands, Options}
    end,
    [
        ?assertEqual({["t"], #{jobs => "2", quiet => true}}, Read(["test", "-q", "t" | Jobs]))
     || Jobs <- [["-j", "2"], ["-j2"], ["--jobs=2"]]
    ],
    ?assertEqual({["-3 abs"], #{}}, Read(["eval", "-3 abs"])),
    ?assertEqual({["A", "b:", "--", "--help"], #{}}, Read(["run", "A", "b:", "--", "--help"])).

every_command_has_help_test() ->
    [
        begin
            {help, Command} = beamtalk_cli_arguments:parse([Name, "--help"]),
            ?assertNotEqual(nomatch, string:find(beamtalk_cli_commands:help(Command), "Usage: beamtalk " ++ Name))
        end
     || Name <- beamtalk_cli_commands:names()
    ].

commands_test_() ->
    beamtalk_test_package:tests([
        fun usage/1,
        fun a_new_library/1,
        fun a_new_application/1,
        fun building/1,
        fun checking/1,
        fun one_file/1,
        fun colour/1,
        fun running/1,
        fun standard_streams/1
    ]).

usage(Folder) ->
    says(["--help"], Folder, #{out_has => ["Usage: beamtalk COMMAND", "test-script"]}),
    says(["--version"], Folder, #{out_has => ["beamtalk 0."]}),
    says(["frob"], Folder, #{status => 2, out => "", err_has => ["beamtalk --help"]}),
    says(["run", "Main", "run"], Folder, #{status => 1, err_has => ["No beamtalk.toml found"]}),
    says(["new", "My-Shop"], Folder, #{status => 1, err_has => ["Invalid package name"]}).

a_new_library(Folder) ->
    says(["new", "my_shop"], Folder, #{out_has => ["Created library package 'my_shop'"]}),
    says(["new", "my_shop"], Folder, #{status => 1, err_has => ["Directory 'my_shop' already exists"]}),
    Root = filename:join(Folder, "my_shop"),
    ?assertEqual(
        [".gitignore", "README.md", "beamtalk.toml", "src/MyShop.bt", "test/MyShopTest.bt"],
        [File || File <- filelib:wildcard("**", Root), filelib:is_regular(filename:join(Root, File))]
    ),
    says(["test", "--warnings-as-errors"], filename:join(Root, "src"), #{out_has => ["1 passed, 0 failed\n"]}),
    says(["run"], Root, #{status => 1, err_has => ["No entry point defined"]}).

a_new_application(Folder) ->
    says(["new", "my_shop", "--app"], Folder, #{out_has => ["Created application package 'my_shop'"]}),
    Root = filename:join(Folder, "my_shop"),
    says(["test", "--warnings-as-errors", "my_shop"], Folder, #{out_has => ["1 passed, 0 failed\n"]}),
    says(["fmt", "--check"], Root, #{out => ""}),
    says(["run", "Main", "run"], Root, #{out => "Hello from my_shop!\n", lacks => ["Running", "Building"]}),
    says(["repl"], Root, #{input => "MyShopAppSup current\n"}, #{out_has => ["Supervisor(MyShopAppSup"]}).

building(Root) ->
    write(Root, [{"beamtalk.toml", manifest("shop")}, {"src/a.bt", "Object subclass: A\n"}, {"src/w.bt", ?WARNED}]),
    says(["build"], Root, #{out => "", err_has => ["Compiling 2 files", "src/w.bt:2:12"]}),
    says(["build", "--no-warnings"], Root, #{err_has => ["All 2 files unchanged"], lacks => ["w.bt"]}),
    says(["build", "--force", "--warnings-as-errors"], Root, #{status => 1, err_has => ["Compiling 2 files"]}),
    write(Root, [{"src/b.bt", ?BROKEN}, {"src/c.bt", "Object subclass: C\n  a => missing\n  b => absent\n"}]),
    says(["build", Root], "/", #{status => 1, err_has => ["src/b.bt:2:16", "c.bt:2:8", "c.bt:3:8", "3 errors"]}).

checking(Root) ->
    write(Root, [{"beamtalk.toml", manifest("shop")}, {"src/w.bt", ?WARNED}, {"native/n.erl", "-module(n).\n"}]),
    Before = filelib:wildcard("**", Root),
    says(["check"], Root, #{out => "", err_has => ["warning"]}),
    ?assertEqual(Before, filelib:wildcard("**", Root)),
    write(Root, [{"src/b.bt", ?BROKEN}]),
    {1, Json, <<>>} = says(["check", "--json"], Root, #{status => 1}),
    ?assertMatch(
        {ok, [
            #{<<"severity">> := <<"error">>, <<"file">> := <<"src/b.bt">>, <<"line">> := 2, <<"column">> := 16},
            #{<<"severity">> := <<"warning">>, <<"category">> := <<"unresolved_class">>, <<"end_column">> := 19}
        ]},
        beamtalk_runtime_nif:json_parse(Json)
    ),
    says(["check", "--json", "--no-warnings", "src/w.bt"], Root, #{out => "[]\n"}),
    ?assertEqual({1, Json, <<>>}, says(["check", "--json", "beamtalk.toml"], Root, #{status => 1})),
    says(["check", "native/n.erl"], Root, #{status => 1, err_has => ["not a Beamtalk source"]}),
    {1, Missing, <<>>} = says(["check", "--json", "none.bt"], Root, #{status => 1}),
    ?assertMatch({ok, [#{<<"message">> := <<"Path not found: none.bt">>}]}, beamtalk_runtime_nif:json_parse(Missing)),
    write(Root, [{"beamtalk.toml", "[package"}]),
    says(["check", "--json"], Root, #{status => 1, out_has => ["\"file\":\"beamtalk.toml\""]}).

one_file(Folder) ->
    write(Folder, [{"a b/PriceList.bt", "Object subclass: PriceList\n  size => @primitive\n"}]),
    says(["build", "a b/PriceList.bt"], Folder, #{status => 1, err_has => ["standard library"]}),
    says(["build", "--allow-primitives", "a b/PriceList.bt"], Folder, #{}),
    ?assertEqual(["a b/build/bt@price_list.beam"], filelib:wildcard("**/*.beam", Folder)),
    write(Folder, [{"One.bt", "Object subclass: One\n  twice: n => n double\n"}]),
    says(["emit", "core", "One.bt"], Folder, #{out_has => ["module 'bt@one'", "'double'"]}),
    says(["emit", "ir", "One.bt"], Folder, #{out_has => ["One>>twice:"]}),
    says(["emit", "ir", "Two.bt"], Folder, #{status => 1, err_has => ["Two.bt"]}).

%% The flag is how the launcher says that stderr is a terminal.
colour(Folder) ->
    write(Folder, [{"b.bt", ?BROKEN}]),
    Terminal = [{"ERL_AFLAGS", "-stderr_is_terminal"}, {"TERM", "xterm"}],
    says(["check", "b.bt"], Folder, #{env => [{"NO_COLOR", false} | Terminal]}, #{status => 1, err_has => ["\e[1"]}),
    says(["check", "b.bt"], Folder, #{env => [{"NO_COLOR", "1"} | Terminal]}, #{status => 1, lacks => ["\e[1"]}).

running(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop", "")},
        {"src/Main.bt",
            "Object subclass: Main\n"
            "  class main: words =>\n"
            "    words do: [:word | Console printLine: word]\n"
            "    Logger error: \"logged\"\n"
            "    [[Program exit: words size] on: Exception do: [nil]] ensure: [Console printLine: \"ensured\"]\n"
            "  class fail => #(1) at: 5\n"
            "  class patch =>\n"
            "    Main class compile: #answer source: \"answer => 42\"\n"
            "    Console print: #(Main answer, TranscriptStream current, #b, \"c\")\n"
            "    Timer after: 0 do: [System halt: 9]\n"
            "    Timer sleep: 600000\n"}
    ]),
    Words = ["--", "--help", "two words", "it's \"x\"; é", ""],
    Echo = [[Word, $\n] || Word <- Words ++ ["ensured"]],
    says(["run", "Main", "main:" | Words], Root, #{status => 5, out => Echo, err_has => ["logged"]}),
    says(["run", "Main", "fail"], Root, #{status => 1, out => "", err_has => ["out of bounds", "Hint:", "Main.bt:6"]}),
    says(["run", "Main", "patch"], Root, #{status => 9, out => "#(42, nil, b, c)"}),
    says(["run", "Mian", "fail"], Root, #{status => 1, err_has => ["class 'Mian' not found"]}),
    says(["run", "Main", "fail", "extra"], Root, #{status => 2}),
    says(["run", "Main", "at:put:", "1", "2"], Root, #{status => 2}),
    write(Root, [{"src/b.bt", ?BROKEN}]),
    says(["run", "Main", "main:"], Root, #{status => 1, lacks => ["Running"]}).

standard_streams(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop")},
        {"src/Main.bt",
            "Object subclass: Main\n"
            "  class sizes =>\n"
            "    line := Console readLine: \"> \"\n"
            "    [line notNil] whileTrue: [Console printLine: line byteSize. line := Console readLine]\n"
            "    Console errorLine: \"fin é\"\n"
            "  class flood =>\n"
            "    5000 timesRepeat: [Console printLine: (\"x\" repeat: 100)]\n"
            "    Console errorLine: \"survived\"\n"}
    ]),
    Long = binary:copy(<<"日"/utf8>>, 600000),
    Input = <<"é\r\n\n"/utf8, 255, "\n", Long/binary, "\n", Long/binary, "\nlast">>,
    Sizes = "> 2\n0\n1\n1800000\n1800000\n4\n",
    says(["run", "Main", "sizes"], Root, #{input => Input}, #{out => Sizes, err_has => ["fin é\n"]}),
    Pipe = ["sh", "-c", "\"$0\" run Main flood | head -c 1", beamtalk_test_command:launcher()],
    {0, <<"x">>, Err} = beamtalk_test_command:program(Pipe, Root, #{}),
    ?assert(beamtalk_test_package:contains(Err, ["survived"])).

input_requests_test() ->
    Text = #{binary => false, encoding => unicode},
    Take = fun(Read, Bytes, HasEnded) -> beamtalk_input_buffer:take(Read, Bytes, HasEnded, Text) end,
    {more, Begun, <<>>} = Take(line, <<"a", 195>>, false),
    ?assertEqual({done, "aé\n", <<"b">>}, Take(Begun, <<169, "\r\nb">>, false)),
    ?assertEqual({done, "aé", <<>>}, Take(Begun, <<169>>, true)),
    ?assertEqual({done, eof, <<>>}, Take(line, <<>>, true)),
    ?assertEqual({done, "é", <<"b">>}, Take({characters, 1}, <<"éb"/utf8>>, false)),
    ?assertMatch({more, _, <<195>>}, Take({characters, 1}, <<195>>, false)),
    Numbers = {until, fun(SoFar, More) -> io_lib:fread(SoFar, More, "~d~d") end, []},
    ?assertEqual({done, {ok, [1, 2]}, <<" 3\n4">>}, Take(Numbers, <<"1\n2 3\n4">>, false)).
