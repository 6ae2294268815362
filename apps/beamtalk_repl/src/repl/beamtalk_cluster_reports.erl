%% @doc What `:nodes', `:deploy' and `:drift' print.
-module(beamtalk_cluster_reports).

-export([nodes/0, deploy/1, drift/0, notice/2]).

-compile({no_auto_import, [nodes/0]}).

-spec nodes() -> binary().
nodes() ->
    Here =
        [atom_to_binary(node()), " (this node", [", which has no name: start it with --name" || not is_alive()], ")"],
    beamtalk_repl_reports:listing([Here | lists:map(fun atom_to_binary/1, beamtalk_cluster:peers())], "").

%% @doc To the nodes of these names, or to all.
-spec deploy([binary()]) -> binary().
deploy(Names) ->
    Nodes = case Names of [] -> beamtalk_cluster:peers(); _ -> lists:map(fun binary_to_atom/1, Names) end,
    case beamtalk_cluster:deployTo(Nodes) of
        #{isOk := true, okValue := Taken} ->
            Lines = [[atom_to_binary(Node), taken(Changes)] || {Node, Changes} <- lists:sort(maps:to_list(Taken))],
            beamtalk_repl_reports:listing(Lines, "No other node is connected.");
        #{errReason := Exception} ->
            beamtalk_exception:raise(Exception)
    end.

taken([]) -> " is up to date";
taken(Changes) -> [" took ", lists:join(", ", Changes)].

-spec drift() -> binary().
drift() ->
    Entries = [
        [beamtalk_print:string(Entry), "\n", string:trim(Diff, trailing)]
     || #{diff := Diff} = Entry <- beamtalk_cluster:drift()
    ],
    beamtalk_repl_reports:listing(Entries, "No drift: no method differs between the nodes.").

-spec notice(node(), Entries :: [map(), ...]) -> unicode:chardata().
notice(Node, Entries) ->
    Count = case Entries of [_] -> "1 method differs"; _ -> [integer_to_list(length(Entries)), " methods differ"] end,
    [<<"⚠ "/utf8>>, atom_to_binary(Node), " has connected, and ", Count, " from this node. :drift shows how."].
