%% @doc Takes snapshots of supervision trees, as flat lists of SupervisionNodes.
-module(beamtalk_process_navigation).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([default/0, system/0, from/1]).
-export_type([tree_node/0]).

%% Beside its five fields, a node has `$details', and in a tree `$nodes', which are all the nodes of that tree.
-type tree_node() :: #{?TAG := 'stdlib@SupervisionNode', atom() => term()}.

-define(PATIENCE, 5000).
-define(MOST_CHILDREN, 200).

-spec default() -> [tree_node()].
default() -> forest([Pid || Pid <- named_supervisors(), beamtalk_supervisor:class_at(Pid) =/= none]).

-spec system() -> [tree_node()].
system() -> forest(named_supervisors()).

-spec from(term()) -> {ok, [tree_node()]} | {error, beamtalk_error:error()}.
from(#beamtalk_supervisor{pid = Pid}) ->
    from(Pid);
from(Pid) when is_pid(Pid) ->
    case beamtalk_actor_lifecycle:is_alive(Pid) of
        true -> {ok, forest([Pid])};
        false ->
            {error, beamtalk_error:new(stale_handle, 'stdlib@ProcessNavigation', 'from:', <<"The process has ended.">>)}
    end;
from(Other) ->
    {error, beamtalk_argument:mismatch("a supervisor or a Pid", Other, {'stdlib@ProcessNavigation', 'from:'})}.

named_supervisors() ->
    Pids = [Pid || Name <- registered(), Pid <- [whereis(Name)], is_pid(Pid)],
    lists:sort([Pid || Pid <- Pids, beamtalk_otp_process:supervisor_module(Pid) =/= none]).

%% Each supervisor is asked once. One that turns out to be below another is no root.
forest(Candidates) ->
    Children = lists:foldl(fun survey/2, #{}, Candidates),
    Below = maps:from_keys(lists:append(maps:values(Children)), true),
    lists:append([subtree(Pid, nil, Children) || Pid <- Candidates, not is_map_key(Pid, Below)]).

survey(Pid, Known) ->
    case is_pid(Pid) andalso not is_map_key(Pid, Known) andalso beamtalk_otp_process:supervisor_module(Pid) of
        {ok, _} ->
            Children = children(Pid),
            lists:foldl(fun survey/2, Known#{Pid => Children}, listed(Children));
        _ ->
            Known
    end.

%% In the order in which they were started.
children(Supervisor) ->
    try gen_server:call(Supervisor, which_children, ?PATIENCE) of
        [{undefined, _, _, _} | _] = Dynamic -> lists:sort([Child || {_, Child, _, _} <- Dynamic]);
        Static -> lists:reverse([Child || {_, Child, _, _} <- Static, Child =/= undefined])
    catch
        exit:_BusyOrEnded -> []
    end.

listed(Children) when length(Children) > ?MOST_CHILDREN -> [];
listed(Children) -> Children.

subtree(Process, Parent, Known) ->
    Children = maps:get(Process, Known, []),
    Details = #{parent => Parent, truncated => length(Children) > ?MOST_CHILDREN},
    Node = (described(Process, Details))#{childCount => length(lists:filter(fun is_pid/1, Children))},
    [Node | lists:append([subtree(Child, Process, maps:remove(Process, Known)) || Child <- listed(Children)])].

described(restarting, Details) ->
    tree_node(nil, nil, restarting, nil, Details);
described(Pid, Details) ->
    Name = beamtalk_otp_process:name(Pid),
    case {beamtalk_supervisor:class_at(Pid), beamtalk_actors:at(Pid), beamtalk_otp_process:supervisor_module(Pid)} of
        {{ok, Class, Settings}, _, _} ->
            tree_node(Pid, nil, beamtalkSupervisor, beamtalk_class:object(Class), maps:merge(Details, Settings));
        {_, {ok, #beamtalk_object{class = Class}}, _} ->
            tree_node(Pid, Name, beamtalkActor, beamtalk_class:object(Class), Details);
        {_, _, {ok, _}} ->
            tree_node(Pid, Name, otpSupervisor, nil, Details);
        _ ->
            tree_node(Pid, Name, otpProcess, nil, Details)
    end.

tree_node(Pid, Name, Kind, Class, Details) ->
    #{
        ?TAG => 'stdlib@SupervisionNode',
        pid => Pid,
        registeredName => Name,
        kind => Kind,
        behaviourClass => Class,
        '$details' => Details
    }.
