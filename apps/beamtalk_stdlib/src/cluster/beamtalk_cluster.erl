%% @doc The class Cluster: the nodes, and the names that hold across them.
-module(beamtalk_cluster).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([connect/1, here/0, nodes/0, nodeOf/1, runOnAll/1, runOnAll/2, collectList/2]).
-export([register/2, unregister/1, named/1, group/1, deploy/0, deployTo/1, drift/0]).
-export([peers/0, is_running/0, check_actor/2, actor_at/2]).

-compile({no_auto_import, [nodes/0, register/2, unregister/1]}).

-type result() :: beamtalk_result:result().
-type cluster_node() :: beamtalk_cluster_node:cluster_node().

-define(CLASS, 'stdlib@Cluster').
%% `global' learns a moment later than others that a name's holder has ended.
-define(REGISTER_ROUNDS, 200).

-spec connect(term()) -> result().
connect(Name) ->
    Place = {?CLASS, 'connect:'},
    beamtalk_argument:check(symbol, Name, Place),
    case {erlang:is_alive(), Name =:= node() orelse has_host(Name) andalso net_kernel:connect_node(Name) =:= true} of
        {_, true} ->
            joined(Name, beamtalk_node:ask(Name, ?MODULE, is_running, []));
        {true, false} ->
            unreachable(
                Name,
                "A name is like shop@127.0.0.1. "
                "Is it running, with the same cookie, and as long or short a host as ours?"
            );
        {false, false} ->
            unreachable(Name, "This node has no name. Start it with --name.")
    end.

has_host(Name) -> lists:member($@, atom_to_list(Name)).

joined(Name, {ok, true}) ->
    _ = silent_nodes() =:= [] andalso global:sync(),
    beamtalk_result:ok(beamtalk_cluster_node:new(Name));
joined(_Name, {silent, _} = Failure) ->
    beamtalk_result:failure(beamtalk_node:error(Failure, ?CLASS, 'connect:'));
joined(Name, _NotRunning) ->
    unreachable(Name, "It is up, but does not run Beamtalk.").

%% `global' waits for every node, and for a frozen one until the VM gives it up.
silent_nodes() -> [Failure || {silent, _} = Failure <- beamtalk_node:ask_all(erlang:nodes(), erlang, node, [])].

unreachable(Name, Hint) ->
    beamtalk_result:failure(beamtalk_error:with_hint(beamtalk_node:error({node_down, Name}, ?CLASS, 'connect:'), Hint)).

-spec is_running() -> boolean().
is_running() -> whereis(beamtalk_stdlib_sup) =/= undefined.

-spec here() -> cluster_node().
here() -> beamtalk_cluster_node:new(node()).

-spec nodes() -> [cluster_node()].
nodes() -> lists:map(fun beamtalk_cluster_node:new/1, peers()).

%% @doc The names of the same. Only a node that has not yet made itself known is asked, and one that is silent
%% counts, or a deploy would pass it over.
-spec peers() -> [node()].
peers() ->
    Connected = erlang:nodes(),
    Unknown = Connected -- beamtalk_group:nodes(),
    Answers = lists:zip(Unknown, beamtalk_node:ask_all(Unknown, ?MODULE, is_running, [])),
    lists:sort(Connected -- [Node || {Node, Answer} <- Answers, Answer =/= {ok, true}, Answer =/= {silent, Node}]).

-spec nodeOf(term()) -> cluster_node().
nodeOf(#beamtalk_supervisor{pid = Pid}) ->
    nodeOf(Pid);
nodeOf(Pid) when is_pid(Pid) ->
    beamtalk_cluster_node:new(node(Pid));
nodeOf(#{?TAG := 'TimeoutProxy', target := Target}) ->
    nodeOf(Target);
nodeOf(Actor) ->
    #beamtalk_object{address = Address} = check_actor(Actor, {?CLASS, 'nodeOf:'}),
    case beamtalk_address:node_of(Address) of
        {ok, Node} -> beamtalk_cluster_node:new(Node);
        vacant -> nodeOf(beamtalk_actor:live_pid(Actor, 'nodeOf:'))
    end.

-spec check_actor(term(), beamtalk_argument:place()) -> beamtalk_actor:actor().
check_actor(Actor, _Place) when ?IS_ACTOR(Actor) -> Actor;
check_actor(Other, Place) -> beamtalk_argument:refuse("an actor", Other, Place).

%%% Work

-spec runOnAll(term()) -> #{node() => result()}.
runOnAll(Block) -> run_on_all(Block, beamtalk_cluster_node:default_timeout(), {?CLASS, 'runOnAll:'}).

-spec runOnAll(term(), term()) -> #{node() => result()}.
runOnAll(Block, Time) -> run_on_all(Block, Time, {?CLASS, 'runOnAll:timeout:'}).

run_on_all(Block, Time, Place) ->
    beamtalk_argument:check({block, 0}, Block, Place),
    Timeout = beamtalk_cluster_node:timeout(Time, Place),
    Nodes = [node() | peers()],
    Runs = [fun() -> beamtalk_remote:run(Node, Block, Timeout, Place) end || Node <- Nodes],
    maps:from_list(lists:zip(Nodes, beamtalk_parallel:all(Runs))).

-spec collectList([term()], term()) -> [term()].
collectList(Items, Block) ->
    beamtalk_argument:check({block, 1}, Block, {?CLASS, 'collect:with:'}),
    beamtalk_spread:collect(Items, Block, [node() | peers()]).

%%% Names

-spec register(term(), term()) -> result().
register(Actor, Name) ->
    Place = {?CLASS, 'register:as:'},
    check_actor(Actor, Place),
    beamtalk_argument:check(symbol, Name, Place),
    Silent = silent_nodes(),
    case Silent =:= [] andalso claim(beamtalk_actor:pid(Actor), Name, ?REGISTER_ROUNDS) of
        false -> beamtalk_result:failure(beamtalk_node:error(hd(Silent), ?CLASS, 'register:as:'));
        ok -> beamtalk_result:ok(Actor#beamtalk_object{address = beamtalk_address:global(Name)});
        dead -> refusal(actor_dead, 'register:as:', "The actor has ended.", []);
        taken ->
            refusal(name_registered, 'register:as:', "Another process in the cluster is registered as '~ts'.", [Name]);
        {named, Own} -> refusal(type_error, 'register:as:', "The actor is already registered as '~ts'.", [Own])
    end.

%% When two halves of a cluster meet with the same name, one actor loses it. `global' would by default kill that one.
claim(Pid, Name, Rounds) ->
    IsAlive = fun(Each) -> is_pid(Each) andalso beamtalk_actor_lifecycle:is_alive(Each) end,
    Own = [Each || Each <- global:registered_names(), global:whereis_name(Each) =:= Pid],
    case {IsAlive(Pid), Own} of
        {false, _} ->
            dead;
        {true, [Name]} ->
            ok;
        {true, [Other | _]} ->
            {named, Other};
        {true, []} ->
            case global:register_name(Name, Pid, fun global:random_notify_name/3) of
                yes -> ok;
                no -> claim_again(Pid, Name, IsAlive(global:whereis_name(Name)), Rounds)
            end
    end.

claim_again(_Pid, _Name, IsHeld, Rounds) when IsHeld; Rounds =:= 0 ->
    taken;
claim_again(Pid, Name, false, Rounds) ->
    timer:sleep(5),
    claim(Pid, Name, Rounds - 1).

-spec unregister(term()) -> ok.
unregister(Name) ->
    beamtalk_argument:check(symbol, Name, {?CLASS, 'unregister:'}),
    _ = [beamtalk_node:fail(Failure, ?CLASS, 'unregister:') || Failure <- silent_nodes()],
    _ = global:unregister_name(Name),
    ok.

-spec named(term()) -> result().
named(Name) ->
    Holder = global:whereis_name(beamtalk_argument:check(symbol, Name, {?CLASS, 'named:'})),
    case is_pid(Holder) andalso actor_at(Holder, {?CLASS, 'named:'}) of
        {ok, Actor} -> beamtalk_result:ok(Actor#beamtalk_object{address = beamtalk_address:global(Name)});
        no_actor -> refusal(wrong_class, 'named:', "The process registered as '~ts' is not an actor.", [Name]);
        {error, Error} -> beamtalk_result:failure(Error);
        _Vacant -> refusal(name_not_registered, 'named:', "No process in the cluster is registered as '~ts'.", [Name])
    end.

%% @doc The actor that a process on any node is.
-spec actor_at(pid(), beamtalk_argument:place()) ->
    {ok, beamtalk_actor:actor()} | no_actor | dead | {error, beamtalk_error:error()}.
actor_at(Pid, {Class, Selector}) ->
    case beamtalk_node:ask(node(Pid), beamtalk_actors, at, [Pid]) of
        {ok, {ok, Actor}} ->
            {ok, Actor};
        {ok, error} ->
            case beamtalk_actor_lifecycle:is_alive(Pid) of
                true -> no_actor;
                false -> dead
            end;
        Failure ->
            {error, beamtalk_node:error(Failure, Class, Selector)}
    end.

refusal(Kind, Selector, Format, Values) ->
    beamtalk_result:failure(beamtalk_error:new(Kind, ?CLASS, Selector, io_lib:format(Format, Values))).

-spec group(term()) -> beamtalk_group:group().
group(Name) -> beamtalk_group:new(beamtalk_argument:check(symbol, Name, {?CLASS, 'group:'})).

%%% Code

-spec deploy() -> result().
deploy() -> beamtalk_workspace_api:deploy(peers()).

-spec deployTo(term()) -> result().
deployTo(Nodes) when is_list(Nodes) ->
    Names = [beamtalk_cluster_node:name_of(Node, {?CLASS, 'deployTo:'}) || Node <- Nodes],
    beamtalk_workspace_api:deploy(lists:usort(Names) -- [node()]);
deployTo(Node) ->
    deployTo([Node]).

-spec drift() -> [map()].
drift() -> beamtalk_workspace_api:drift(peers()).
