%% @doc A call between processes, and the chain of callers that wait on it.
%%
%% A call is a `gen_server' request whose last element is a context, which lists the waiting callers, nearest first.
%% While it waits, a caller also accepts visits: funs that a process further down the chain needs run in that caller.
%% The processes of a chain thus take turns, as one thread of control would.
-module(beamtalk_call).

-export([request/3, remaining/1, with_limit/3, limit/2, adopt/1, trail/1, context/0, leave/0]).
-export([callers/0, is_awaited/0, is_late/0, is_waiting/1, can_visit/1, is_visitor/1, visit/2, helpers_context/0]).
-export([open/1, reply/2, is_open/1, remembering/2]).
-export([attempt/1, result/1, raise/3]).
-export_type([answer/0, context/0, outcome/0]).

-record(waiter, {
    home :: beamtalk_role:home(),
    pid :: pid(),
    %% Reaches the process only until its call ends.
    alias :: reference(),
    callee :: pid(),
    deadline :: integer() | infinity,
    %% A process that waits for its helpers takes no visits.
    kind :: call | visit | helpers
}).

%% An `absent' process had ended before the request reached it.
-type answer() :: {reply, term()} | {
    runaway, beamtalk_exception:exception()
} | absent | down | timeout | deadlock | {node_down, node()}.
-type context() :: map().
-type outcome() :: {ok, term()} | {'$beamtalk_raise', error | exit | throw, term(), beamtalk_exception:stack()}.

-define(CHAIN, '$beamtalk_chain').
-define(TRAIL, '$beamtalk_trail').
-define(LIMITS, '$beamtalk_limits').
%% A caller that gives up tells nobody, so a visitor looks this often, in milliseconds, whether it is still there.
-define(VISIT_CHECK, 100).
%% The longest wait that `receive' allows.
-define(MAX_WAIT, 16#ffffffff).
%% A caller first looks whether its callee is running away after so many milliseconds, and then ever more rarely.
-define(FIRST_LOOK, 10).

-dialyzer({no_improper_lists, [exchange/4, visit_host/2]}).

%%% Calling

%% @doc Sends `Request' with the context appended, and waits. A reply that comes too late is dropped.
-spec request(pid(), tuple(), timeout()) -> answer().
request(Pid, Request, Timeout) when node(Pid) =:= node() ->
    exchange(Pid, Request, Timeout);
request(Pid, Request, Timeout) ->
    unpacked(exchange(Pid, beamtalk_wire:pack(Request, node(Pid)), Timeout)).

unpacked({reply, Reply}) -> {reply, beamtalk_wire:unpack(Reply)};
unpacked(Failure) -> Failure.

exchange(Pid, Request, Timeout) ->
    case beamtalk_watch:is_followed() andalso node(Pid) =:= node() of
        false -> exchange(Pid, Request, Timeout, none);
        true -> beamtalk_watch:calling(fun(Trail) -> exchange(Pid, Request, Timeout, Trail) end)
    end.

exchange(Pid, Request, Timeout, Trail) ->
    Chain = chain(),
    case Pid =:= self() orelse is_waiting(Pid, Chain) of
        true ->
            deadlock;
        false ->
            Alias = monitor(process, Pid, [{alias, demonitor}]),
            Deadline = deadline(Timeout),
            Waiter = waiter(call, Alias, Pid, Deadline),
            Message = erlang:append_element(Request, with_trail(Trail, context(beamtalk_chain:add(Waiter, Chain)))),
            Pid ! {'$gen_call', {self(), [alias | Alias]}, Message},
            finish(
                Alias,
                past_pauses(await_callee(Alias, Pid, 0, Deadline, min(Timeout, ?FIRST_LOOK)), Alias, Pid, Timeout)
            )
    end.

with_trail(none, Context) -> Context;
with_trail(Trail, Context) -> Context#{?TRAIL => Trail}.

%% Time that the callee has spent in a debugger's pause does not count.
past_pauses(timeout, Alias, Pid, Timeout) ->
    case beamtalk_watch:patience(Pid, Timeout) of
        0 -> timeout;
        More -> past_pauses(await_callee(Alias, Pid, 0, deadline(More), min(More, ?FIRST_LOOK)), Alias, Pid, Timeout)
    end;
past_pauses(Answer, _Alias, _Pid, _Timeout) ->
    Answer.

waiter(Kind, Alias, Callee, Deadline) ->
    #waiter{
        home = beamtalk_role:home(), pid = self(), alias = Alias, callee = Callee, deadline = Deadline, kind = Kind
    }.

await_callee(Alias, Pid, Waited, Deadline, Step) ->
    case await(Alias, Step) of
        timeout -> look_at_callee(Alias, Pid, Waited, Deadline, Step);
        visited -> await_callee(Alias, Pid, Waited, Deadline, min(Step, remaining(Deadline)));
        Answer -> explained(Pid, Answer)
    end.

look_at_callee(Alias, Pid, Before, Deadline, Step) ->
    Waited = Before + Step,
    case {beamtalk_runaway:is_growing(Pid, 2 * Waited), remaining(Deadline)} of
        {true, _} -> await_runaway(Alias, Pid, Waited, Deadline);
        {false, 0} -> timeout;
        {false, Rest} ->
            await_callee(Alias, Pid, Waited, Deadline, lists:min([Rest, ?MAX_WAIT, ?FIRST_LOOK + Waited div 4]))
    end.

%% The caller is to get the runaway's error, so for now a link does not end it, and neither does the deadline.
await_runaway(Alias, Pid, Waited, Deadline) ->
    {links, Links} = process_info(self(), links),
    IsLinked =
        lists:member(Pid, Links) andalso process_info(self(), trap_exit) =:= {trap_exit, false} andalso unlink(Pid),
    case outlast(Alias, Pid, erlang:monotonic_time(millisecond) - 2 * Waited, Deadline) of
        {runaway, _} = Runaway -> Runaway;
        Answer when IsLinked -> link_again(Pid, Answer);
        Answer -> Answer
    end.

outlast(Alias, Pid, Since, Deadline) ->
    case await(Alias, ?VISIT_CHECK) of
        Pending when Pending =:= timeout; Pending =:= visited ->
            case
                remaining(Deadline) =/= 0 orelse
                    beamtalk_runaway:is_growing(Pid, erlang:monotonic_time(millisecond) - Since)
            of
                true -> outlast(Alias, Pid, Since, Deadline);
                false -> timeout
            end;
        Answer ->
            explained(Pid, Answer)
    end.

link_again(_Pid, {down, Reason} = Down) when Reason =/= normal ->
    exit(self(), Reason),
    Down;
link_again(Pid, Answer) ->
    try link(Pid) of
        true -> Answer
    catch
        error:noproc -> Answer
    end.

explained(Pid, {down, killed} = Down) ->
    case beamtalk_runaway:explain(Pid) of
        {ok, Exception} -> {runaway, Exception};
        none -> Down
    end;
explained(_Pid, Answer) ->
    Answer.

await(Alias, Timeout) ->
    receive
        {[alias | Alias], Reply} ->
            {reply, Reply};
        {'$beamtalk_visit', Alias, From, Fun, Chain} ->
            Visitor = tl(element(2, From)),
            Visitor ! {'$beamtalk_visit_begun', Visitor},
            reply(From, host(beamtalk_wire:unpack(Fun), Chain)),
            visited;
        {'DOWN', Alias, process, Pid, noconnection} when node(Pid) =/= node() ->
            {node_down, node(Pid)};
        {'DOWN', Alias, process, _, noproc} ->
            absent;
        {'DOWN', Alias, process, _, Reason} ->
            {down, Reason}
    after Timeout ->
        timeout
    end.

await_visit(Alias) ->
    case await(Alias, infinity) of
        visited -> await_visit(Alias);
        Answer -> Answer
    end.

finish(Alias, {reply, _} = Reply) ->
    demonitor(Alias, [flush]),
    Reply;
finish(Alias, {down, _Reason}) ->
    finish(Alias, down);
finish(Alias, Failure) ->
    demonitor(Alias, [flush]),
    drain(Alias, Failure).

drain(Alias, Failure) ->
    receive
        {[alias | Alias], Reply} -> drain(Alias, {reply, Reply});
        {'$beamtalk_visit', Alias, _, _, _} -> drain(Alias, Failure);
        {'$beamtalk_visit_begun', Alias} -> drain(Alias, Failure)
    after 0 ->
        Failure
    end.

deadline(infinity) -> infinity;
deadline(Timeout) -> erlang:monotonic_time(millisecond) + Timeout.

%% @doc The milliseconds until a deadline in monotonic time.
-spec remaining(integer() | infinity) -> timeout().
remaining(infinity) -> infinity;
remaining(Deadline) -> max(0, Deadline - erlang:monotonic_time(millisecond)).

%% @doc Runs a method in its sender, whose time limit holds for the calls that the method makes to the same receiver.
-spec with_limit(Receiver :: term(), timeout(), fun(() -> Result)) -> Result.
with_limit(Receiver, Timeout, Method) ->
    Outer = limits(),
    put(?LIMITS, [{Receiver, Timeout} | Outer]),
    try
        Method()
    after
        put(?LIMITS, Outer)
    end.

-spec limit(Receiver :: term(), Default :: timeout()) -> timeout().
limit(Receiver, Default) -> proplists:get_value(Receiver, limits(), Default).

limits() ->
    case get(?LIMITS) of
        undefined -> [];
        Limits -> Limits
    end.

%%% Being called

%% @doc A request from another node, as it was made. One that Erlang code made needs no more than a plain reply.
-spec open(term()) -> {ok, tuple()} | plain.
open(Message) when is_map_key(?CHAIN, element(tuple_size(Message), Message)) ->
    Size = tuple_size(Message),
    {ok, erlang:append_element(beamtalk_wire:unpack(erlang:delete_element(Size, Message)), element(Size, Message))};
open(_Message) ->
    plain.

-spec reply(From :: {pid(), Tag :: term()}, term()) -> ok.
reply({Caller, _} = From, Reply) -> gen_server:reply(From, beamtalk_wire:pack(Reply, node(Caller))).

%% @doc Joins the chain of a request. A context that Erlang code made up has none.
-spec adopt(context()) -> ok.
adopt(#{?CHAIN := [#waiter{} | _] = Chain} = Context) ->
    put(?CHAIN, Chain),
    beamtalk_trace_context:adopt(Context);
adopt(#{} = Context) ->
    erase(?CHAIN),
    beamtalk_trace_context:adopt(Context).

%% @doc What a caller that is being debugged has sent along.
-spec trail(context()) -> beamtalk_watch:trail() | none.
trail(#{?TRAIL := Trail}) -> Trail;
trail(#{}) -> none.

-spec context() -> context().
context() -> context(chain()).

%% @doc For the processes that work for this one while the library waits for them. They can read fields of its callers,
%% but nothing is waiting for them as a caller does.
-spec helpers_context() -> context().
helpers_context() -> context(beamtalk_chain:add(waiter(helpers, make_ref(), self(), infinity), chain())).

context(Chain) -> beamtalk_trace_context:attach(#{?CHAIN => Chain}).

-spec leave() -> ok.
leave() ->
    erase(?CHAIN),
    beamtalk_trace_context:clear().

chain() ->
    case get(?CHAIN) of
        undefined -> [];
        {remembering, _Known, Chain} -> put(?CHAIN, Chain), Chain;
        Chain -> Chain
    end.

%% @doc What `Ask' answers about a caller, which is asked only once until this process next uses its chain. The callers
%% stand still for so long, since they take turns.
-spec remembering(Question :: term(), Ask :: fun(() -> Answer)) -> Answer.
remembering(Question, Ask) ->
    case get(?CHAIN) of
        {remembering, #{Question := Answer}, _} -> Answer;
        {remembering, Known, _} -> remember(Question, Ask(), Known);
        undefined -> Ask();
        _Chain -> remember(Question, Ask(), #{})
    end.

remember(Question, Answer, Known) ->
    put(?CHAIN, {remembering, Known#{Question => Answer}, chain()}),
    Answer.

%% @doc The processes whose calls led here, nearest first. Some may have given up since.
-spec callers() -> [pid()].
callers() -> [Pid || #waiter{pid = Pid} <- beamtalk_chain:to_list(chain())].

%% @doc False once the nearest caller has given up.
-spec is_awaited() -> boolean().
is_awaited() -> chain() =:= [] orelse is_open(hd(chain())).

%% @doc Whether the nearest caller's time is up, if it is on this node.
-spec is_late() -> boolean().
is_late() ->
    case chain() of
        [#waiter{pid = Pid, deadline = Deadline} | _] when node(Pid) =:= node() ->
            remaining(Deadline) =:= 0 andalso not beamtalk_watch:is_excused(Pid);
        _ -> false
    end.

%% @doc Whether `Home' is blocked until this process is done: its call, and every one since, is still open.
-spec is_waiting(beamtalk_role:home()) -> boolean().
is_waiting(Home) -> is_waiting(Home, chain()).

is_waiting(_Home, []) -> false;
is_waiting(Home, Chain) -> beamtalk_chain:may_have(Home, Chain) andalso all_open(Home, beamtalk_chain:to_list(Chain)).

all_open(_Home, []) -> false;
all_open(Home, [#waiter{home = Home} = Waiter | _]) -> is_open(Waiter);
all_open(Home, [Waiter | Chain]) -> is_open(Waiter) andalso all_open(Home, Chain).

%% @doc Whether `Home' is still in a call that led here, even if by way of helpers.
-spec can_visit(beamtalk_role:home()) -> boolean().
can_visit(Home) ->
    case beamtalk_chain:may_have(Home, chain()) andalso find(Home) of
        #waiter{} = Waiter -> is_open(Waiter);
        false -> false
    end.

find(Home) -> lists:keyfind(Home, #waiter.home, beamtalk_chain:to_list(chain())).

%% @doc A caller monitors its callee for exactly as long as it waits. The deadline tells this call from a later one, and
%% is by the clock of the caller's node, which is therefore the one to ask.
-spec is_open(#waiter{}) -> boolean().
is_open(#waiter{pid = Pid, callee = Callee, deadline = Deadline, kind = Kind}) when
    node(Pid) =:= node(), Kind =/= helpers
->
    (remaining(Deadline) =/= 0 orelse beamtalk_watch:is_excused(Pid)) andalso
        case process_info(Pid, monitors) of
            {monitors, Monitors} -> lists:member({process, Callee}, Monitors);
            undefined -> false
        end;
is_open(#waiter{pid = Pid, kind = Kind} = Waiter) when Kind =/= helpers ->
    beamtalk_node:ask(node(Pid), ?MODULE, is_open, [Waiter]) =:= {ok, true};
is_open(#waiter{}) ->
    false.

%%% Visits

%% @doc Whether this process is running a fun for `Pid'. A call to `Pid' is then what it would have been over there.
-spec is_visitor(pid()) -> boolean().
is_visitor(Pid) ->
    case chain() of
        [#waiter{pid = Pid, kind = visit} = Waiter | _] -> is_open(Waiter);
        _ -> false
    end.

%% @doc Runs `Fun' in a waiting caller, and answers or raises what it does.
-spec visit(beamtalk_role:home(), fun(() -> Result)) -> Result.
visit(Home, Fun) ->
    #waiter{pid = Pid} = Host = find(Home),
    case beamtalk_watch:is_followed() andalso node(Pid) =:= node() of
        false -> visit_host(Host, Fun);
        true ->
            beamtalk_watch:calling(fun(Trail) -> visit_host(Host, fun() -> beamtalk_watch:called(Trail, Fun) end) end)
    end.

visit_host(#waiter{pid = Pid, alias = Call} = Host, Fun) ->
    Alias = monitor(process, Pid, [{alias, demonitor}]),
    Chain = beamtalk_chain:add(waiter(visit, Alias, Pid, infinity), chain()),
    Call ! {'$beamtalk_visit', Call, {self(), [alias | Alias]}, beamtalk_wire:pack(Fun, node(Pid)), Chain},
    case unpacked(finish(Alias, await_host(Alias, Host))) of
        {reply, Outcome} -> result(Outcome);
        {node_down, _} = Failure -> beamtalk_node:fail(Failure, 'Block', value);
        _ -> refuse_abandoned()
    end.

%% A visit that has begun runs to its end, also past the deadline of the host's call.
await_host(Alias, Host) ->
    receive
        {'$beamtalk_visit_begun', Alias} -> await_visit(Alias);
        {'DOWN', Alias, process, Pid, noconnection} when node(Pid) =/= node() -> {node_down, node(Pid)};
        {'DOWN', Alias, process, _, _} -> down
    after ?VISIT_CHECK ->
        case is_open(Host) of
            true -> await_host(Alias, Host);
            false -> last_look(Alias)
        end
    end.

last_look(Alias) ->
    receive
        {'$beamtalk_visit_begun', Alias} -> await_visit(Alias)
    after ?VISIT_CHECK ->
        timeout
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
