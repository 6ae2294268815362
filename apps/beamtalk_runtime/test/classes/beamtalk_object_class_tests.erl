%% @doc A class's process, and methods that are written in Erlang.
-module(beamtalk_object_class_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [eval/1, error_kind/1]).

class_test_() ->
    [
        {atom_to_list(element(2, erlang:fun_info(Test, name))), {timeout, 60, fun() -> with_classes(Test) end}}
     || Test <- [
            fun killed_class_keeps_its_methods_and_variables/0,
            fun send_that_follows_a_kill_reaches_the_next_process/0,
            fun erlang_method_works_on_an_actor_s_state/0,
            fun erlang_method_with_a_wrong_answer_leaves_the_actor_whole/0,
            fun erlang_method_on_a_value_gets_the_value_as_state/0,
            fun fun_of_the_wrong_arity_changes_nothing/0,
            fun computed_default_is_evaluated_once_at_load/0,
            fun default_that_fails_raises_until_it_can_be_made/0,
            fun removed_class_starts_afresh/0
        ]
    ].

with_classes(Test) ->
    Files = [
        {"src/Gate.bt", [
            "Actor subclass: Gate\n  classState: opened = 0\n  state: passed = 0\n",
            "  class open => self.opened := self.opened + 1\n  pass => self.passed := self.passed + 1\n"
        ]},
        {"src/Peg.bt", "Value subclass: Peg\n  field: size = 3\n"}
    ],
    beamtalk_test_workspace:with_package(Files, Test).

killed_class_keeps_its_methods_and_variables() ->
    eval("Gate class >> openTwice => self open. self open"),
    {Class, Actor} = {beamtalk:class('Gate'), eval("Gate spawn")},
    ok = logger:set_module_level(supervisor, none),
    [
        begin
            Killed = beamtalk:class_pid('Gate'),
            exit(Killed, kill),
            ?assertNotEqual(Killed, beamtalk:class_pid('Gate')),
            ?assertEqual({2 * Round, Round}, {beamtalk:send(Class, openTwice, []), beamtalk:send(Actor, pass, [])})
        end
     || Round <- lists:seq(1, 30)
    ],
    _ = supervisor:count_children(beamtalk_class_sup),
    ok = logger:unset_module_level(supervisor),
    ?assertEqual(Class, beamtalk:class('Gate')).

send_that_follows_a_kill_reaches_the_next_process() ->
    Class = beamtalk:class('Gate'),
    ok = logger:set_module_level(supervisor, none),
    Opened = [exit(beamtalk:class_pid('Gate'), kill) andalso beamtalk:send(Class, open, []) || _ <- lists:seq(1, 100)],
    _ = supervisor:count_children(beamtalk_class_sup),
    ok = logger:unset_module_level(supervisor),
    ?assertEqual(lists:seq(1, 100), Opened).

erlang_method_works_on_an_actor_s_state() ->
    eval("gate := Gate spawn. gate pass"),
    Add = fun([N], _Self, #{passed := Passed} = State) -> {Passed, State#{passed := Passed + N}} end,
    ok = beamtalk_object_class:put_method(beamtalk:class_pid('Gate'), 'admit:', Add, <<"admit: n => ...">>),
    ?assertEqual([1, 12], eval("#(gate admit: 10, gate pass)")),
    ?assertEqual(<<"admit: n => ...">>, eval("(Gate >> #admit:) source")).

erlang_method_with_a_wrong_answer_leaves_the_actor_whole() ->
    eval("gate := Gate spawn. gate pass"),
    [
        begin
            ok = beamtalk_object_class:put_method(beamtalk:class_pid('Gate'), jam, fun(_, _, _) -> Answer end, <<>>),
            ?assertEqual(type_error, beamtalk_test_workspace:error_kind("gate jam"))
        end
     || Answer <- [ok, {ok, no_state}]
    ],
    ?assertEqual(2, eval("gate pass")).

erlang_method_on_a_value_gets_the_value_as_state() ->
    Double = fun([], Self, #{size := Size} = Self) -> {2 * Size, Self} end,
    ok = beamtalk_object_class:put_method(beamtalk:class_pid('Peg'), double, Double, ""),
    ?assertEqual(6, eval("Peg new double")).

fun_of_the_wrong_arity_changes_nothing() ->
    Pid = beamtalk:class_pid('Gate'),
    ?assertError(#{error := _}, beamtalk_object_class:put_class_method(Pid, open, fun(_) -> 0 end, "")),
    ?assertEqual(1, eval("Gate open")).

computed_default_is_evaluated_once_at_load() ->
    eval("Object subclass: Ticket\n  classState: number = Gate open\n  class number => self.number\n"),
    ?assertEqual([2, 1, 1], eval("#(Gate open, Ticket number, Ticket number)")).

default_that_fails_raises_until_it_can_be_made() ->
    eval("Object subclass: Ticket\n  classState: number = Gate later\n  class number => self.number\n"),
    ?assertEqual(does_not_understand, error_kind("Ticket number")),
    eval("Gate class >> later => self open"),
    ?assertEqual([1, 1], eval("#(Ticket number, Ticket number)")).

removed_class_starts_afresh() ->
    eval("kept := Gate. Gate open. Gate removeFromSystem"),
    ?assertEqual(class_not_found, error_kind("kept open")),
    {ok, _} = beamtalk:load(beamtalk_test_workspace:path("src/Gate.bt")),
    ?assertEqual(1, eval("kept open")).
