%% @doc `:profile': the time and the calls of each Beamtalk method, by the VM's own counters, while an input runs.
-module(beamtalk_profile).

-export([measure/2]).

-define(ROWS, 25).

%% @doc Answers what `Run' does, and the table. It covers `Process', what that spawns, and the node's actors and
%% classes.
-spec measure(Process :: pid(), Run :: fun(() -> Result)) -> {Result, binary()}.
measure(Process, Run) ->
    %% Or a patch would move to a module that is not being counted.
    beamtalk_optimiser:catch_up(),
    Modules = lists:usort([Module || #{module := Module, impl := {_, _}} <- beamtalk_method:all(), Module =/= nil]),
    Holds = lists:map(fun beamtalk_code:hold/1, Modules),
    _ = code:ensure_modules_loaded([Module || Module <- Modules, not erlang:module_loaded(Module)]),
    Owner = self(),
    {Tracer, Monitor} = spawn_monitor(fun() -> count_until_stopped(Owner, Process, Modules) end),
    receive {Tracer, counting} -> ok end,
    try
        Result = Run(),
        {Result, table(lists:flatmap(fun counted/1, Modules))}
    after
        Tracer ! stop,
        receive {'DOWN', Monitor, process, _, _} -> lists:foreach(fun beamtalk_code:let_go/1, Holds) end
    end.

%% The flags of traced processes go when their tracer ends.
count_until_stopped(Owner, Process, Modules) ->
    Monitor = monitor(process, Owner),
    Classes = [Pid || {_, Pid, _, _} <- supervisor:which_children(beamtalk_class_sup)],
    lists:foreach(fun watch/1, [Process | Classes] ++ lists:map(fun beamtalk_actor:pid/1, beamtalk_actors:all())),
    Count = fun(IsOn) -> [erlang:trace_pattern({Module, '_', '_'}, IsOn, [call_time]) || Module <- Modules] end,
    _ = Count(true),
    Owner ! {self(), counting},
    receive
        stop -> Count(false);
        {'DOWN', Monitor, process, _, _} -> Count(false)
    end.

%% A process that someone else is tracing is left to them.
watch(Pid) ->
    try erlang:trace_info(Pid, tracer) of
        {tracer, []} -> erlang:trace(Pid, true, [call, set_on_spawn]);
        _ -> 0
    catch
        error:badarg -> 0
    end.

%% Blocks and loops add to their method's time, and not to its calls.
counted(Module) ->
    [
        {{Class, Side, Selector}, {Seconds * 1000000 + Microseconds, if IsMethod -> Calls; true -> 0 end}}
     || erlang:module_loaded(Module),
        {Function, Arity} <- erlang:get_module_info(Module, functions),
        {call_time, [_ | _] = Processes} <- [erlang:trace_info({Module, Function, Arity}, call_time)],
        {ok, Class, Side, Selector} <- [beamtalk_method:frame({Module, Function, Arity, []})],
        IsMethod <- [beamtalk_method_table:function_owner(Module, Function) =/= error],
        {_Pid, Calls, Seconds, Microseconds} <- Processes
    ].

table([]) ->
    <<"No method ran.">>;
table(Counted) ->
    Methods = maps:groups_from_list(fun({Method, _}) -> Method end, fun({_, Figures}) -> Figures end, Counted),
    Sums = [
        {lists:sum(Times), lists:sum(Calls), Method}
     || {Method, Own} <- maps:to_list(Methods), {Times, Calls} <- [lists:unzip(Own)]
    ],
    Total = max(1, lists:sum([Time || {Time, _, _} <- Sums])),
    Rows = [
        [
            beamtalk_method_id:describe(Method),
            integer_to_list(Calls),
            io_lib:format("~.3f", [Time / 1000]),
            io_lib:format("~.1f", [100 * Time / Total])
        ]
     || {Time, Calls, Method} <- lists:sublist(lists:reverse(lists:sort(Sums)), ?ROWS)
    ],
    More = [io_lib:format("~n... and ~b more", [length(Sums) - ?ROWS]) || length(Sums) > ?ROWS],
    iolist_to_binary([beamtalk_columns:table([["method", "calls", "ms", "%"] | Rows]), More]).
