%% @doc The class ClusterNode, which is a node's name and nothing more.
-module(beamtalk_cluster_node).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([new/1, name_of/2, default_timeout/0, timeout/2]).
-export([name/1, isConnected/1, onDown/2, run/2, run/3]).
-export_type([cluster_node/0]).

-define(CLASS, 'stdlib@ClusterNode').

-type cluster_node() :: #{?TAG := ?CLASS, name := node()}.

-spec new(node()) -> cluster_node().
new(Name) -> #{?TAG => ?CLASS, name => Name}.

%% @doc Of an argument, which is a node or its name.
-spec name_of(term(), beamtalk_argument:place()) -> node().
name_of(#{?TAG := ?CLASS, name := Name}, _Place) ->
    Name;
name_of(Name, Place) ->
    beamtalk_argument:is(symbol, Name) orelse beamtalk_argument:refuse("a ClusterNode or its name", Name, Place),
    Name.

-spec name(cluster_node()) -> node().
name(#{name := Name}) -> Name.

-spec isConnected(cluster_node()) -> boolean().
isConnected(#{name := Name}) -> lists:member(Name, nodes([this, connected])).

-spec onDown(cluster_node(), term()) -> ok.
onDown(Node, Block) when is_function(Block, 0) ->
    onDown(Node, fun(_Node) -> Block() end);
onDown(Node, Block) ->
    beamtalk_argument:check({block, 1}, Block, {?CLASS, 'onDown:'}),
    proc_lib:start(erlang, apply, [fun watch/2, [Node, Block]]).

watch(#{name := Name} = Node, Block) ->
    beamtalk_capacity:limit_heap(),
    ok = net_kernel:monitor_nodes(true, [{node_type, all}]),
    IsUp = isConnected(Node),
    proc_lib:init_ack(ok),
    _ = IsUp andalso await_down(Name),
    beamtalk_failure_log:attempt({stdlib, ?CLASS}, "The block of onDown:", fun() -> Block(Node) end).

await_down(Name) ->
    receive
        {nodedown, Name, _} -> net_kernel:monitor_nodes(false, [{node_type, all}]);
        _OtherNews -> await_down(Name)
    end.

-spec run(cluster_node(), term()) -> term().
run(Node, Block) -> run(Node, Block, default_timeout(), {?CLASS, 'run:'}).

-spec run(cluster_node(), term(), term()) -> term().
run(Node, Block, Time) -> run(Node, Block, Time, {?CLASS, 'run:timeout:'}).

run(#{name := Name}, Block, Time, Place) ->
    beamtalk_remote:run(Name, beamtalk_argument:check({block, 0}, Block, Place), timeout(Time, Place), Place).

%% @doc As for a call to an actor.
-spec default_timeout() -> pos_integer().
default_timeout() -> beamtalk_actor:default_timeout(?ACTOR('Actor', self())).

-spec timeout(term(), beamtalk_argument:place()) -> timeout().
timeout(infinity, _Place) -> infinity;
timeout(Time, Place) -> beamtalk_argument:milliseconds(Time, 0, Place).
