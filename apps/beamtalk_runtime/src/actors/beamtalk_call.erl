%% @doc A call between processes, and the chain of callers that wait on it.
%%
%% A call is a `gen_server' request whose last element is a context, which lists the waiting callers, nearest first.
%% While it waits, a caller also accepts visits: funs that a process further down the chain needs run in that caller.
%% The processes of a chain thus take turns, as one thread of control would.
-module(beamtalk_call).

-export([request/3, adopt/1, context/0, leave/0]).
-export([callers/0, is_waiting/1, is_visitor/1, visit/2]).
-export([attempt/1, result/1, raise/3]).
-export_type([answer/0, context/0, outcome/0]).

-record(waiter, {
    pid :: pid(),
    %% Reaches the process only until its call ends.
    alias :: reference(),
    callee :: pid(),
    deadline :: integer() | infinity,
    kind :: call | visit
}).

%% An `absent' process had ended before the request reached it.
-type answer() :: {reply, term()} | absent | down | timeout | deadlock.
-type context() :: map().
-type outcome() :: {ok, term()} | {'$beamtalk_raise', error | exit | throw, term(), beamtalk_exception:stack()}.

-define(CHAIN, '$beamtalk_chain').
%% A caller that gives up tells nobody, so a visitor looks this often, in milliseconds, whether it is still there.
-define(VISIT_CHECK, 100).
%% The longest wait that `receive' allows.
-define(MAX_WAIT, 16#ffffffff).

-dialyzer({no_improper_lists, [request/3, visit/2]}).

%%% Calling

%% @doc Sends `Request' with the context appended, and waits. A reply that comes too late is dropped.
-spec request(pid(), tuple(), timeout()) -> answer().
request(Pid, Request, Timeout) ->
    Chain = chain(),
    case Pid =:= self() orelse is_waiting(Pid, Chain) of
        true ->
            deadlock;
        false ->
            Alias = monitor(process, Pid, [{alias, demonitor}]),
            Deadline = deadline(Timeout),
            Waiter = #waiter{pid = self(), alias = Alias, callee = Pid, deadline = Deadline, kind = call},
            Message = erlang:append_element(Request, #{?CHAIN => beamtalk_chain:add(Waiter, Chain)}),
            Pid ! {'$gen_call', {self(), [alias | Alias]}, Message},
            finish(Alias, await(Alias, Timeout, Deadline))
    end.

await(Alias, Timeout, Deadline) when is_integer(Timeout), Timeout > ?MAX_WAIT ->
    await(Alias, ?MAX_WAIT, Deadline);
await(Alias, Timeout, Deadline) ->
    receive
        {[alias | Alias], Reply} ->
            {reply, Reply};
        {'$beamtalk_visit', Alias, From, Fun, Chain} ->
            gen_server:reply(From, host(Fun, Chain)),
            await(Alias, remaining(Deadline), Deadline);
        {'DOWN', Alias, process, _, noproc} ->
            absent;
        {'DOWN', Alias, process, _, _} ->
            down
    after Timeout ->
        case remaining(Deadline) of
            0 -> timeout;
            Rest -> await(Alias, Rest, Deadline)
        end
    end.

finish(Alias, {reply, _} = Reply) ->
    demonitor(Alias, [flush]),
    Reply;
finish(Alias, Failure) ->
    demonitor(Alias, [flush]),
    drain(Alias, Failure).

drain(Alias, Failure) ->
    receive
        {[alias | Alias], Reply} -> drain(Alias, {reply, Reply});
        {'$beamtalk_visit', Alias, _, _, _} -> drain(Alias, Failure)
    after 0 ->
        Failure
    end.

deadline(infinity) -> infinity;
deadline(Timeout) -> erlang:monotonic_time(millisecond) + Timeout.

remaining(infinity) -> infinity;
remaining(Deadline) -> max(0, Deadline - erlang:monotonic_time(millisecond)).

%%% Being called

%% @doc Joins the chain of a request. A context that Erlang code made up has none.
-spec adopt(context()) -> ok.
adopt(#{?CHAIN := [#waiter{} | _] = Chain}) ->
    put(?CHAIN, Chain),
    ok;
adopt(#{}) ->
    leave().

-spec context() -> context().
context() -> #{?CHAIN => chain()}.

-spec leave() -> ok.
leave() ->
    erase(?CHAIN),
    ok.

chain() ->
    case get(?CHAIN) of
        undefined -> [];
        Chain -> Chain
    end.

%% @doc The processes whose calls led here, nearest first. Some may have given up since.
-spec callers() -> [pid()].
callers() -> [Pid || #waiter{pid = Pid} <- beamtalk_chain:to_list(chain())].

%% @doc Whether `Pid' is blocked until this process is done: its call, and every one since, is still open.
-spec is_waiting(pid()) -> boolean().
is_waiting(Pid) -> is_waiting(Pid, chain()).

is_waiting(_Pid, []) -> false;
is_waiting(Pid, Chain) -> beamtalk_chain:may_have(Pid, Chain) andalso all_open(Pid, beamtalk_chain:to_list(Chain)).

all_open(_Pid, []) -> false;
all_open(Pid, [#waiter{pid = Pid} = Waiter | _]) -> is_open(Waiter);
all_open(Pid, [Waiter | Chain]) -> is_open(Waiter) andalso all_open(Pid, Chain).

%% A caller monitors its callee for exactly as long as it waits. The deadline tells this call from a later one.
is_open(#waiter{pid = Pid, callee = Callee, deadline = Deadline}) when node(Pid) =:= node() ->
    remaining(Deadline) =/= 0 andalso
        case process_info(Pid, monitors) of
            {monitors, Monitors} -> lists:member({process, Callee}, Monitors);
            undefined -> false
        end;
is_open(#waiter{}) ->
    false.

%%% Visits

%% @doc Whether this process is running a fun for `Pid'. A call to `Pid' is then what it would have been over there.
-spec is_visitor(pid()) -> boolean().
is_visitor(Pid) ->
    case get(?CHAIN) of
        [#waiter{pid = Pid, kind = visit} = Waiter | _] -> is_open(Waiter);
        _ -> false
    end.

%% @doc Runs `Fun' in a waiting caller, and answers or raises what it does.
-spec visit(pid(), fun(() -> Result)) -> Result.
visit(Pid, Fun) ->
    Chain = chain(),
    #waiter{alias = Host} = lists:keyfind(Pid, #waiter.pid, beamtalk_chain:to_list(Chain)),
    Alias = monitor(process, Pid, [{alias, demonitor}]),
    Waiter = #waiter{pid = self(), alias = Alias, callee = Pid, deadline = infinity, kind = visit},
    Host ! {'$beamtalk_visit', Host, {self(), [alias | Alias]}, Fun, beamtalk_chain:add(Waiter, Chain)},
    case finish(Alias, await_host(Alias, Pid)) of
        {reply, Outcome} -> result(Outcome);
        _ -> refuse_abandoned()
    end.

await_host(Alias, Pid) ->
    case await(Alias, ?VISIT_CHECK, deadline(?VISIT_CHECK)) of
        timeout ->
            case is_waiting(Pid) of
                true -> await_host(Alias, Pid);
                false -> timeout
            end;
        Answer ->
            Answer
    end.

host(Fun, Chain) ->
    Own = put(?CHAIN, Chain),
    Outcome = attempt(fun() -> beamtalk_state:lend(Fun) end),
    _ = case Own of
        undefined -> erase(?CHAIN);
        _ -> put(?CHAIN, Own)
    end,
    Outcome.

-spec refuse_abandoned() -> no_return().
refuse_abandoned() ->
    Error = beamtalk_error:new(runtime_error, 'Block', undefined, <<"Its call has timed out, or it has ended.">>),
    Message = <<"A block cannot run in the process that made it, which is no longer waiting">>,
    beamtalk_error:raise(beamtalk_error:with_message(Error, Message)).

%%% Outcomes

%% @doc What `Fun' answers or raises, as a term that can go to another process.
-spec attempt(fun(() -> term())) -> outcome().
attempt(Fun) ->
    try
        {ok, Fun()}
    catch
        Class:Reason:Stack -> {'$beamtalk_raise', Class, Reason, Stack}
    end.

%% @doc Answers or raises an outcome as if it had happened here.
-spec result(outcome()) -> term().
result({ok, Value}) -> Value;
result({'$beamtalk_raise', Class, Reason, Stack}) -> raise(Class, Reason, Stack).

%% @doc Raises another process's failure, with the frames of both processes.
-spec raise(error | exit | throw, term(), list()) -> no_return().
raise(Class, Reason, Stack) ->
    {current_stacktrace, Own} = process_info(self(), current_stacktrace),
    erlang:raise(Class, Reason, Stack ++ Own).
