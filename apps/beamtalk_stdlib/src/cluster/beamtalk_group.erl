%% @doc The class ClusterGroup, over a `pg' scope of our own, which leaves the default one to the host.
-module(beamtalk_group).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([start_link/0, nodes/0, new/1]).
-export([name/1, join/2, leave/2, members/1]).
-export([change/3, await/3, actors/1]).
-export_type([group/0]).

-compile({no_auto_import, [nodes/0]}).

-define(CLASS, 'stdlib@ClusterGroup').
%% The `pg' of OTP 25 cannot share a scope with that of the newest, so each release has a scope, and others are asked.
-define(SCOPE, list_to_atom("beamtalk_otp_" ++ erlang:system_info(otp_release))).
%% Each node's scope is itself a member of this group, which no Symbol names.
-define(NODES, {?MODULE, nodes}).
%% How many milliseconds another node is given to learn of a change.
-define(SPREAD, 500).

-type group() :: #{?TAG := ?CLASS, name := atom()}.

-spec start_link() -> {ok, pid()}.
start_link() ->
    {ok, Scope} = pg:start_link(?SCOPE),
    ok = pg:join(?SCOPE, ?NODES, Scope),
    {ok, Scope}.

%% @doc The nodes that are known to run Beamtalk, on this OTP release.
-spec nodes() -> [node()].
nodes() -> [node(Scope) || Scope <- pg:get_members(?SCOPE, ?NODES)].

-spec new(atom()) -> group().
new(Name) -> #{?TAG => ?CLASS, name => Name}.

-spec name(group()) -> atom().
name(#{name := Name}) -> Name.

-spec join(group(), term()) -> ok.
join(Group, Actor) -> set(Group, Actor, true, {?CLASS, 'join:'}).

-spec leave(group(), term()) -> ok.
leave(Group, Actor) -> set(Group, Actor, false, {?CLASS, 'leave:'}).

%% `pg' tells other nodes in its own time. Whoever hears from the sender next must find the change made.
set(#{name := Name}, Actor, IsMember, {_, Selector} = Place) ->
    Pid = beamtalk_actor:live_pid(beamtalk_cluster:check_actor(Actor, Place), Selector),
    case beamtalk_node:answer(node(Pid), {?MODULE, change}, [Name, Pid, IsMember], Place) of
        dead when IsMember ->
            beamtalk_reply:dead(Actor#beamtalk_object.class, Selector);
        _ ->
            _ = beamtalk_node:ask_all(sharing_with(node(Pid)), ?MODULE, await, [Name, Pid, IsMember]),
            ok
    end.

sharing_with(Node) ->
    case beamtalk_node:ask(Node, ?MODULE, nodes, []) of
        {ok, Nodes} -> lists:usort(Nodes) -- [Node];
        _NoAnswer -> []
    end.

%% @doc On the member's node. `pg' would count each join.
-spec change(atom(), pid(), IsMember :: boolean()) -> ok | dead.
change(Name, Pid, IsMember) ->
    _ =
        case {IsMember, [Each || Each <- pg:get_local_members(?SCOPE, Name), Each =:= Pid]} of
            {true, []} -> pg:join(?SCOPE, Name, Pid);
            {false, [_ | _] = Joins} -> pg:leave(?SCOPE, Name, Joins);
            _ -> ok
        end,
    case is_process_alive(Pid) of
        true -> ok;
        false -> dead
    end.

-spec await(atom(), pid(), IsMember :: boolean()) -> ok.
await(Name, Pid, IsMember) -> await(Name, Pid, IsMember, ?SPREAD).

await(Name, Pid, IsMember, Rounds) ->
    case Rounds =:= 0 orelse lists:member(Pid, pg:get_members(?SCOPE, Name)) =:= IsMember of
        true -> ok;
        false -> receive after 1 -> await(Name, Pid, IsMember, Rounds - 1) end
    end.

%% @doc By node, and then by age. Those on a node that does not answer are left out.
-spec members(group()) -> [beamtalk_actor:actor()].
members(#{name := Name}) ->
    Nodes = lists:usort([node(Pid) || Pid <- pg:get_members(?SCOPE, Name)] ++ (erlang:nodes() -- nodes())),
    [Actor || {ok, Actors} <- beamtalk_node:ask_all(Nodes, ?MODULE, actors, [Name]), Actor <- Actors].

-spec actors(atom()) -> [beamtalk_actor:actor()].
actors(Name) ->
    [Actor || Pid <- lists:usort(pg:get_local_members(?SCOPE, Name)), {ok, Actor} <- [beamtalk_actors:at(Pid)]].
