%% @doc The one process that changes classes, the change log and source files. Each job is a transaction.
%%
%% Nothing changes between what a job sees and what it does, the log has changes in the order they took effect, and an
%% interrupt cannot stop one halfway. A job runs no Beamtalk code and waits for no actor, so anything may wait for it.
-module(beamtalk_change_queue).
-behaviour(gen_server).

-export([create_table/0, start_link/0, run/1, author/0, afterwards/1, complete/1]).
-export([init/1, handle_continue/2, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([planner/0]).

%% Looks at the system, and answers a step that changes it. Taking a step twice must do what taking it once does.
-type planner() :: fun(() -> Step :: fun(() -> term())).
-type author() :: human | agent.

-define(IDLE_MS, 100).
-define(AUTHOR, {?MODULE, author}).
-define(AFTERWARDS, {?MODULE, afterwards}).

%% @doc The calling process owns the table, in which unfinished steps outlast this process.
-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

-spec start_link() -> {ok, pid()} | ignore | {error, term()}.
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc Answers, raises and warns as `Job' does. Inside a job, it is part of that one.
-spec run(fun(() -> Result)) -> Result.
run(Job) ->
    case whereis(?MODULE) =:= self() of
        true -> Job();
        false -> conclude(call({Job, caller()}))
    end.

caller() ->
    case beamtalk_role:current() of
        {evaluator, _} -> human;
        _ -> agent
    end.

call(Request) ->
    try
        gen_server:call(?MODULE, Request, infinity)
    catch
        exit:{noproc, _} = Exit:Stack ->
            case ets:whereis(?MODULE) of
                undefined -> erlang:raise(exit, Exit, Stack);
                _Restarting -> receive after 1 -> call(Request) end
            end;
        exit:{killed, _} ->
            Hint = "Workspace changes lists it if it took effect",
            beamtalk_workspace_error:raise(interrupted, "The process that was making the change was killed", Hint)
    end.

conclude({Result, Warnings, Afterwards}) ->
    beamtalk_warnings:report(Warnings),
    lists:foreach(fun(Action) -> Action() end, Afterwards),
    case Result of
        {ok, Value} -> Value;
        {raised, Class, Reason, Stack} ->
            {current_stacktrace, Here} = process_info(self(), current_stacktrace),
            erlang:raise(Class, Reason, Stack ++ Here)
    end.

%%% For jobs

%% @doc Who is behind the job: an input to a session, or a program.
-spec author() -> author().
author() -> get(?AUTHOR).

%% @doc Leaves what waits for Beamtalk code to the job's caller, which does it before `run/1' returns.
-spec afterwards(fun(() -> term())) -> ok.
afterwards(Action) ->
    put(?AFTERWARDS, [Action | get(?AFTERWARDS)]),
    ok.

%% @doc Plans and takes each step in turn, up to one that raises. If this process is killed, the next goes on.
-spec complete([planner()]) -> ok.
complete(Planners) ->
    %% A step may complete others, as part of itself.
    Depth = ets:info(?MODULE, size),
    true = ets:insert(?MODULE, {Depth, Planners, author(), {0, none}}),
    proceed(Depth, Planners, {0, none}).

proceed(Depth, Planners, {Planned, Step}) ->
    try
        take(Step),
        Next = fun({Number, Planner}) ->
            NextStep = Planner(),
            true = ets:update_element(?MODULE, Depth, {4, {Number, NextStep}}),
            take(NextStep)
        end,
        lists:foreach(Next, lists:nthtail(Planned, lists:enumerate(Planners)))
    after
        ets:delete(?MODULE, Depth)
    end.

take(none) -> ok;
take(Step) -> Step().

%%% The process

-spec init([]) -> {ok, none, {continue, resume}}.
init([]) -> {ok, none, {continue, resume}}.

-spec handle_continue(resume, none) -> {noreply, none, timeout()}.
handle_continue(resume, none) ->
    lists:foreach(fun resume/1, lists:reverse(lists:keysort(1, ets:tab2list(?MODULE)))),
    {noreply, none, ?IDLE_MS}.

resume({Depth, Planners, Author, Progress}) ->
    {_Result, Warnings, Afterwards} = perform(fun() -> proceed(Depth, Planners, Progress) end, Author),
    spawn(fun() -> conclude({{ok, resumed}, Warnings, Afterwards}) end).

-spec handle_call({fun(() -> term()), author()}, gen_server:from(), none) -> {reply, term(), none, timeout()}.
handle_call({Job, Author}, _From, none) -> {reply, perform(Job, Author), none, ?IDLE_MS}.

-spec handle_cast(term(), none) -> {noreply, none}.
handle_cast(_Message, none) -> {noreply, none}.

%% Collecting lets go of the methods that were replaced, and so of their modules.
-spec handle_info(term(), none) -> {noreply, none}.
handle_info(_TimeoutOrStray, none) ->
    beamtalk_journal:close(),
    true = garbage_collect(),
    {noreply, none}.

perform(Job, Author) ->
    put(?AUTHOR, Author),
    put(?AFTERWARDS, []),
    {Result, Warnings} = beamtalk_warnings:collect(fun() -> attempt(Job) end),
    {Result, Warnings, lists:reverse(erase(?AFTERWARDS))}.

attempt(Job) ->
    try
        beamtalk_change_log:follow_root(),
        {ok, Job()}
    catch
        Class:Reason:Stack -> {raised, Class, Reason, Stack}
    end.
