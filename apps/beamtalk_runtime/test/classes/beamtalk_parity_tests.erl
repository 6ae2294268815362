%% @doc A class method behaves the same however it came to be: from a file, a patch, a ClassBuilder or an Erlang fun.
-module(beamtalk_parity_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [eval/1, error_kind/1]).

-define(BASE, "Object subclass: Mint\n  classState: issued = 0\n  class issue => self.issued := self.issued + 1\n").
-define(HEADER, "Mint subclass: Press\n  classState: runs = 0\n").

methods() ->
    [
        {run, "self.runs := self.runs + 1"},
        {issue, "super issue * 100"},
        {twice, "self run. self run. self.runs"},
        {sample, "self new"},
        {jam, "self.runs := 99. self error: \"jammed\""},
        {oops, "super nope"}
    ].

parity_test_() ->
    [
        {lists:concat([name(Check), ", ", name(Install)]), {timeout, 60, fun() -> with_press(Install, Check) end}}
     || Install <- [fun from_file/0, fun patched/0, fun compiled/0, fun built/0, fun from_erlang/0],
        Check <- [
            fun class_variables_accumulate/0,
            fun super_starts_above_the_defining_class/0,
            fun self_sends_share_the_variables/0,
            fun subclass_inherits_with_its_own_variables/0,
            fun failure_undoes_writes/0
        ]
    ].

name(Fun) -> element(2, erlang:fun_info(Fun, name)).

with_press(Install, Check) ->
    beamtalk_test_workspace:with_package([{"src/Mint.bt", ?BASE}], fun() ->
        Install(),
        Check()
    end).

%%% Ways to install

from_file() ->
    Members = [io_lib:format("  class ~s => ~s~n", [Selector, Body]) || {Selector, Body} <- methods()],
    beamtalk_test_workspace:write("src/Press.bt", [?HEADER | Members]),
    {ok, _} = beamtalk:load(beamtalk_test_workspace:path("src/Press.bt")).

patched() ->
    eval(?HEADER),
    [eval(io_lib:format("Press class >> ~s => ~s", [Selector, Body])) || {Selector, Body} <- methods()].

compiled() ->
    eval(?HEADER),
    Side = eval("Press class"),
    [beamtalk:send(Side, 'compile:source:', [Selector, list_to_binary(Body)]) || {Selector, Body} <- methods()].

built() ->
    Entries = [io_lib:format("#~s => [:self | ~s]", [Selector, Body]) || {Selector, Body} <- methods()],
    Blocks = lists:join(", ", Entries),
    eval(["Mint classBuilder name: #Press; classVars: #{#runs => 0}; classMethods: #{", Blocks, "}; register"]).

from_erlang() ->
    eval(?HEADER),
    Super = fun(Class, Selector) -> beamtalk_dispatch:send(Class, Selector, [], {above, 'Press class'}) end,
    Funs = #{
        run => fun(_, #{runs := Runs} = Variables) -> {class_var_result, Runs + 1, Variables#{runs := Runs + 1}} end,
        issue => fun(Class, _) -> Super(Class, issue) * 100 end,
        twice => fun(Class, _) -> lists:last([beamtalk:send(Class, run, []) || _ <- [1, 2]]) end,
        sample => fun(Class, _) -> beamtalk:send(Class, new, []) end,
        jam => fun(Class, _) -> beamtalk:send(Class, 'error:', [beamtalk:send(Class, run, [])]) end,
        oops => fun(Class, _) -> Super(Class, nope) end
    },
    Pid = beamtalk:class_pid('Press'),
    [ok = beamtalk_object_class:put_class_method(Pid, Selector, Fun, "") || {Selector, Fun} <- maps:to_list(Funs)].

%%% What must hold

class_variables_accumulate() -> ?assertEqual([1, 2], eval("#(Press run, Press run)")).

super_starts_above_the_defining_class() ->
    ?assertEqual([100, 200, 1], eval("#(Press issue, Press issue, Mint issue)")),
    ?assertEqual(does_not_understand, error_kind("Press oops")).

self_sends_share_the_variables() ->
    ?assertEqual([2, 3], eval("#(Press twice, Press run)")),
    ?assertEqual('Press', eval("Press sample class name")).

subclass_inherits_with_its_own_variables() ->
    eval("Press subclass: HandPress\n  class run => super run + 10\n"),
    ?assertEqual([1, 11, 100], eval("#(Press run, HandPress run, HandPress issue)")),
    ?assertEqual('HandPress', eval("HandPress sample class name")),
    eval("HandPress twice"),
    ?assertEqual([14, 2], eval("#(HandPress run, Press run)")).

failure_undoes_writes() ->
    ?assertEqual(user_error, error_kind("Press jam")),
    ?assertEqual(1, eval("Press run")).
