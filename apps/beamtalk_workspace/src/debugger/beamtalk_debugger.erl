%% @doc The node's debugger: its sessions, who owns them and the breakpoints, and which sends are diverted for them.
%%
%% It runs none of the program's code. Questions and commands pass through it, so none reaches a process that has gone
%% on. When an owner ends, so do its breakpoints and sessions, and what they paused goes on.
-module(beamtalk_debugger).
-behaviour(gen_server).
-behaviour(beamtalk_commit).

-include("beamtalk_debug.hrl").

-export([create_tables/0, start_link/0, committed/1]).
-export([listen/2, attend/1, user/0, add/1, remove/1, log/2]).
-export([open/2, rooted/2, status/1, await/1, ask/2, command/2, interrupt/1, paused/0, paused/1]).
-export([orders/1, joined/1, paused/3, ended/3]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).
-export_type([session/0, status/0, event/0]).

-type session() :: pos_integer().
-type result() :: {ok, term()} | {error, beamtalk_exception:exception()}.
%% A pause that shows the past says how many steps `back' that is.
-type status() ::
    running
    | {paused, #{reason := atom(), process := pid(), error => term(), back => pos_integer()}}
    | {ended, result(), Report :: map()}
    | gone.
%% The listener of an owner gets these, as `{beamtalk_debugger, Event}'.
-type event() :: {opened, session(), Root :: pid() | none} | {paused | ended, session()} | {log, binary()}.

%% How long, in milliseconds, sends stay ready for another run. Each change unlinks them all.
-define(LINGER, 1000).
%% How often, in milliseconds, to look whether a run has come to wait for a pause.
-define(LOOK, 50).
%% So many sessions that have ended keep their results.
-define(ENDED_KEPT, 1000).

-record(session, {
    owner :: pid(),
    status = running :: status(),
    %% Those of the process in which it began, and of the one that is paused.
    root = none :: {pid(), Monitor :: reference()} | none,
    pause = none :: {Alias :: reference(), Monitor :: reference()} | none,
    is_interrupted = false :: boolean(),
    waiting = [] :: [{pid(), Tag :: reference()}],
    %% The servers that keep a part of its record.
    members = [] :: [pid()]
}).
-record(state, {
    sessions = #{} :: #{session() => #session{}},
    ended = queue:new() :: queue:queue(session()),
    ended_count = 0 :: non_neg_integer(),
    owners = #{} :: #{pid() => Listener :: pid() | none},
    attending = [] :: [pid()],
    traps = [] :: [beamtalk_method_id:id()],
    %% The methods that send `halt', while the debugger is in use.
    halting = unknown :: [beamtalk_method_id:id()] | unknown,
    is_following = false :: boolean(),
    timer = none :: reference() | none
}).

-spec create_tables() -> ok.
create_tables() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    true = ets:insert(?MODULE, {user, none}),
    persistent_term:put(?SIGNAL, 0),
    beamtalk_breakpoint_table:create_table(),
    beamtalk_debug_code:create_table(),
    beamtalk_debug_holds:create_table().

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{hibernate_after, 1000}]).

-spec committed(beamtalk_commit:event()) -> ok.
committed(Event) ->
    case ets:info(beamtalk_debug_code, size) > 0 orelse user() =/= none of
        true -> call({committed, Event});
        false -> ok
    end.

%%% For tools

-spec listen(Owner :: pid(), Listener :: pid()) -> ok.
listen(Owner, Listener) -> call({listen, Owner, Listener}).

%% @doc Says that the owner is using the debugger, even while it has no breakpoint.
-spec attend(Owner :: pid()) -> ok.
attend(Owner) -> call({attend, Owner}).

%% @doc The owner that a `halt' pauses for.
-spec user() -> pid() | none.
user() -> ets:lookup_element(?MODULE, user, 2).

-spec add(beamtalk_breakpoints:breakpoint()) -> ok.
add(Breakpoint) -> call({add, Breakpoint}).

-spec remove([beamtalk_breakpoints:breakpoint()]) -> ok.
remove(Breakpoints) -> call({remove, Breakpoints}).

-spec log(Owner :: pid(), binary()) -> ok.
log(Owner, Text) -> call({log, Owner, Text}).

%% @doc A new session, which ends at the latest with its root.
-spec open(Owner :: pid(), Root :: pid() | none) -> session().
open(Owner, Root) -> call({open, Owner, Root}).

-spec rooted(session(), Root :: pid()) -> ok.
rooted(Session, Root) -> call({rooted, Session, Root}).

-spec status(session()) -> status().
status(Session) -> call({status, Session}).

%% @doc The status, once that is not `running', or once the session is held up by a new pause of the same owner's.
-spec await(session()) -> status().
await(Session) ->
    case request(whereis(?MODULE), fun(Tag) -> gen_server:cast(?MODULE, {await, Session, {self(), Tag}}) end) of
        {ok, Status} -> Status;
        down -> gone
    end.

%% @doc Answers or raises what the paused process does.
-spec ask(session(), beamtalk_debug_pause:question()) -> {ok, term()} | not_paused.
ask(Session, Question) ->
    case status(Session) of
        {paused, #{process := Pid}} when Pid =:= self() ->
            beamtalk_workspace_error:raise(deadlock_detected, "A paused process cannot ask its own session");
        {paused, #{process := Pid}} ->
            Owner = beamtalk_debug_process:owner(),
            Send = fun(Tag) -> gen_server:cast(?MODULE, {ask, Session, {ask, Owner, Question, self(), Tag}}) end,
            case request(Pid, Send) of
                {ok, Outcome} when Outcome =/= not_paused -> {ok, beamtalk_call:result(Outcome)};
                _ -> not_paused
            end;
        _ ->
            not_paused
    end.

%% Meanwhile the blocks of the caller can read its fields.
request(Pid, Send) ->
    Tag = make_ref(),
    Monitor = monitor(process, Pid, [{tag, Tag}]),
    Send(Tag),
    case beamtalk_state:await_helpers(Tag, infinity) of
        {Tag, Answer} ->
            demonitor(Monitor),
            receive {Tag, Monitor, _, _, _} -> ok after 0 -> ok end,
            {ok, Answer};
        _Down ->
            down
    end.

%% @doc Raises if the command is refused, and does not wait for the next pause.
-spec command(session(), beamtalk_debug_pause:command()) -> ok | not_paused.
command(Session, Command) ->
    case ask(Session, {check, Command}) of
        {ok, ok} -> call({command, Session, Command});
        not_paused -> not_paused
    end.

%% @doc Has a session that is running pause at its next step.
-spec interrupt(session()) -> ok.
interrupt(Session) -> call({interrupt, Session}).

%% @doc The sessions that are paused, each with the process that is, the oldest first.
-spec paused() -> [{session(), pid()}].
paused() -> call({paused, any}).

%% @doc Those of one owner.
-spec paused(Owner :: pid()) -> [{session(), pid()}].
paused(Owner) -> call({paused, Owner}).

%%% For debugged processes

-spec orders(session()) -> go | pause | gone.
orders(Session) ->
    try
        call({orders, Session})
    catch
        exit:_Stopped -> gone
    end.

-spec joined(session()) -> ok.
joined(Session) -> gen_server:cast(?MODULE, {joined, Session, self()}).

-spec paused(session(), Alias :: reference(), Why :: map()) -> ok.
paused(Session, Alias, Why) -> gen_server:cast(?MODULE, {paused, Session, Alias, Why#{process => self()}}).

-spec ended(session(), result(), Report :: map()) -> ok.
ended(Session, Result, Report) -> gen_server:cast(?MODULE, {ended, Session, Result, Report}).

call(Request) -> gen_server:call(?MODULE, Request, infinity).

%%% The server

%% The process before this one may have left breakpoints that nobody owns.
-spec init([]) -> {ok, #state{}}.
init([]) ->
    process_flag(trap_exit, true),
    beamtalk_watch:register(beamtalk_debug_watch),
    case persistent_term:get(?SIGNAL) of
        0 -> ok;
        _ -> withdraw()
    end,
    {ok, #state{}}.

-spec terminate(term(), #state{}) -> ok.
terminate(_Reason, _State) ->
    beamtalk_watch:register(none),
    withdraw().

withdraw() ->
    lists:foreach(fun beamtalk_breakpoint_table:delete/1, beamtalk_breakpoint_table:all()),
    true = ets:insert(?MODULE, {user, none}),
    beamtalk_watch:set_traps([]),
    beamtalk_watch:set_following(false),
    beamtalk_linker:changed(everything),
    raise_signal().

-spec handle_call(term(), gen_server:from(), #state{}) -> {reply, term(), #state{}}.
handle_call({attend, Owner}, _From, #state{attending = Attending} = State) ->
    case lists:member(Owner, Attending) of
        true -> {reply, ok, State};
        false -> {reply, ok, divert(own(Owner, State#state{attending = [Owner | Attending]}))}
    end;
handle_call({listen, Owner, Listener}, _From, State) ->
    #state{owners = Owners} = Known = own(Owner, State),
    {reply, ok, Known#state{owners = Owners#{Owner := Listener}}};
handle_call({add, #{owner := Owner} = Breakpoint}, _From, State) ->
    beamtalk_breakpoint_table:insert(Breakpoint),
    {reply, ok, divert(own(Owner, State))};
handle_call({remove, Breakpoints}, _From, State) ->
    lists:foreach(fun beamtalk_breakpoint_table:delete/1, Breakpoints),
    {reply, ok, divert(State)};
handle_call({log, Owner, Text}, _From, State) ->
    {reply, tell(Owner, {log, Text}, State), State};
handle_call({committed, #{methods := Methods, defined := Defined, removed := Removed}}, _From, State) ->
    IsChanged = fun({Class, _, _} = Id) -> lists:member(Id, Methods) orelse lists:member(Class, Defined ++ Removed) end,
    beamtalk_debug_code:forget(IsChanged),
    Halting =
        case State#state.halting of
            unknown -> unknown;
            Known ->
                lists:usort(Known ++ halting([beamtalk_method:info(C, Side, S) || {C, Side, S} <- Methods], Defined))
        end,
    {reply, ok, divert(State#state{halting = Halting})};
handle_call({open, Owner, Root}, _From, State) ->
    Id = erlang:unique_integer([positive, monotonic]),
    tell(Owner, {opened, Id, Root}, State),
    {reply, Id, follow(store(Id, with_root(Id, Root, #session{owner = Owner}), own(Owner, State)))};
handle_call({paused, Whose}, _From, #state{sessions = Sessions} = State) ->
    Paused = [
        {Id, Pid}
     || {Id, #session{owner = Owner, status = {paused, #{process := Pid}}}} <- maps:to_list(Sessions),
        Whose =:= any orelse Whose =:= Owner
    ],
    {reply, lists:sort(Paused), State};
handle_call(Request, _From, #state{sessions = Sessions} = State) ->
    Id = element(2, Request),
    case {Sessions, element(1, Request)} of
        {#{Id := Session}, _} ->
            {Reply, Changed} = for_session(Request, Session),
            {reply, Reply, store(Id, Changed, State)};
        {#{}, command} ->
            {reply, not_paused, State};
        {#{}, Question} when Question =:= status; Question =:= orders ->
            {reply, gone, State};
        {#{}, _} ->
            {reply, ok, State}
    end.

for_session({status, _}, Session) ->
    {Session#session.status, Session};
for_session({orders, _}, #session{status = {ended, _, _}} = Session) ->
    {gone, Session};
for_session({orders, _}, #session{is_interrupted = IsInterrupted} = Session) ->
    {if IsInterrupted -> pause; true -> go end, Session};
for_session({rooted, Id, Root}, Session) ->
    {ok, with_root(Id, Root, Session)};
for_session({interrupt, _}, Session) ->
    {raise_signal(), Session#session{is_interrupted = Session#session.status =:= running}};
for_session({command, _, Command}, #session{pause = {_, _}} = Session) ->
    {ok, release({command, Command}, Session)};
for_session({command, _, _}, Session) ->
    {not_paused, Session}.

with_root(_Id, none, Session) -> Session;
with_root(Id, Root, Session) -> Session#session{root = {Root, monitor(process, Root, [{tag, {root, Id}}])}}.

release(Message, #session{pause = {Alias, Monitor}} = Session) ->
    demonitor(Monitor),
    Alias ! {Alias, Message},
    Session#session{status = running, pause = none};
release(_Message, Session) ->
    Session.

-spec handle_cast(term(), #state{}) -> {noreply, #state{}}.
handle_cast(Message, #state{sessions = Sessions} = State) ->
    {noreply, cast(Message, maps:get(element(2, Message), Sessions, #session{owner = self(), status = gone}), State)}.

cast({await, Id, Waiter}, #session{status = running, waiting = Waiting} = Session, State) ->
    #state{sessions = Sessions} = Noted = store(Id, Session#session{waiting = [Waiter | Waiting]}, State),
    %% A helper of the run may have paused before this request came.
    Look = fun
        (Later, #session{owner = Owner, status = {paused, #{process := Pid}}, pause = Pause}, Next) when
            Later > Id, Owner =:= Session#session.owner
        ->
            wake_held({Later, Pause}, Pid, [{Id, [Waiter | Waiting]}], Next);
        (_Other, _Session, Next) ->
            Next
    end,
    maps:fold(Look, Noted, Sessions);
cast({await, _, {Pid, Tag}}, #session{status = Status}, State) ->
    Pid ! {Tag, Status},
    State;
cast({ask, _, Question}, #session{pause = {Alias, _}}, State) ->
    Alias ! {Alias, Question},
    State;
cast({ask, _, {ask, _, _, Pid, Tag}}, _Session, State) ->
    Pid ! {Tag, not_paused},
    State;
cast({joined, Id, Pid}, #session{status = running, members = Members} = Session, State) ->
    store(Id, Session#session{members = [Pid | Members]}, State);
cast({joined, Id, Pid}, _Over, State) ->
    beamtalk_debug_record:forget_in([Pid], Id),
    State;
cast({paused, Id, Alias, #{process := Pid} = Why}, #session{status = running} = Session, State) ->
    Pause = {Alias, monitor(process, Pid, [{tag, {paused, Id}}])},
    #state{sessions = Sessions} = Paused =
        settle(Id, paused, Session#session{status = {paused, Why}, pause = Pause, is_interrupted = false}, State),
    Own = maps:filter(fun(_, Each) -> Each#session.owner =:= Session#session.owner end, Sessions),
    Awaited = [{Other, Waiting} || {Other, #session{waiting = [_ | _] = Waiting}} <- maps:to_list(Own)],
    wake_held({Id, Pause}, Pid, Awaited, Paused);
cast({paused, _, Alias, _}, _Over, State) ->
    Alias ! {Alias, detach},
    State;
cast({ended, Id, Result, Report}, #session{status = Status} = Session, State) when
    Status =:= running; element(1, Status) =:= paused
->
    keep_ended(Id, linger(settle(Id, ended, close(Id, {ended, Result, Report}, Session), State)));
cast({ended, _, _, _}, _Over, State) ->
    State.

-spec handle_info(term(), #state{}) -> {noreply, #state{}}.
handle_info({{root, Id}, _, process, _, Reason}, State) ->
    raise_signal(),
    handle_cast({ended, Id, {error, beamtalk_exception:classify(exit, Reason, [])}, #{}}, State);
handle_info({{paused, Id}, Monitor, process, Pid, _}, #state{sessions = Sessions} = State) ->
    beamtalk_debug_holds:released(Pid),
    case Sessions of
        #{Id := #session{pause = {_, Monitor}} = Session} -> {noreply, store(Id, release(detach, Session), State)};
        #{} -> {noreply, State}
    end;
handle_info({owner, _, process, Owner, _}, #state{sessions = Sessions, owners = Owners} = State) ->
    lists:foreach(fun beamtalk_breakpoint_table:delete/1, [
        Each
     || #{owner := Its} = Each <- beamtalk_breakpoint_table:all(), Its =:= Owner
    ]),
    Own = maps:filter(fun(_, Session) -> Session#session.owner =:= Owner end, Sessions),
    Rest = divert(State#state{
        sessions = maps:without(maps:keys(Own), Sessions),
        owners = maps:remove(Owner, Owners),
        attending = lists:delete(Owner, State#state.attending)
    }),
    maps:foreach(fun(Id, Session) -> wake(close(Id, gone, Session)) end, Own),
    {noreply, linger(Rest)};
handle_info({look, Pause, Paused, Awaited}, State) ->
    {noreply, wake_held(Pause, Paused, Awaited, State)};
handle_info({timeout, Timer, linger}, #state{timer = Timer, sessions = Sessions} = State) ->
    HasEnded = fun(#session{status = Status}) -> Status =/= running andalso element(1, Status) =:= ended end,
    case lists:all(HasEnded, maps:values(Sessions)) of
        true -> {noreply, rest(State#state{timer = none})};
        false -> {noreply, State#state{timer = none}}
    end;
handle_info(_Other, State) ->
    {noreply, State}.

close(Id, Status, #session{root = Root, members = Members} = Session) ->
    _ = [demonitor(Monitor) || {_, Monitor} <- [Root]],
    beamtalk_debug_record:forget_in(Members, Id),
    (release(detach, Session))#session{status = Status, root = none, members = []}.

settle(Id, Event, #session{owner = Owner} = Session, State) ->
    tell(Owner, {Event, Id}, State),
    store(Id, wake(Session), State).

%% A helper of a run pauses in a session of its own, and whoever waits for the run is the one to resume that.
%% The run may come to wait for the helper only later.
wake_held({Id, Pause} = Which, Paused, Awaited, #state{sessions = Sessions} = State) ->
    Roots = [
        {Each, Root}
     || #{Id := #session{pause = Lasting}} <- [Sessions],
        Lasting =:= Pause,
        {Other, Waiting} = Each <- Awaited,
        #{Other := #session{root = {Root, _}, waiting = Still}} <- [Sessions],
        Still =:= Waiting
    ],
    Held = [Each || {Each, Root} <- Roots, lists:member(Paused, beamtalk_debug_holds:awaited(Root))],
    Free = [Each || {Each, _} <- Roots] -- Held,
    _ = Free =/= [] andalso erlang:send_after(?LOOK, self(), {look, Which, Paused, Free}),
    lists:foldl(fun({Other, _}, Next) -> store(Other, wake(map_get(Other, Sessions)), Next) end, State, Held).

wake(#session{status = Status, waiting = Waiting} = Session) ->
    lists:foreach(fun({Pid, Tag}) -> Pid ! {Tag, Status} end, Waiting),
    Session#session{waiting = []}.

store(Id, Session, #state{sessions = Sessions} = State) -> State#state{sessions = Sessions#{Id => Session}}.

keep_ended(Id, #state{ended = Ended, ended_count = Count} = State) when Count < ?ENDED_KEPT ->
    State#state{ended = queue:in(Id, Ended), ended_count = Count + 1};
keep_ended(Id, #state{ended = Ended, sessions = Sessions} = State) ->
    State#state{ended = queue:in(Id, queue:drop(Ended)), sessions = maps:remove(queue:get(Ended), Sessions)}.

own(Owner, #state{owners = Owners} = State) when is_map_key(Owner, Owners) ->
    State;
own(Owner, #state{owners = Owners} = State) ->
    monitor(process, Owner, [{tag, owner}]),
    State#state{owners = Owners#{Owner => none}}.

tell(Owner, Event, #state{owners = Owners}) ->
    _ = [Listener ! {?MODULE, Event} || #{Owner := Listener} <- [Owners], Listener =/= none],
    ok.

%%% Diverting sends

%% A method with a `halt' is trapped too, so that its frame has variables.
divert(#state{attending = Attending, traps = Before} = State) ->
    Breakpoints = beamtalk_breakpoint_table:all(),
    Users = Attending ++ [Owner || #{owner := Owner} <- Breakpoints],
    true = ets:insert(?MODULE, {user, hd(Users ++ [none])}),
    Halting =
        case State#state.halting of
            _ when Users =:= [] -> unknown;
            unknown -> halting([], [Class || Class <- beamtalk_class:all(), not beamtalk_class:is_library(Class)]);
            Known -> Known
        end,
    Halts = [Method || Halting =/= unknown, Method <- Halting],
    Traps = lists:usort([Method || #{method := Method} <- Breakpoints] ++ Halts),
    case (Traps -- Before) ++ (Before -- Traps) of
        [] ->
            ok;
        Changed ->
            beamtalk_watch:set_traps(Traps),
            beamtalk_linker:changed([{selector, Selector} || {_, _, Selector} <- Changed])
    end,
    raise_signal(),
    linger(State#state{traps = Traps, halting = Halting}).

halting(Methods, Classes) ->
    Members = [
        Each
     || Class <- Classes,
        beamtalk_class:exists(Class),
        Side <- [instance, class],
        Each <- beamtalk_method_table:infos(beamtalk_class:key(Class, Side))
    ],
    [
        beamtalk_method_id:from(Method)
     || #{sends := Sends} = Method <- Methods ++ Members, lists:keymember(halt, 1, Sends)
    ].

follow(#state{is_following = true} = State) ->
    State;
follow(State) ->
    beamtalk_watch:set_following(true),
    beamtalk_linker:changed(everything),
    raise_signal(),
    State#state{is_following = true}.

linger(#state{timer = Timer} = State) ->
    _ = Timer =/= none andalso erlang:cancel_timer(Timer),
    State#state{timer = erlang:start_timer(?LINGER, self(), linger)}.

rest(#state{is_following = true} = State) ->
    beamtalk_watch:set_following(false),
    beamtalk_linker:changed(everything),
    rest(State#state{is_following = false});
rest(State) ->
    case user() of
        none -> beamtalk_debug_code:forget(fun(_Method) -> true end);
        _ -> ok
    end,
    State.

%% It moves on whenever a run should ask for its `orders', and look at the breakpoints and the code again.
raise_signal() -> persistent_term:put(?SIGNAL, persistent_term:get(?SIGNAL) + 1).
