%% @doc Runs the handlers of events, each in a new process.
%%
%% A lane is one subscriber at one announcer. Its handlers for an event start once those for the event before have
%% ended. Each has a row from its posting to its end, so it runs exactly once even if this server is killed meanwhile.
-module(beamtalk_deliveries).
-behaviour(gen_server).

-export([create_table/0, start_link/0, post/2, post_and_wait/3]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([addressed/0]).

-type lane() :: {beamtalk_subscriptions:announcer(), Subscriber :: pid()}.
-type handler() :: fun((Event :: term()) -> term()).
-type addressed() :: [{lane(), handler()}].
-type id() :: {Posting :: integer(), Index :: pos_integer()}.

%% What the server needs to know of one handler for one event. `waiter' is told when it has ended.
-record(ticket, {id :: id(), lane :: lane(), waiter :: reference() | none, blocked :: [pid()]}).

%% The positions in a row, after the id.
-define(TICKET, 2).
-define(PROCESS, 3).
-define(WORK, 4).

%% How often, in milliseconds, a sender that waits looks which handlers are running.
-define(LOOK, 50).

-record(state, {
    %% The lanes that are busy: how many handlers run, and what comes next.
    lanes = #{} :: #{lane() => {non_neg_integer(), queue:queue([#ticket{}])}},
    running = #{} :: #{pid() => #ticket{}},
    %% Those that were in the table at the start, and may still be announced by their posters.
    inherited = #{} :: #{id() => true}
}).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{spawn_opt, [{message_queue_data, off_heap}]}]).

-spec post(addressed(), Event :: term()) -> ok.
post(Handlers, Event) ->
    _ = post(Handlers, Event, none, [], #{}),
    ok.

%% @doc Handlers that still run after `Timeout' are killed. Those that have yet to start will run in their turn.
-spec post_and_wait(addressed(), Event :: term(), non_neg_integer()) -> ok.
post_and_wait(Handlers, Event, Timeout) ->
    Waiter = alias(),
    Ids = post(Handlers, Event, Waiter, [self() | beamtalk_call:callers()], beamtalk_call:helpers_context()),
    Late = await_handlers(Waiter, Ids, {erlang:monotonic_time(millisecond) + Timeout, Timeout}, []),
    unalias(Waiter),
    flush(Waiter),
    lists:foreach(fun(Pid) -> kill(Pid, Event, Timeout) end, running(Late)).

running(Ids) -> [Pid || Id <- Ids, [Pid] <- ets:match(?MODULE, {Id, '_', '$1', '_'}), is_pid(Pid)].

%% Slow handlers are monitored, which is how a debugger knows who waits for a pause. Time in one does not count.
await_handlers(Waiter, Ids, {Deadline, Timeout} = Limit, Monitors) ->
    Pending = await(Waiter, maps:from_keys(Ids, true), min(Deadline, erlang:monotonic_time(millisecond) + ?LOOK)),
    Running = running(Pending),
    Next = [monitor(process, Pid) || Pid <- Running],
    demonitor_all(Monitors),
    case Pending =/= [] andalso beamtalk_call:remaining(Deadline) of
        false ->
            [];
        0 ->
            case lists:max([0 | [beamtalk_watch:patience(Pid, Timeout) || Pid <- Running]]) of
                0 ->
                    demonitor_all(Next),
                    Pending;
                More ->
                    await_handlers(Waiter, Pending, {erlang:monotonic_time(millisecond) + More, Timeout}, Next)
            end;
        _Left ->
            await_handlers(Waiter, Pending, Limit, Next)
    end.

demonitor_all(Monitors) -> lists:foreach(fun(Monitor) -> demonitor(Monitor, [flush]) end, Monitors).

post([], _Event, _Waiter, _Blocked, _Context) ->
    [];
post(Handlers, Event, Waiter, Blocked, Context) ->
    Posting = erlang:unique_integer([monotonic]),
    Rows = [
        {
            Id,
            #ticket{id = Id, lane = Lane, waiter = Waiter, blocked = Blocked},
            none,
            {Handler, Event, group_leader(), Context}
        }
     || {Index, {Lane, Handler}} <- lists:enumerate(Handlers), Id <- [{Posting, Index}]
    ],
    true = ets:insert(?MODULE, Rows),
    gen_server:cast(?MODULE, [element(?TICKET, Row) || Row <- Rows]),
    [element(1, Row) || Row <- Rows].

await(_Waiter, Pending, _Deadline) when map_size(Pending) =:= 0 ->
    [];
await(Waiter, Pending, Deadline) ->
    receive
        {Waiter, Id} -> await(Waiter, maps:remove(Id, Pending), Deadline)
    after min(1, beamtalk_call:remaining(Deadline)) ->
        case beamtalk_state:await_helpers(Waiter, Deadline) of
            {Waiter, Id} -> await(Waiter, maps:remove(Id, Pending), Deadline);
            timeout -> maps:keys(Pending)
        end
    end.

flush(Waiter) ->
    receive
        {Waiter, _} -> flush(Waiter)
    after 0 ->
        ok
    end.

kill(Pid, Event, Timeout) ->
    Monitor = monitor(process, Pid),
    beamtalk_runaway:kill(Pid),
    receive
        {'DOWN', Monitor, process, _, killed} ->
            Values = [beamtalk_object:class_name(Event), Timeout],
            logger:error("A handler for ~ts was killed after ~b ms", Values, #{domain => [beamtalk, stdlib]});
        {'DOWN', Monitor, process, _, _} ->
            ok
    end.

-spec init([]) -> {ok, #state{}}.
init([]) ->
    Rows = lists:sort(ets:match(?MODULE, {'_', '$1', '$2', '_'})),
    Known = #state{inherited = maps:from_keys([Id || [#ticket{id = Id}, _] <- Rows], true)},
    Begun = lists:foldl(fun watch/2, Known, [{Pid, Ticket} || [Ticket, Pid] <- Rows, is_pid(Pid)]),
    Postings = maps:groups_from_list(fun(#ticket{id = {Posting, _}}) -> Posting end, [Each || [Each, none] <- Rows]),
    {ok, lists:foldl(fun({_, Tickets}, State) -> admit(Tickets, State) end, Begun, lists:sort(maps:to_list(Postings)))}.

-spec handle_call(term(), gen_server:from(), #state{}) -> {reply, ok, #state{}}.
handle_call(_Request, _From, State) -> {reply, ok, State}.

-spec handle_cast([#ticket{}], #state{}) -> {noreply, #state{}}.
handle_cast(Tickets, #state{inherited = Inherited} = State) ->
    IsNew = fun(#ticket{id = Id}) -> not is_map_key(Id, Inherited) andalso ets:member(?MODULE, Id) end,
    {noreply, admit(lists:filter(IsNew, Tickets), State)}.

-spec handle_info({'DOWN', reference(), process, pid(), term()}, #state{}) -> {noreply, #state{}}.
handle_info({'DOWN', _, process, Pid, _}, #state{lanes = Lanes, running = Running, inherited = Inherited} = State) ->
    {#ticket{id = Id, lane = Lane, waiter = Waiter}, Others} = maps:take(Pid, Running),
    _ = [Waiter ! {Waiter, Id} || Waiter =/= none],
    true = ets:delete(?MODULE, Id),
    {Count, Queue} = map_get(Lane, Lanes),
    Left = State#state{
        lanes = Lanes#{Lane := {Count - 1, Queue}}, running = Others, inherited = maps:remove(Id, Inherited)
    },
    {noreply, advance(Lane, Left)}.

%% A handler that waited for an event to have its turn could be waiting for itself, so that event goes first.
admit([], State) ->
    State;
admit([#ticket{blocked = Blocked} | _] = Tickets, #state{running = Running} = State) ->
    case lists:any(fun(Pid) -> is_map_key(Pid, Running) end, Blocked) of
        true -> lists:foldl(fun start/2, State, Tickets);
        false -> maps:fold(fun enqueue/3, State, maps:groups_from_list(fun(#ticket{lane = Lane}) -> Lane end, Tickets))
    end.

enqueue(Lane, Tickets, #state{lanes = Lanes} = State) ->
    {Count, Queue} = lane(Lane, Lanes),
    advance(Lane, State#state{lanes = Lanes#{Lane => {Count, queue:in(Tickets, Queue)}}}).

lane(Lane, Lanes) -> maps:get(Lane, Lanes, {0, queue:new()}).

advance(Lane, #state{lanes = Lanes} = State) ->
    {Count, Queue} = map_get(Lane, Lanes),
    case Count =:= 0 andalso queue:out(Queue) of
        false -> State;
        {{value, Next}, Rest} -> lists:foldl(fun start/2, State#state{lanes = Lanes#{Lane := {0, Rest}}}, Next);
        {empty, _} -> State#state{lanes = maps:remove(Lane, Lanes)}
    end.

start(#ticket{id = Id} = Ticket, State) ->
    Server = self(),
    Pid = spawn(fun() -> run_if_chosen(Id, Server) end),
    true = ets:update_element(?MODULE, Id, {?PROCESS, Pid}),
    Pid ! {?MODULE, chosen},
    watch({Pid, Ticket}, State).

watch({Pid, #ticket{lane = Lane} = Ticket}, #state{lanes = Lanes, running = Running} = State) ->
    _ = monitor(process, Pid),
    {Count, Queue} = lane(Lane, Lanes),
    State#state{lanes = Lanes#{Lane => {Count + 1, Queue}}, running = Running#{Pid => Ticket}}.

%% If the server is killed before it has put this process in the row, its successor starts another.
run_if_chosen(Id, Server) ->
    Monitor = monitor(process, Server),
    IsChosen =
        receive
            {?MODULE, chosen} -> true;
            {'DOWN', Monitor, process, _, _} -> ets:match(?MODULE, {Id, '_', self(), '_'}) =/= []
        end,
    demonitor(Monitor, [flush]),
    case IsChosen of
        true -> run(ets:lookup_element(?MODULE, Id, ?WORK));
        false -> ok
    end.

run({Handler, Event, Output, Context}) ->
    beamtalk_capacity:limit_heap(),
    beamtalk_call:adopt(Context),
    group_leader(Output, self()),
    Class = beamtalk_object:class_name(Event),
    What = ["A handler for ", beamtalk_class_name:text(Class)],
    beamtalk_failure_log:attempt({stdlib, Class}, What, fun() -> Handler(Event) end).
