%% @doc The class TcpSocket.
-module(beamtalk_tcp_socket).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([connect/3, deliverLinesTo/3, deliverDataTo/2, readLineWithin/2, write/2, peerAddress/1, close/1]).
-export([port_number/2]).

-define(AT(Selector), {'stdlib@TcpSocket', Selector}).

-spec connect(term(), term(), term()) -> map().
connect(Host, Port, Time) ->
    Place = ?AT('connect:port:timeout:'),
    Name = binary_to_list(beamtalk_argument:check(string, Host, Place)),
    Address = case inet:parse_address(Name) of {ok, Numbers} -> Numbers; {error, _} -> Name end,
    Timeout = beamtalk_argument:milliseconds(Time, 1, Place),
    try gen_tcp:connect(Address, port_number(Port, Place), beamtalk_tcp_stream:options(), Timeout) of
        {ok, Socket} -> beamtalk_result:ok(beamtalk_tcp_stream:adopt(Socket));
        Failure -> beamtalk_network_result:from(Failure, ["connect to ", Host, ":", integer_to_list(Port)], Place)
    catch
        exit:badarg -> beamtalk_argument:refuse("a host's name or address", Host, Place)
    end.

-spec port_number(term(), beamtalk_argument:place()) -> inet:port_number().
port_number(Port, _Place) when is_integer(Port), Port >= 0, Port =< 65535 -> Port;
port_number(Other, Place) -> beamtalk_argument:refuse("a port from 0 to 65535", Other, Place).

-spec deliverLinesTo(map(), term(), term()) -> nil.
deliverLinesTo(Socket, Actor, Limit) ->
    Place = ?AT('deliverLinesTo:limit:'),
    deliver(Socket, Actor, {lines, beamtalk_argument:check(positive, Limit, Place)}, Place).

-spec deliverDataTo(map(), term()) -> nil.
deliverDataTo(Socket, Actor) -> deliver(Socket, Actor, data, ?AT('deliverDataTo:')).

deliver(#{stream := Stream} = Socket, Actor, Form, {_, Selector} = Place) ->
    Pid = beamtalk_actor:live_pid(beamtalk_argument:check({instance, 'Actor'}, Actor, Place), Selector),
    gen_server:cast(Stream, {deliver, Actor#beamtalk_object{address = Pid}, Pid, Socket, Form}),
    nil.

-spec readLineWithin(map(), term()) -> map().
readLineWithin(#{stream := Stream} = Socket, Time) ->
    Timeout = beamtalk_argument:milliseconds(Time, 0, ?AT('readLineWithin:')),
    Outcome =
        try
            gen_server:call(Stream, {read_line, Timeout}, Timeout + 1000)
        catch
            exit:{timeout, _} -> {error, timeout};
            exit:_Ended -> {error, closed}
        end,
    keeping(Socket, Outcome, "read a line", 'readLineWithin:').

-spec write(map(), term()) -> map().
write(#{port := Port} = Socket, Data) when is_binary(Data) ->
    keeping(Socket, case gen_tcp:send(Port, Data) of ok -> {ok, nil}; Failure -> Failure end, "write", 'write:');
write(_Socket, Other) ->
    beamtalk_argument:refuse("a Binary", Other, ?AT('write:')).

-spec peerAddress(map()) -> map().
peerAddress(#{port := Port} = Socket) ->
    Outcome =
        case inet:peername(Port) of
            {ok, {Address, _Port}} when is_tuple(Address) -> {ok, list_to_binary(inet:ntoa(Address))};
            _ -> {error, closed}
        end,
    keeping(Socket, Outcome, "name the peer", peerAddress).

%% A socket that is dropped closes, so its last use holds on to it until that is over.
keeping(#{token := Token}, Outcome, Attempt, Selector) when is_reference(Token) ->
    beamtalk_network_result:from(Outcome, Attempt, ?AT(Selector)).

%% @doc The stream may be waiting for the sender, so it closes later. The shutdown refuses any write meanwhile.
-spec close(map()) -> nil.
close(#{stream := Stream, port := Port}) ->
    gen_server:cast(Stream, close),
    _ = gen_tcp:shutdown(Port, write),
    nil.
