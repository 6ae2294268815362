%% @doc Sockets and HTTP, against servers on the loopback address.
-module(beamtalk_network_tests).

-include_lib("eunit/include/eunit.hrl").

-define(SERVER, <<
    "Actor subclass: NetShouter\n  state: listener = nil\n  state: ends = #()\n"
    "  initialize => self.listener := (TcpListener listen: 0 notify: self) unwrap\n"
    "  port => self.listener port\n  ends => self.ends\n"
    "  socketAccepted: socket => socket deliverLinesTo: self limit: 8\n"
    "  socketLine: line from: socket => socket writeLine: line uppercase\n"
    "  socketClosed: reason from: _socket => self.ends := self.ends add: reason"
>>).

network_test_() ->
    Tests = [
        fun lines/0, fun back_pressure/0, fun http/0, fun http_keeps_its_time_limit/0, fun tls_is_verified/0,
        fun configuration/0
    ],
    {setup, fun() -> {ok, _} = application:ensure_all_started(beamtalk), eval(?SERVER, []) end,
        [{timeout, 60, Test} || Test <- Tests]}.

eval(Format, Values) ->
    {ok, Value} = beamtalk:eval(iolist_to_binary(io_lib:format(Format, Values))),
    Value.

send(Receiver, Selector) -> beamtalk:send(Receiver, Selector, []).

server() ->
    Server = send(beamtalk:class('NetShouter'), spawn),
    {Server, send(Server, port)}.

connect(Port) ->
    {ok, Socket} = gen_tcp:connect({127, 0, 0, 1}, Port, [binary, {active, false}, {exit_on_close, false}]),
    Socket.

all(Socket) ->
    case gen_tcp:recv(Socket, 0) of
        {ok, Data} -> <<Data/binary, (all(Socket))/binary>>;
        {error, _} -> <<>>
    end.

lines() ->
    {Server, Port} = server(),
    Whole = connect(Port),
    ok = gen_tcp:send(Whole, "one\r\n\ntw"),
    ok = gen_tcp:send(Whole, "o\nlast"),
    ok = gen_tcp:shutdown(Whole, write),
    ?assertEqual(<<"ONE\n\nTWO\nLAST\n">>, all(Whole)),
    Long = connect(Port),
    ok = gen_tcp:send(Long, "123456789"),
    ?assertEqual(<<>>, all(Long)),
    ?assertEqual([closed, line_too_long], send(Server, ends)),
    Client = send(eval("TcpSocket connect: \"127.0.0.1\" port: ~b", [Port]), unwrap),
    beamtalk:send(Client, 'writeLine:', [<<"hi">>]),
    ?assertEqual(<<"HI">>, send(send(Client, readLine), unwrap)),
    ?assertEqual(timeout, beamtalk_result:reason(send(beamtalk:send(Client, 'readLineWithin:', [1]), error))),
    ?assertEqual(<<"127.0.0.1">>, send(send(Client, peerAddress), unwrap)),
    Closed = "s := (TcpSocket connect: \"127.0.0.1\" port: ~b) unwrap. s close. (s write: \"x\") isError",
    ?assert(eval(Closed, [Port])),
    send(Server, stop),
    ?assertEqual(closed, beamtalk_result:reason(send(send(Client, readLine), error))).

back_pressure() ->
    {Server, Port} = server(),
    Socket = connect(Port),
    ok = gen_tcp:send(Socket, "a\n"),
    {ok, <<"A\n">>} = gen_tcp:recv(Socket, 2),
    Pid = beamtalk_actor:pid(Server),
    true = erlang:suspend_process(Pid),
    ok = gen_tcp:send(Socket, binary:copy(<<"b\n">>, 1000)),
    timer:sleep(100),
    ?assertMatch({message_queue_len, Length} when Length =< 3, process_info(Pid, message_queue_len)),
    true = erlang:resume_process(Pid),
    ?assertEqual({ok, binary:copy(<<"B\n">>, 1000)}, gen_tcp:recv(Socket, 2000)),
    send(Server, stop).

%% Answers each request with its own first packet.
mirror(Transport, Listener) -> serve(Transport, Listener, "201 Made").

serve(Transport, Listener, Status) ->
    spawn(fun Serve() ->
        Accepted =
            case Transport of
                gen_tcp -> gen_tcp:accept(Listener);
                ssl -> handshake(ssl:transport_accept(Listener))
            end,
        [
            begin
                Head = ["HTTP/1.1 ", Status, "\r\nConnection: close\r\nContent-Length: "],
                Transport:send(Socket, [Head, integer_to_list(byte_size(Request)), "\r\n\r\n", Request]),
                Transport:close(Socket),
                Serve()
            end
         || {ok, Socket} <- [Accepted], {ok, Request} <- [Transport:recv(Socket, 0)]
        ]
    end).

handshake({ok, Socket}) -> ssl:handshake(Socket);
handshake(Closed) -> Closed.

http() ->
    {ok, Listener} = gen_tcp:listen(0, [binary, {active, false}, {ip, loopback}]),
    {ok, Port} = inet:port(Listener),
    mirror(gen_tcp, Listener),
    Get = "Http get: \"http://127.0.0.1:~b/a\" headers: #{\"X-Key\" => \"~s\"}",
    #{status := 201, body := Body, headers := Headers} = send(eval(Get, [Port, "7"]), unwrap),
    ?assertMatch({match, _}, re:run(Body, "^GET /a .*x-key: 7", [dotall])),
    ?assertMatch(#{<<"connection">> := <<"close">>}, Headers),
    ?assertError({badmatch, {error, _}}, eval(Get, [Port, "7\\nOther: 1"])),
    ok = gen_tcp:close(Listener),
    ?assertEqual(econnrefused, eval("(" ++ Get ++ ") error reason", [Port, "7"])),
    Message = eval("(" ++ Get ++ ") error message", [Port, "7"]),
    ?assertMatch(<<"Cannot get an answer from 127.0.0.1:", _/binary>>, Message).

%% Left to itself, `httpc' asks such a server again for ever.
http_keeps_its_time_limit() ->
    {ok, Listener} = gen_tcp:listen(0, [binary, {active, false}, {ip, loopback}]),
    {ok, Port} = inet:port(Listener),
    serve(gen_tcp, Listener, "503 Busy\r\nRetry-After: 1"),
    Get = "Http request: #get url: \"http://127.0.0.1:~b/\" headers: #{} body: \"\" timeout: 200",
    ?assertEqual(timeout, eval("(" ++ Get ++ ") error reason", [Port])),
    ok = gen_tcp:close(Listener).

tls_is_verified() ->
    {ok, _} = application:ensure_all_started(ssl),
    Key = [{key, {namedCurve, secp256r1}}, {digest, sha256}],
    Name = {'Extension', {2, 5, 29, 17}, false, [{dNSName, "localhost"}]},
    Chain = #{root => Key, peer => [{extensions, [Name]} | Key]},
    #{server_config := Own, client_config := Client} =
        public_key:pkix_test_data(#{server_chain => Chain, client_chain => Chain}),
    Get = fun(Host) ->
        {ok, Listener} = ssl:listen(0, [binary, {active, false}, {ip, {127, 0, 0, 1}}, {log_level, none} | Own]),
        {ok, {_, Port}} = ssl:sockname(Listener),
        mirror(ssl, Listener),
        Outcome = eval("(Http get: \"https://~s:~b/\") ifOk: [:r | r status] ifError: [:e | e reason]", [Host, Port]),
        ssl:close(Listener),
        Outcome
    end,
    ?assertMatch({tls_alert, {unknown_ca, _}}, Get("localhost")),
    trusting(proplists:get_value(cacerts, Client), fun() ->
        ?assertEqual(201, Get("localhost")),
        ?assertMatch({tls_alert, _}, Get("127.0.0.1"))
    end).

trusting(Authorities, Test) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        File = filename:join(Folder, "authorities.pem"),
        ok = file:write_file(File, public_key:pem_encode([{'Certificate', Der, not_encrypted} || Der <- Authorities])),
        eval("(Erlang public_key cacerts_load: \"~ts\") unwrap", [File]),
        try Test() after public_key:cacerts_clear() end
    end).

configuration() ->
    ok = application:set_env([{net_shop, [{port, 80}, {host, "café"}]}]),
    Read =
        "c := Configuration of: #net_shop. #(c at: #port, c stringAt: #host ifAbsent: [\"\"], c at: #x ifAbsent: [1])",
    ?assertEqual([80, <<"café"/utf8>>, 1], eval(Read, [])).
