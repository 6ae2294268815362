%% @doc A pooled module stays for as long as something can reach its code, and then its name is used again.
-module(beamtalk_code_tests).

-include_lib("eunit/include/eunit.hrl").

%% Longer than the pool waits before it purges.
-define(GRACE, 500).

pool_test_() ->
    Start = fun() -> {ok, _} = application:ensure_all_started(beamtalk_runtime) end,
    Tests = [
        fun unused_module_is_purged_and_its_name_lent_again/0,
        fun hold_keeps_a_module/0,
        fun lease_on_a_reloaded_class_ends_that_on_the_old_one/0,
        fun lease_keeps_a_fun_working/0,
        fun running_code_is_left_alone_and_can_still_make_funs/0,
        fun killed_borrower_gives_the_name_back/0,
        fun pool_that_is_started_again_keeps_its_books/0,
        fun other_modules_need_no_hold/0
    ],
    {setup, Start, [{timeout, 60, Test} || Test <- Tests]}.

with_module(Use) ->
    {ok, Result} = beamtalk_code:with_loaded(cerl:c_module(cerl:c_atom(any), [], []), fun assemble/1, Use),
    Result.

assemble(Forms) ->
    Module = cerl:concrete(cerl:module_name(Forms)),
    Source = [
        io_lib:format("-module('~s').", [Module]),
        "-export([block/0, wait/1, body/1]).",
        io_lib:format(
            "block() -> beamtalk_block:new(0, fun '~s':body/1, {0, beamtalk_code:lease('~s')}).", [Module, Module]
        ),
        "body({0, Lease}) -> is_reference(Lease).",
        "wait(Test) -> Test ! waiting, receive go -> Test ! {made, block()} end."
    ],
    Parse = fun(Text) -> element(2, erl_parse:parse_form(element(2, erl_scan:string(lists:flatten(Text))))) end,
    {ok, Module, Beam} = compile:forms(lists:map(Parse, Source)),
    {ok, Beam}.

is_gone(Module) ->
    _ = [garbage_collect(Pid) || Pid <- processes()],
    not erlang:module_loaded(Module) andalso not erlang:check_old_code(Module).

assert_stays(Module) ->
    _ = is_gone(Module),
    timer:sleep(?GRACE),
    ?assertNot(is_gone(Module)).

await_gone(Module) -> is_gone(Module) orelse timer:sleep(?GRACE div 5) =:= ok andalso await_gone(Module).

unused_module_is_purged_and_its_name_lent_again() ->
    Module = with_module(fun(Name) -> Name end),
    await_gone(Module),
    ?assert(is_lent_among(Module, 2000)).

is_lent_among(_Module, 0) -> false;
is_lent_among(Module, Count) ->
    with_module(fun(Lent) -> Lent =:= Module orelse is_lent_among(Module, Count - 1) end).

lease_on_a_reloaded_class_ends_that_on_the_old_one() ->
    Large = cerl:c_module(cerl:c_atom(any), [cerl:c_fname(method, Arity) || Arity <- lists:seq(1, 200)], []),
    Lease = fun(Module) -> beamtalk_code:let_go(beamtalk_code:lease(Module)), Module end,
    [{ok, Old}, {ok, New}] = [beamtalk_code:with_loaded(Large, fun assemble/1, Lease) || _ <- [old, new]],
    await_gone(Old),
    ?assert(erlang:module_loaded(New)).

hold_keeps_a_module() ->
    Module = with_module(fun(Name) ->
        put(kept, beamtalk_code:hold(Name)),
        Name
    end),
    assert_stays(Module),
    ?assert(erlang:module_loaded(Module)),
    erase(kept),
    await_gone(Module).

%% Another process makes the fun and ends, so the fun's own lease is the only one.
lease_keeps_a_fun_working() ->
    Module = with_module(fun(Name) ->
        put(kept, erpc:call(node(), Name, block, [], 5000)),
        Name
    end),
    assert_stays(Module),
    ?assert((erase(kept))()),
    await_gone(Module).

running_code_is_left_alone_and_can_still_make_funs() ->
    Test = self(),
    {Module, Runner} = with_module(fun(Name) ->
        Pid = spawn_link(Name, wait, [Test]),
        receive waiting -> {Name, Pid} end
    end),
    assert_stays(Module),
    Runner ! go,
    receive {made, Block} -> put(kept, Block) end,
    assert_stays(Module),
    ?assert((erase(kept))()),
    await_gone(Module).

killed_borrower_gives_the_name_back() ->
    Test = self(),
    Borrow = fun(Name) ->
        Test ! {loaded, Name},
        exit(self(), kill)
    end,
    spawn(fun() -> with_module(Borrow) end),
    ?assert(await_gone(receive {loaded, Module} -> Module end)).

pool_that_is_started_again_keeps_its_books() ->
    with_module(fun(First) ->
        put(kept, beamtalk_code:hold(First)),
        Pool = whereis(beamtalk_code),
        exit(Pool, kill),
        await_other_pool(Pool),
        ?assertNotEqual(First, with_module(fun(Second) -> Second end)),
        put(first, First)
    end),
    assert_stays(get(first)),
    erase(kept),
    await_gone(erase(first)).

await_other_pool(Old) ->
    lists:member(whereis(beamtalk_code), [Old, undefined]) andalso timer:sleep(1) =:= ok andalso await_other_pool(Old).

other_modules_need_no_hold() -> ?assertEqual({none, none}, {beamtalk_code:hold(lists), beamtalk_code:lease(lists)}).

a_purge_does_not_hang_the_loading_of_a_nif_test_() ->
    {timeout, 60, fun() ->
        Compile = fun(Module, Attributes) ->
            Function = {function, 1, start, 0, [{clause, 1, [], [], [{atom, 1, ok}]}]},
            Head = [{attribute, 1, module, Module}, {attribute, 1, export, [{start, 0}]}],
            {ok, Module, Beam} = compile:forms(Head ++ Attributes ++ [Function]),
            Beam
        end,
        Plain = Compile(beamtalk_purged, []),
        Hooked = Compile(beamtalk_hooked, [{attribute, 1, on_load, {start, 0}}]),
        Purger = spawn(fun Again() ->
            {module, _} = erlang:load_module(beamtalk_purged, Plain),
            true = beamtalk_code:purge_if_unused(beamtalk_purged),
            Again()
        end),
        Loaded = [code:load_binary(beamtalk_hooked, "", Hooked) || _ <- lists:seq(1, 50)],
        ?assert(is_process_alive(Purger)),
        exit(Purger, kill),
        ?assertEqual([{module, beamtalk_hooked}], lists:usort(Loaded))
    end}.
