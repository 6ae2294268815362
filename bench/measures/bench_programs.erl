%% @doc The programs of `bench/programs' against their Erlang twins: as built, patched, and typed at the prompt.
-module(bench_programs).

-export([run/0]).

-define(FOLDER, "bench/programs").
-define(ROUNDS, 9).

-spec run() -> [bench_runner:figure()].
run() ->
    beamtalk_build_files:with_temporary(fun(Copy) ->
        Files = ["beamtalk.toml" | filelib:wildcard("{src,native}/*", ?FOLDER)],
        [beamtalk_build_files:write(filename:join(Copy, File), read(File)) || File <- Files],
        {ok, Classes} = beamtalk:load(Copy),
        measure([beamtalk_class:name(Class) || Class <- Classes])
    end).

measure(Classes) ->
    Programs = [
        {beamtalk_class:name(Class), Twin, lists:last(Sizes)}
     || [Class, Twin, Sizes] <- bench_live:eval("Bench new programs")
    ],
    Built = ratios(Programs),
    lists:foreach(fun patch_one_method/1, Classes),
    Patched = ratios(Programs),
    [bench_live:eval(read(lists:concat(["src/", Class, ".bt"]))) || Class <- Classes],
    Typed = ratios(Programs),
    [figure(atom_to_list(Name), Ratio, 5) || {{Name, _, _}, Ratio} <- lists:zip(Programs, Built)] ++
        [figure("geometric mean", geometric_mean(Built), 2)] ++
        against_built("patched", Programs, Patched, Built) ++
        against_built("loaded in the REPL", Programs, Typed, Built).

against_built(How, Programs, Ratios, Built) ->
    Changes = lists:zipwith(fun erlang:'/'/2, Ratios, Built),
    {Worst, {Name, _, _}} = lists:max(lists:zip(Changes, Programs)),
    [
        figure([How, ", against built: geometric mean"], geometric_mean(Changes), 1.25),
        figure([How, ", against built: worst (", atom_to_list(Name), ")"], Worst, 1.25)
    ].

%% The method that sends the most is the likeliest to be hot.
patch_one_method(Class) ->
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

ratios(Programs) ->
    timer:sleep(1000),
    lists:map(fun ratio/1, Programs).

%% The two take turns and the best time of each counts, which leaves out what the machine did meanwhile.
ratio({Name, Twin, Size}) ->
    Program = fun() -> beamtalk:send(beamtalk:class(Name), 'run:', [Size]) end,
    Rounds = [{time(Program), time(fun() -> Twin:run(Size) end)} || _ <- lists:seq(1, ?ROUNDS)],
    {Ours, Theirs} = lists:unzip(Rounds),
    [_Checksum] = lists:usort([Checksum || {_, Checksum} <- Ours ++ Theirs]),
    element(1, lists:min(Ours)) / element(1, lists:min(Theirs)).

%% In a new process, so that every run starts with the same heap.
time(Run) ->
    {_, Monitor} = spawn_monitor(fun() -> exit({shutdown, timer:tc(Run)}) end),
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            {shutdown, Timed} = Reason,
            Timed
    end.

geometric_mean(Ratios) -> math:exp(lists:sum(lists:map(fun math:log/1, Ratios)) / length(Ratios)).

read(File) -> beamtalk_build_files:read(filename:join(?FOLDER, File)).

figure(Name, Value, Target) -> #{name => Name, value => Value, unit => "times", target => Target}.
