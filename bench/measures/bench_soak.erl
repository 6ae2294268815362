%% @doc Whether 200,000 evaluations and 100,000 patches leave the VM as they found it, once it has warmed up.
%%
%% The change log is cleared before each reading, since it is meant to grow.
-module(bench_soak).

-export([run/0]).

%% A round is two evaluations and one patch. The table of exports grows until each name in the pool of modules has
%% been used for every kind of input.
-define(WARM_UP, 10000).
-define(ROUNDS, 100000).

-spec run() -> [bench_runner:figure()].
run() -> bench_live:with_package([bench_live:class_source("Soaked", 5)], fun(_Folder) -> measure() end).

measure() ->
    bench_live:eval("Soaked class >> adder: n => [:x | x + n]"),
    bench_live:eval("first := Soaked adder: 1. actor := Soaked spawn"),
    %% The first reading makes atoms of its own.
    _ = readings(),
    soak(1, ?WARM_UP),
    Before = readings(),
    soak(?WARM_UP + 1, ?ROUNDS),
    After = readings(),
    42 = bench_live:eval("first value: 41"),
    [
        #{name => [Name, " at the end, against after warm-up"], value => Now / Then, unit => "times", target => Target}
     || {{Name, Then, Target}, {_, Now, _}} <- lists:zip(Before, After)
    ].

soak(Round, Last) when Round > Last ->
    ok;
soak(Round, Last) ->
    N = integer_to_binary(Round),
    {Patch, Use, Failing} = inputs(Round rem 3, N),
    bench_live:eval(Patch),
    Round = bench_live:eval(Use),
    {error, _} = beamtalk:eval(Failing),
    soak(Round + 1, Last).

inputs(0, N) ->
    {["Soaked >> bump => self.count := ", N], "actor bump", [N, " frobnicate"]};
inputs(1, N) ->
    {["Soaked class >> adder: n => [:x | x + n + ", N, "]"], "kept := Soaked adder: 0. kept value: 0", [N, " + )"]};
inputs(2, N) ->
    {["Soaked compile: #bump source: \"", N, "\""], "n := 0. set := [n := actor bump]. set value. n", [N, " / 0"]}.

readings() ->
    ok = beamtalk_change_queue:run(fun beamtalk_change_log:clear/0),
    [garbage_collect(Pid) || Pid <- processes()],
    await_purges(none),
    [garbage_collect(Pid) || Pid <- processes()],
    [
        {"atoms", erlang:system_info(atom_count), 1.02},
        {"modules", table_entries("module_code"), 1.2},
        {"exports", table_entries("export_\\w+"), 1.1},
        {"processes", erlang:system_info(process_count), 1.05},
        {"memory", erlang:memory(total), 1.1}
    ].

await_purges(Before) ->
    timer:sleep(2000),
    case length(erlang:loaded()) of
        Before -> ok;
        Loaded -> await_purges(Loaded)
    end.

table_entries(Table) ->
    Pattern = ["=index_table:", Table, "\n(?:.*\n)*?entries: (\\d+)"],
    {match, [Count]} = re:run(erlang:system_info(info), Pattern, [{capture, [1], list}]),
    list_to_integer(Count).
