%% @doc Whole runs of `bin/beamtalk': starting, building the programs, and building large packages.
-module(bench_commands).

-export([run/0]).

-define(PROGRAMS, "bench/programs").
-define(MANIFEST, {"beamtalk.toml", "[package]\nname = \"large\"\nversion = \"0.1.0\"\n"}).
-define(METHODS_IN_A_CLASS, 20).

-spec run() -> [bench_runner:figure()].
run() -> beamtalk_build_files:with_temporary(fun programs/1) ++ scaling().

programs(Folder) ->
    Files = ["beamtalk.toml" | filelib:wildcard("{src,native}/*", ?PROGRAMS)],
    write(Folder, [{File, beamtalk_build_files:read(filename:join(?PROGRAMS, File))} || File <- Files]),
    Twins = filelib:wildcard("native/*.erl", Folder),
    beamtalk(["build"], Folder),
    [Erl, Eval, Idle] = bench_live:medians(
        [
            fun(_) -> command(os:find_executable("erl"), ["-noshell", "-eval", "halt()."], Folder) end,
            fun(_) -> beamtalk(["eval", "1 + 2"], filename:dirname(Folder)) end,
            fun(_) -> beamtalk(["build"], Folder) end
        ],
        15
    ),
    %% A build from nothing compiles the twins too, since they are the package's native modules.
    [Erlc, Build] = bench_live:medians(
        [
            fun(_) -> command(os:find_executable("erlc"), Twins, Folder) end,
            fun(_) -> ok = file:del_dir_r(filename:join(Folder, "_build")), beamtalk(["build"], Folder) end
        ],
        5
    ),
    beamtalk(["fmt"], Folder),
    [Check, Format] =
        bench_live:medians([fun(_) -> beamtalk(Words, Folder) end || Words <- [["check"], ["fmt-check"]]], 5),
    [
        figure("eval '1 + 2', against erl", Eval / Erl, "times", 2.5),
        figure("a build with nothing to do, against erl", Idle / Erl, "times", 2.5),
        figure("building the programs and their twins, against erlc on the twins", Build / Erlc, "times", 1.5),
        figure("fmt --check on the programs, against check", Format / Check, "times", 1)
    ].

scaling() ->
    {Small, _} = build_lines(10000),
    {Large, Peak} = build_lines(100000),
    [
        figure("building 10,000 lines", Small / 1.0e6, "s", none),
        figure("building 100,000 lines, against 10,000", Large / Small, "times", 11),
        figure("peak memory for 100,000 lines", Peak div 1024, "MB", 1000)
    ].

build_lines(Lines) ->
    Count = Lines div length(binary:matches(iolist_to_binary(class(1)), <<"\n">>)),
    beamtalk_build_files:with_temporary(fun(Folder) ->
        write(Folder, [?MANIFEST | [{lists:concat(["src/Part", N, ".bt"]), class(N)} || N <- lists:seq(1, Count)]]),
        timer:tc(fun() -> beamtalk(["build"], Folder) end)
    end).

%% Actors and Values in turn. Each names the one before it.
class(N) ->
    {Kind, Declare} = element(N rem 2 + 1, {{"Actor", "state"}, {"Value", "field"}}),
    Header = io_lib:format("~s subclass: Part~b~n  ~s: total = 0~n", [Kind, N, Declare]),
    [Header | [method(M, max(1, N - 1)) || M <- lists:seq(1, ?METHODS_IN_A_CLASS)]].

method(M, Neighbour) ->
    Bodies = {
        "    sum := 0\n    items do: [:each | sum := sum + (each * ~b)]\n    sum + self.total + Part~b name size\n",
        "    items isEmpty ifTrue: [^~b]\n    name := Part~b name\n    \"{name} has {items size} of {self.total}\"\n",
        "    large := items select: [:each | each > ~b]\n    [large first]\n      on: Error do: [:_e | Part~b]\n"
    },
    [io_lib:format("\n  step~b: items =>\n", [M]), io_lib:format(element(M rem 3 + 1, Bodies), [M, Neighbour])].

write(Folder, Files) -> [beamtalk_build_files:write(filename:join(Folder, File), Text) || {File, Text} <- Files].

beamtalk(Arguments, Folder) -> command(filename:absname("bin/beamtalk"), Arguments, Folder).

%% Answers the peak resident memory in kB, as Linux last reported it.
command(Program, Arguments, Folder) ->
    Port = open_port({spawn_executable, Program}, [{args, Arguments}, {cd, Folder}, exit_status, stderr_to_stdout]),
    {os_pid, Pid} = erlang:port_info(Port, os_pid),
    await(Port, lists:concat(["/proc/", Pid, "/status"]), 0, []).

await(Port, Status, Peak, Output) ->
    receive
        {Port, {data, More}} -> await(Port, Status, Peak, [Output, More]);
        {Port, {exit_status, 0}} -> Peak;
        {Port, {exit_status, _}} -> error({failed, lists:flatten(Output)})
    after 50 -> await(Port, Status, max(Peak, high_water_mark(file:read_file(Status))), Output)
    end.

high_water_mark({ok, Text}) ->
    case re:run(Text, "VmHWM:\\s*(\\d+)", [{capture, [1], binary}]) of
        {match, [Digits]} -> binary_to_integer(Digits);
        nomatch -> 0
    end;
high_water_mark({error, _Ended}) ->
    0.

figure(Name, Value, Unit, Target) -> #{name => Name, value => Value, unit => Unit, target => Target}.
