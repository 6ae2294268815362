%% @doc Keeps calls from timing out because of a pause. It is asked only once a call's time is up.
%%
%% A caller monitors its callee, so monitors lead from a process to the pause that holds it up, and back again. Whoever
%% was held when a pause ended has its whole time limit again from then.
-module(beamtalk_debug_holds).

-export([paused_elsewhere/2, is_held/2, let_go/2]).
-export([create_table/0, pausing/0, going_on/0, released/1, patience/2, is_excused/1, awaited/1]).

%% A caller with a short limit does not ask more often than this, in milliseconds.
-define(LEAST_WAIT, 50).
%% A caller may be this late in noticing that its time is up.
-define(SLACK, 1000).
-define(HOUR, 3600000).
%% Monitors may lead round in a circle of nodes, so a search crosses only so many.
-define(HOPS, 8).

%% Its rows are `{{paused, Pid}}', `{{elsewhere, Pid}}' and `{Pid, ReleasedAt, WaitsUntil}'.
-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

-spec pausing() -> true.
pausing() ->
    ok = erpc:multicast(nodes(), ?MODULE, paused_elsewhere, [self(), true]),
    ets:insert(?MODULE, {{paused, self()}}).

%% @doc Other nodes are asked only while one has a pause, so that a frozen node does not put a timeout off.
-spec paused_elsewhere(pid(), boolean()) -> boolean().
paused_elsewhere(Pid, true) -> ets:whereis(?MODULE) =/= undefined andalso ets:insert(?MODULE, {{elsewhere, Pid}});
paused_elsewhere(Pid, false) -> ets:whereis(?MODULE) =/= undefined andalso ets:delete(?MODULE, {elsewhere, Pid}).

-spec going_on() -> true.
going_on() ->
    let_go(self(), ?HOPS),
    released(self()).

%% @doc Gives a process, and all that wait for it, their time again.
-spec let_go(pid(), Hops :: non_neg_integer()) -> ok.
let_go(Held, Hops) ->
    Now = milliseconds(),
    _ = ets:select_delete(?MODULE, [{{'_', '_', '$1'}, [{'<', '$1', Now - ?HOUR}], [true]}]),
    {Here, Afar} = reach(Held, fun waiting_for/1),
    true = ets:insert(?MODULE, [{Pid, Now, Now} || Pid <- Here]),
    _ = [beamtalk_node:ask(node(Pid), ?MODULE, let_go, [Pid, Hops - 1]) || Hops > 0, Pid <- Afar],
    ok.

%% @doc For a process that has ended in its pause.
-spec released(pid()) -> true.
released(Pid) ->
    ok = erpc:multicast(nodes(), ?MODULE, paused_elsewhere, [Pid, false]),
    ets:delete(?MODULE, {paused, Pid}).

-spec patience(Callee :: pid(), Timeout :: non_neg_integer()) -> non_neg_integer().
patience(Callee, Timeout) ->
    Now = milliseconds(),
    case is_held(Callee) orelse lists:reverse(lists:sort(released_at(self()) ++ released_at(Callee))) of
        true ->
            max(Timeout, ?LEAST_WAIT);
        [ReleasedAt | _] when ReleasedAt + Timeout > Now ->
            true = ets:insert(?MODULE, {self(), ReleasedAt, ReleasedAt + Timeout}),
            ReleasedAt + Timeout - Now;
        _ ->
            0
    end.

released_at(Pid) -> [ReleasedAt || {_, ReleasedAt, _} <- ets:lookup(?MODULE, Pid)].

-spec is_excused(Caller :: pid()) -> boolean().
is_excused(Caller) ->
    is_held(Caller) orelse
        case ets:lookup(?MODULE, Caller) of
            [{_, _, Until}] -> milliseconds() < Until + ?SLACK;
            [] -> false
        end.

is_held(Pid) -> ets:info(?MODULE, size) > 0 andalso is_held(Pid, ?HOPS).

-spec is_held(pid(), Hops :: non_neg_integer()) -> boolean().
is_held(Pid, Hops) ->
    {Here, Afar} = reach(Pid, fun awaited_by/1),
    IsHeldAfar = fun(Each) -> beamtalk_node:ask(node(Each), ?MODULE, is_held, [Each, Hops - 1]) =:= {ok, true} end,
    lists:any(fun(Each) -> ets:member(?MODULE, {paused, Each}) end, Here) orelse
        Hops > 0 andalso has_pause_elsewhere() andalso lists:any(IsHeldAfar, Afar).

has_pause_elsewhere() ->
    lists:any(fun([Pid]) -> lists:member(node(Pid), nodes()) end, ets:match(?MODULE, {{elsewhere, '$1'}})).

%% @doc The process itself, and all on this node that it waits for.
-spec awaited(pid()) -> [pid()].
awaited(Pid) -> element(1, reach(Pid, fun awaited_by/1)).

%% The processes on this node, and those on others at which the search has stopped.
reach(Pid, Next) -> lists:partition(fun(Each) -> node(Each) =:= node() end, maps:keys(reach([Pid], Next, #{}))).

reach([], _Next, Seen) -> Seen;
reach([Pid | Rest], Next, Seen) when is_map_key(Pid, Seen); node(Pid) =/= node() ->
    reach(Rest, Next, Seen#{Pid => true});
reach([Pid | Rest], Next, Seen) -> reach(Next(Pid) ++ Rest, Next, Seen#{Pid => true}).

%% One look gives both, or a process that has only now begun to ask a pause something would seem to be held by it.
awaited_by(Pid) ->
    case process_info(Pid, [current_stacktrace, monitors]) of
        [{_, Stack}, {_, Monitors}] -> [Other || is_at_work(Stack), {process, Other} <- Monitors, is_pid(Other)];
        undefined -> []
    end.

waiting_for(Pid) ->
    [Other || {monitored_by, All} <- [process_info(Pid, monitored_by)], Other <- All, is_pid(Other), is_busy(Other)].

is_busy(Pid) when node(Pid) =/= node() ->
    true;
is_busy(Pid) ->
    case process_info(Pid, current_stacktrace) of
        {current_stacktrace, Stack} -> is_at_work(Stack);
        undefined -> false
    end.

%% An idle server has monitors too, and waits for nobody. One that asks a paused process something is not held by it.
is_at_work([{gen_server, _, _, _} | _]) -> false;
is_at_work(Stack) -> Stack =/= [] andalso not lists:keymember(beamtalk_debugger, 1, Stack).

milliseconds() -> erlang:monotonic_time(millisecond).
