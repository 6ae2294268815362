%% @doc Actors at scale: the memory of 100,000, restarts under load, casts, and waiting in parallel.
-module(bench_actors).
-behaviour(gen_server).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([run/0]).
-export([init/1, handle_call/3, handle_cast/2]).

-define(ACTORS, 100000).
-define(KILLS, 1000).
-define(CALLERS, 8).
-define(CASTS, 10000).
-define(FOREMAN, {"Foreman", [
    "Supervisor subclass: Foreman\n",
    "  class maxRestarts => 1000000\n",
    "  class children => #(Member supervisionSpec withName: #member withRestart: #permanent)\n"
]}).

-spec run() -> [bench_runner:figure()].
run() ->
    bench_live:with_package([bench_live:class_source("Member", 5), ?FOREMAN], fun(_Folder) ->
        crowd() ++ restarts() ++ [casts(), naps()]
    end).

%%% Memory

%% An actor makes more garbage for each call, so it gets an old heap some ten calls before a bare server does.
crowd() ->
    %% The first crowd makes the VM's tables grow and the linker load its code, which happen once.
    _ = footprints(fun start_actor/0, fun bump/1, [1]),
    Before = resources(),
    Stages = [{0, 1.5}, {1, 1.5}, {5, none}, {25, 1.5}],
    Counts = [Calls || {Calls, _Target} <- Stages],
    Ours = footprints(fun start_actor/0, fun bump/1, Counts),
    [Processes, Bytes] = lists:zipwith(fun erlang:'-'/2, resources(), Before),
    Bare = footprints(fun start_bare/0, fun(Pid) -> gen_server:call(Pid, bump) end, Counts),
    Name = "memory of 100,000 actors after ~b calls each, against bare servers",
    [figure(io_lib:format(Name, [N]), A / B, "times", Most) || {{N, Most}, A, B} <- lists:zip3(Stages, Ours, Bare)] ++
        [
            figure("processes left once they have stopped", Processes, "", 0),
            figure("memory left, for each actor", Bytes / ?ACTORS, "bytes", 4)
        ].

%% The mean memory of a process once it has had each of these numbers of calls.
footprints(Start, Call, Counts) ->
    in_own_process(fun() ->
        Pids = [Start() || _ <- lists:seq(1, ?ACTORS)],
        Advance = fun(Count, Done) ->
            lists:foreach(fun(Pid) -> [Call(Pid) || _ <- lists:seq(Done + 1, Count)] end, Pids),
            {mean_memory(Pids), Count}
        end,
        {Footprints, _} = lists:mapfoldl(Advance, 0, Counts),
        lists:foreach(fun gen_server:stop/1, Pids),
        Footprints
    end).

mean_memory(Pids) -> lists:sum([element(2, process_info(Pid, memory)) || Pid <- Pids]) / length(Pids).

resources() ->
    timer:sleep(1000),
    lists:foreach(fun erlang:garbage_collect/1, processes()),
    [erlang:system_info(process_count), erlang:memory(total)].

start_actor() -> beamtalk_actor:pid(beamtalk:send(beamtalk:class('Member'), spawn, [])).

bump(Pid) -> beamtalk:send(member(Pid), bump, []).

member(Pid) -> {beamtalk_object, 'Member', beamtalk_actor, Pid}.

start_bare() ->
    {ok, Pid} = gen_server:start(?MODULE, #{'$beamtalk_class' => 'Member', count => 0}, []),
    Pid.

%%% Restarts

restarts() ->
    ok = logger:set_primary_config(level, none),
    Foreman = bench_live:eval("Foreman supervise unwrap"),
    Child = fun() -> beamtalk:send(beamtalk:send(Foreman, 'which:', [beamtalk:class('Member')]), unwrap, []) end,
    Callers = [spawn_monitor(fun() -> call_until_told(Child, #{}) end) || _ <- lists:seq(1, ?CALLERS)],
    Killed = [kill(Child()) || _ <- lists:seq(1, ?KILLS)],
    Comebacks = length(lists:usort([Child() | Killed]) -- [nil]) - 1,
    Tallies = [tally_of(Caller) || Caller <- Callers],
    beamtalk:send(Foreman, stop, []),
    Count = fun(Wanted) -> lists:sum([N || Tally <- Tallies, {Outcome, N} <- maps:to_list(Tally), Wanted(Outcome)]) end,
    [
        figure("comebacks of a supervised actor killed 1,000 times", Comebacks, "", {at_least, ?KILLS}),
        figure("  calls answered meanwhile", Count(fun(Is) -> Is =:= answer end), "", {at_least, 1}),
        figure("  calls that raised actor_dead", Count(fun(Is) -> Is =:= actor_dead end), "", none),
        figure("  calls with another outcome", Count(fun(Is) -> Is =/= answer andalso Is =/= actor_dead end), "", 0)
    ].

kill(Actor) ->
    timer:sleep(1),
    beamtalk:send(Actor, kill, []),
    Actor.

call_until_told(Child, Tally) -> call_until_told(Child, Child(), Tally).

call_until_told(Child, Actor, Tally) ->
    receive
        report -> exit({shutdown, Tally})
    after 0 ->
        Outcome = outcome(Actor),
        Counted = maps:update_with(Outcome, fun(N) -> N + 1 end, 1, Tally),
        case Outcome of
            answer -> call_until_told(Child, Actor, Counted);
            _ -> call_until_told(Child, Counted)
        end
    end.

outcome(Actor) ->
    try beamtalk:send(Actor, bump, []) of
        Count when is_integer(Count) -> answer
    catch
        error:#{error := #beamtalk_error{kind = Kind}} -> Kind
    end.

tally_of({Pid, Monitor}) ->
    Pid ! report,
    receive
        {'DOWN', Monitor, process, Pid, {shutdown, Tally}} -> Tally;
        {'DOWN', Monitor, process, Pid, _Crash} -> #{crash => 1}
    end.

%%% Casts and waiting

casts() ->
    Actor = member(start_actor()),
    Bare = start_bare(),
    Flood = fun(Cast, Pid) -> fun(_Round) -> [Cast() || _ <- lists:seq(1, ?CASTS)], sys:get_state(Pid) end end,
    Jobs = [
        Flood(fun() -> beamtalk_actor:cast(Actor, bump, []) end, beamtalk_actor:pid(Actor)),
        Flood(fun() -> gen_server:cast(Bare, bump) end, Bare)
    ],
    [Ours, Theirs] = bench_live:medians(Jobs, 50),
    figure("a cast, against one to a bare gen_server", Ours / Theirs, "times", none).

naps() ->
    Nap = "[Timer sleep: 1000]",
    Time = fun(Naps) -> element(1, timer:tc(bench_live, eval, [["Parallel all: #(", lists:join(", ", Naps), ")"]])) end,
    figure("three parallel sleeps of a second, against one", Time([Nap, Nap, Nap]) / Time([Nap]), "times", 1.1).

in_own_process(Job) ->
    {_, Monitor} = spawn_monitor(fun() -> exit({shutdown, Job()}) end),
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            {shutdown, Result} = Reason,
            Result
    end.

figure(Name, Value, Unit, Target) -> #{name => Name, value => Value, unit => Unit, target => Target}.

%%% The bare server

-spec init(map()) -> {ok, map()}.
init(State) -> {ok, State}.

-spec handle_call(bump, gen_server:from(), map()) -> {reply, integer(), map()}.
handle_call(bump, _From, #{count := Count} = State) -> {reply, Count + 1, State#{count := Count + 1}}.

-spec handle_cast(bump, map()) -> {noreply, map()}.
handle_cast(bump, #{count := Count} = State) -> {noreply, State#{count := Count + 1}}.
