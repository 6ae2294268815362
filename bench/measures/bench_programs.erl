%% @doc The programs of `bench/programs' against their Erlang twins: as built, patched, and typed at the prompt.
%%
%% The patched and the typed programs have a VM each, so that all can take turns and meet the same load on the machine.
-module(bench_programs).

-export([run/0, prepare/2, time/1]).

-define(FOLDER, "bench/programs").
-define(ROUNDS, 15).

-type job() :: {program, Class :: atom(), Size :: pos_integer()} | {twin, module(), Size :: pos_integer()}.

-spec run() -> [bench_runner:figure()].
run() ->
    beamtalk_build_files:with_temporary(fun(Copy) ->
        Files = ["beamtalk.toml" | filelib:wildcard("{src,native}/*", ?FOLDER)],
        [beamtalk_build_files:write(filename:join(Copy, File), read(File)) || File <- Files],
        prepare(built, Copy),
        Peers = [start_peer(How, Copy) || How <- [patched, typed]],
        timer:sleep(1000),
        Rows = [measure(Program, Peers) || Program <- bench_live:eval("Bench new programs")],
        lists:foreach(fun peer:stop/1, Peers),
        figures(Rows)
    end).

figures(Rows) ->
    Ratios = [{Name, Built / Twin} || {Name, [Twin, Built, _, _]} <- Rows],
    [figure(Name, Ratio, 5) || {Name, Ratio} <- Ratios] ++
        [figure("geometric mean", geometric_mean(Ratios), 2)] ++
        against_built("patched", [{Name, Patched / Built} || {Name, [_, Built, Patched, _]} <- Rows]) ++
        against_built("loaded in the REPL", [{Name, Typed / Built} || {Name, [_, Built, _, Typed]} <- Rows]).

against_built(How, Ratios) ->
    {Name, Worst} = lists:last(lists:keysort(2, Ratios)),
    [
        figure([How, ", against built: geometric mean"], geometric_mean(Ratios), 1.25),
        figure([How, ", against built: worst (", Name, ")"], Worst, 1.25)
    ].

geometric_mean(Ratios) -> math:exp(lists:sum([math:log(Ratio) || {_, Ratio} <- Ratios]) / length(Ratios)).

figure(Name, Value, Target) -> #{name => Name, value => Value, unit => "times", target => Target}.

%%% Loading

start_peer(How, Package) ->
    Path = [Folder || Folder <- code:get_path(), not lists:prefix(code:lib_dir(), Folder)],
    {ok, Peer, _} = peer:start_link(#{connection => standard_io, args => ["+fnu", "-pa" | Path]}),
    ok = peer:call(Peer, ?MODULE, prepare, [How, Package], infinity),
    Peer.

-spec prepare(built | patched | typed, file:filename_all()) -> ok.
prepare(How, Package) ->
    {ok, _} = application:ensure_all_started(beamtalk),
    {ok, Classes} = beamtalk:load(Package),
    lists:foreach(fun(Class) -> change(How, beamtalk_class:name(Class)) end, Classes).

change(built, _Class) ->
    ok;
change(typed, Class) ->
    bench_live:eval(read(lists:concat(["src/", Class, ".bt"])));
%% The method that sends the most is the likeliest to be hot.
change(patched, Class) ->
    Methods = [
        {length(Sends), Method}
     || Side <- [instance, class],
        Selector <- beamtalk_method:selectors(Class, Side),
        #{origin := defined, sends := Sends} = Method <- [beamtalk_method:info(Class, Side, Selector)]
    ],
    Methods =/= [] andalso
        begin
            {_, #{side := Side, selector := Selector, source := Source}} = lists:max(Methods),
            beamtalk:send(beamtalk_class:object(Class, Side), 'compile:source:', [Selector, Source])
        end.

read(File) -> beamtalk_build_files:read(filename:join(?FOLDER, File)).

%%% Timing

%% The best time of each counts, which leaves out what the machine did meanwhile.
measure([Class, Twin, Sizes], Peers) ->
    {Name, Size} = {beamtalk_class:name(Class), lists:last(Sizes)},
    Job = {program, Name, Size},
    Rounds = [
        [time({twin, Twin, Size}), time(Job) | [peer:call(Peer, ?MODULE, time, [Job], infinity) || Peer <- Peers]]
     || _ <- lists:seq(1, ?ROUNDS)
    ],
    [_Checksum] = lists:usort([Checksum || {_, Checksum} <- lists:append(Rounds)]),
    Best = lists:foldl(fun(Round, Least) -> lists:zipwith(fun erlang:min/2, Round, Least) end, hd(Rounds), Rounds),
    {atom_to_list(Name), [Microseconds || {Microseconds, _} <- Best]}.

%% @doc In a new process, so that every run starts with the same heap.
-spec time(job()) -> {Microseconds :: non_neg_integer(), Checksum :: term()}.
time(Job) ->
    {_, Monitor} = spawn_monitor(fun() -> exit({shutdown, timer:tc(fun() -> work(Job) end)}) end),
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            {shutdown, Timed} = Reason,
            Timed
    end.

work({program, Class, Size}) -> beamtalk:send(beamtalk:class(Class), 'run:', [Size]);
work({twin, Module, Size}) -> Module:run(Size).
