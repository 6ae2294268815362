%% @doc The primitive of SupervisionTree.
-module(beamtalk_supervision_tree_primitives).

-export([nodes/1]).
-compile({no_auto_import, [nodes/1]}).

-spec nodes(#{flatNodes := [beamtalk_process_navigation:tree_node()], _ => _}) ->
    [beamtalk_process_navigation:tree_node()].
nodes(#{flatNodes := Given}) ->
    Flat = [maps:remove('$nodes', Node) || Node <- Given],
    [Node#{'$nodes' => Flat} || Node <- Flat].
