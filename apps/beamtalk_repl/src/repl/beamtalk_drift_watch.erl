%% @doc Tells a prompt's user when a node connects whose methods differ from this one's.
-module(beamtalk_drift_watch).

-export([start/1, catch_up/1]).

%% A node may connect before it has started Beamtalk, so it is asked again: so often, after so many milliseconds.
-define(ROUNDS, 30).
-define(PAUSE, 1000).

%% @doc It ends with the caller.
-spec start(beamtalk_repl_console:console()) -> pid().
start(Console) ->
    Owner = self(),
    spawn(fun() ->
        _ = monitor(process, Owner),
        ok = net_kernel:monitor_nodes(true),
        self() ! look,
        watch(Console, #{})
    end).

%% @doc Returns when it has told of the nodes that an input has connected.
-spec catch_up(pid()) -> ok.
catch_up(Watch) ->
    Monitor = monitor(process, Watch),
    Watch ! {catch_up, self(), Monitor},
    receive
        {Monitor, done} -> true = demonitor(Monitor, [flush]), ok;
        {'DOWN', Monitor, process, _, _} -> ok
    end.

watch(Console, Seen) ->
    receive
        {nodedown, Node} ->
            watch(Console, maps:remove(Node, Seen));
        {catch_up, From, Tag} ->
            Now = look(Console, Seen),
            From ! {Tag, done},
            watch(Console, Now);
        {again, Node, Rounds} ->
            _ = is_map_key(Node, Seen) andalso compare(Console, Node, Rounds),
            watch(Console, Seen);
        {'DOWN', _, process, _, _} ->
            ok;
        _LookOrNodeUp ->
            watch(Console, look(Console, Seen))
    end.

look(Console, Seen) ->
    New = [Node || Node <- nodes(), not is_map_key(Node, Seen)],
    lists:foreach(fun(Node) -> compare(Console, Node, ?ROUNDS) end, New),
    maps:merge(Seen, maps:from_keys(New, true)).

compare(Console, Node, Rounds) ->
    try beamtalk_drift:against([Node]) of
        [] -> ok;
        Entries -> beamtalk_repl_console:print(Console, stderr, beamtalk_cluster_reports:notice(Node, Entries))
    catch
        error:#{error := _} -> Rounds > 0 andalso erlang:send_after(?PAUSE, self(), {again, Node, Rounds - 1})
    end.
