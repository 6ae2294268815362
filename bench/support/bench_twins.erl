%% @doc Timing a program against its twin in hand-written Erlang.
-module(bench_twins).

-export([with_suites/1, with_suite/2, start_peer/1, ratio/2, time/1, best_times/2, geometric_mean/1, figure/3]).

-type suite() :: #{folder := string(), programs := [program()]}.
-type program() :: #{class := atom(), twin := module(), size := pos_integer()}.
-type job() :: {program, Class :: atom(), Size :: pos_integer()} | {twin, module(), Size :: pos_integer()}.
-type timed() :: {Microseconds :: non_neg_integer(), Checksum :: term()}.

%% @doc The results of `Measure' for `bench/programs', `bench/ordinary' and `bench/varied'.
-spec with_suites(fun((suite()) -> Result)) -> [Result].
with_suites(Measure) -> [with_suite(Name, Measure) || Name <- [programs, ordinary, varied]].

%% @doc The suite is built and loaded, from a copy so that nothing is left behind.
-spec with_suite(programs | ordinary | varied, fun((suite()) -> Result)) -> Result.
with_suite(Name, Measure) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        copy(filename:join("bench", Name), Folder),
        beamtalk_workspace:set_root(Folder),
        {ok, _} = beamtalk:load(Folder),
        Programs = [
            #{class => beamtalk_class:name(Class), twin => Twin, size => lists:last(Sizes)}
         || [Class, Twin, Sizes] <- bench_live:eval([driver(Name), " new programs"])
        ],
        Measure(#{folder => Folder, programs => Programs})
    end).

driver(programs) -> "Bench";
driver(ordinary) -> "OpenBench";
driver(varied) -> "VariedBench".

copy(Package, Copy) ->
    Write = fun(File) ->
        beamtalk_build_files:write(filename:join(Copy, File), beamtalk_build_files:read(filename:join(Package, File)))
    end,
    lists:foreach(Write, ["beamtalk.toml" | filelib:wildcard("{src,native}/*", Package)]).

%% @doc A new VM that has loaded the package, and run none of it.
-spec start_peer(string()) -> pid().
start_peer(Package) ->
    Path = [Folder || Folder <- code:get_path(), not lists:prefix(code:lib_dir(), Folder)],
    {ok, Peer, _} = peer:start_link(#{connection => standard_io, args => ["+fnu", "-pa" | Path]}),
    {ok, _} = peer:call(Peer, application, ensure_all_started, [beamtalk], infinity),
    {ok, _} = peer:call(Peer, beamtalk, load, [Package], infinity),
    Peer.

%% @doc The program's best time against its twin's.
-spec ratio(program(), Rounds :: pos_integer()) -> float().
ratio(#{class := Class, twin := Twin, size := Size}, Rounds) ->
    [Theirs, Ours] = best_times(fun() -> [time({twin, Twin, Size}), time({program, Class, Size})] end, Rounds),
    Ours / Theirs.

%% @doc In a new process, so that every run starts with the same heap.
-spec time(job()) -> timed().
time(Job) ->
    {_, Monitor} = spawn_monitor(fun() -> exit({shutdown, timer:tc(fun() -> work(Job) end)}) end),
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            {shutdown, Timed} = Reason,
            Timed
    end.

work({program, Class, Size}) -> beamtalk:send(beamtalk:class(Class), 'run:', [Size]);
work({twin, Module, Size}) -> Module:run(Size).

%% @doc The least time of each job in a round, which leaves out what the machine did meanwhile. All must agree.
-spec best_times(fun(() -> [timed()]), pos_integer()) -> [non_neg_integer()].
best_times(Round, Count) ->
    Rounds = [Round() || _ <- lists:seq(1, Count)],
    [_Checksum] = lists:usort([Checksum || {_, Checksum} <- lists:append(Rounds)]),
    Best = lists:foldl(fun(Next, Least) -> lists:zipwith(fun erlang:min/2, Next, Least) end, hd(Rounds), Rounds),
    [Microseconds || {Microseconds, _} <- Best].

-spec geometric_mean([{term(), number()}]) -> float().
geometric_mean(Ratios) -> math:exp(lists:sum([math:log(Ratio) || {_, Ratio} <- Ratios]) / length(Ratios)).

-spec figure(unicode:chardata(), number(), number() | none) -> bench_runner:figure().
figure(Name, Value, Target) -> #{name => Name, value => Value, unit => "times", target => Target}.
