%% @doc The class TcpListener.
-module(beamtalk_tcp_listener).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([listen/3, port/1, close/1]).

-define(PLACE, {'stdlib@TcpListener', 'listen:address:notify:'}).
-define(PAUSE_MS, 20).
-define(ATTEMPTS, 5).

-spec listen(term(), term(), term()) -> map().
listen(Port, Address, Actor) ->
    Owner = beamtalk_actor:live_pid(beamtalk_argument:check({instance, 'Actor'}, Actor, ?PLACE), 'listen:notify:'),
    Options = [{ip, address(Address)}, {reuseaddr, true}, {backlog, 1024} | beamtalk_tcp_stream:options()],
    case open(beamtalk_tcp_socket:port_number(Port, ?PLACE), Options, ?ATTEMPTS) of
        {ok, Socket} ->
            {ok, Number} = inet:port(Socket),
            _ = gen_tcp:controlling_process(Socket, spawn(fun() -> keep(Socket, Actor, Owner) end)),
            beamtalk_result:ok(#{?TAG => 'stdlib@TcpListener', socket => Socket, port => Number});
        Failure ->
            beamtalk_network_result:from(Failure, ["listen on ", Address, ":", integer_to_list(Port)], ?PLACE)
    end.

address(Text) ->
    case inet:parse_address(binary_to_list(beamtalk_argument:check(string, Text, ?PLACE))) of
        {ok, Address} -> Address;
        {error, _} -> beamtalk_argument:refuse("an IP address", Text, ?PLACE)
    end.

%% An actor that its supervisor has just restarted may be quicker than the end of its last listener.
open(Port, Options, Attempts) ->
    case gen_tcp:listen(Port, Options) of
        {error, eaddrinuse} when Attempts > 1 ->
            timer:sleep(?PAUSE_MS),
            open(Port, Options, Attempts - 1);
        Outcome ->
            Outcome
    end.

keep(Socket, Actor, Owner) ->
    _ = monitor(process, Owner),
    _ = spawn_monitor(fun() -> accept(Socket, Actor) end),
    receive
        {'DOWN', _, process, _, _} -> gen_tcp:close(Socket)
    end.

accept(Socket, Actor) ->
    case gen_tcp:accept(Socket) of
        {ok, Connection} ->
            beamtalk_tcp_stream:hand_over(Actor, 'socketAccepted:', [beamtalk_tcp_stream:adopt(Connection)]),
            % A copy left here would keep a socket open that the actor has dropped.
            garbage_collect(),
            accept(Socket, Actor);
        {error, Reason} when Reason =:= closed; Reason =:= einval ->
            ok;
        {error, _OutOfDescriptors} ->
            timer:sleep(?PAUSE_MS),
            accept(Socket, Actor)
    end.

-spec port(map()) -> inet:port_number().
port(#{port := Port}) -> Port.

-spec close(map()) -> nil.
close(#{socket := Socket}) ->
    ok = gen_tcp:close(Socket),
    nil.
