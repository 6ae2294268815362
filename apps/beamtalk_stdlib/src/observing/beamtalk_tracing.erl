%% @doc The native methods of Tracing. Any of them starts the counting.
-module(beamtalk_tracing).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([enable/0, disable/0, isEnabled/0, clear/0, maxEvents/0, maxEvents/1, traces/0, tracesFor/1, tracesFor/2]).
-export([stats/0, statsFor/1, slowMethods/1, hotMethods/1, errorMethods/1, bottlenecks/1, healthFor/1, systemHealth/0]).
-export([context/0, setContext/1, clearContext/0]).

-define(CLASS, 'stdlib@Tracing').

-spec enable() -> nil.
enable() -> done(beamtalk_trace_store:keep_events(true)).

-spec disable() -> nil.
disable() -> done(beamtalk_trace_store:keep_events(false)).

-spec isEnabled() -> boolean().
isEnabled() -> used(beamtalk_trace_store:is_keeping_events()).

-spec clear() -> nil.
clear() -> done(beamtalk_trace_store:clear()).

-spec maxEvents() -> pos_integer().
maxEvents() -> used(beamtalk_trace_store:max_events()).

-spec maxEvents(term()) -> nil.
maxEvents(Count) -> done(beamtalk_trace_store:set_max_events(count(Count, 'maxEvents:'))).

-spec context() -> map().
context() -> used(beamtalk_trace_context:current()).

-spec setContext(term()) -> nil.
setContext(Entries) ->
    done(beamtalk_trace_context:merge(beamtalk_argument:check(dictionary, Entries, {?CLASS, 'setContext:'}))).

-spec clearContext() -> nil.
clearContext() -> done(beamtalk_trace_context:clear()).

done(ok) -> used(nil).

used(Answer) ->
    beamtalk_trace_store:start_counting(),
    Answer.

count(Count, Selector) -> beamtalk_argument:check(positive, Count, {?CLASS, Selector}).

process(Pid, _Selector) when is_pid(Pid) -> Pid;
process(Actor, Selector) when ?IS_ACTOR(Actor) -> beamtalk_actor:live_pid(Actor, Selector);
process(Other, Selector) -> beamtalk_argument:refuse("an actor or a Pid", Other, {?CLASS, Selector}).

%%% Events

-spec traces() -> [map()].
traces() -> events(fun(_Step) -> true end).

-spec tracesFor(term()) -> [map()].
tracesFor(Actor) ->
    Pid = process(Actor, 'tracesFor:'),
    events(fun({Each, _, _}) -> Each =:= Pid end).

-spec tracesFor(term(), term()) -> [map()].
tracesFor(Actor, Selector) ->
    Pid = process(Actor, 'tracesFor:selector:'),
    beamtalk_argument:check(symbol, Selector, {?CLASS, 'tracesFor:selector:'}),
    events(fun({Each, _, Sent}) -> {Each, Sent} =:= {Pid, Selector} end).

events(IsWanted) -> used([event(Event) || Event <- beamtalk_trace_store:events(), IsWanted(element(2, Event))]).

event({Time, {Pid, Class, Selector}, Mode, Outcome, Nanoseconds, Context}) ->
    (maps:from_list([{text(Key), text(Value)} || {Key, Value} <- maps:to_list(Context)]))#{
        <<"timestamp_us">> => Time,
        <<"duration_us">> => Nanoseconds div 1000,
        <<"actor">> => pid_text(Pid),
        <<"class">> => beamtalk_class_name:text(Class),
        <<"selector">> => atom_to_binary(Selector),
        <<"mode">> => atom_to_binary(Mode),
        <<"outcome">> => atom_to_binary(Outcome)
    }.

text(Value) ->
    case beamtalk_argument:is(symbol, Value) of
        true -> atom_to_binary(Value);
        false -> Value
    end.

pid_text(Pid) -> list_to_binary(pid_to_list(Pid)).

%%% Counts

-spec stats() -> map().
stats() -> by_actor(beamtalk_trace_store:counts()).

-spec statsFor(term()) -> map().
statsFor(Actor) -> by_actor(beamtalk_trace_store:counts(process(Actor, 'statsFor:'))).

by_actor(Rows) ->
    Actor = fun({{Pid, Class, _}, _}) -> {Pid, Class} end,
    Method = fun({{_, _, Selector}, Counts}) -> {atom_to_binary(Selector), counts(Counts)} end,
    used(maps:from_list([
        {pid_text(Pid), #{<<"class">> => beamtalk_class_name:text(Class), <<"methods">> => maps:from_list(Methods)}}
     || {{Pid, Class}, Methods} <- maps:to_list(maps:groups_from_list(Actor, Method, Rows))
    ])).

counts(#{ok := Ok, error := Errors, timeout := Timeouts, total := Total, least := Least, most := Most}) ->
    Calls = Ok + Errors + Timeouts,
    #{
        <<"calls">> => Calls,
        <<"ok">> => Ok,
        <<"errors">> => Errors,
        <<"timeouts">> => Timeouts,
        <<"total_duration_ns">> => Total,
        <<"avg_duration_ns">> => Total div Calls,
        <<"min_duration_ns">> => min(Least, Most),
        <<"max_duration_ns">> => Most
    }.

-spec slowMethods(term()) -> [map()].
slowMethods(Count) -> highest(<<"avg_duration_ns">>, count(Count, 'slowMethods:'), methods()).

-spec hotMethods(term()) -> [map()].
hotMethods(Count) -> highest(<<"calls">>, count(Count, 'hotMethods:'), methods()).

-spec errorMethods(term()) -> [map()].
errorMethods(Count) ->
    Rated = [
        Each#{<<"error_rate">> => (Calls - Ok) / Calls}
     || #{<<"calls">> := Calls, <<"ok">> := Ok} = Each <- methods()
    ],
    highest(<<"error_rate">>, count(Count, 'errorMethods:'), Rated).

methods() ->
    [
        (counts(Counts))#{
            <<"pid">> => pid_text(Pid), <<"class">> => beamtalk_class_name:text(Class), <<"selector">> => Selector
        }
     || {{Pid, Class, Selector}, Counts} <- beamtalk_trace_store:counts()
    ].

highest(Key, Count, Rows) -> used(lists:sublist(lists:sort(fun(#{Key := A}, #{Key := B}) -> A >= B end, Rows), Count)).

%%% Health

-spec bottlenecks(term()) -> [map()].
bottlenecks(Count) ->
    Actors = lists:usort([{Pid, Class} || {{Pid, Class, _}, _} <- beamtalk_trace_store:counts()]),
    Live = [
        (maps:with([<<"class">>, <<"queue_depth">>, <<"memory_kb">>], Health))#{<<"actor">> => pid_text(Pid)}
     || {Pid, Class} <- Actors, #{<<"queue_depth">> := _} = Health <- [health(Pid, Class)]
    ],
    highest(<<"queue_depth">>, count(Count, 'bottlenecks:'), Live).

-spec healthFor(term()) -> map().
healthFor(#beamtalk_object{class = Class} = Actor) when ?IS_ACTOR(Actor) ->
    used(health(process(Actor, 'healthFor:'), Class));
healthFor(Process) ->
    Pid = process(Process, 'healthFor:'),
    Counted = [Class || {{_, Class, _}, _} <- beamtalk_trace_store:counts(Pid)],
    Live = [Class || {ok, #beamtalk_object{class = Class}} <- [beamtalk_actors:at(Pid)]],
    used(health(Pid, hd(Live ++ Counted ++ [unknown]))).

health(Pid, Class) ->
    Known = #{<<"pid">> => pid_text(Pid), <<"class">> => beamtalk_class_name:text(Class)},
    case rpc:pinfo(Pid, [status, message_queue_len, memory, reductions]) of
        [{_, Status}, {_, Queue}, {_, Bytes}, {_, Reductions}] ->
            Known#{
                <<"status">> => Status, <<"queue_depth">> => Queue,
                <<"memory_kb">> => Bytes div 1024, <<"reductions">> => Reductions
            };
        _ ->
            Known#{<<"status">> => dead, <<"error">> => <<"process not alive">>}
    end.

-spec systemHealth() -> map().
systemHealth() ->
    Memory = [
        {<<(atom_to_binary(Kind))/binary, "_mb">>, Bytes div (1024 * 1024)}
     || {Kind, Bytes} <- erlang:memory([total, processes, ets, atom])
    ],
    used(#{
        <<"scheduler_count">> => erlang:system_info(schedulers_online),
        <<"process_count">> => erlang:system_info(process_count),
        <<"process_limit">> => erlang:system_info(process_limit),
        <<"run_queue">> => erlang:statistics(run_queue),
        <<"memory">> => maps:from_list(Memory)
    }).
