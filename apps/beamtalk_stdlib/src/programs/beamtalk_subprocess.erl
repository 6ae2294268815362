%% @doc The actor behind Subprocess: keeps a program's lines until they are asked for.
-module(beamtalk_subprocess).
-behaviour(gen_server).

-export([open/2, read/3, start_link/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).

-record(reader, {from :: gen_server:from(), context :: map(), timer :: reference() | none}).

-record(state, {
    child :: beamtalk_child_process:child(),
    lines = #{stdout => queue:new(), stderr => queue:new()} :: #{stream() => queue:queue(binary())},
    %% The read that waits on each stream, if there is one.
    readers = #{} :: #{stream() => #reader{}}
}).

-type stream() :: beamtalk_child_process:stream().

-define(READS, #{readLine => stdout, 'readLine:' => stdout, readStderrLine => stderr, 'readStderrLine:' => stderr}).

%% @doc Here an argument of the wrong type is an error Result too.
-spec open(beamtalk_command:request(), atom()) -> beamtalk_result:result().
open(Request, Selector) ->
    try
        beamtalk_command:start(Request, #{}, {'Subprocess', Selector})
    catch
        error:Reason:Stack -> beamtalk_result:error(beamtalk_exception:classify(error, Reason, Stack))
    end.

%% @doc A read with a limit of its own, which may be longer than that of a call to an actor.
-spec read(pid(), atom(), term()) -> binary() | nil.
read(Pid, Selector, Milliseconds) ->
    beamtalk_actor:sync_send(Pid, 'read:within:', [Selector, Milliseconds], infinity).

-spec start_link(map()) -> gen_server:start_ret().
start_link(#{command := Command}) -> gen_server:start_link(?MODULE, Command, []);
start_link(#{}) -> {error, <<"Use Subprocess open:args:">>}.

-spec init(beamtalk_command:command()) -> {ok, #state{}} | {stop, term()}.
init(Command) ->
    case beamtalk_child_process:start(Command) of
        {ok, Child} -> {ok, #state{child = Child}};
        {error, Reason} -> {stop, Reason}
    end.

-spec handle_call(term(), gen_server:from(), #state{}) -> {reply, term(), #state{}} | {noreply, #state{}}.
handle_call({Selector, Args}, From, State) ->
    handle_call({Selector, Args, #{}}, From, State);
handle_call({'read:within:', [Selector, Milliseconds], Context}, From, State) ->
    handle_call({Selector, [Milliseconds], Context}, From, State);
handle_call({Selector, Args, Context}, From, State) when is_map_key(Selector, ?READS) ->
    Stream = maps:get(Selector, ?READS),
    case refusal(Stream, Selector, Args, State) of
        none ->
            Reader = #reader{from = From, context = Context, timer = timer(Stream, Args)},
            {noreply, serve(State#state{readers = maps:put(Stream, Reader, State#state.readers)})};
        Error ->
            {reply, {error, Error}, State}
    end;
handle_call({lines, [], _Context}, _From, State) ->
    {reply, {ok, stream(readLine, lines)}, State};
handle_call({stderrLines, [], _Context}, _From, State) ->
    {reply, {ok, stream(readStderrLine, stderrLines)}, State};
handle_call({Selector, Args, _Context}, _From, #state{child = Child} = State) ->
    {Reply, NewChild} = beamtalk_child_process:request({Selector, Args}, 'Subprocess', Child),
    {reply, Reply, serve(State#state{child = NewChild})};
handle_call(_Request, _From, State) ->
    {reply, {error, badarg}, State}.

-spec handle_cast(term(), #state{}) -> {noreply, #state{}}.
handle_cast({cast, Selector, Args}, State) ->
    handle_cast({cast, Selector, Args, #{}}, State);
handle_cast({cast, Selector, Args, _Context}, #state{child = Child} = State) ->
    {_Reply, NewChild} = beamtalk_child_process:request({Selector, Args}, 'Subprocess', Child),
    {noreply, serve(State#state{child = NewChild})};
handle_cast(_Request, State) ->
    {noreply, State}.

-spec handle_info(term(), #state{}) -> {noreply, #state{}}.
handle_info({timeout, Timer, Stream}, #state{readers = Readers} = State) ->
    case Readers of
        #{Stream := #reader{timer = Timer}} -> {noreply, answer(Stream, nil, State)};
        #{} -> {noreply, State}
    end;
handle_info(Message, #state{child = Child, lines = Lines} = State) ->
    {Events, NewChild} = beamtalk_child_process:handle(Message, Child),
    {noreply, serve(State#state{child = NewChild, lines = lists:foldl(fun keep/2, Lines, Events)})}.

-spec terminate(term(), #state{}) -> term().
terminate(_Reason, #state{child = Child}) -> beamtalk_child_process:close(Child).

keep({line, Stream, Line}, Lines) -> Lines#{Stream := queue:in(Line, maps:get(Stream, Lines))};
keep({exit, _Status}, Lines) -> Lines.

refusal(_Stream, Selector, [Timeout], _State) when not is_integer(Timeout); Timeout =< 0 ->
    beamtalk_argument:mismatch(positive, Timeout, {'Subprocess', Selector});
refusal(Stream, Selector, _Args, #state{readers = Readers}) ->
    case is_map_key(Stream, Readers) andalso is_waiting(maps:get(Stream, Readers)) of
        true -> beamtalk_error:new(runtime_error, 'Subprocess', Selector, "Another read is waiting on this stream");
        false -> none
    end.

timer(Stream, [Timeout]) -> erlang:start_timer(min(Timeout, 16#ffffffff), self(), Stream);
timer(_Stream, _Args) -> none.

serve(#state{readers = Readers} = State) -> maps:fold(fun serve/3, State, Readers).

serve(Stream, Reader, #state{child = Child, lines = Lines, readers = Readers} = State) ->
    case {is_waiting(Reader), queue:out(maps:get(Stream, Lines))} of
        {false, _} ->
            State#state{readers = maps:remove(Stream, Readers)};
        {true, {{value, Line}, Rest}} ->
            answer(Stream, Line, State#state{lines = Lines#{Stream := Rest}});
        {true, {empty, _}} ->
            case beamtalk_child_process:has_ended(Stream, Child) of
                true -> answer(Stream, nil, State);
                false -> State
            end
    end.

%% A line must not be spent on a caller that has timed out. A plain Erlang call has no context to tell by.
is_waiting(#reader{context = Context}) ->
    beamtalk_actor:restore_propagated_ctx(Context),
    beamtalk_call:is_awaited().

answer(Stream, Line, #state{readers = Readers} = State) ->
    {#reader{from = From, timer = Timer}, Rest} = maps:take(Stream, Readers),
    _ = Timer =/= none andalso erlang:cancel_timer(Timer),
    gen_server:reply(From, {ok, Line}),
    State#state{readers = Rest}.

stream(Reader, Selector) ->
    Pid = self(),
    Read = fun(_Number) ->
        case beamtalk_actor:sync_send(Pid, Reader, [], infinity) of
            nil -> done;
            Line -> Line
        end
    end,
    Lines = beamtalk_text_input:lines(Read, {'Subprocess', Selector}),
    beamtalk_stream:new(Lines, <<"Subprocess.", (atom_to_binary(Selector))/binary>>).
