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
        [garbage_collect(Pid) || Pid <- processes()],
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
    eventually(fun() -> erlang:check_old_code(Module) end),
    Pid ! go,
    ?assertEqual({answers, 20, 30}, ended(User)),
    eval("Mill class >> adder: n => nil"),
    await_purge(Module).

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
