%% @doc The process that owns a socket, and reads from it only as fast as what it has read is taken.
-module(beamtalk_tcp_stream).
-behaviour(gen_server).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([options/0, adopt/1, hand_over/3]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-define(SEND_TIMEOUT, 30000).
-define(LONGEST_LINE, 65536).

-record(stream, {
    port :: gen_tcp:socket(),
    unread = <<>> :: binary(),
    %% Why nothing more will arrive.
    ended = no :: no | {yes, term()},
    taker = none :: none | {reader, gen_server:from(), Timer :: reference()} | {actor, tuple(), Socket :: map()},
    form = {lines, ?LONGEST_LINE} :: {lines, pos_integer()} | data
}).

-type next() :: {noreply, #stream{}} | {stop, normal, #stream{}}.

%% @doc A peer that has finished sending may still be written to.
-spec options() -> [gen_tcp:option()].
options() ->
    Sending = [{nodelay, true}, {send_timeout, ?SEND_TIMEOUT}, {send_timeout_close, true}],
    [binary, {active, false}, {exit_on_close, false} | Sending].

%% @doc The TcpSocket for a socket of the calling process.
-spec adopt(gen_tcp:socket()) -> map().
adopt(Port) ->
    {ok, Stream} = gen_server:start(?MODULE, Port, []),
    _ = gen_tcp:controlling_process(Port, Stream),
    Token = beamtalk_runtime_nif:notify_when_collected(Stream, socket),
    #{?TAG => 'stdlib@TcpSocket', port => Port, stream => Stream, token => Token}.

%% @doc Casts, and waits until the actor has handled that or has ended: a system message takes its turn in the mailbox.
-spec hand_over(Actor :: tuple(), atom(), [term()]) -> ok.
hand_over(#beamtalk_object{} = Actor, Selector, Args) ->
    beamtalk_actor:cast(Actor, Selector, Args),
    try sys:statistics(beamtalk_actor:pid(Actor), get, infinity) of
        _ -> ok
    catch
        exit:_Ended -> ok
    end.

-spec init(gen_tcp:socket()) -> {ok, #stream{}}.
init(Port) -> {ok, #stream{port = Port}}.

-spec handle_call({read_line, timeout()}, gen_server:from(), #stream{}) -> {reply, term(), #stream{}} | next().
handle_call({read_line, Time}, From, #stream{taker = none} = Stream) ->
    serve(Stream#stream{taker = {reader, From, erlang:start_timer(Time, self(), read)}});
handle_call({read_line, _Time}, _From, Stream) ->
    {reply, {error, ealready}, Stream}.

-spec handle_cast(term(), #stream{}) -> next().
handle_cast({deliver, Actor, Pid, Socket, Form}, Stream) ->
    [gen_server:reply(From, {error, ealready}) || {reader, From, _} <- [Stream#stream.taker]],
    _ = monitor(process, Pid, [{tag, {ended, Actor}}]),
    serve(Stream#stream{taker = {actor, Actor, Socket}, form = Form});
handle_cast(close, Stream) ->
    close(Stream).

-spec handle_info(term(), #stream{}) -> next().
handle_info({tcp, _, Data}, #stream{unread = Unread} = Stream) ->
    serve(Stream#stream{unread = <<Unread/binary, Data/binary>>});
handle_info({tcp_closed, _}, Stream) ->
    serve(Stream#stream{ended = {yes, closed}});
handle_info({tcp_error, _, Reason}, Stream) ->
    serve(Stream#stream{ended = {yes, Reason}});
handle_info(serve, Stream) ->
    serve(Stream);
handle_info({timeout, Timer, read}, #stream{taker = {reader, From, Timer}} = Stream) ->
    gen_server:reply(From, {error, timeout}),
    {noreply, Stream#stream{taker = none}};
handle_info({{ended, Actor}, _, process, _, _}, #stream{taker = {actor, Actor, _}} = Stream) ->
    close(Stream);
handle_info({collected, socket}, Stream) ->
    close(Stream);
handle_info(_Late, Stream) ->
    {noreply, Stream}.

close(#stream{port = Port} = Stream) ->
    ok = gen_tcp:close(Port),
    {stop, normal, Stream}.

serve(#stream{taker = none} = Stream) ->
    {noreply, Stream};
serve(#stream{port = Port, taker = Taker, form = Form, unread = Unread, ended = Ended} = Stream) ->
    case {next(Form, Unread, Ended), Taker} of
        {more, _} ->
            case inet:setopts(Port, [{active, once}]) of
                ok -> {noreply, Stream};
                {error, _} -> serve(Stream#stream{ended = {yes, closed}})
            end;
        {{Outcome, Rest}, {reader, From, Timer}} ->
            _ = erlang:cancel_timer(Timer),
            gen_server:reply(From, Outcome),
            {noreply, Stream#stream{taker = none, unread = Rest}};
        {{{ok, Piece}, Rest}, {actor, Actor, Socket}} ->
            hand_over(Actor, case Form of data -> 'socketData:from:'; _ -> 'socketLine:from:' end, [Piece, Socket]),
            % By way of the mailbox, since the actor may have closed the socket or passed it on.
            self() ! serve,
            {noreply, Stream#stream{unread = Rest}};
        {{{error, Reason}, _}, {actor, Actor, Socket}} ->
            hand_over(Actor, 'socketClosed:from:', [Reason, Socket]),
            close(Stream)
    end.

next(_Form, <<>>, {yes, Reason}) ->
    {{error, Reason}, <<>>};
next(_Form, <<>>, no) ->
    more;
next(data, Unread, _Ended) ->
    {{ok, Unread}, <<>>};
next({lines, Limit}, Unread, Ended) ->
    [Raw | After] = binary:split(Unread, <<"\n">>),
    Line = binary:part(Raw, 0, byte_size(Raw) - binary:longest_common_suffix([Raw, <<"\r">>])),
    if
        byte_size(Line) > Limit -> {{error, line_too_long}, Unread};
        After =:= [], Ended =:= no -> more;
        true -> {{ok, binary:copy(Line)}, hd(After ++ [<<>>])}
    end.
