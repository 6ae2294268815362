%% @doc A shared local lasts as long as a block can reach it, and no longer.
-module(beamtalk_cell_lifetime_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [eval/1, eventually/1]).

lifetime_test_() ->
    Source = [
        "Actor subclass: Knot\n",
        "  state: kept = nil\n",
        "  own: n => f := nil. f := [:i | i < 2 ifTrue: [1] ifFalse: [i * (f value: i - 1)]]. f value: n\n",
        "  mutual: n =>\n",
        "    odd := nil\n",
        "    even := [:i | i =:= 0 ifTrue: [true] ifFalse: [odd value: i - 1]]\n",
        "    odd := [:i | i =:= 0 ifTrue: [false] ifFalse: [even value: i - 1]]\n",
        "    even value: n\n",
        "  listed: n => steps := #(). 1 to: n do: [:i | steps := steps add: [steps size]]. steps size\n",
        "  long: n => self listed: n * 20\n",
        "  over: n => big := self.kept. f := nil. f := [:i | i < 1 ifTrue: [big first] ifFalse: [f value: i - 1]]. f value: n\n",
        "  keep: n => self.kept := (1 to: n) asList. nil\n",
        "  large: n => all := #(). b := [all size]. all := (1 to: n) asList. b value\n"
    ],
    Tests = [fun circles_are_freed/0, fun large_value_goes_with_no_further_cell/0, fun cells_outlive_an_interrupt/0],
    [beamtalk_test_workspace:in_package([{"src/Knot.bt", Source}], Test) || Test <- Tests].

circles_are_freed() ->
    Knot = eval("Knot spawn"),
    beamtalk:send(Knot, 'keep:', [1000]),
    Send = fun(Selector) ->
        [beamtalk:send(Knot, Selector, [5]) || _ <- lists:seq(1, 1000)],
        eventually(fun() -> length(after_collection(Knot, dictionary)) < 200 end)
    end,
    lists:foreach(Send, ['own:', 'mutual:', 'listed:', 'long:', 'over:']).

large_value_goes_with_no_further_cell() ->
    Knot = eval("Knot spawn"),
    beamtalk:send(Knot, 'large:', [200000]),
    eventually(fun() -> after_collection(Knot, memory) < 200000 end).

after_collection(Knot, Item) ->
    Pid = beamtalk:send(Knot, pid, []),
    garbage_collect(Pid),
    beamtalk:send(Knot, 'fieldNames', []),
    element(2, process_info(Pid, Item)).

cells_outlive_an_interrupt() ->
    {ok, Session} = beamtalk_session:start(),
    Eval = fun(Source) -> map_get(result, beamtalk_session:eval(Session, Source)) end,
    Eval("next := [n := 0. [n := n + 1]] value. next value"),
    Eval("Knot >> run: block => block value"),
    ?assertMatch({error, _}, Eval("Erlang erlang exit: (Erlang erlang self) with: #kill")),
    ?assertEqual({ok, 2}, Eval("next value")),
    ?assertEqual({ok, 3}, Eval("Knot spawn run: next")).
