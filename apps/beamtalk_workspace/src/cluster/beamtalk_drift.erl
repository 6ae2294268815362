%% @doc The methods whose source is not the same here and on other nodes.
-module(beamtalk_drift).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([against/1]).

-define(PLACE, {'stdlib@Cluster', drift}).

%% @doc A DriftEntry for each, in the order of their names. Raises if a node does not answer.
-spec against([node()]) -> [map()].
against([]) ->
    [];
against(Others) ->
    Nodes = [node() | Others],
    Digests = ask(Nodes, digests, []),
    Differs = fun(Class) -> length(lists:usort([maps:get(Class, Each, none) || Each <- Digests])) > 1 end,
    Sources = lists:zip(Nodes, ask(Nodes, of_classes, [lists:filter(Differs, keys(Digests))])),
    Versions = fun(Id) -> [{Node, maps:get(Id, Own, nil)} || {Node, Own} <- Sources] end,
    lists:flatmap(fun(Id) -> entry(Id, Versions(Id)) end, keys([Own || {_, Own} <- Sources])).

keys(Maps) -> lists:usort(lists:flatmap(fun maps:keys/1, Maps)).

ask(Nodes, Function, Args) ->
    lists:map(fun answer/1, beamtalk_node:ask_all(Nodes, beamtalk_method_sources, Function, Args)).

answer({ok, Answer}) -> Answer;
answer(Failure) -> beamtalk_node:fail(Failure, element(1, ?PLACE), element(2, ?PLACE)).

entry({Class, Side, Selector}, [{_, Own} | Others] = Versions) ->
    Differing = [Version || {_, Source} = Version <- Others, not beamtalk_method_text:is_same(Own, Source)],
    BySource = maps:groups_from_list(fun({_, Source}) -> Source end, fun({Node, _}) -> Node end, Differing),
    [
        #{
            ?TAG => 'stdlib@DriftEntry',
            className => beamtalk_class_name:shown(Class),
            side => Side,
            selector => Selector,
            sources => maps:from_list(Versions),
            nodes => [Node || {Node, _} <- Differing],
            diff => iolist_to_binary(
                [diff(Own, Source, Nodes) || {Source, Nodes} <- lists:keysort(2, maps:to_list(BySource))]
            )
        }
     || Differing =/= []
    ].

diff(Own, Theirs, Nodes) ->
    ["--- ", label([node()], Own), "\n+++ ", label(Nodes, Theirs), "\n", beamtalk_method_text:diff(Own, Theirs)].

label(Nodes, Source) ->
    [lists:join(", ", lists:map(fun atom_to_binary/1, Nodes)) | [" (no such method)" || Source =:= nil]].
