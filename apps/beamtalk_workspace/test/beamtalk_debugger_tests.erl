%% @doc What the debugger promises beyond one session's answers, which `debugger.btscript' has.
-module(beamtalk_debugger_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [in_package/2, eval/1, eventually/1]).

-define(TILL, {"src/Till.bt", [
    "Actor subclass: Till\n  state: total = 0\n",
    "  add: n =>\n    self.total := self.total + n\n    self.total\n",
    "  total => self.total\n",
    "  ask: other => other perform: #total withArguments: #() timeout: 50\n",
    "  pause =>\n    seen := 7\n    self halt\n    seen\n",
    "  class count: n =>\n    sum := 0\n    1 to: n do: [:i | sum := sum + i]\n    self halt\n    sum\n",
    "  class same: n => n\n",
    "  down: n => n =:= 0 ifTrue: [self class stack] ifFalse: [self down: n - 1]\n",
    "  class down: n =>\n    n > 0 ifTrue: [^self down: n - 1]\n    self stack\n",
    "  class round: n =>\n    go := [:i | i =:= 0 ifTrue: [self stack] ifFalse: [go value: i - 1]]\n    go value: n\n",
    "  class stack => (Erlang erlang process_info: Erlang erlang self with: #stack_size) at: 2\n"
]}).
-define(GROUPS, 6).

debugger_test_() ->
    Tests = [
        fun an_owner_takes_its_breakpoints_and_pauses_along/0,
        fun nobody_times_out_behind_a_pause/0,
        fun a_breakpoint_reaches_linked_sends_and_is_no_change/0,
        fun a_halt_pauses_only_while_the_debugger_is_in_use/0,
        fun the_record_has_ten_thousand_steps/0,
        fun a_loop_of_last_sends_stops_growing/0
    ],
    [in_package([?TILL], Test) || Test <- Tests] ++ [in_package([], fun the_threading_matrix_gives_the_same_answers/0)].

an_owner_takes_its_breakpoints_and_pauses_along() ->
    Till = eval("Till spawn"),
    Owner = owner('add:'),
    ok = beamtalk_actor:cast(Till, 'add:', [2]),
    eventually(fun() -> beamtalk_debugger:paused() =/= [] end),
    exit(Owner, kill),
    ?assertEqual(2, beamtalk:send(Till, total, [])),
    ?assertEqual({[], 3}, {eval("Debugger breakpoints"), beamtalk:send(Till, 'add:', [1])}).

nobody_times_out_behind_a_pause() ->
    [Till, Near, Far] = eval("#(Till spawn, Till spawn, Till spawn)"),
    Owner = owner('add:'),
    ok = beamtalk_actor:cast(Till, 'add:', [2]),
    eventually(fun() -> beamtalk_debugger:paused() =/= [] end),
    Test = self(),
    spawn_link(fun() -> Test ! {answer, beamtalk_actor:send(Near, 'ask:', [Till], 50)} end),
    timer:sleep(300),
    ?assertEqual(0, beamtalk:send(Far, total, [])),
    exit(Owner, kill),
    receive {answer, Answer} -> ?assertEqual(2, Answer) end.

a_breakpoint_reaches_linked_sends_and_is_no_change() ->
    Loop = "1 to: 3000 do: [:i | Till same: i]",
    eventually(fun() -> eval(Loop) =:= nil andalso beamtalk_linker:is_linked('same:') end),
    _ = eval("Debugger break: Till class selector: #same: when: \"n == 2999\""),
    ?assertEqual(2999, eval("s := Debugger run: [" ++ Loop ++ "]. s frame variables at: #n")),
    ?assertEqual(0, eval("Debugger clear. s resume. Workspace changes size")).

a_halt_pauses_only_while_the_debugger_is_in_use() ->
    Till = eval("Till spawn"),
    eventually(fun() -> beamtalk_debugger:user() =:= none end),
    ?assertEqual(7, beamtalk:send(Till, pause, [])),
    Owner = owner(total),
    ok = beamtalk_actor:cast(Till, pause, []),
    eventually(fun() -> beamtalk_debugger:paused() =/= [] end),
    ?assertEqual([halt, 7], eval("s := Debugger paused first. #(s reason, s frame variables at: #seen)")),
    exit(Owner, kill).

the_record_has_ten_thousand_steps() ->
    _ = eval("s := Debugger run: [Till count: 25000]"),
    ?assertEqual(15001, eval("10002 timesRepeat: [s stepBack]. s frame variables at: #i")),
    ?assertEqual([halt, 312512500], eval("#(s stepOut reason, s resume result unwrap)")).

a_loop_of_last_sends_stops_growing() ->
    Stack = fun(Send, Count) -> eval(["(Debugger run: [", Send, Count, "]) result unwrap"]) end,
    Sends = ["Till spawn down: ", "Till down: ", "Till round: "],
    [?assertEqual({Send, Stack(Send, "11000")}, {Send, Stack(Send, "22000")}) || Send <- Sends].

the_threading_matrix_gives_the_same_answers() ->
    _ = rand:seed(exsss, 1),
    {ok, Session} = beamtalk_session:start(),
    Groups = lists:flatmap(fun sample/1, filelib:wildcard("test/conformance/threading/*.btscript")),
    ?assertEqual(4 * ?GROUPS, length(Groups)),
    [
        ?assertEqual(
            {Inputs, [answer(beamtalk_session:eval(Session, Input)) || Input <- Inputs]},
            {Inputs, [answer(stepped(Seed, Session, Input)) || Input <- Inputs]}
        )
     || {Seed, Inputs} <- lists:enumerate(Groups)
    ].

%% A paragraph of a script begins from a fresh subject. Neighbours share a fixture, which takes long to compile.
sample(Script) ->
    {ok, Text} = file:read_file(Script),
    All = [Each || Each <- re:split(Text, "\n\n"), re:run(Each, "\n// =>") =/= nomatch],
    Chosen = lists:sublist(All, rand:uniform(length(All) - ?GROUPS), ?GROUPS),
    [
        {ok, _} = beamtalk:load(Path)
     || <<"// @load ", File/binary>> <- lines(Text),
        Path <- [filename:join(filename:dirname(Script), File)],
        {match, [Class]} <- [re:run(beamtalk_build_files:read(Path), "subclass: (\\w+)", [{capture, [1], binary}])],
        Class =:= <<"ThreadingHelper">> orelse string:find(Chosen, Class) =/= nomatch
    ],
    [re:split(Each, "\n// =>.*\n?", [trim]) || Each <- Chosen].

lines(Text) -> binary:split(Text, <<"\n">>, [global]).

stepped(Seed, Session, Input) ->
    Start =
        fun(Owner) -> beamtalk_session:run(Session, fun() -> beamtalk_debug_session:input(Owner, into, Input) end) end,
    beamtalk_test_stepper:run(Seed, Start, none).

answer(#{result := {error, Exception}}) -> beamtalk_exception:format(Exception);
answer(#{result := {ok, Value}}) when is_tuple(Value); is_function(Value) -> reference;
answer(#{result := {ok, Value}}) -> Value.

owner(Selector) ->
    Test = self(),
    Owner = spawn(fun() ->
        _ = beamtalk_debugger_object:break(beamtalk:class('Till'), Selector),
        Test ! set,
        timer:sleep(infinity)
    end),
    receive set -> Owner end.
