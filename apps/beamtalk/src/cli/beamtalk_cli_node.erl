%% @doc The options `--name' and `--cookie', which make the command's VM a node that others can reach, and reaching one.
-module(beamtalk_cli_node).

-export([options/0, check/2, start/1, connect/2]).

-define(LOOPBACK, {127, 0, 0, 1}).
%% How often, 10 ms apart, to look whether a new epmd listens.
-define(EPMD_ROUNDS, 500).

-spec options() -> [beamtalk_cli_command:option()].
options() ->
    [
        {node_name, ["--name"], "NAME", "Be a node, such as shop@127.0.0.1, which then listens on loopback only"},
        {cookie, ["--cookie"], "COOKIE", "The secret that the nodes share, if it is not the one in ~/.erlang.cookie"}
    ].

%% @doc Before anything is built.
-spec check(Command :: string(), beamtalk_cli_command:options()) -> true.
check(Command, #{cookie := Cookie}) when Cookie =:= ""; length(Cookie) > 255 ->
    beamtalk_cli_command:wrong_usage(Command, "a cookie has 1 to 255 characters");
check(Command, #{node_name := Name}) ->
    length(Name) =< 200 andalso re:run(Name, "\\A[A-Za-z0-9_-]+(@[A-Za-z0-9_.-]+)?\\z", [unicode]) =/= nomatch orelse
        beamtalk_cli_command:wrong_usage(Command, ["'", Name, "' is not a node's name, such as shop@127.0.0.1"]);
check(Command, #{cookie := _}) ->
    beamtalk_cli_command:wrong_usage(Command, ["--cookie goes with --name", [" or --remsh" || Command =:= "repl"]]);
check(_Command, #{}) ->
    true.

%% @doc Once the package is in, so that whoever can connect finds its classes. Without a name nothing listens.
-spec start(beamtalk_cli_command:options()) -> ok.
start(#{node_name := Name} = Options) ->
    {Node, Host, Domain} = full_name(Name),
    IsLoopback = Host =:= "localhost" orelse Host =:= "127.0.0.1",
    _ = IsLoopback andalso application:set_env(kernel, inet_dist_use_interface, ?LOOPBACK),
    lists:keymember(hd(string:split(Name, "@")), 1, registered_nodes(IsLoopback)) andalso
        beamtalk_build_diagnostic:stop(["Another node on this machine has the name ", Name]),
    case net_kernel:start(Node, #{name_domain => Domain}) of
        {ok, _} -> _ = [erlang:set_cookie(list_to_atom(Cookie)) || #{cookie := Cookie} <- [Options]], ok;
        {error, _} -> beamtalk_build_diagnostic:stop(["Cannot start Erlang distribution as ", Name])
    end;
start(#{}) ->
    ok.

%% @doc Connects out, and listens on nothing. It leaves any other node.
-spec connect(Name :: string(), beamtalk_cli_command:options()) -> node().
connect(Name, Options) ->
    {Node, Host, Domain} = full_name(Name),
    Self = list_to_atom(lists:concat(["beamtalk_", os:getpid(), "_", os:system_time(second), "@", Host])),
    _ = net_kernel:stop(),
    Started = net_kernel:start(Self, #{name_domain => Domain, dist_listen => false, hidden => true}),
    element(1, Started) =:= ok orelse
        beamtalk_build_diagnostic:stop(["Cannot start Erlang distribution to reach ", Name]),
    [erlang:set_cookie(Node, list_to_atom(Cookie)) || #{cookie := Cookie} <- [Options]],
    Refusal = ["Cannot connect to ", atom_to_list(Node), ". Is it running, and is the cookie its own?"],
    net_kernel:connect_node(Node) =:= true orelse beamtalk_build_diagnostic:stop(Refusal),
    Node.

%% A name without a host is at this machine's, and a host with a dot makes it a long name.
full_name(Name) ->
    {ok, Own} = inet:gethostname(),
    [Short, Host | _] = string:split(Name, "@") ++ [Own],
    {
        list_to_atom(Short ++ "@" ++ Host),
        Host,
        case lists:member($., Host) of true -> longnames; false -> shortnames end
    }.

%% `erl' starts epmd only when it is given a name itself.
registered_nodes(IsLoopback) ->
    case erl_epmd:names(?LOOPBACK) of
        {ok, Names} ->
            Names;
        {error, _} ->
            {ok, [[Folder]]} = init:get_argument(bindir),
            Arguments = ["-daemon" | [Word || IsLoopback, Word <- ["-address", "127.0.0.1"]]],
            Port = open_port({spawn_executable, filename:join(Folder, "epmd")}, [{args, Arguments}, exit_status]),
            receive
                {Port, {exit_status, _}} -> await_epmd(?EPMD_ROUNDS)
            end
    end.

await_epmd(Rounds) ->
    case erl_epmd:names(?LOOPBACK) of
        {ok, Names} -> Names;
        {error, _} when Rounds =:= 0 ->
            beamtalk_build_diagnostic:stop("Cannot start epmd, through which nodes find each other");
        {error, _} -> receive after 10 -> await_epmd(Rounds - 1) end
    end.
