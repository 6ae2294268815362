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
            fun only_a_related_definition_unlinks/0,
            fun superclass_that_comes_later_is_seen/0,
            fun constructors_have_every_kind_of_default/0,
            fun computed_default_runs_each_time_and_follows_its_class/0,
            fun questions_about_methods_follow_patches/0,
            fun text_and_bytes_reach_their_own_methods_with_their_arguments/0,
            fun send_that_cannot_be_linked_holds_up_no_other/0,
            fun one_selector_links_for_many_classes/0,
            fun hot_self_sends_pass_state/0,
            fun callers_never_see_an_older_method_than_was_answered/0
        ]
    ].

opcodes_are_the_compilers_test() ->
    Opcodes = beamtalk_link_beam:opcodes(),
    ?assertEqual(Opcodes, maps:from_list([{element(1, beam_opcodes:opname(N)), N} || N <- maps:values(Opcodes)])).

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
        _ = [Work() || _ <- lists:seq(1, 250)],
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

only_a_related_definition_unlinks() ->
    Tile = eval("Tile new"),
    heat([mark, relay], fun() -> send(Tile, relay) end),
    eval("Value subclass: Grout\n  mark => 7\n"),
    eval("Shape subclass: Brick\n  relay => 8\n"),
    ?assertEqual([true, true], lists:map(fun beamtalk_linker:is_linked/1, [mark, relay])),
    ?assertEqual([11, 7, 8], eval("#(Tile new relay, Grout new mark, Brick new relay)")),
    eval("Value subclass: Shape\n  relay => 2\n"),
    ?assertEqual(12, send(Tile, relay)).

superclass_that_comes_later_is_seen() ->
    Stranger = #{'$beamtalk_class' => 'Slab'},
    Ask = eval("[:it | #(it isKindOf: Shape, it respondsTo: #mark, [it mark] on: Error do: [:_e | 0])]"),
    heat([mark, 'isKindOf:'], fun() -> ?assertEqual([false, false, 0], Ask(Stranger)) end),
    eval("Shape subclass: Slab"),
    ?assertEqual([true, true, 1], Ask(Stranger)).

constructors_have_every_kind_of_default() ->
    Defaults =
        "0, -1, 2047, 2048, -2147483649, 9223372036854775807, 9223372036854775808, 1.5, nil, \"é\", #(), #{#a => 1}",
    Fields = lists:enumerate(string:split(Defaults, ", ", all)),
    eval(["Value subclass: Kit\n" | [io_lib:format("  field: f~b = ~ts~n", [N, Default]) || {N, Default} <- Fields]]),
    eval("Kit subclass: BigKit\n  field: extra = 0\n"),
    Make = eval("[#(Kit new, BigKit extra: 1)]"),
    Expected = Make(),
    heat([new, 'extra:'], Make),
    ?assertEqual(Expected, Make()).

computed_default_runs_each_time_and_follows_its_class() ->
    eval("Value subclass: Stamp\n  field: serial = Erlang erlang unique_integer: #(#positive)\n"),
    eval("Stamp subclass: Label\n  field: width = 0\n  field: height = 0\n"),
    MakeLabel = eval("[Label width: 1 height: 2]"),
    Make = eval("[Stamp new serial]"),
    heat([serial, 'width:height:'], fun() -> {Make(), MakeLabel()} end),
    ?assertMatch(#{width := 1, height := 2, serial := Serial} when Serial > 0, MakeLabel()),
    ?assertNotEqual(MakeLabel(), MakeLabel()),
    ?assertNotEqual(Make(), Make()),
    eval("Value subclass: Stamp\n  field: serial = Shape new sides negated\n"),
    heat([serial], fun() -> ?assertEqual(-3, Make()) end),
    eval("Value subclass: Stamp\n  field: serial = 0\n"),
    ?assertEqual(0, Make()).

questions_about_methods_follow_patches() ->
    eval("Shape >> doesNotUnderstand: selector args: args => #(selector, args)"),
    Ask = eval("[tile := Tile new. #(tile respondsTo: #glaze:, tile glaze: 1, tile hash =:= 5)]"),
    heat(['glaze:'], fun() -> ?assertEqual([false, ['glaze:', [1]], false], Ask()) end),
    eval("Tile >> doesNotUnderstand: selector args: args => selector"),
    eval("Shape >> hash => 5"),
    ?assertEqual([false, 'glaze:', true], Ask()),
    eval("Shape >> glaze: coats => coats"),
    ?assertEqual([true, 1, true], Ask()).

text_and_bytes_reach_their_own_methods_with_their_arguments() ->
    [eval([Class, " >> probe: a with: b => #(#", Class, ", self, a, b)"]) || Class <- ["String", "Binary"]],
    Receivers = [{'String', <<"plain text">>}, {'String', <<"café\r\n"/utf8>>}, {'Binary', <<"abc", 255, "defg">>}],
    Check = fun() -> [?assertEqual([C, R, 1, 2], beamtalk:send(R, 'probe:with:', [1, 2])) || {C, R} <- Receivers] end,
    try
        heat(['probe:with:'], Check),
        Check()
    after
        [eval([Class, " removeSelector: #probe:with:"]) || Class <- ["String", "Binary"]]
    end.

send_that_cannot_be_linked_holds_up_no_other() ->
    Tile = eval("Tile new"),
    Long = list_to_atom(lists:duplicate(200, $é)),
    heat([mark, relay], fun() ->
        [?assertError(_, beamtalk_dispatch:send(Tile, Selector, [])) || Selector <- [Long, <<"mark">>, "relay"]],
        ?assertEqual(11, send(Tile, relay))
    end).

%% So many that the numbers of labels and atoms take more than two bytes.
one_selector_links_for_many_classes() ->
    Shapes = [#{'$beamtalk_class' => list_to_atom("Shard" ++ integer_to_list(N))} || N <- lists:seq(1, 2100)],
    eval("Value >> shard => self"),
    Check = fun() -> ?assertEqual(Shapes, [send(Shape, shard) || Shape <- Shapes]) end,
    try
        Check(),
        Check(),
        heat([shard], fun() -> send(hd(Shapes), shard) end),
        Check()
    after
        eval("Value removeSelector: #shard"),
        beamtalk_linker:changed([{class, Class} || #{'$beamtalk_class' := Class} <- Shapes])
    end.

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
