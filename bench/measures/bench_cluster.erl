%% @doc Calls, deploys and shared work on real nodes, each of one scheduler, on loopback and with an epmd of their own.
%% BENCH_NODES is how many take a deploy, and BENCH_DEPLOYS how many deploys run while nodes are killed.
-module(bench_cluster).
-behaviour(gen_server).

-export([run/0, calls/1, deploys/1, collect/0, load/0, wrong_answers/0]).
-export([init/1, handle_call/3, handle_cast/2]).

-import(beamtalk_test_nodes, [eval/2]).

-define(CALLS, 200).
-define(ECHO, "Actor subclass: Echo\n  echo: x => x\n  run: block => block value\n  class price => 0").
-define(WORK, "Cluster collect: (1 to: 64) with: [:n | (1 to: 2000000) inject: n into: [:sum :i | (sum + i) % 1009]]").

-spec run() -> [bench_runner:figure()].
run() ->
    Epmd = beamtalk_test_nodes:start_epmd(),
    Count = bench_runner:setting("BENCH_NODES", 8),
    First = start(0, Epmd),
    {ok, _} = eval(First, ?ECHO),
    Alone = on(First, collect, []),
    Second = join(First, 1, Epmd),
    Together = on(First, collect, []),
    [Plain, Call, WithBlock] = on(First, calls, [map_get(node, Second)]),
    [Multicall, Deploy] = on(First, deploys, [[map_get(node, Second)]]),
    Others = [Second | [join(First, Number, Epmd) || Number <- lists:seq(2, Count)]],
    [AllMulticall, AllDeploy] = on(First, deploys, [[Node || #{node := Node} <- Others]]),
    {Kept, Spare} = lists:split(min(3, Count), Others),
    lists:foreach(fun beamtalk_test_nodes:stop/1, Spare),
    Rounds = bench_runner:setting("BENCH_DEPLOYS", 1000),
    {Kills, Unnamed, Wrong} = storm(First, Kept, Epmd, Rounds),
    beamtalk_test_nodes:stop_epmd(Epmd),
    [
        figure("gen_server:call to another node", Plain / ?CALLS, "µs", none),
        figure("a remote call, against that", Call / Plain, "times", 1.5),
        figure("with a block that the node has seen", WithBlock / Plain, "times", 2),
        figure("deploying one method to 1 node", Deploy / 1000, "ms", none),
        figure("against erpc:multicall of the patch", Deploy / Multicall, "times", none),
        figure(io_lib:format("deploying one method to ~b nodes", [Count]), AllDeploy / 1000, "ms", none),
        figure("against erpc:multicall of the patch", AllDeploy / AllMulticall, "times", 3),
        figure("collect:with: on two nodes, against one", Alone / Together, "as fast", {at_least, 1.7}),
        figure(io_lib:format("nodes killed in ~b deploys under load", [Rounds]), Kills, "", none),
        figure("surviving nodes left different and not named", Unnamed, "", 0),
        figure("wrong answers", Wrong, "", 0)
    ].

figure(Name, Value, Unit, Target) -> #{name => Name, value => Value, unit => Unit, target => Target}.

start(Number, Epmd) ->
    Arguments = ["+S", "1", "-pa", filename:dirname(code:which(?MODULE))],
    beamtalk_test_nodes:start(list_to_atom("n" ++ integer_to_list(Number)), Epmd, #{args => Arguments}).

join(First, Number, Epmd) ->
    #{node := Name} = Node = start(Number, Epmd),
    {ok, _} = eval(First, ["(Cluster connect: #'", atom_to_list(Name), "') unwrap. Cluster deploy unwrap"]),
    Node.

on(#{peer := Peer}, Function, Args) -> peer:call(Peer, ?MODULE, Function, Args, infinity).

%%% On the first node

-spec collect() -> float().
collect() -> hd(bench_live:medians([fun(_) -> bench_live:eval(?WORK) end], 5)).

-spec calls(node()) -> [float()].
calls(Node) ->
    {ok, Server} = erpc:call(Node, gen_server, start, [?MODULE, none, []]),
    Echo = beamtalk:send(beamtalk:class('Echo'), 'spawnOn:', [Node]),
    Block = bench_live:eval("[6 * 7]"),
    Repeat = fun(Call) -> fun(_) -> [42 = Call() || _ <- lists:seq(1, ?CALLS)] end end,
    Calls = [
        fun() -> gen_server:call(Server, 42) end,
        fun() -> beamtalk:send(Echo, 'echo:', [42]) end,
        fun() -> beamtalk:send(Echo, 'run:', [Block]) end
    ],
    bench_live:medians(lists:map(Repeat, Calls), 50).

%% Each way patches this node and all the others.
-spec deploys([node()]) -> [float()].
deploys(Nodes) ->
    Multicall = fun(_) ->
        Patch = patch(erlang:unique_integer([positive])),
        bench_live:eval(Patch),
        [{ok, {ok, _}} = Answer || Answer <- erpc:multicall(Nodes, beamtalk, eval, [Patch])]
    end,
    Deploy = fun(_) ->
        bench_live:eval(patch(erlang:unique_integer([positive]))),
        #{isOk := true} = beamtalk_cluster:deploy()
    end,
    bench_live:medians([Multicall, Deploy], 50).

patch(Price) -> "Echo class >> price => " ++ integer_to_list(Price).

%%% Deploys while nodes die

storm(First, Others, Epmd, Rounds) ->
    _ = rand:seed(exsss, 1),
    {ok, _} = eval(First, patch(0)),
    {ok, _} = eval(First, "Cluster deploy unwrap"),
    ok = on(First, load, []),
    {Left, Kills, Unnamed} =
        lists:foldl(fun(Round, Acc) -> round(Round, First, Epmd, Acc) end, {Others, 0, 0}, lists:seq(1, Rounds)),
    Wrong = on(First, wrong_answers, []),
    lists:foreach(fun beamtalk_test_nodes:stop/1, [First | Left]),
    {Kills, Unnamed, Wrong}.

round(Round, First, Epmd, {Others, Kills, Unnamed}) ->
    Victims = [lists:nth(rand:uniform(length(Others)), Others) || rand:uniform(25) =:= 1],
    Delay = rand:uniform(8) - 1,
    Before = prices(Others -- Victims),
    {ok, _} = eval(First, patch(Round)),
    Killers = [
        spawn_monitor(fun() -> timer:sleep(Delay), peer:cast(Peer, erlang, halt, []) end)
     || #{peer := Peer} <- Victims
    ],
    {ok, Result} = eval(First, "Cluster deploy ifOk: [:taken | #ok] ifError: [:e | e kind]"),
    [receive {'DOWN', Monitor, process, _, _} -> ok end || {_, Monitor} <- Killers],
    Expected = case Result of deploy_failed -> Before; _ -> [Round || _ <- Before] end,
    Astray = length([Price || {Price, Other} <- lists:zip(prices(Others -- Victims), Expected), Price =/= Other]),
    [beamtalk_test_nodes:await(fun() -> not is_process_alive(Peer) end) || #{peer := Peer} <- Victims],
    Fresh = [join(First, 1000 + Round, Epmd) || _ <- Victims],
    {Fresh ++ (Others -- Victims), Kills + length(Victims), Unnamed + Astray}.

prices(Nodes) -> [Price || Node <- Nodes, {ok, Price} <- [eval(Node, "Echo price")]].

%% A node's price never falls, and is never above this one's. A node may be down, or too new to have the class.
-spec load() -> ok.
load() ->
    Block = bench_live:eval("[Echo price]"),
    true = register(?MODULE, spawn(fun() -> ask(Block, #{}, 0) end)),
    ok.

ask(Block, Seen, Wrong) ->
    Results = maps:to_list(beamtalk_cluster:runOnAll(Block)),
    Prices = maps:from_list([{Node, Price} || {Node, #{isOk := true, okValue := Price}} <- Results]),
    Newest = Block(),
    Faults =
        [Node || {Node, Price} <- maps:to_list(Prices), Price < maps:get(Node, Seen, 0) orelse Price > Newest] ++
            [
                Node
             || {Node, #{isOk := false, errReason := Error}} <- Results,
                not lists:member(beamtalk:send(Error, kind, []), [node_down, class_not_found])
            ],
    receive
        {report, Asker} -> Asker ! {wrong, Wrong + length(Faults)}
    after 1 ->
        ask(Block, Prices, Wrong + length(Faults))
    end.

-spec wrong_answers() -> non_neg_integer().
wrong_answers() ->
    ?MODULE ! {report, self()},
    receive
        {wrong, Count} -> Count
    end.

-spec init(none) -> {ok, none}.
init(none) -> {ok, none}.

-spec handle_call(Request, gen_server:from(), none) -> {reply, Request, none}.
handle_call(Request, _From, none) -> {reply, Request, none}.

-spec handle_cast(term(), none) -> {noreply, none}.
handle_cast(_Request, none) -> {noreply, none}.
