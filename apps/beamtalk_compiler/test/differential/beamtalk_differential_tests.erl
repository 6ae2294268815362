-module(beamtalk_differential_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_fuzz_tree, [variable/1, assign/2, field/1, assign_field/2, send/2, send/3, block/1, list/1, signal/0]).

-define(PROGRAMS, 400).
-define(DEBUGGED, 40).
-define(BODIES, 20).

real_system_test_() ->
    {setup, local, fun beamtalk_fuzz_product:start/0, fun(_) -> beamtalk_fuzz_product:stop() end, [
        {timeout, 600, fun programs_send_every_inlined_selector_in_every_context/0},
        {timeout, 600, fun programs_do_what_the_reference_does/0},
        {timeout, 600, fun debugging_changes_no_answer/0},
        {timeout, 600, fun one_body_gives_one_answer_in_every_context/0}
    ]}.

programs_send_every_inlined_selector_in_every_context() ->
    Programs = lists:map(fun beamtalk_fuzz_generator:program/1, lists:seq(1, 12 * ?PROGRAMS)),
    Inlined = lists:usort([Selector || #{selector := Selector, inlined := true} <- beamtalk_method:all()]),
    ?assert(lists:member('ifTrue:', Inlined)),
    Sent = fun(Context) ->
        [
            Selector
         || #{context := Each, methods := Methods} <- Programs,
            Each =:= Context,
            {_, Block} <- Methods,
            {send, Selector, _} <- beamtalk_fuzz_tree:all(Block)
        ]
    end,
    ?assertEqual([], Inlined -- Sent(actor)),
    OfActors = ['fieldAt:', 'fieldAt:put:', fieldNames],
    _ = [?assertEqual({Each, []}, {Each, (Inlined -- OfActors) -- Sent(Each)}) || Each <- [class, value, top]].

programs_do_what_the_reference_does() ->
    {_Next, Failures} = beamtalk_fuzz:differential(1, ?PROGRAMS),
    io:put_chars(user, [beamtalk_fuzz:report(First) || First <- lists:sublist(Failures, 1)]),
    ?assertEqual([], [Seed || {Seed, _} <- Failures]).

debugging_changes_no_answer() ->
    {_Next, Failures} = beamtalk_fuzz_product:debugging(fun() -> beamtalk_fuzz:differential(1, ?DEBUGGED) end),
    ?assertEqual([], [Seed || {Seed, _} <- Failures]).

one_body_gives_one_answer_in_every_context() ->
    Bodies = beamtalk_fuzz:metamorphic(1, ?BODIES),
    ?assert(length(Bodies) > ?BODIES div 2),
    lists:foreach(
        fun({Seed, [{_, First} | Others]}) ->
            ?assertMatch({_, #{answers := [{ok, _}]}}, {Seed, First}),
            _ = [?assertEqual(First, Got, text(Program)) || {Program, Got} <- Others]
        end,
        Bodies
    ).

the_reference_undoes_a_failed_callee_and_keeps_the_catchers_writes_test() ->
    Protected = block([assign_field(a, 7), send(self, 'fail:', [1])]),
    Body = [send(Protected, 'on:do:', ['Error', block([list([field(a), field(b)])])])],
    ?assertMatch({ok, #{answers := [{ok, [7, 2]}]}}, beamtalk_fuzz_reference:run(actor(Body))),
    ?assertMatch(
        {ok, #{answers := [{error, signal}], states := [{ok, [1, 2]} | _]}},
        beamtalk_fuzz_reference:run(actor([assign_field(a, 7), signal()]))
    ).

the_reference_leaves_an_endless_program_unspecified_test() ->
    Body = [assign(x, 0), send(block([assign(x, variable(x))]), repeat)],
    ?assertEqual({unspecified, too_long}, beamtalk_fuzz_reference:run(actor(Body))).

%% The faulty system is the reference, given a program in which `ensure:' does not run its argument.
a_planted_fault_is_found_and_shrunk_test() ->
    Faulty = fun(#{methods := Methods} = Program) ->
        Damaged = [{Selector, beamtalk_fuzz_tree:map(fun without_cleanup/1, Block)} || {Selector, Block} <- Methods],
        element(2, beamtalk_fuzz_reference:run(Program#{methods := Damaged}))
    end,
    Fails = fun(Program) -> beamtalk_fuzz:difference(Program, Faulty) =/= none end,
    {value, Found} = lists:search(Fails, lists:map(fun beamtalk_fuzz_generator:program/1, lists:seq(1, 50))),
    #{methods := Methods} = Small = beamtalk_fuzz_shrink:shrink(Found, Fails),
    ?assert(Fails(Small)),
    ?assert(lists:sum([beamtalk_fuzz_tree:size(Block) || {_, Block} <- Methods]) =< 15).

without_cleanup({send, 'ensure:', [Body, _]}) -> send(Body, value);
without_cleanup(Tree) -> Tree.

text(Program) -> unicode:characters_to_list(beamtalk_fuzz_source:program(Program)).

actor(Body) -> #{context => actor, install => compiled, runs => 1, methods => [{main, block(Body)}]}.
