%% @doc Finds the process that a reference stands for: by its pid, by a name on its node, or by a name in the cluster.
-module(beamtalk_address).

-include("beamtalk_terms.hrl").

-export([named/1, global/1, resolve/1, node_of/1, destination/1, name/1, text/1, process_text/1]).
-export_type([address/0]).

-type address() :: pid() | #registered{}.

%% @doc A name on this node. While the node has none of its own, `beamtalk_wire' adds it later.
-spec named(atom()) -> #registered{}.
named(Name) when node() =:= nonode@nohost -> #registered{name = Name};
named(Name) -> #registered{name = {Name, node()}}.

-spec global(atom()) -> #registered{}.
global(Name) -> #registered{name = {via, global, Name}}.

-spec resolve(address()) -> {ok, pid()} | vacant | beamtalk_node:failure().
resolve(Pid) when is_pid(Pid) -> {ok, Pid};
resolve(#registered{name = {via, global, Name}}) -> found({ok, global:whereis_name(Name)});
resolve(#registered{name = {Name, Node}}) -> found(beamtalk_node:ask(Node, erlang, whereis, [Name]));
resolve(#registered{name = Name}) -> found({ok, whereis(Name)}).

found({ok, NoProcess}) when not is_pid(NoProcess) -> vacant;
found(Answer) -> Answer.

%% @doc A name in the cluster has no node while it is vacant.
-spec node_of(address()) -> {ok, node()} | vacant.
node_of(#registered{name = {_Name, Node}}) ->
    {ok, Node};
node_of(#registered{name = Name}) when is_atom(Name) ->
    {ok, node()};
node_of(Address) ->
    case resolve(Address) of
        {ok, Pid} -> {ok, node(Pid)};
        _ -> vacant
    end.

%% @doc Where to send a message that waits for nothing, not even for another node to look a name up.
-spec destination(address()) -> {pid() | {atom(), node()}, node()} | vacant.
destination(#registered{name = {_Name, Node} = Named}) when Node =/= node() ->
    {Named, Node};
destination(Address) ->
    case resolve(Address) of
        {ok, Pid} -> {Pid, node(Pid)};
        _ -> vacant
    end.

-spec name(#registered{}) -> atom().
name(#registered{name = {via, global, Name}}) -> Name;
name(#registered{name = {Name, _Node}}) -> Name;
name(#registered{name = Name}) -> Name.

%% @doc As a reference prints it.
-spec text(address()) -> iodata().
text(#registered{name = {via, global, Name}}) -> ["global, ", atom_to_binary(Name)];
text(#registered{name = {Name, Node}}) -> ["registered, ", atom_to_binary(Name), on(Node)];
text(#registered{name = Name}) -> ["registered, ", atom_to_binary(Name)];
text(Pid) -> process_text(Pid).

%% @doc With the numbers that the process has on its own node.
-spec process_text(pid()) -> iodata().
process_text(Pid) ->
    [_Node, Numbers] = string:split(string:trim(pid_to_list(Pid), trailing, ">"), "."),
    ["0.", Numbers, on(node(Pid))].

on(Node) when Node =:= node() -> [];
on(Node) -> [" on ", atom_to_binary(Node)].
