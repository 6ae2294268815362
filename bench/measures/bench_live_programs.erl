%% @doc The programs of `bench/programs' when patched, and when typed at the prompt, against the same as built.
%%
%% The patched and the typed programs have a VM each, so that all can take turns and meet the same load on the machine.
-module(bench_live_programs).

-export([run/0, change/2]).

-import(bench_twins, [figure/3, geometric_mean/1]).

-define(ROUNDS, 11).

-spec run() -> [bench_runner:figure()].
run() ->
    bench_twins:with_suite(programs, fun(#{folder := Folder, programs := Programs}) ->
        Peers = [start_peer(How, Folder) || How <- [patched, typed]],
        timer:sleep(1000),
        Rows = [measure(Program, Peers) || Program <- Programs],
        lists:foreach(fun peer:stop/1, Peers),
        against_built("patched", [{Name, Patched / Built} || {Name, [Built, Patched, _]} <- Rows]) ++
            against_built("loaded in the REPL", [{Name, Typed / Built} || {Name, [Built, _, Typed]} <- Rows])
    end).

against_built(How, Ratios) ->
    {Name, Worst} = lists:last(lists:keysort(2, Ratios)),
    [
        figure([How, ", against built: geometric mean"], geometric_mean(Ratios), 1.25),
        figure([How, ", against built: worst (", Name, ")"], Worst, 1.25)
    ].

start_peer(How, Folder) ->
    Peer = bench_twins:start_peer(Folder),
    [peer:call(Peer, ?MODULE, change, [How, File], infinity) || File <- filelib:wildcard("bench/programs/src/*.bt")],
    Peer.

-spec change(patched | typed, File :: string()) -> term().
change(typed, File) ->
    bench_live:eval(beamtalk_build_files:read(File));
%% The method that sends the most is the likeliest to be hot.
change(patched, File) ->
    Class = list_to_atom(filename:basename(File, ".bt")),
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

measure(#{class := Class, size := Size}, Peers) ->
    Job = {program, Class, Size},
    Round =
        fun() -> [bench_twins:time(Job) | [peer:call(Peer, bench_twins, time, [Job], infinity) || Peer <- Peers]] end,
    {atom_to_list(Class), bench_twins:best_times(Round, ?ROUNDS)}.
