%% @doc Runs the handlers of events, each in a new process.
%%
%% A lane is one subscriber at one announcer. Its handlers for an event start once those for the event before have ended.
-module(beamtalk_deliveries).
-behaviour(gen_server).

-export([start_link/0, post/2, post_and_wait/3]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([addressed/0]).

-type lane() :: {beamtalk_subscriptions:announcer(), Subscriber :: pid()}.
-type handler() :: fun((Event :: term()) -> term()).
-type addressed() :: [{lane(), handler()}].

%% One event for one lane. `waiter' is told when its handlers have ended.
-record(delivery, {
    handlers :: [handler()],
    event :: term(),
    output :: pid(),
    waiter :: reference() | none,
    context :: beamtalk_call:context()
}).
-record(state, {
    %% The lanes that are busy: how many handlers run, and what comes next.
    lanes = #{} :: #{lane() => {pos_integer(), queue:queue(#delivery{})}},
    running = #{} :: #{pid() => {lane(), Waiter :: reference() | none}}
}).

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{spawn_opt, [{message_queue_data, off_heap}]}]).

-spec post(addressed(), Event :: term()) -> ok.
post(Handlers, Event) -> post(Handlers, Event, none, []).

%% @doc Handlers that still run after `Timeout' are killed. Those that have yet to start will run in their turn.
-spec post_and_wait(addressed(), Event :: term(), non_neg_integer()) -> ok.
post_and_wait(Handlers, Event, Timeout) ->
    Waiter = alias(),
    post(Handlers, Event, Waiter, [self() | beamtalk_call:callers()]),
    Outcome = await(Waiter, length(Handlers), erlang:monotonic_time(millisecond) + Timeout),
    unalias(Waiter),
    case Outcome of
        done -> ok;
        timeout -> give_up(Waiter, Event, Timeout)
    end.

post([], _Event, _Waiter, _Blocked) -> ok;
post(Handlers, Event, Waiter, Blocked) ->
    Context =
        case Waiter of
            none -> #{};
            _ -> beamtalk_call:helpers_context()
        end,
    Delivery = #delivery{handlers = [], event = Event, output = group_leader(), waiter = Waiter, context = Context},
    gen_server:cast(?MODULE, {post, Handlers, Delivery, Blocked}).

await(_Waiter, 0, _Deadline) ->
    done;
await(Waiter, Count, Deadline) ->
    receive
        {Waiter, ended} -> await(Waiter, Count - 1, Deadline)
    after min(1, beamtalk_call:remaining(Deadline)) ->
        case beamtalk_state:await_helpers(Waiter, Deadline) of
            {Waiter, ended} -> await(Waiter, Count - 1, Deadline);
            timeout -> timeout
        end
    end.

give_up(Waiter, Event, Timeout) ->
    flush(Waiter),
    lists:foreach(fun(Pid) -> kill(Pid, Event, Timeout) end, gen_server:call(?MODULE, {running, Waiter}, infinity)).

flush(Waiter) ->
    receive
        {Waiter, ended} -> flush(Waiter)
    after 0 ->
        ok
    end.

kill(Pid, Event, Timeout) ->
    Monitor = monitor(process, Pid),
    exit(Pid, kill),
    receive
        {'DOWN', Monitor, process, _, killed} ->
            Values = [beamtalk_object:class_name(Event), Timeout],
            logger:error("A handler for ~ts was killed after ~b ms", Values, #{domain => [beamtalk, stdlib]});
        {'DOWN', Monitor, process, _, _} ->
            ok
    end.

-spec init([]) -> {ok, #state{}}.
init([]) -> {ok, #state{}}.

-spec handle_call({running, reference()}, gen_server:from(), #state{}) -> {reply, [pid()], #state{}}.
handle_call({running, Waiter}, _From, #state{running = Running} = State) ->
    {reply, [Pid || {Pid, {_, For}} <- maps:to_list(Running), For =:= Waiter], State}.

%% A handler that waited for an event to have its turn could be waiting for itself, so that event goes first.
-spec handle_cast({post, addressed(), #delivery{}, Blocked :: [pid()]}, #state{}) -> {noreply, #state{}}.
handle_cast({post, Handlers, Delivery, Blocked}, #state{running = Running} = State) ->
    IsNested = lists:any(fun(Pid) -> is_map_key(Pid, Running) end, Blocked),
    ByLane = maps:groups_from_list(fun({Lane, _}) -> Lane end, fun({_, Handler}) -> Handler end, Handlers),
    Admit = fun(Lane, Own, Before) -> admit(Lane, Delivery#delivery{handlers = Own}, IsNested, Before) end,
    {noreply, maps:fold(Admit, State, ByLane)}.

-spec handle_info({'DOWN', reference(), process, pid(), term()}, #state{}) -> {noreply, #state{}}.
handle_info({'DOWN', _, process, Pid, _}, #state{lanes = Lanes, running = Running}) ->
    {{Lane, Waiter}, Others} = maps:take(Pid, Running),
    tell(Waiter),
    {Count, Queue} = map_get(Lane, Lanes),
    {noreply, advance(Lane, Count - 1, Queue, #state{lanes = Lanes, running = Others})}.

tell(none) ->
    ok;
tell(Waiter) ->
    Waiter ! {Waiter, ended},
    ok.

admit(Lane, Delivery, IsNested, #state{lanes = Lanes} = State) ->
    case maps:get(Lane, Lanes, {0, queue:new()}) of
        {Count, Queue} when IsNested -> start(Lane, Delivery, Count, Queue, State);
        {Count, Queue} -> advance(Lane, Count, queue:in(Delivery, Queue), State)
    end.

advance(Lane, 0, Queue, #state{lanes = Lanes} = State) ->
    case queue:out(Queue) of
        {{value, Next}, Rest} -> start(Lane, Next, 0, Rest, State);
        {empty, _} -> State#state{lanes = maps:remove(Lane, Lanes)}
    end;
advance(Lane, Count, Queue, #state{lanes = Lanes} = State) ->
    State#state{lanes = Lanes#{Lane => {Count, Queue}}}.

start(Lane, #delivery{handlers = Handlers, waiter = Waiter} = Delivery, Count, Queue, State) ->
    Shared = Delivery#delivery{handlers = []},
    Pids = [Pid || Handler <- Handlers, {Pid, _} <- [spawn_monitor(fun() -> run(Handler, Shared) end)]],
    Running = maps:merge(State#state.running, maps:from_keys(Pids, {Lane, Waiter})),
    advance(Lane, Count + length(Pids), Queue, State#state{running = Running}).

run(Handler, #delivery{event = Event, output = Output, context = Context}) ->
    beamtalk_call:adopt(Context),
    group_leader(Output, self()),
    Class = beamtalk_object:class_name(Event),
    What = ["A handler for ", beamtalk_class_name:text(Class)],
    beamtalk_failure_log:attempt({stdlib, Class}, What, fun() -> Handler(Event) end).
