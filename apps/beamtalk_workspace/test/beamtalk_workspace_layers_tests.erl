%% @doc The workspace's modules call each other in one direction.
-module(beamtalk_workspace_layers_tests).

-include_lib("eunit/include/eunit.hrl").

-define(LAYERS, ["log", "live", "history", "cluster", "sessions", "natives"]).

%% Each module with its folder.
folders() ->
    Files = filelib:wildcard("apps/beamtalk_workspace/src/**/*.erl"),
    maps:from_list([
        {list_to_atom(filename:basename(File, ".erl")), filename:basename(filename:dirname(File))}
     || File <- Files
    ]).

calls(Folders) ->
    [
        {Caller, Callee}
     || Caller <- maps:keys(Folders),
        {ok, {_, [{imports, Imports}]}} <- [beam_lib:chunks(beam(Caller), [imports])],
        Callee <- lists:usort([Module || {Module, _, _} <- Imports]),
        Callee =/= Caller andalso is_map_key(Callee, Folders)
    ].

beam(Module) -> element(2, code:get_object_code(Module)).

no_layer_calls_a_later_one_test() ->
    Folders = folders(),
    Ranks = maps:from_list([{Layer, Rank} || {Rank, Layer} <- lists:enumerate(?LAYERS)]),
    Rank = fun(Module) -> maps:find(map_get(Module, Folders), Ranks) end,
    Ranked = [{Call, A, B} || {From, To} = Call <- calls(Folders), {ok, A} <- [Rank(From)], {ok, B} <- [Rank(To)]],
    ?assertNotEqual([], Ranked),
    ?assertEqual([], [Call || {Call, A, B} <- Ranked, A < B]).

no_modules_form_a_cycle_test() ->
    {Folders, Graph} = {folders(), digraph:new()},
    [digraph:add_vertex(Graph, Module) || Module <- maps:keys(Folders)],
    [digraph:add_edge(Graph, From, To) || {From, To} <- calls(Folders)],
    ?assertEqual([], digraph_utils:cyclic_strong_components(Graph)).
