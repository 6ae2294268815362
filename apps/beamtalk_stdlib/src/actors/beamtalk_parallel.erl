%% @doc Parallel: runs each block in a process of its own, which ends with the caller. No message is left behind in the
%% caller's queue.
-module(beamtalk_parallel).

-export([all/1, all/2, any/1]).

-type result() :: beamtalk_result:result().

-spec all(term()) -> [result()].
all(Blocks) ->
    check(Blocks, 'all:'),
    {finished, Outcomes} = run(Blocks, all, infinity),
    Outcomes.

-spec all(term(), term()) -> [result()].
all(Blocks, Time) ->
    check(Blocks, 'all:timeout:'),
    {finished, Outcomes} = run(Blocks, all, beamtalk_argument:milliseconds(Time, 0, {'Parallel', 'all:timeout:'})),
    Outcomes.

-spec any(term()) -> result().
any([]) ->
    beamtalk_argument:reject({'Parallel', 'any:'}, "There must be at least one block.");
any(Blocks) ->
    check(Blocks, 'any:'),
    case run(Blocks, any, infinity) of
        {won, Outcome} -> Outcome;
        {finished, Failures} -> beamtalk_result:error([Exception || #{errReason := Exception} <- Failures])
    end.

check(Blocks, Selector) ->
    Place = {'Parallel', Selector},
    Check = fun(Block) -> beamtalk_argument:check({block, 0}, Block, Place) end,
    lists:foreach(Check, beamtalk_argument:check(list, Blocks, Place)).

run(Blocks, Mode, Timeout) ->
    %% Once the alias is gone, whatever is still sent to it is dropped.
    Alias = alias(),
    Context = beamtalk_call:helpers_context(),
    Tether = beamtalk_tether:new(self()),
    Workers =
        [spawn_opt(fun() -> work(Alias, Tether, Context, Block) end, [{monitor, [{tag, Alias}]}]) || Block <- Blocks],
    Running = maps:from_list(Workers),
    Collected = collect_within(Timeout, Timeout, {Alias, Mode}, Running, #{}),
    unalias(Alias),
    flush(Alias),
    beamtalk_tether:cut(Tether),
    case Collected of
        {won, _} -> Collected;
        Outcomes -> {finished, [outcome(Pid, Outcomes, Timeout) || {Pid, _} <- Workers]}
    end.

work(Alias, Tether, Context, Block) ->
    beamtalk_tether:attach(Tether),
    beamtalk_capacity:limit_heap(),
    beamtalk_call:adopt(Context),
    Outcome =
        try
            beamtalk_result:ok(Block())
        catch
            Class:Reason:Stack -> beamtalk_result:error(beamtalk_exception:classify(Class, Reason, Stack))
        end,
    Alias ! {Alias, self(), Outcome}.

%% Time that a worker has spent in a debugger's pause does not count.
collect_within(Time, Timeout, {Alias, Mode} = Job, Running, Outcomes) ->
    Alarm = is_integer(Time) andalso beamtalk_alarm:set(Time, {Alias, deadline}),
    Collected = collect(Alias, Mode, Running, Outcomes),
    _ = Alarm =/= false andalso erlang:cancel_timer(Alarm),
    case Collected of
        {late, Late, SoFar} ->
            case lists:max([beamtalk_watch:patience(Pid, Timeout) || Pid <- maps:keys(Late)]) of
                0 ->
                    kill(Alias, Late),
                    SoFar;
                More ->
                    collect_within(More, Timeout, Job, Late, SoFar)
            end;
        _ ->
            Collected
    end.

%% A worker counts as running until it is gone, so that it has let go of its tables and names when the send answers.
collect(_Alias, _Mode, Running, Outcomes) when map_size(Running) =:= 0 ->
    Outcomes;
collect(Alias, Mode, Running, Outcomes) ->
    case next(Alias) of
        {Alias, Pid, #{isOk := true} = Outcome} when Mode =:= any ->
            demonitor(map_get(Pid, Running), [flush]),
            kill(Alias, maps:remove(Pid, Running)),
            {won, Outcome};
        {Alias, Pid, Outcome} ->
            collect(Alias, Mode, Running, Outcomes#{Pid => Outcome});
        {Alias, _Monitor, process, Pid, Reason} ->
            collect(Alias, Mode, maps:remove(Pid, Running), or_exit(Pid, Reason, Outcomes));
        {Alias, deadline} ->
            {late, Running, Outcomes}
    end.

%% Only the receive that is written here can skip a long queue of other messages, so it is tried first.
next(Alias) ->
    receive
        {Alias, _} = Deadline -> Deadline;
        {Alias, _, _} = Outcome -> Outcome;
        {Alias, _, _, _, _} = End -> End
    after 1 ->
        beamtalk_state:await_helpers(Alias, infinity)
    end.

or_exit(Pid, _Reason, Outcomes) when is_map_key(Pid, Outcomes) ->
    Outcomes;
or_exit(Pid, Reason, Outcomes) ->
    Outcomes#{Pid => beamtalk_result:error(beamtalk_runaway:exit_exception(Pid, Reason))}.

kill(Alias, Running) ->
    maps:foreach(fun(Pid, _) -> beamtalk_runaway:kill(Pid) end, Running),
    await_ends(Alias, map_size(Running)).

await_ends(_Alias, 0) ->
    ok;
await_ends(Alias, Count) ->
    receive
        {Alias, _Monitor, process, _, _} -> await_ends(Alias, Count - 1)
    end.

flush(Alias) ->
    receive
        {Alias, _} -> flush(Alias);
        {Alias, _, _} -> flush(Alias)
    after 0 ->
        ok
    end.

outcome(Pid, Outcomes, _Timeout) when is_map_key(Pid, Outcomes) ->
    map_get(Pid, Outcomes);
outcome(_Pid, _Outcomes, Timeout) ->
    Hint = io_lib:format("The block was still running after ~b ms.", [Timeout]),
    beamtalk_result:failure(beamtalk_error:new(timeout, 'Parallel', 'all:timeout:', Hint)).
