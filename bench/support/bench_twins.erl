%% @doc Timing a program against its twin in hand-written Erlang.
-module(bench_twins).

-export([copy/2, time/1, best_times/2, geometric_mean/1, figure/3]).

-type job() :: {program, Class :: atom(), Size :: pos_integer()} | {twin, module(), Size :: pos_integer()}.
-type timed() :: {Microseconds :: non_neg_integer(), Checksum :: term()}.

%% @doc Copies a package, so that building it leaves nothing behind.
-spec copy(string(), string()) -> ok.
copy(Package, Copy) ->
    Write = fun(File) ->
        beamtalk_build_files:write(filename:join(Copy, File), beamtalk_build_files:read(filename:join(Package, File)))
    end,
    lists:foreach(Write, ["beamtalk.toml" | filelib:wildcard("{src,native}/*", Package)]).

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

-spec figure(unicode:chardata(), number(), number()) -> bench_runner:figure().
figure(Name, Value, Target) -> #{name => Name, value => Value, unit => "times", target => Target}.
