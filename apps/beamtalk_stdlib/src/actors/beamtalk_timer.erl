%% @doc Timer: a process that waits and then runs a block, once or repeatedly.
%%
%% Firing and cancelling race for one atomic status, so `cancel' knows without asking whether it came first.
-module(beamtalk_timer).

-export([once/2, every/2, sleep/1, cancel/1, isActive/1]).

-type timer() :: #{'$beamtalk_class' := 'Timer', pid := pid(), owner := pid() | nil, status := atomics:atomics_ref()}.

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
sleep(Time) ->
    timer:sleep(beamtalk_time_argument:milliseconds(Time, 0, 'Timer', 'sleep:')),
    nil.

-spec cancel(timer()) -> boolean().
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
isActive(#{pid := Pid, owner := Owner, status := Status}) ->
    atomics:get(Status, 1) =/= ?DONE andalso is_process_alive(Pid) andalso is_wanted(Owner).

is_wanted(Owner) -> Owner =:= nil orelse is_process_alive(Owner).

start(Mode, Time, Least, Block, Selector) ->
    Milliseconds = beamtalk_time_argument:milliseconds(Time, Least, 'Timer', Selector),
    beamtalk_argument:check({block, 0}, Block, {'Timer', Selector}),
    %% A link alone would not end the timer when its actor stops normally.
    Owner =
        case beamtalk_actor:current() of
            none -> nil;
            _ -> self()
        end,
    Status = atomics:new(1, []),
    Pid = proc_lib:spawn(fun() ->
        _ = is_pid(Owner) andalso monitor(process, Owner, [{tag, ?MODULE}]),
        run(Mode, fun() -> waited(Milliseconds) andalso is_wanted(Owner) end, Block, Status)
    end),
    beamtalk_actor_lifecycle:link_to_creator(Pid),
    #{'$beamtalk_class' => 'Timer', pid => Pid, owner => Owner, status => Status}.

run(once, Wait, Block, Status) ->
    Wait() andalso moved(Status, ?WAITING, ?DONE) andalso evaluate(Block);
run(every, Wait, Block, Status) ->
    Wait() andalso moved(Status, ?WAITING, ?RUNNING) andalso evaluate(Block) andalso
        moved(Status, ?RUNNING, ?WAITING) andalso run(every, Wait, Block, Status).

waited(Milliseconds) ->
    _ = beamtalk_time_argument:alarm(Milliseconds, {?MODULE, fire}),
    receive
        {?MODULE, fire} -> true;
        {?MODULE, cancel} -> false;
        {?MODULE, _Monitor, process, _Owner, _Reason} -> false
    end.

moved(Status, From, To) -> atomics:compare_exchange(Status, 1, From, To) =:= ok.

evaluate(Block) ->
    try
        Block()
    catch
        Class:Reason:Stack ->
            Why = beamtalk_exception:describe(Class, Reason, Stack),
            logger:info("A timer's block failed: ~ts", [Why], #{domain => [beamtalk, stdlib]})
    end,
    true.

ends_soon(Pid) ->
    Monitor = monitor(process, Pid),
    receive
        {'DOWN', Monitor, process, _, _} -> true
    after ?CANCEL_WAIT ->
        not demonitor(Monitor, [flush, info])
    end.
