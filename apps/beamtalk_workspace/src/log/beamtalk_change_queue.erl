%% @doc The one process that changes methods, the change log and source files.
%%
%% Callers compile first and then queue here, so the log has changes in the order they took effect, and an interrupt
%% cannot stop one halfway. A job runs no Beamtalk code and waits for no actor, so anything may wait for it.
-module(beamtalk_change_queue).
-behaviour(gen_server).

-export([start_link/0, run/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-define(IDLE_MS, 100).

-spec start_link() -> {ok, pid()} | ignore | {error, term()}.
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc Answers, raises and warns as `Job' does.
-spec run(fun(() -> Result)) -> Result.
run(Job) ->
    {Result, Warnings} = gen_server:call(?MODULE, Job, infinity),
    beamtalk_warnings:report(Warnings),
    case Result of
        {ok, Value} -> Value;
        {raised, Class, Reason, Stack} ->
            {current_stacktrace, Here} = process_info(self(), current_stacktrace),
            erlang:raise(Class, Reason, Stack ++ Here)
    end.

-spec init([]) -> {ok, none}.
init([]) -> {ok, none}.

-spec handle_call(fun(() -> term()), gen_server:from(), none) -> {reply, term(), none, timeout()}.
handle_call(Job, _From, none) -> {reply, beamtalk_warnings:collect(fun() -> attempt(Job) end), none, ?IDLE_MS}.

-spec handle_cast(term(), none) -> {noreply, none}.
handle_cast(_Message, none) -> {noreply, none}.

%% Collecting lets go of the methods that were replaced, and so of their modules.
-spec handle_info(term(), none) -> {noreply, none}.
handle_info(_TimeoutOrStray, none) ->
    beamtalk_journal:close(),
    true = garbage_collect(),
    {noreply, none}.

attempt(Job) ->
    try
        beamtalk_change_log:follow_root(),
        {ok, Job()}
    catch
        Class:Reason:Stack -> {raised, Class, Reason, Stack}
    end.
