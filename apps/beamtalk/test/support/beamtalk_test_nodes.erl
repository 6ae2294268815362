%% @doc Real nodes for tests, on loopback and with an epmd of their own. The test's VM is not one of them.
-module(beamtalk_test_nodes).

-export([start_epmd/0, stop_epmd/1, start/2, start/3, start_all/2, stop/1, eval/2, show/2, signal/2, await/1]).

-define(BOOT_MS, 300000).

%% @doc The shell ends epmd when its own input closes, so none is left behind even if this VM is killed.
start_epmd() ->
    {ok, Socket} = gen_tcp:listen(0, [{ip, loopback}]),
    {ok, Port} = inet:port(Socket),
    ok = gen_tcp:close(Socket),
    Env = [{"ERL_EPMD_PORT", integer_to_list(Port)}],
    Program = filename:join([code:root_dir(), "erts-" ++ erlang:system_info(version), "bin", "epmd"]),
    Arguments = ["-c", "\"$0\" -address 127.0.0.1 & read -r _; kill $!", Program],
    Epmd = open_port({spawn_executable, "/bin/sh"}, [{args, Arguments}, {env, Env}, stderr_to_stdout]),
    await(fun() ->
        case gen_tcp:connect({127, 0, 0, 1}, Port, []) of
            {ok, Probe} -> gen_tcp:close(Probe) =:= ok;
            {error, econnrefused} -> false
        end
    end),
    #{epmd => Epmd, env => Env}.

stop_epmd(#{epmd := Epmd}) -> port_close(Epmd).

start(Name, Epmd) -> start(Name, Epmd, #{}).

%% @doc The options are `erl', the program; `libraries', the build; `args'; `folder'; and `application', the one to
%% start.
start(Name, #{env := Env}, Options) ->
    Libraries = maps:get(libraries, Options, filename:dirname(filename:absname(code:lib_dir(beamtalk_runtime)))),
    Loopback = ["-start_epmd", "false", "-kernel", "inet_dist_use_interface", "{127,0,0,1}"],
    {ok, Peer, Node} = peer:start(#{
        name => Name,
        host => "127.0.0.1",
        longnames => true,
        exec => maps:get(erl, Options, filename:join([code:root_dir(), "bin", "erl"])),
        connection => standard_io,
        wait_boot => ?BOOT_MS,
        env => [{"ERL_LIBS", Libraries} | Env],
        args => ["-setcookie", "secret" | Loopback] ++ maps:get(args, Options, [])
    }),
    [ok = peer:call(Peer, file, set_cwd, [Folder], infinity) || #{folder := Folder} <- [Options]],
    {ok, _} = peer:call(Peer, application, ensure_all_started, [maps:get(application, Options, beamtalk)], infinity),
    #{peer => Peer, node => Node, os_pid => peer:call(Peer, os, getpid, [], infinity)}.

%% @doc Side by side. Each is a name, or a name with options.
start_all(Nodes, Epmd) ->
    Start = fun({Name, Options}) -> start(Name, Epmd, Options); (Name) -> start(Name, Epmd) end,
    Starters = [spawn_monitor(fun() -> exit({started, Start(Node)}) end) || Node <- Nodes],
    [
        receive {'DOWN', Monitor, process, _, Reason} -> {started, Started} = Reason, Started end
     || {_, Monitor} <- Starters
    ].

%% @doc It may be gone already.
stop(#{peer := Peer}) ->
    try
        peer:stop(Peer)
    catch
        exit:_ -> ok
    end.

eval(#{peer := Peer}, Source) -> peer:call(Peer, beamtalk, eval, [unicode:characters_to_binary(Source)], infinity).

%% @doc What the prompt would print.
show(#{peer := Peer} = Node, Source) ->
    Text =
        case eval(Node, Source) of
            {ok, Own} when is_binary(Own) -> Own;
            {ok, Value} -> peer:call(Peer, beamtalk, send, [Value, printString, []], infinity);
            {error, Error} -> peer:call(Peer, beamtalk, format_error, [Error], infinity)
        end,
    unicode:characters_to_list(Text).

signal(#{os_pid := Pid}, Signal) -> "" = os:cmd(["kill -", Signal, " ", Pid]).

await(Condition) ->
    Condition() orelse receive after 10 -> await(Condition) end.
