%% @doc Keeps calls from timing out because of a pause. It is asked only once a call's time is up.
%%
%% A caller monitors its callee, so monitors lead from a process to the pause that holds it up, and back again. Whoever
%% was held when a pause ended has its whole time limit again from then.
-module(beamtalk_debug_holds).

-export([create_table/0, pausing/0, going_on/0, released/1, patience/2, is_excused/1, awaited/1]).

%% A caller with a short limit does not ask more often than this, in milliseconds.
-define(LEAST_WAIT, 50).
%% A caller may be this late in noticing that its time is up.
-define(SLACK, 1000).
-define(HOUR, 3600000).

%% Its rows are `{{paused, Pid}}' and `{Pid, ReleasedAt, WaitsUntil}'.
-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

-spec pausing() -> true.
pausing() -> ets:insert(?MODULE, {{paused, self()}}).

-spec going_on() -> true.
going_on() ->
    Now = milliseconds(),
    _ = ets:select_delete(?MODULE, [{{'_', '_', '$1'}, [{'<', '$1', Now - ?HOUR}], [true]}]),
    ets:insert(?MODULE, [{Pid, Now, Now} || Pid <- maps:keys(reach([self()], fun waiting_for/1, #{}))]),
    released(self()).

%% @doc For a process that has ended in its pause.
-spec released(pid()) -> true.
released(Pid) -> ets:delete(?MODULE, {paused, Pid}).

-spec patience(Callee :: pid(), Timeout :: non_neg_integer()) -> non_neg_integer().
patience(Callee, Timeout) ->
    Now = milliseconds(),
    case is_held(Callee) orelse ets:lookup(?MODULE, self()) of
        true ->
            max(Timeout, ?LEAST_WAIT);
        [{_, ReleasedAt, _}] when ReleasedAt + Timeout > Now ->
            true = ets:insert(?MODULE, {self(), ReleasedAt, ReleasedAt + Timeout}),
            ReleasedAt + Timeout - Now;
        _ ->
            0
    end.

-spec is_excused(Caller :: pid()) -> boolean().
is_excused(Caller) ->
    is_held(Caller) orelse
        case ets:lookup(?MODULE, Caller) of
            [{_, _, Until}] -> milliseconds() < Until + ?SLACK;
            [] -> false
        end.

is_held(Pid) ->
    ets:info(?MODULE, size) > 0 andalso lists:any(fun(Each) -> ets:member(?MODULE, {paused, Each}) end, awaited(Pid)).

%% @doc The process itself, and all that it waits for.
-spec awaited(pid()) -> [pid()].
awaited(Pid) -> maps:keys(reach([Pid], fun awaited_by/1, #{})).

reach([], _Next, Seen) -> Seen;
reach([Pid | Rest], Next, Seen) when is_map_key(Pid, Seen); node(Pid) =/= node() -> reach(Rest, Next, Seen);
reach([Pid | Rest], Next, Seen) -> reach(Next(Pid) ++ Rest, Next, Seen#{Pid => true}).

awaited_by(Pid) ->
    [Other || is_busy(Pid), {monitors, All} <- [process_info(Pid, monitors)], {process, Other} <- All, is_pid(Other)].

waiting_for(Pid) ->
    [Other || {monitored_by, All} <- [process_info(Pid, monitored_by)], Other <- All, is_pid(Other), is_busy(Other)].

%% An idle server has monitors too, and waits for nobody. One that asks a paused process something is not held by it.
is_busy(Pid) ->
    case node(Pid) =:= node() andalso process_info(Pid, current_stacktrace) of
        {current_stacktrace, [{gen_server, _, _, _} | _]} -> false;
        {current_stacktrace, [_ | _] = Stack} -> not lists:keymember(beamtalk_debugger, 1, lists:sublist(Stack, 2));
        _ -> false
    end.

milliseconds() -> erlang:monotonic_time(millisecond).
