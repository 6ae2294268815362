%% @doc A session: one set of variables, and the inputs that are evaluated against them, one at a time.
%%
%% Inputs run in the session's evaluator. The only way to stop running code is to kill its process, so this server
%% keeps the variables and cells as the last finished input left them, and hands them to the next evaluator.
-module(beamtalk_session).
-behaviour(gen_server).

-export([start/0, of_node/0, stop/1, all/0, current/0, id/1, evaluator/1]).
-export([eval/2, eval/3, run/2, run/3, emit/3, interrupt/1, variables/1, clear/1]).
-export([start_link/2, init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).
-export_type([session/0, outcome/0]).

-type session() :: pid().
-type options() :: #{timeout => timeout()}.
-type outcome() :: #{
    result := {ok, term()} | {error, beamtalk_exception:exception()} | interrupted | timeout,
    input := beamtalk_input:kind(),
    warnings := [beamtalk_warnings:warning()],
    raw => {error | exit | throw, term(), list()}
}.

-define(NOTHING, #{variables => #{}, cells => #{}}).

-record(request, {
    from :: gen_server:from(),
    caller :: reference(),
    job :: beamtalk_evaluator:job(),
    leader :: pid(),
    timeout :: timeout()
}).
-record(state, {
    id :: binary(),
    evaluator :: pid(),
    backup = ?NOTHING :: beamtalk_evaluator:backup(),
    running = none :: none | {#request{}, Timer :: reference() | none},
    waiting = [] :: [#request{}]
}).

-define(NODE_SESSION, beamtalk_node_session).

%% A process that the running input started may be what the input is waiting for, so it queues no longer than this.
-define(OFFSPRING_PATIENCE, 5000).

%% @doc Starts a session that ends with the caller.
-spec start() -> {ok, session()}.
start() -> start(integer_to_binary(erlang:unique_integer([positive, monotonic])), self()).

%% @doc The session of `beamtalk:eval/1', which lasts as long as the node.
-spec of_node() -> session().
of_node() ->
    case whereis(?NODE_SESSION) of
        undefined -> element(2, start(<<"node">>, node));
        Session -> Session
    end.

start(Id, Owner) ->
    Child = #{id => Id, start => {?MODULE, start_link, [Id, Owner]}, restart => temporary},
    case supervisor:start_child(beamtalk_sessions, Child) of
        {ok, Session} -> {ok, Session};
        {error, {already_started, Session}} -> {ok, Session}
    end.

-spec stop(session()) -> ok.
stop(Session) -> supervisor:terminate_child(beamtalk_sessions, id(Session)).

-spec all() -> [{Id :: binary(), session()}].
all() -> lists:reverse([{Id, Session} || {Id, Session, _, _} <- supervisor:which_children(beamtalk_sessions)]).

%% @doc The session whose input the calling process is evaluating.
-spec current() -> session() | undefined.
current() ->
    case beamtalk_role:current() of
        {evaluator, Session} -> Session;
        _ -> undefined
    end.

-spec evaluator(session()) -> pid().
evaluator(Session) -> gen_server:call(Session, evaluator, infinity).

-spec id(session()) -> binary().
id(Session) -> gen_server:call(Session, id).

-spec eval(session(), unicode:chardata()) -> outcome().
eval(Session, Source) -> eval(Session, Source, #{}).

%% @doc Evaluates one input. Its output goes to the caller's group leader.
-spec eval(session(), unicode:chardata(), options()) -> outcome().
eval(Session, Source, Options) -> request(Session, {eval, Source}, Options).

-spec run(session(), fun(() -> term())) -> outcome().
run(Session, Fun) -> run(Session, Fun, #{}).

%% @doc Runs `Fun' as an input would run: blocks see the session's variables, and it can be interrupted.
-spec run(session(), fun(() -> term()), options()) -> outcome().
run(Session, Fun, Options) -> request(Session, {run, Fun}, Options).

%% @doc The code that an input would compile to.
-spec emit(session(), core | ir, unicode:chardata()) -> {ok, binary()} | {error, beamtalk_exception:exception()}.
emit(Session, Form, Source) ->
    #{result := {_, _} = Result} = run(Session, fun() -> beamtalk_input:emit(Form, Source) end),
    Result.

-spec interrupt(session()) -> ok.
interrupt(Session) -> gen_server:call(Session, interrupt, infinity).

%% @doc The variables as the last finished input left them.
-spec variables(session()) -> #{atom() => term()}.
variables(Session) -> gen_server:call(Session, variables, infinity).

-spec clear(session()) -> ok.
clear(Session) ->
    _ = run(Session, fun() -> beamtalk_variables:defer(clear) end),
    ok.

%% A request from inside the running input cannot wait its turn, so it runs as part of that input.
request(Session, Job, Options) ->
    Evaluator = evaluator(Session),
    case Evaluator =:= self() orelse beamtalk_home:is_waiting(Session) of
        true when Evaluator =:= self() ->
            beamtalk_evaluator:perform(Job);
        true ->
            beamtalk_home:run(Session, fun() -> beamtalk_evaluator:perform(Job) end, []);
        false ->
            IsOffspring = process_info(self(), parent) =:= {parent, Evaluator},
            Request = {request, Job, group_leader(), maps:get(timeout, Options, infinity), IsOffspring},
            Sent = beamtalk_sharing:keeping(Request, fun(Kept) -> gen_server:send_request(Session, Kept) end),
            case gen_server:receive_response(Sent, infinity) of
                {reply, Outcome} -> Outcome;
                {error, Ended} -> exit(Ended)
            end
    end.

-spec start_link(binary(), pid() | node) -> {ok, pid()} | ignore | {error, term()}.
start_link(Id, node) -> gen_server:start_link({local, ?NODE_SESSION}, ?MODULE, {Id, node}, []);
start_link(Id, Owner) -> gen_server:start_link(?MODULE, {Id, Owner}, []).

%% Sessions start one at a time, so only one of them opens the workspace.
-spec init({binary(), pid() | node}) -> {ok, #state{}}.
init({Id, Owner}) ->
    beamtalk_workspace:open(),
    process_flag(trap_exit, true),
    _ = is_pid(Owner) andalso monitor(process, Owner),
    {ok, #state{id = Id, evaluator = beamtalk_evaluator:start_link(Id, ?NOTHING)}}.

-spec handle_call(term(), gen_server:from(), #state{}) -> {reply, term(), #state{}} | {noreply, #state{}}.
handle_call({request, Job, Leader, Timeout, IsOffspring}, {Caller, _} = From, #state{waiting = Waiting} = State) ->
    _ = IsOffspring andalso erlang:send_after(?OFFSPRING_PATIENCE, self(), {give_up, From}),
    Monitor = monitor(process, Caller, [{tag, caller_ended}]),
    Request = #request{from = From, caller = Monitor, job = Job, leader = Leader, timeout = Timeout},
    {noreply, begin_next(State#state{waiting = Waiting ++ [Request]})};
handle_call(evaluator, _From, State) ->
    {reply, State#state.evaluator, State};
handle_call(id, _From, State) ->
    {reply, State#state.id, State};
handle_call(variables, From, #state{backup = #{variables := Variables}} = State) ->
    reply(From, beamtalk_variables:values(Variables)),
    {noreply, State};
handle_call(interrupt, _From, #state{running = none} = State) ->
    {reply, ok, State};
handle_call(interrupt, _From, State) ->
    {reply, ok, abandon(interrupted, State)}.

-spec handle_cast(term(), #state{}) -> {noreply, #state{}}.
handle_cast(_Message, State) -> {noreply, State}.

-spec handle_info(term(), #state{}) -> {noreply, #state{}} | {stop, normal, #state{}}.
handle_info({finished, Evaluator, Outcome, Changes}, #state{evaluator = Evaluator, backup = Backup} = State) ->
    {noreply, finish(Outcome, State#state{backup = beamtalk_evaluator:apply_changes(Changes, Backup)})};
handle_info({timeout, Timer, limit}, #state{running = {_, Timer}} = State) ->
    {noreply, abandon(timeout, State)};
handle_info({give_up, From}, #state{waiting = Waiting} = State) ->
    {Late, Others} = lists:partition(fun(Request) -> Request#request.from =:= From end, Waiting),
    lists:foreach(fun(Request) -> answer(Request, outcome({error, deadlock()})) end, Late),
    {noreply, State#state{waiting = Others}};
%% Nobody is left to interrupt an input whose caller has ended, and every later one would wait for it.
handle_info({caller_ended, Monitor, _, _, _}, #state{running = {#request{caller = Monitor}, _}} = State) ->
    {noreply, abandon(interrupted, State)};
handle_info({caller_ended, Monitor, _, _, _}, #state{waiting = Waiting} = State) ->
    {noreply, State#state{waiting = lists:keydelete(Monitor, #request.caller, Waiting)}};
handle_info({'EXIT', Evaluator, Reason}, #state{evaluator = Evaluator} = State) ->
    {noreply, abandon({error, beamtalk_runaway:exit_exception(Evaluator, Reason)}, State)};
handle_info({'DOWN', _, process, _Owner, _}, State) ->
    {stop, normal, State};
handle_info(_FromFormerEvaluator, State) ->
    {noreply, State}.

-spec terminate(term(), #state{}) -> true.
terminate(_Reason, State) -> exit(State#state.evaluator, kill).

begin_next(#state{running = none, waiting = [Request | Waiting]} = State) ->
    #request{job = Job, leader = Leader, timeout = Timeout} = Request,
    beamtalk_evaluator:begin_job(State#state.evaluator, Job, Leader),
    State#state{running = {Request, start_timer(Timeout)}, waiting = Waiting};
begin_next(State) ->
    State.

start_timer(infinity) -> none;
start_timer(Milliseconds) -> erlang:start_timer(Milliseconds, self(), limit).

finish(Outcome, #state{running = {Request, Timer}} = State) ->
    _ = Timer =/= none andalso erlang:cancel_timer(Timer),
    answer(Request, Outcome),
    begin_next(State#state{running = none});
finish(_Outcome, #state{running = none} = State) ->
    State.

answer(#request{from = From, caller = Monitor}, Outcome) ->
    demonitor(Monitor, [flush]),
    reply(From, Outcome).

reply(From, Answer) -> beamtalk_sharing:keeping(Answer, fun(Kept) -> gen_server:reply(From, Kept) end).

abandon(Result, #state{id = Id, evaluator = Old, backup = Backup} = State) ->
    beamtalk_runaway:kill(Old),
    finish(outcome(Result), State#state{evaluator = beamtalk_evaluator:start_link(Id, Backup)}).

outcome(Result) -> #{result => Result, input => statements, warnings => []}.

deadlock() ->
    Message = <<"The session is still busy with the input that started this process">>,
    beamtalk_exception:wrap(beamtalk_error:with_message(beamtalk_error:new(deadlock_detected, 'Session'), Message)).
