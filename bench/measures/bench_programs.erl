%% @doc The programs of `bench/programs' against their Erlang twins: as built, patched, and typed at the prompt.
%%
%% The patched and the typed programs have a VM each, so that all can take turns and meet the same load on the machine.
-module(bench_programs).

-export([run/0, prepare/2]).

-import(bench_twins, [time/1, figure/3, geometric_mean/1]).

-define(FOLDER, "bench/programs").
-define(ROUNDS, 15).

-spec run() -> [bench_runner:figure()].
run() ->
    beamtalk_build_files:with_temporary(fun(Copy) ->
        bench_twins:copy(?FOLDER, Copy),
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

measure([Class, Twin, Sizes], Peers) ->
    {Name, Size} = {beamtalk_class:name(Class), lists:last(Sizes)},
    Job = {program, Name, Size},
    Round = fun() ->
        [time({twin, Twin, Size}), time(Job) | [peer:call(Peer, bench_twins, time, [Job], infinity) || Peer <- Peers]]
    end,
    {atom_to_list(Name), bench_twins:best_times(Round, ?ROUNDS)}.
