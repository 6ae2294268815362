%% @doc The primitives of SupervisionNode.
-module(beamtalk_supervision_node_primitives).

-export([children/1, parent/1, parentPid/1, truncated/1, strategy/1, restartIntensity/1, status/1]).

-type tree_node() :: beamtalk_process_navigation:tree_node().

-define(PATIENCE, 2000).

-spec children(tree_node()) -> [tree_node()].
children(#{pid := Pid} = Node) -> relatives(Node, fun(Each) -> Pid =/= nil andalso parentPid(Each) =:= Pid end).

-spec parent(tree_node()) -> tree_node() | nil.
parent(Node) -> hd(relatives(Node, fun(#{pid := Pid}) -> Pid =/= nil andalso Pid =:= parentPid(Node) end) ++ [nil]).

relatives(#{'$nodes' := All}, IsRelative) -> [Each#{'$nodes' => All} || Each <- All, IsRelative(Each)];
relatives(#{}, _IsRelative) -> [].

-spec parentPid(tree_node()) -> pid() | nil.
parentPid(Node) -> detail(Node, parent, nil).

-spec truncated(tree_node()) -> boolean().
truncated(Node) -> detail(Node, truncated, false).

-spec strategy(tree_node()) -> atom().
strategy(Node) -> detail(Node, strategy, nil).

-spec restartIntensity(tree_node()) -> map() | nil.
restartIntensity(Node) -> detail(Node, intensity, nil).

detail(Node, Key, Default) -> maps:get(Key, maps:get('$details', Node, #{}), Default).

-spec status(tree_node()) -> #{module := module(), sysState := running | suspended} | nil.
status(#{pid := Pid}) ->
    try is_pid(Pid) andalso beamtalk_otp_process:is_server(Pid) andalso sys:get_status(Pid, ?PATIENCE) of
        {status, _, {module, Module}, [_Dictionary, State | _]} -> #{module => Module, sysState => State};
        false -> nil
    catch
        exit:_BusyOrEnded -> nil
    end.
