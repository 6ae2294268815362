%% @doc `beamtalk repl --remsh' and an editor, against a node and an epmd of the test's own, both on loopback.
-module(beamtalk_remsh_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_terminal, [type/2, await/2, enter/3, await_exit/1]).

-define(TIME_LIMIT_S, 300).
-define(REMSH, "exec \"$BEAMTALK\" repl --remsh shop@127.0.0.1 --cookie ").

remsh_test_() ->
    Tests = [
        {"a wrong cookie is refused", fun wrong_cookie_is_refused/1},
        {"the session is in the node", fun session_is_in_the_node/1},
        {"what a killed prompt or editor had paused goes on", fun pauses_end_with_their_tool/1},
        {"an editor evaluates and patches", fun editor_evaluates_and_patches/1},
        {"a lost connection ends the prompt", fun lost_connection_ends_the_prompt/1}
    ],
    Instantiate = fun(Shop) -> [{Title, {timeout, ?TIME_LIMIT_S, ?_test(Test(Shop))}} || {Title, Test} <- Tests] end,
    {timeout, ?TIME_LIMIT_S, {setup, fun start/0, fun stop/1, Instantiate}}.

wrong_cookie_is_refused(Shop) ->
    attach(Shop, "stale", fun(Terminal) ->
        await(Terminal, "Cannot connect to shop@127.0.0.1"),
        ?assertEqual(1, await_exit(Terminal))
    end).

session_is_in_the_node(#{peer := Peer} = Shop) ->
    Eval = fun(Source) -> peer:call(Peer, beamtalk, eval, [Source], infinity) end,
    {ok, _} = Eval("Actor subclass: Till\n  price => 1\n  say => Console printLine: \"still here\""),
    {ok, _} = Eval("till := Till spawn. Workspace bind: till as: #theTill"),
    attach(Shop, "secret", fun(Terminal) ->
        await(Terminal, "> "),
        enter(Terminal, "Erlang erlang node", "shop@127.0.0.1"),
        enter(Terminal, "Till >> price => 2", "a CompiledMethod (#price in Till)"),
        enter(Terminal, "theTill pric\t", "2"),
        enter(Terminal, "Transcript show: \"seen\" uppercase. Workspace bind: Till spawn as: #ours", "SEEN"),
        type(Terminal, "Console printLine: \"spin\" uppercase. [true] whileTrue: [nil]\r"),
        await(Terminal, "SPIN\n"),
        type(Terminal, "\x03"),
        await(Terminal, "Interrupted\n"),
        await(Terminal, "> "),
        type(Terminal, ":exit\r"),
        ?assertEqual(0, await_exit(Terminal))
    end),
    ?assertEqual({ok, 2}, Eval("till price")),
    ?assertEqual({ok, nil}, Eval("ours say")).

pauses_end_with_their_tool(#{peer := Peer, env := Env} = Shop) ->
    Eval = fun(Source) -> peer:call(Peer, beamtalk, eval, [Source], infinity) end,
    Tally = "Actor subclass: Tally\n  state: n = 0\n  bump =>\n    self.n := self.n + 1\n",
    beamtalk_test_package:with_files([{"Tally.bt", Tally}], fun(Folder) ->
        Path = filename:join(Folder, "Tally.bt"),
        {ok, _} = peer:call(Peer, beamtalk, load, [Path], infinity),
        {ok, _} = Eval("tally := Tally spawn"),
        attach(Shop, "secret", fun(Terminal) ->
            await(Terminal, "> "),
            enter(Terminal, ":break Tally >> bump", "Breakpoint 1 at Tally>>bump"),
            {ok, _} = Eval("tally bump!"),
            await(Terminal, "Paused at a breakpoint in Tally>>bump"),
            type(Terminal, ":paused\r"),
            await(Terminal, "debug> "),
            enter(Terminal, "self.n := 10", "10")
        end),
        ?assertEqual({ok, 12}, Eval("tally bump")),
        beamtalk_test_editor:with(Env, fun(Editor) ->
            _ = beamtalk_test_editor:ask(Editor, attach, #{node => 'shop@127.0.0.1', cookie => secret}),
            _ = beamtalk_test_editor:ask(
                Editor, setBreakpoints, #{source => #{path => list_to_binary(Path)}, lines => [4]}
            ),
            {ok, _} = Eval("tally bump!"),
            #{<<"reason">> := <<"breakpoint">>} = beamtalk_test_editor:event(Editor, stopped),
            beamtalk_test_editor:kill(Editor)
        end),
        ?assertEqual({ok, [14, []]}, Eval("#(tally bump, Debugger breakpoints)"))
    end).

editor_evaluates_and_patches(#{peer := Peer, env := Env}) ->
    Eval = fun(Source) -> peer:call(Peer, beamtalk, eval, [Source], infinity) end,
    {ok, _} = Eval("Actor subclass: Scale\n  state: grams = 5\n  say => Console printLine: \"still here\""),
    Editor = beamtalk_lsp_client:start("/no/such", true, #{env => Env}),
    Begin = fun(Name, Arguments) ->
        beamtalk_lsp_client:begin_request(
            Editor, 'workspace/executeCommand', #{command => Name, arguments => Arguments}
        )
    end,
    Command = fun(Name, Arguments) -> beamtalk_lsp_client:response(Editor, Begin(Name, Arguments)) end,
    ?assertMatch({error, _, <<"Cannot connect", _/binary>>}, Command('beamtalk.attach', ['shop@127.0.0.1', stale])),
    ?assertEqual({ok, <<"Attached to shop@127.0.0.1">>}, Command('beamtalk.attach', ['shop@127.0.0.1', secret])),
    [] = beamtalk_lsp_client:open(
        Editor, "Scale.bt", "Actor subclass: Scale\r\n  /// Doc.\r\n  read =>\r\n    6 * 7\r\n"
    ),
    {ok, Actions} = beamtalk_lsp_client:ask(Editor, codeAction, "Scale.bt", "* 7"),
    [Place] = [Arguments || #{<<"command">> := <<"beamtalk.patchMethod">>, <<"arguments">> := Arguments} <- Actions],
    ?assertEqual({ok, <<"42">>}, Command('beamtalk.evaluate', Place)),
    {ok, _} = Command('beamtalk.evaluate', [<<"scale := Scale spawn. Workspace bind: scale as: #theScale">>]),
    ?assertMatch({error, _, _}, Command('beamtalk.evaluate', [<<"scale read">>])),
    ?assertMatch({ok, <<"Patched Scale", _/binary>>}, Command('beamtalk.patchMethod', Place)),
    ?assertEqual({ok, 42}, Eval("theScale read")),
    {ok, Tree} = Command('beamtalk.inspect', [scale]),
    ?assert(beamtalk_test_package:contains(Tree, ["grams"])),
    Spin = Begin('beamtalk.evaluate', [<<"Console printLine: \"spin\". [true] whileTrue: [nil]">>]),
    beamtalk_lsp_client:await(
        Editor, fun(Message) -> maps:get(<<"method">>, Message, none) =:= <<"window/logMessage">> end
    ),
    beamtalk_lsp_client:notify(Editor, '$/cancelRequest', #{id => Spin}),
    ?assertMatch({error, -32800, _}, beamtalk_lsp_client:response(Editor, Spin)),
    beamtalk_lsp_client:stop(Editor).

lost_connection_ends_the_prompt(#{peer := Peer} = Shop) ->
    attach(Shop, "secret", fun(Terminal) ->
        await(Terminal, "> "),
        Prompts = peer:call(Peer, erlang, nodes, [hidden]),
        [peer:call(Peer, erlang, disconnect_node, [Node]) || Node <- Prompts],
        await(Terminal, "The connection to shop@127.0.0.1 is lost"),
        ?assertEqual(1, await_exit(Terminal))
    end).

attach(#{env := Env}, Cookie, Fun) -> beamtalk_test_terminal:with(?REMSH ++ Cookie, #{env => Env}, Fun).

start() ->
    #{env := Env} = Epmd = beamtalk_test_nodes:start_epmd(),
    (beamtalk_test_nodes:start(shop, Epmd))#{epmd => Epmd, env => Env}.

stop(#{epmd := Epmd} = Shop) ->
    beamtalk_test_nodes:stop(Shop),
    beamtalk_test_nodes:stop_epmd(Epmd).
