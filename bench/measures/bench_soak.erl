%% @doc Whether distinct evaluations and patches that make blocks, and reloads of a large class, leave a VM that is
%% never idle as they found it after their first tenth.
%%
%% `SOAK_INPUTS', `SOAK_RELOADS' and `SOAK_METHODS' set the sizes.
-module(bench_soak).

-export([run/0]).

-define(METHODS, bench_runner:setting("SOAK_METHODS", 500)).
-define(TENTHS, 10).

-spec run() -> [bench_runner:figure()].
run() ->
    Classes = [bench_live:class_source("Soaked", 5), bench_live:class_source("Large", ?METHODS)],
    bench_live:with_package(Classes, fun measure/1).

measure(Folder) ->
    Rounds = max(1, bench_runner:setting("SOAK_INPUTS", 1000000) div 2 div ?TENTHS),
    Reloads = max(1, bench_runner:setting("SOAK_RELOADS", 2000) div ?TENTHS),
    bench_live:eval("Soaked class >> adder: n => [:x | x + n]"),
    bench_live:eval("first := Soaked adder: 1. actor := Soaked spawn. large := Large spawn"),
    Bustle = spawn_link(fun bustle/0),
    %% The first reading makes atoms of its own.
    _ = readings(),
    [{FirstPatches, Before} | Rest] = [tenth(Tenth, Rounds, Reloads, Folder) || Tenth <- lists:seq(0, ?TENTHS - 1)],
    {LastPatches, After} = lists:last(Rest),
    unlink(Bustle),
    exit(Bustle, kill),
    42 = bench_live:eval("first value: 41"),
    Growth = [
        #{name => [Name, " at the end, against the first tenth"], value => Now / Then, unit => "times", target => 1.1}
     || {{Name, Then}, {_, Now}} <- lists:zip(Before, After)
    ],
    Slowing = LastPatches / FirstPatches,
    Growth ++
        [#{name => "the last tenth's patches, against the first's", value => Slowing, unit => "times", target => 1.2}].

bustle() ->
    3 = bench_live:eval("1 + 2"),
    timer:sleep(100),
    bustle().

%% The median time of a patch, and the readings afterwards. The reloads are spread among the rounds.
tenth(Tenth, Rounds, Reloads, Folder) ->
    Times = [
        begin
            _ = [reload(Round + Each, Folder) || Each <- lists:seq(1, due(Round, Rounds, Reloads))],
            patch_and_use(Round)
        end
     || Round <- lists:seq(Tenth * Rounds + 1, (Tenth + 1) * Rounds)
    ],
    {Median, Readings} = {lists:nth((Rounds + 1) div 2, lists:sort(Times)), readings()},
    Shown = [io_lib:format(", ~s ~b", [Name, Value]) || {Name, Value} <- Readings],
    io:format("  tenth ~b: a patch ~b us~s~n", [Tenth + 1, Median, Shown]),
    {Median, Readings}.

due(Round, Rounds, Reloads) -> Round * Reloads div Rounds - (Round - 1) * Reloads div Rounds.

patch_and_use(Round) ->
    N = integer_to_binary(Round),
    {Patch, Use} = inputs(Round rem 3, N),
    {Time, _} = timer:tc(fun() -> bench_live:eval(Patch) end),
    Twice = 2 * Round,
    Twice = bench_live:eval(Use),
    Time.

inputs(0, N) ->
    {["Soaked >> bump => [:x | x + ", N, "]"], ["held := actor bump. [held value: ", N, "] value"]};
inputs(1, N) ->
    {
        ["Soaked class >> adder: n => [:x | x + n + ", N, "]"],
        ["kept := [(Soaked adder: 0) value: ", N, "]. kept value"]
    };
inputs(2, N) ->
    {
        ["Soaked compile: #mint source: \"[", N, "]\""],
        ["n := ", N, ". add := [n := n + actor mint value]. add value. n"]
    }.

reload(Version, Folder) ->
    {_, Source} = bench_live:class_source("Large", ?METHODS),
    Text = [Source, "  version => [", integer_to_binary(Version), "]\n"],
    ok = file:write_file(filename:join(Folder, "src/Large.bt"), Text),
    Version = bench_live:eval("Large reload. large version value").

readings() ->
    [garbage_collect(Pid) || Pid <- processes()],
    [
        {"funs", table_entries("fun_\\w+")},
        {"exports", table_entries("export_\\w+")},
        {"atoms", erlang:system_info(atom_count)},
        {"memory", erlang:memory(total)}
    ].

table_entries(Table) ->
    Pattern = ["=(?:index|hash)_table:", Table, "\n(?:.*\n)*?(?:entries|objs): (\\d+)"],
    {match, [Count]} = re:run(erlang:system_info(info), Pattern, [{capture, [1], list}]),
    list_to_integer(Count).
