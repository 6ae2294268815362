%% @doc Linked sends do what a lookup does, and see every change at once.
-module(beamtalk_linker_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [eval/1, eventually/1]).

-define(WRITERS, 8).
-define(PATCHES, 6).

linker_test_() ->
    [
        {atom_to_list(element(2, erlang:fun_info(Test, name))), {timeout, 120, fun() -> with_classes(Test) end}}
     || Test <- [
            fun each_kind_of_receiver_reaches_its_own_method/0,
            fun patch_is_seen_at_once/0,
            fun override_and_removal_are_seen_at_once/0,
            fun redefinition_is_seen_by_constructors_and_getters/0,
            fun hot_self_sends_pass_state/0,
            fun callers_never_see_an_older_method_than_was_answered/0
        ]
    ].

with_classes(Test) ->
    Files = [
        {"src/Shape.bt", "Value subclass: Shape\n  field: sides = 3\n  mark => 1\n  relay => self mark\n"},
        {"src/Tile.bt", "Shape subclass: Tile\n  field: colour = #red\n  relay => super relay + 10\n"},
        {"src/Kiln.bt", [
            "Actor subclass: Kiln\n  state: fired = 0\n  fire => self.fired := self.fired + 1\n",
            "  fire: n => n timesRepeat: [self fire. self isKindOf: Kiln]. self.fired\n"
        ]}
    ],
    beamtalk_test_workspace:with_package(Files, Test).

%% Repeats the work until all of these selectors are linked.
heat(Selectors, Work) ->
    eventually(fun() ->
        _ = [Work() || _ <- lists:seq(1, 1100)],
        lists:all(fun beamtalk_linker:is_linked/1, Selectors)
    end).

send(Receiver, Selector) -> beamtalk:send(Receiver, Selector, []).

each_kind_of_receiver_reaches_its_own_method() ->
    Instances = [
        {'Integer', 1}, {'Float', 1.0}, {'Symbol', a}, {'UndefinedObject', nil}, {'True', true}, {'False', false},
        {'List', []}, {'String', <<"é"/utf8>>}, {'Binary', <<255>>}, {'Dictionary', #{}}, {'Tuple', {}},
        {'Tuple', {1, 2, 3, 4}}, {'Block', fun() -> 1 end}, {'Pid', self()}, {'Reference', make_ref()},
        {'Shape', eval("Shape new")}, {'Tile', eval("Tile new")}, {'Kiln', eval("Kiln spawn")},
        {'Class', eval("Tile")}, {'Metaclass', eval("Tile class")}
    ],
    {Classes, Receivers} = lists:unzip(Instances),
    [eval(lists:concat([Class, " >> linkProbe => #", Class])) || Class <- lists:usort(Classes)],
    try
        heat([linkProbe], fun() -> ?assertEqual(Classes, [send(Receiver, linkProbe) || Receiver <- Receivers]) end),
        ?assertEqual(Classes, [send(Receiver, linkProbe) || Receiver <- Receivers])
    after
        [eval(lists:concat([Class, " removeSelector: #linkProbe"])) || Class <- lists:usort(Classes)]
    end.

patch_is_seen_at_once() ->
    Tile = eval("Tile new"),
    [
        begin
            heat([mark, relay], fun() -> send(Tile, relay) end),
            eval(["Shape >> mark => ", integer_to_list(N)]),
            ?assertEqual(N + 10, send(Tile, relay))
        end
     || N <- [2, 3, 4]
    ].

override_and_removal_are_seen_at_once() ->
    Tile = eval("Tile new"),
    heat([mark], fun() -> send(Tile, relay) end),
    eval("Tile >> mark => 5"),
    ?assertEqual(15, send(Tile, relay)),
    heat([mark], fun() -> send(Tile, relay) end),
    eval("Tile removeSelector: #mark"),
    ?assertEqual(11, send(Tile, relay)).

redefinition_is_seen_by_constructors_and_getters() ->
    Make = eval("[(Tile colour: #blue) sides + (Tile new withSides: 1) sides + Tile new sides]"),
    Old = eval("Tile new"),
    heat(['colour:', sides, 'withSides:', new], Make),
    ?assertEqual(7, Make()),
    eval("Value subclass: Shape\n  field: sides = 6\n  field: glaze = #matt\n"),
    ?assertEqual(13, Make()),
    heat([glaze], fun() -> send(Old, glaze) end),
    ?assertEqual(matt, send(Old, glaze)).

hot_self_sends_pass_state() ->
    Kiln = eval("Kiln spawn"),
    heat([fire, 'isKindOf:'], fun() -> beamtalk:send(Kiln, 'fire:', [1]) end),
    Fired = beamtalk:send(Kiln, 'fire:', [0]),
    ?assertEqual(Fired + 5, beamtalk:send(Kiln, 'fire:', [5])).

%% Each writer counts up in a method of its own, and records each number once its patch has answered.
callers_never_see_an_older_method_than_was_answered() ->
    {Shape, Tile, Answered} = {beamtalk:class('Shape'), eval("Tile new"), atomics:new(?WRITERS, [])},
    Writers = lists:seq(1, ?WRITERS),
    Patch = fun(Writer, N) ->
        beamtalk:send(Shape, 'compile:source:', [own(Writer), integer_to_binary(N)]),
        atomics:put(Answered, Writer, N)
    end,
    [Patch(Writer, 0) || Writer <- Writers],
    Callers = [spawn_monitor(fun() -> call_until_stopped(Tile, Answered) end) || _ <- [1, 2]],
    Write = fun(Writer) ->
        [
            begin
                N rem 3 =:= 1 andalso eventually(fun() -> beamtalk_linker:is_linked(own(Writer)) end),
                Patch(Writer, N)
            end
         || N <- lists:seq(1, ?PATCHES)
        ]
    end,
    Outcomes = lists:map(fun ended/1, [spawn_monitor(fun() -> Write(Writer) end) || Writer <- Writers]),
    [Pid ! stop || {Pid, _} <- Callers],
    ?assertEqual([normal], lists:usort(Outcomes ++ lists:map(fun ended/1, Callers))),
    ?assertEqual([?PATCHES], lists:usort([send(Tile, own(Writer)) || Writer <- Writers])).

own(Writer) -> list_to_atom("own" ++ integer_to_list(Writer)).

call_until_stopped(Tile, Answered) ->
    [
        begin
            Least = atomics:get(Answered, Writer),
            ?assert(send(Tile, own(Writer)) >= Least)
        end
     || Writer <- lists:seq(1, ?WRITERS)
    ],
    receive
        stop -> ok
    after 0 -> call_until_stopped(Tile, Answered)
    end.

ended({_Pid, Monitor}) ->
    receive
        {'DOWN', Monitor, process, _, Reason} -> Reason
    end.
