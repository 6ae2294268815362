%% @doc Old code lasts as long as something needs it, and no longer.
-module(beamtalk_code_lifetime_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [eval/1, eventually/1]).

-define(WRITERS, 8).

lifetime_test_() ->
    [
        with_mill(Test)
     || Test <- [
            fun blocks_outlive_patches_reloads_and_evaluations/0,
            fun running_method_finishes_in_its_old_code/0,
            fun method_whose_module_is_deleted_still_makes_blocks/0,
            fun serialized_block_runs_after_its_module_has_gone/0,
            fun block_that_erlang_stored_never_runs_other_code/0,
            fun reloads_of_a_large_class_share_a_few_names/0,
            fun timer_goes_on_firing/0,
            fun draft_is_optimised_and_both_go_when_unused/0,
            fun concurrent_patches_lose_no_call_and_no_write/0
        ]
    ].

with_mill(Test) ->
    Mill = [
        "Actor subclass: Mill\n",
        "  state: turns = 0\n",
        "  turn => self.turns := self.turns + 1\n",
        "  turns => self.turns\n",
        "  class adder: n => [:x | x + n]\n",
        "  wait: gate => gate value. #old\n"
    ],
    beamtalk_test_workspace:in_package([{"src/Mill.bt", Mill}], Test).

%% Replaces all the code of Mill, waits for purges, and has other code take the names that they free.
churn() ->
    eval("Mill class >> adder: n => [:x | 0]"),
    Unused = module_of(class, 'adder:'),
    beamtalk_warnings:collect(fun() -> [eval("Mill reload") || _ <- [1, 2, 3]] end),
    await_purge(Unused),
    [eval("[:y | #other] value: 1") || _ <- lists:seq(1, 20)].

module_of(Side, Selector) -> map_get(module, beamtalk_method:info('Mill', Side, Selector)).

await_purge(Module) ->
    eventually(fun() ->
        collect_garbage(),
        timer:sleep(300),
        not erlang:module_loaded(Module) andalso not erlang:check_old_code(Module)
    end).

blocks_outlive_patches_reloads_and_evaluations() ->
    Loaded = eval("Mill adder: 1"),
    eval("Mill class >> adder: n => [:x | x * n]"),
    Table = ets:new(blocks, []),
    ets:insert(Table, [{patched, eval("Mill adder: 5")}, {typed, eval("[:x | x - 1]")}, {constant, eval("[:x | 7]")}]),
    churn(),
    Stored = [(ets:lookup_element(Table, Key, 2))(10) || Key <- [patched, typed, constant]],
    ?assertEqual([11, 50, 9, 7], [Loaded(10) | Stored]).

running_method_finishes_in_its_old_code() ->
    Mill = eval("Mill spawn"),
    eval("Mill >> wait: gate => gate value. #patched"),
    Test = self(),
    Gate = fun() -> Test ! {waiting, self()}, receive go -> nil end end,
    spawn_link(fun() -> Test ! {answer, beamtalk_actor:send(Mill, 'wait:', [Gate], infinity)} end),
    Waiting = receive {waiting, Pid} -> Pid end,
    churn(),
    Waiting ! go,
    ?assertEqual(patched, receive {answer, Answer} -> Answer end),
    ?assertEqual(old, beamtalk:send(Mill, 'wait:', [fun() -> nil end])).

method_whose_module_is_deleted_still_makes_blocks() ->
    eval("Mill class >> after: gate => gate value. [:x | x + 1]"),
    Test = self(),
    Gate = fun() -> Test ! {waiting, self()}, receive go -> nil end end,
    Draft = module_of(class, 'after:'),
    eventually(fun() -> module_of(class, 'after:') =/= Draft end),
    Module = module_of(class, 'after:'),
    %% A send would keep the method's row on its stack.
    #{impl := {plain, Function}} = beamtalk_method:info('Mill', class, 'after:'),
    spawn_link(fun() -> Test ! {block, Module:Function(nil, Gate)} end),
    Waiting = receive {waiting, Pid} -> Pid end,
    eval("Mill class >> after: gate => gate"),
    eventually(fun() -> collect_garbage(), not erlang:module_loaded(Module) end),
    Waiting ! go,
    ?assertEqual(2, receive {block, Block} -> Block(1) end).

serialized_block_runs_after_its_module_has_gone() ->
    eval(
        "Mill class >> stored: n => step := 1. b := [:x | [:y | x + y + n + step]]. step := 2. Binary serialize: #(b)"
    ),
    Module = module_of(class, 'stored:'),
    Bytes = erpc:call(node(), fun() -> beamtalk:send(beamtalk:class('Mill'), 'stored:', [100]) end, 5000),
    eval("Mill class >> stored: n => n"),
    await_purge(Module),
    churn(),
    [Block] = beamtalk:send(beamtalk:class('Binary'), 'deserialize:', [Bytes]),
    ?assertEqual(132, (Block(10))(20)).

block_that_erlang_stored_never_runs_other_code() ->
    eval("Mill class >> adder: n => [:x | x * n]"),
    Make = fun() -> term_to_binary(beamtalk:send(beamtalk:class('Mill'), 'adder:', [2])) end,
    Block = fun(Bytes) -> erpc:call(node(), fun() -> attempt(binary_to_term(Bytes)) end, 5000) end,
    Bytes = erpc:call(node(), Make, 5000),
    eval("Mill class >> adder: n => nil"),
    eventually(fun() -> collect_garbage(), Block(Bytes) =/= 20 end),
    ?assertEqual(lost, Block(Bytes)),
    %% Its name is lent again, to a block of the same shape.
    [eval(io_lib:format("Mill class >> other~b: n => [:x | x - n]", [N])) || N <- lists:seq(1, 20)],
    ?assertEqual(lost, Block(Bytes)).

attempt(Block) ->
    try
        beamtalk:send(Block, 'value:', [10])
    catch
        error:Error ->
            ?assertMatch({match, _}, re:run(beamtalk:format_error(Error), "no longer loaded")),
            lost
    end.

reloads_of_a_large_class_share_a_few_names() ->
    Source = ["Object subclass: Wide\n" | [io_lib:format("  m~b => ~b\n", [N, N]) || N <- lists:seq(1, 130)]],
    Names =
        [begin eval(Source), map_get(module, beamtalk_method:info('Wide', instance, m1)) end || _ <- lists:seq(1, 20)],
    ?assert(length(lists:usort(Names)) =< 10).

collect_garbage() -> [garbage_collect(Pid) || Pid <- processes()].

timer_goes_on_firing() ->
    eval("mill := Mill spawn"),
    eval("Mill class >> start: mill => Timer every: 5 do: [mill turn]"),
    eval("timer := Mill start: mill"),
    churn(),
    Turns = eval("mill turns"),
    eventually(fun() -> eval("mill turns") > Turns end),
    eval("timer cancel").

draft_is_optimised_and_both_go_when_unused() ->
    eval("Mill class >> adder: n => [:x | x * n]"),
    Module = module_of(class, 'adder:'),
    {Pid, _} = User = spawn_monitor(fun() -> use_when_told(beamtalk:send(beamtalk:class('Mill'), 'adder:', [2])) end),
    eventually(fun() -> module_of(class, 'adder:') =/= Module end),
    Full = module_of(class, 'adder:'),
    Pid ! go,
    ?assertEqual({answers, 20, 30}, ended(User)),
    await_purge(Module),
    eval("Mill class >> adder: n => nil"),
    await_purge(Full).

use_when_told(Early) ->
    receive
        go -> exit({answers, Early(10), (beamtalk:send(beamtalk:class('Mill'), 'adder:', [3]))(10)})
    end.

concurrent_patches_lose_no_call_and_no_write() ->
    {Class, Mill} = {beamtalk:class('Mill'), eval("Mill spawn")},
    Patch = fun(Writer, N) ->
        Body = io_lib:format("self.turns := self.turns + 1. ~b", [N]),
        beamtalk:send(Class, 'compile:source:', [turn, iolist_to_binary(Body)]),
        beamtalk:send(Class, 'compile:source:', [own(Writer), integer_to_binary(N)])
    end,
    Writers = [spawn_monitor(fun() -> [Patch(W, N) || N <- lists:seq(1, 25)] end) || W <- lists:seq(1, ?WRITERS)],
    Callers = [spawn_monitor(fun() -> call_until_stopped(Mill, 0) end) || _ <- [1, 2]],
    ?assertEqual([normal], lists:usort(lists:map(fun ended/1, Writers))),
    Calls = [Count || {Pid, _} = Caller <- Callers, (Pid ! stop) =:= stop, {calls, Count} <- [ended(Caller)]],
    ?assertMatch([_, _], Calls),
    ?assertEqual(lists:sum(Calls), beamtalk:send(Mill, turns, [])),
    ?assertEqual([25], lists:usort([beamtalk:send(Mill, own(W), []) || W <- lists:seq(1, ?WRITERS)])),
    ?assertEqual(?WRITERS * 50, eval("Workspace changes allEntries size")).

own(Writer) -> list_to_atom("own" ++ integer_to_list(Writer)).

call_until_stopped(Mill, Count) ->
    receive
        stop -> exit({calls, Count})
    after 0 ->
        true = is_integer(beamtalk:send(Mill, turn, [])),
        call_until_stopped(Mill, Count + 1)
    end.

ended({_Pid, Monitor}) ->
    receive
        {'DOWN', Monitor, process, _, Reason} -> Reason
    end.
