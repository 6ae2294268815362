%% @doc Timer: a process that waits and then runs a block, once or repeatedly.
%%
%% Firing and cancelling race for one atomic status, so `cancel' knows without asking whether it came first.
-module(beamtalk_timer).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([once/2, every/2, sleep/1, cancel/1, isActive/1]).

-type timer() :: #{?TAG := 'Timer', pid := pid(), owner := pid() | nil, status := atomics:atomics_ref()}.

-record(job, {
    period :: non_neg_integer(),
    block :: fun(),
    owner :: pid() | nil,
    linked :: [pid()],
    status :: atomics:atomics_ref()
}).

-define(WAITING, 0).
-define(RUNNING, 1).
-define(DONE, 2).
%% How long, in milliseconds, `cancel' waits for a block that is running.
-define(CANCEL_WAIT, 100).

-spec once(term(), term()) -> timer().
once(Time, Block) -> start(once, Time, 0, Block, 'after:do:').

-spec every(term(), term()) -> timer().
every(Time, Block) -> start(every, Time, 1, Block, 'every:do:').

-spec sleep(term()) -> nil.
sleep(infinity) ->
    receive after infinity -> nil end;
sleep(Time) ->
    timer:sleep(beamtalk_argument:milliseconds(Time, 0, {'Timer', 'sleep:'})),
    nil.

-spec cancel(timer()) -> boolean().
cancel(#{pid := Pid} = Timer) when node(Pid) =/= node() ->
    at_origin(Timer, fun ?MODULE:cancel/1, cancel);
cancel(#{pid := Pid, status := Status} = Timer) ->
    WasActive = isActive(Timer),
    Before = atomics:exchange(Status, 1, ?DONE),
    Pid ! {?MODULE, cancel},
    case Before of
        ?WAITING -> WasActive;
        ?RUNNING -> WasActive andalso ends_soon(Pid);
        ?DONE -> false
    end.

-spec isActive(timer()) -> boolean().
isActive(#{pid := Pid} = Timer) when node(Pid) =/= node() ->
    at_origin(Timer, fun ?MODULE:isActive/1, isActive);
isActive(#{pid := Pid, owner := Owner, status := Status}) ->
    atomics:get(Status, 1) =/= ?DONE andalso is_process_alive(Pid) andalso is_wanted(Owner).

%% Once the process has ended, nothing on its node may be keeping the status.
at_origin(#{pid := Pid} = Timer, Function, Selector) ->
    try
        beamtalk_remote:at_origin(node(Pid), Function, [Timer], {'Timer', Selector})
    catch
        error:Exception:Stack ->
            beamtalk_result:reason(Exception) =/= badarg andalso erlang:raise(error, Exception, Stack)
    end.

is_wanted(Owner) -> Owner =:= nil orelse is_process_alive(Owner).

start(Mode, Time, Least, Block, Selector) ->
    Milliseconds = beamtalk_argument:milliseconds(Time, Least, {'Timer', Selector}),
    beamtalk_argument:check({block, 0}, Block, {'Timer', Selector}),
    %% A link alone would not end the timer when its actor stops normally.
    Owner =
        case beamtalk_actor:current() of
            none -> nil;
            _ -> self()
        end,
    Status = atomics:new(1, []),
    Due = now_ms() + Milliseconds,
    Creator = [self() || beamtalk_actor_lifecycle:links_what_it_creates()],
    Job = #job{period = Milliseconds, block = Block, owner = Owner, linked = Creator, status = Status},
    Run = fun() ->
        beamtalk_capacity:limit_heap(),
        watch(Owner),
        run(Mode, Due, Job)
    end,
    Pid = proc_lib:spawn_opt(Run, [link || Creator =/= []]),
    #{?TAG => 'Timer', pid => Pid, owner => Owner, status => Status}.

watch(nil) ->
    ok;
watch(Owner) ->
    _ = monitor(process, Owner, [{tag, ?MODULE}]),
    ok.

run(once, Due, #job{status = Status} = Job) ->
    case waited(Due, Job) andalso moved(Status, ?WAITING, ?DONE) of
        true -> evaluate(Job);
        false -> ok
    end;
run(every, Due, #job{status = Status} = Job) ->
    case waited(Due, Job) andalso moved(Status, ?WAITING, ?RUNNING) of
        true ->
            evaluate(Job),
            repeat(moved(Status, ?RUNNING, ?WAITING), Due, Job);
        false ->
            ok
    end.

%% Of the turns that came while the block ran, only the last is taken, so that a slow block builds up no backlog.
repeat(true, Due, #job{period = Period} = Job) -> run(every, Due + Period * max(1, (now_ms() - Due) div Period), Job);
repeat(false, _Due, _Job) -> ok.

waited(Due, #job{owner = Owner}) ->
    _ = beamtalk_alarm:set(max(0, Due - now_ms()), {?MODULE, fire}),
    receive
        {?MODULE, fire} -> is_wanted(Owner);
        {?MODULE, cancel} -> false;
        {?MODULE, _Monitor, process, _Owner, _Reason} -> false
    end.

%% Rounding down would let a timer fire up to a millisecond early.
now_ms() -> ceil(erlang:monotonic_time(microsecond) / 1000).

moved(Status, From, To) -> atomics:compare_exchange(Status, 1, From, To) =:= ok.

%% A block that runs away must not end the timer's creator, so meanwhile their link works only the other way.
evaluate(#job{block = Block, linked = []}) ->
    beamtalk_failure_log:attempt({stdlib, 'Timer'}, "A timer's block", Block);
evaluate(#job{linked = [Creator]} = Job) ->
    Tether = beamtalk_tether:new(Creator),
    beamtalk_tether:attach(Tether),
    unlink(Creator),
    evaluate(Job#job{linked = []}),
    beamtalk_actor_lifecycle:link_to_creator(Creator),
    beamtalk_tether:cut(Tether).

ends_soon(Pid) ->
    Monitor = monitor(process, Pid),
    receive
        {'DOWN', Monitor, process, _, _} -> true
    after ?CANCEL_WAIT ->
        not demonitor(Monitor, [flush, info])
    end.
