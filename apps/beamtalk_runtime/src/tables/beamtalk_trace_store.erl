%% @doc The counts and events of Tracing. Until that is first used, recording costs one read of a constant.
-module(beamtalk_trace_store).

-export([create_tables/0, is_counting/0, start_counting/0, is_keeping_events/0, keep_events/1, clear/0]).
-export([max_events/0, set_max_events/1, record/4, counts/0, counts/1, events/0]).
-export_type([step/0, outcome/0, counts/0, event/0]).

-type step() :: {pid(), Class :: atom(), Selector :: atom()}.
-type mode() :: sync | cast | lifecycle.
-type outcome() :: ok | error | timeout.
-type counts() :: #{ok | error | timeout | total | least | most => non_neg_integer()}.
-type event() :: {Microseconds :: integer(), step(), mode(), outcome(), Nanoseconds :: integer(), Context :: map()}.

-define(COUNTS, beamtalk_trace_counts).
-define(EVENTS, beamtalk_trace_events).
%% These persistent terms are atoms and small integers, which can be replaced without a collection in every process.
-define(GENERATION, '$beamtalk_trace_generation').
-define(KEEPS_EVENTS, '$beamtalk_trace_keeps_events').
-define(MAX_EVENTS, '$beamtalk_trace_max_events').
%% An actor's own counters, by selector, with the least and the most that they have, since reading an atomic is slow.
-define(OWN, '$beamtalk_trace_counters').
-define(DEAD_KEPT, 1000).
-define(PLACES, [ok, error, timeout, total, least, most]).
-define(TOTAL, 4).
-define(LEAST, 5).
-define(MOST, 6).

-spec create_tables() -> ok.
create_tables() ->
    ?COUNTS = ets:new(?COUNTS, [named_table, public, ordered_set, {write_concurrency, true}]),
    ?EVENTS = ets:new(?EVENTS, [named_table, public, ordered_set]),
    lists:foreach(fun persistent_term:erase/1, [?GENERATION, ?KEEPS_EVENTS, ?MAX_EVENTS]).

-spec is_counting() -> boolean().
is_counting() -> persistent_term:get(?GENERATION, none) =/= none.

-spec start_counting() -> ok.
start_counting() ->
    case is_counting() of
        true -> ok;
        false -> clear()
    end.

-spec is_keeping_events() -> boolean().
is_keeping_events() -> persistent_term:get(?KEEPS_EVENTS, false).

-spec keep_events(boolean()) -> ok.
keep_events(Keeps) -> persistent_term:put(?KEEPS_EVENTS, Keeps).

-spec clear() -> ok.
clear() ->
    true = ets:delete_all_objects(?COUNTS),
    true = ets:delete_all_objects(?EVENTS),
    persistent_term:put(?GENERATION, erlang:unique_integer([positive])).

-spec max_events() -> pos_integer().
max_events() -> persistent_term:get(?MAX_EVENTS, 100000).

-spec set_max_events(pos_integer()) -> ok.
set_max_events(Count) ->
    persistent_term:put(?MAX_EVENTS, Count),
    drop_old_events().

-spec record(step(), {mode(), Context :: map()}, outcome(), Nanoseconds :: non_neg_integer()) -> ok.
record(Step, {Mode, Context}, Outcome, Nanoseconds) ->
    _ = count(Step, place(Outcome), Nanoseconds),
    case is_keeping_events() of
        true -> keep({os:system_time(microsecond), Step, Mode, Outcome, Nanoseconds, Context});
        false -> ok
    end.

place(ok) -> 1;
place(error) -> 2;
place(timeout) -> 3.

count({Pid, _, Selector} = Step, Place, Nanoseconds) when Pid =:= self() ->
    Generation = persistent_term:get(?GENERATION, none),
    case get(?OWN) of
        {Generation, #{Selector := {Counters, Least, Most}}} when Nanoseconds >= Least, Nanoseconds =< Most ->
            add(Counters, Place, Nanoseconds);
        {Generation, #{Selector := {Counters, _, _}} = Own} ->
            put(?OWN, {Generation, Own#{Selector := add_extreme(Counters, Place, Nanoseconds)}});
        {Generation, Own} ->
            put(?OWN, {Generation, Own#{Selector => add_extreme(shared_counters(Step), Place, Nanoseconds)}});
        _ ->
            put(?OWN, {Generation, #{Selector => add_extreme(shared_counters(Step), Place, Nanoseconds)}})
    end;
count(Step, Place, Nanoseconds) ->
    add_extreme(shared_counters(Step), Place, Nanoseconds).

add(Counters, Place, Nanoseconds) ->
    atomics:add(Counters, Place, 1),
    atomics:add(Counters, ?TOTAL, Nanoseconds).

%% For a duration that may be the least or the most so far.
add_extreme(Counters, Place, Nanoseconds) ->
    add(Counters, Place, Nanoseconds),
    Least = atomics:get(Counters, ?LEAST),
    Most = atomics:get(Counters, ?MOST),
    Nanoseconds < Least andalso atomics:put(Counters, ?LEAST, Nanoseconds),
    Nanoseconds > Most andalso atomics:put(Counters, ?MOST, Nanoseconds),
    {Counters, min(Least, Nanoseconds), max(Most, Nanoseconds)}.

shared_counters({Pid, Class, Selector} = Step) ->
    case ets:lookup(?COUNTS, {Pid, Selector}) of
        [{_, _, Counters, _}] ->
            Counters;
        [] ->
            Counters = atomics:new(length(?PLACES), []),
            atomics:put(Counters, ?LEAST, 1 bsl 58),
            _ = ets:insert_new(?COUNTS, {{Pid, Selector}, Class, Counters, erlang:unique_integer([monotonic])}),
            drop_dead_if_due(),
            shared_counters(Step)
    end.

%% Whoever adds the row that makes the table twice as large does it, so the cost per row is constant.
drop_dead_if_due() ->
    case ets:update_counter(?COUNTS, due, -1, {due, ?DEAD_KEPT}) of
        0 ->
            drop_dead(),
            true = ets:insert(?COUNTS, {due, max(?DEAD_KEPT, ets:info(?COUNTS, size) div 2)});
        _ ->
            true
    end.

drop_dead() ->
    Rows = ets:select(?COUNTS, [{{{'$1', '_'}, '_', '_', '$2'}, [], [{{'$2', '$1'}}]}]),
    Newest = maps:from_list([
        {Pid, Age}
     || {Age, Pid} <- lists:sort(Rows), node(Pid) =/= node() orelse not is_process_alive(Pid)
    ]),
    Dead = lists:keysort(2, maps:to_list(Newest)),
    Dropped = lists:sublist(Dead, max(0, length(Dead) - ?DEAD_KEPT)),
    lists:foreach(fun({Pid, _}) -> ets:match_delete(?COUNTS, {{Pid, '_'}, '_', '_', '_'}) end, Dropped).

keep(Event) ->
    true = ets:insert(?EVENTS, {erlang:unique_integer([monotonic]), Event}),
    drop_old_events().

drop_old_events() ->
    case ets:info(?EVENTS, size) > max_events() of
        true ->
            true = ets:delete(?EVENTS, ets:first(?EVENTS)),
            drop_old_events();
        false -> ok
    end.

-spec counts() -> [{step(), counts()}].
counts() ->
    drop_dead(),
    counts('_').

-spec counts(pid() | '_') -> [{step(), counts()}].
counts(Process) ->
    [
        {{Pid, Class, Selector}, Counts}
     || {{Pid, Selector}, Class, Counters, _} <- ets:match_object(?COUNTS, {{Process, '_'}, '_', '_', '_'}),
        #{ok := Ok, error := Errors, timeout := Timeouts} = Counts <- [read(Counters)],
        Ok + Errors + Timeouts > 0
    ].

read(Counters) -> maps:from_list([{Name, atomics:get(Counters, Place)} || {Place, Name} <- lists:enumerate(?PLACES)]).

%% @doc The newest first.
-spec events() -> [event()].
events() -> ets:select_reverse(?EVENTS, [{{'_', '$1'}, [], ['$1']}]).
