%% @doc Standard input and output for every command but `repl', in place of OTP's `user' process.
%%
%% OTP 25's fails on a character that is split between two reads, and drops an unfinished last line that it was
%% waiting for. This one also leaves the input alone until it is asked for, and outlives a broken pipe.
-module(beamtalk_standard_io).
-behaviour(gen_server).

-export([start/0, drain/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

%% Reading pauses when this much is unread, so that endless input does not fill the memory.
-define(BUFFER_BYTES, (1 bsl 20)).

-record(io, {
    output :: port() | {closed, Reason :: term()},
    input = paused :: port() | paused | ended,
    unread = <<>> :: binary(),
    readers = [] :: [{From :: pid(), Tag :: term(), beamtalk_input_buffer:read()}],
    options = beamtalk_io_protocol:default_options() :: beamtalk_input_buffer:options()
}).

%% @doc For `erl -user'.
-spec start() -> gen_server:start_ret().
start() -> gen_server:start({local, user}, ?MODULE, [], []).

%% @doc Waits until all output is written. That its reader has gone, as `head' does, is no error.
-spec drain() -> ok | {error, file:posix()}.
drain() ->
    case whereis(user) =/= undefined andalso proc_lib:translate_initial_call(whereis(user)) of
        {?MODULE, init, 1} -> gen_server:call(user, drain, infinity);
        _OtpsOwn -> ok
    end.

-spec init([]) -> {ok, #io{}}.
init([]) ->
    process_flag(trap_exit, true),
    {ok, #io{output = open_port({fd, 1, 1}, [out, binary])}}.

-spec handle_call(drain, gen_server:from(), #io{}) -> {reply, ok | {error, term()}, #io{}}.
handle_call(drain, _From, #io{output = Output} = Io) ->
    case drained(Output) of
        {closed, epipe} = Closed -> {reply, ok, Io#io{output = Closed}};
        {closed, Reason} = Closed -> {reply, {error, Reason}, Io#io{output = Closed}};
        Output -> {reply, ok, Io}
    end.

%% A port tells of a failed write only by exiting, and of an empty queue not at all.
drained({closed, _Reason} = Closed) ->
    Closed;
drained(Port) ->
    case erlang:port_info(Port, queue_size) of
        {queue_size, 0} ->
            Port;
        _QueuedOrClosed ->
            receive
                {'EXIT', Port, Reason} -> {closed, Reason}
            after 1 -> drained(Port)
            end
    end.

-spec handle_cast(term(), #io{}) -> {noreply, #io{}}.
handle_cast(_Request, Io) -> {noreply, Io}.

-spec handle_info(term(), #io{}) -> {noreply, #io{}}.
handle_info({io_request, From, Tag, Request}, #io{output = Output, readers = Readers} = Io) ->
    {Bytes, Outcome, Options} = beamtalk_io_protocol:decode(Request, Io#io.options),
    write(Output, Bytes),
    case Outcome of
        {reply, Reply} ->
            From ! {io_reply, Tag, Reply},
            {noreply, Io#io{options = Options}};
        {read, Prompt, Read} ->
            write(Output, Prompt),
            {noreply, serve(Io#io{options = Options, readers = Readers ++ [{From, Tag, Read}]})}
    end;
handle_info({_Port, {data, Bytes}}, #io{unread = Unread} = Io) ->
    {noreply, serve(Io#io{unread = <<Unread/binary, Bytes/binary>>})};
handle_info({Input, eof}, #io{input = Input} = Io) ->
    {noreply, serve(Io#io{input = ended})};
handle_info({'EXIT', Input, _Reason}, #io{input = Input} = Io) ->
    {noreply, serve(Io#io{input = ended})};
handle_info({'EXIT', Output, Reason}, #io{output = Output} = Io) ->
    {noreply, Io#io{output = {closed, Reason}}};
handle_info(_Message, Io) ->
    {noreply, Io}.

%% Unlike `port_command/2', a message to a port that has just closed is no error.
write(_Output, <<>>) ->
    ok;
write({closed, _Reason}, _Bytes) ->
    ok;
write(Port, Bytes) ->
    Port ! {self(), {command, Bytes}},
    ok.

serve(#io{readers = [], input = Input, unread = Unread} = Io) when is_port(Input), byte_size(Unread) > ?BUFFER_BYTES ->
    port_close(Input),
    Io#io{input = paused};
serve(#io{readers = []} = Io) ->
    Io;
serve(#io{readers = [{From, Tag, Read} | Others], input = Input} = Io) ->
    case beamtalk_input_buffer:take(Read, Io#io.unread, Input =:= ended, Io#io.options) of
        {done, Reply, Unread} ->
            From ! {io_reply, Tag, Reply},
            serve(Io#io{readers = Others, unread = Unread});
        {more, Next, Unread} ->
            Io#io{readers = [{From, Tag, Next} | Others], unread = Unread, input = resume(Input)}
    end.

resume(paused) -> open_port({fd, 0, 0}, [in, binary, eof]);
resume(Input) -> Input.
