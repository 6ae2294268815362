%% @doc `Cluster collect:with:': each core of each node takes the next share of the items when it has done its last.
-module(beamtalk_spread).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([collect/3]).

%% More shares even out items and nodes of unequal speed, and fewer save messages.
-define(SHARES_PER_CORE, 16).

%% @doc The first node is this one. If the block fails, no more is begun, and the earliest item's error is raised.
-spec collect([term()], fun((term()) -> term()), [node(), ...]) -> [term()].
collect([], _Block, _Nodes) ->
    [];
collect(Items, Block, Nodes) ->
    Counts = lists:zip(Nodes, beamtalk_node:ask_all(Nodes, erlang, system_info, [schedulers_online])),
    Cores =
        [Node || {_, Node} <- lists:sort([{Core, Node} || {Node, {ok, Count}} <- Counts, Core <- lists:seq(1, Count)])],
    Shares =
        lists:enumerate(shares(Items, length(Items), max(1, length(Items) div (?SHARES_PER_CORE * length(Cores))))),
    lists:flatmap(fun({_, Outcome}) -> value(Outcome) end, lists:keysort(1, finish(Shares, Block, Cores))).

shares(Items, Count, Size) when Count =< Size ->
    [Items];
shares(Items, Count, Size) ->
    {Share, Rest} = lists:split(Size, Items),
    [Share | shares(Rest, Count - Size, Size)].

value(Answer) -> beamtalk_reply:value(Answer, 'stdlib@Cluster', 'collect:with:', infinity).

%% The shares of a node that is lost go into another round, without that node.
finish([], _Block, _Cores) ->
    [];
finish(Shares, Block, Cores) ->
    {Lost, Done} = lists:partition(fun({_, Answer}) -> is_lost(Answer) end, round(Shares, Block, Cores)),
    case lists:all(fun({_, Answer}) -> is_success(Answer) end, Done) of
        true ->
            Gone = [Node || {_, {node_down, Node}} <- Lost],
            Left = maps:to_list(maps:without([Index || {Index, _} <- Done], maps:from_list(Shares))),
            Done ++ finish(Left, Block, [Node || Node <- Cores, not lists:member(Node, Gone)]);
        false ->
            Done
    end.

is_lost({node_down, _}) -> true;
is_lost(_Answer) -> false.

is_success({reply, {ok, _}}) -> true;
is_success(_Answer) -> false.

%% The shares lie in a table, or each helper would get a copy of them all.
round(Shares, Block, Cores) ->
    Table = ets:new(?MODULE, [public]),
    try
        true = ets:insert(Table, [{next, 0} | lists:enumerate(Shares)]),
        Helpers = [fun() -> work(Table, Block, Node) end || Node <- lists:sublist(Cores, length(Shares))],
        lists:flatmap(fun answers/1, beamtalk_parallel:all(Helpers))
    after
        ets:delete(Table)
    end.

answers(#{?TAG := 'Result', isOk := true, okValue := Answers}) -> Answers;
answers(#{errReason := Exception}) -> erlang:error(Exception).

work(Table, Block, Node) ->
    case ets:take(Table, ets:update_counter(Table, next, 1)) of
        [] ->
            [];
        [{_, {Index, Items}}] ->
            Answer = beamtalk_remote:call(Node, beamtalk_block:bound(fun lists:map/2, [Block, Items]), infinity),
            case {is_success(Answer), is_lost(Answer)} of
                {true, _} -> [{Index, Answer} | work(Table, Block, Node)];
                {_, true} -> [{Index, Answer}];
                _ -> give_up(Table, {Index, Answer})
            end
    end.

give_up(Table, Failure) ->
    true = ets:insert(Table, {next, 1 bsl 58}),
    [Failure].
