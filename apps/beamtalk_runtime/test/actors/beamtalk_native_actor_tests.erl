%% @doc Actors whose process is a hand-written server, which is this module.
-module(beamtalk_native_actor_tests).
-behaviour(gen_server).

-include_lib("eunit/include/eunit.hrl").
-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([start_link/1, init/1, handle_call/3, handle_cast/2, terminate/2]).

-import(beamtalk_test_workspace, [with_package/2, eval/1, error_kind/1, eventually/1]).

-define(FILES, [
    {"src/Locker.bt",
        "Actor subclass: Locker native: beamtalk_native_actor_tests\n"
        "  classState: opened = 0\n"
        "  class supervisionPolicy => #permanent\n"
        "  class open =>\n"
        "    self.opened := self.opened + 1\n"
        "    self spawnWith: #{#items => #(self.opened)}\n"
        "  initialize => self error: \"plays no part\"\n"
        "  store: item -> Nil => self delegate\n"
        "  items -> List => self delegate\n"
        "  reply: term -> Object => self delegate\n"
        "  ask: other -> Object => self delegate\n"
        "  hang -> Nil => self delegate\n"
        "  collapse -> Nil => self delegate\n"
        "  storeTwice: item => 2 timesRepeat: [self store: item]\n"
        "  hangInside => #(self hang)\n"
        "  share: n => self items size / n\n"},
    {"src/Porter.bt", "Actor subclass: Porter\n  visit: locker => locker ask: self\n  items => #()\n"},
    {"src/Cloakroom.bt",
        "Supervisor subclass: Cloakroom\n"
        "  class children => #(Locker supervisionSpec withName: #cloaks withArgs: #{#items => #(#hat)})\n"}
]).

native_test_() ->
    Tests = [
        fun starts_or_refuses/0,
        fun replies_are_not_converted/0,
        fun error_replies_are_raised/0,
        fun methods_with_a_body_work/0,
        fun time_limits_apply/0,
        fun cycle_is_detected/0,
        fun ends_like_any_actor/0,
        fun has_a_name/0,
        fun is_supervised/0
    ],
    RunAll = fun() -> lists:foreach(fun(Test) -> Test() end, Tests) end,
    beamtalk_test_log:quietly({timeout, 120, fun() -> with_package(?FILES, RunAll) end}).

starts_or_refuses() ->
    ?assertEqual([[], [1]], eval("#(Locker spawn items, Locker open items)")),
    [
        ?assertEqual(instantiation_error, error_kind(["Locker spawnWith: #{#start => #", How, "}"]))
     || How <- ["refuse", "ignore", "raise", "exit"]
    ],
    ?assertEqual(type_error, error_kind("Locker perform: #spawnWith: withArguments: #(3)")).

replies_are_not_converted() ->
    Replies = [{ok, {ok, 5}}, {ok, "text"}, ok, error, 17, {ok, 1, 2}],
    ?assertEqual([{ok, 5}, "text", ok, error, 17, {ok, 1, 2}], [reply(Reply) || Reply <- Replies]).

error_replies_are_raised() ->
    Own = beamtalk_error:new(locker_full, 'Locker', 'store:'),
    Raised = fun(Failure) ->
        try reply({error, Failure}) catch error:#{error := #beamtalk_error{kind = Kind}} -> Kind end
    end,
    ?assertEqual(
        [locker_full, locker_full, type_error, erlang_exit, erlang_throw, key_error, runtime_error],
        lists:map(Raised, [
            Own, beamtalk_exception:wrap(Own), {error, badarith, []}, {exit, out}, {throw, up, []}, {badkey, k}, jammed
        ])
    ).

methods_with_a_body_work() ->
    ?assertEqual([a, b, b, c, c], eval("l := Locker spawn. l store: #a! l storeTwice: #b! l storeTwice: #c. l items")),
    ?assertMatch(<<"Actor(Locker, ", _/binary>>, eval("l printString")),
    ?assertEqual([true, true, []], eval("#(l isKindOf: Actor, l respondsTo: #items, l fieldNames)")),
    Message = eval("[l share: 0] on: TypeError do: [:e | e message]"),
    ?assertEqual(<<"Locker>>share:: bad arithmetic operation">>, Message),
    ?assertEqual(does_not_understand, error_kind("l perform: #polish")).

time_limits_apply() ->
    eval("hasty := Locker spawn withTimeout: 1"),
    [?assertMatch(<<"No reply came within 1 ms", _/binary>>, hint(Send)) || Send <- ["hasty hang", "hasty hangInside"]].

cycle_is_detected() ->
    ?assertEqual(deadlock_detected, error_kind("Porter spawn visit: Locker spawn")),
    ?assertEqual([], eval("Locker spawn ask: Porter spawn")).

ends_like_any_actor() ->
    Locker = beamtalk:send(beamtalk:class('Locker'), 'spawnWith:', [#{mourner => self()}]),
    ?assertEqual(ok, beamtalk:send(Locker, stop, [])),
    ?assertEqual(normal, receive {terminated, Reason} -> Reason end),
    ?assertEqual(actor_dead, error_kind("Locker spawn collapse")),
    ?assertEqual([ok, false, ok], eval("l := Locker spawn. #(l kill, l isAlive, l stop)")),
    ?assertEqual([actor_dead, actor_dead], [error_kind("l items"), error_kind("l share: 1")]).

has_a_name() ->
    ?assertEqual([wardrobe, []], eval("l := (Locker spawnAs: #wardrobe) unwrap. #(l registeredName, l items)")),
    ?assertEqual([[x, x], true], eval("n := (Actor named: #wardrobe) unwrap. n storeTwice: #x. #(n items, n isAlive)")),
    ?assertEqual(name_registered, eval("(Locker spawnAs: #wardrobe) error kind")),
    ?assertEqual(true, eval("l unregister. (l registerAs: #closet) unwrap == l")).

is_supervised() ->
    eval("room := Cloakroom supervise unwrap. old := (room which: Locker) unwrap. old store: #coat. old stop"),
    eventually(fun() -> eval("(room which: Locker) unwrap notNil") end),
    ?assertEqual([[hat], [hat]], eval("#((room which: Locker) unwrap items, (Locker named: #cloaks) unwrap items)")),
    eval("room stop").

reply(Reply) -> beamtalk:send(beamtalk:send(beamtalk:class('Locker'), spawn, []), 'reply:', [Reply]).

hint(Send) -> eval(["[", Send, "] on: Error do: [:e | e hint]"]).

%%% The server

start_link(#{start := refuse}) -> {error, refused};
start_link(#{start := raise}) -> error(refused);
start_link(Config) -> gen_server:start_link(?MODULE, Config, []).

init(#{start := ignore}) -> ignore;
init(#{start := exit}) -> {stop, {shutdown, refused}};
init(Config) -> {ok, maps:merge(#{items => []}, Config)}.

handle_call({Selector, Args, Context}, From, State) when is_map(Context) ->
    beamtalk_actor:restore_propagated_ctx(Context),
    handle_call({Selector, Args}, From, State);
handle_call({'store:', [Item]}, _From, State) ->
    {reply, {ok, nil}, stored(Item, State)};
handle_call({items, []}, _From, #{items := Items} = State) ->
    {reply, {ok, Items}, State};
handle_call({'reply:', [Reply]}, _From, State) ->
    {reply, Reply, State};
handle_call({'ask:', [Other]}, _From, State) ->
    try
        {reply, {ok, beamtalk_actor:sync_send(beamtalk_actor:pid(Other), items, [])}, State}
    catch
        error:Exception -> {reply, {error, Exception}, State}
    end;
handle_call({hang, []}, _From, State) ->
    {noreply, State};
handle_call({collapse, []}, _From, State) ->
    {stop, normal, State}.

handle_cast({cast, 'store:', [Item], Context}, State) when is_map(Context) -> {noreply, stored(Item, State)}.

terminate(Reason, #{mourner := Mourner}) -> Mourner ! {terminated, Reason};
terminate(_Reason, _State) -> ok.

stored(Item, #{items := Items} = State) -> State#{items := Items ++ [Item]}.
