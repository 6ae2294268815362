%% @doc What the debugger costs: a breakpoint, a step, a whole debugged run, and the programs that it leaves alone.
-module(bench_debugger).

-export([run/0]).

-define(ROUNDS, 25).

-spec run() -> [bench_runner:figure()].
run() ->
    Commands = bench_live:with_package([bench_live:class_source("Member", 5)], fun(_Folder) -> commands() end),
    Commands ++ bench_twins:with_suite(programs, fun programs/1).

commands() ->
    Member = beamtalk:class('Member'),
    Session = bench_live:eval("m := Member spawn. Debugger run: [nil halt. [m bump] repeat]"),
    Set = fun(_) -> beamtalk_debugger_object:remove(beamtalk_debugger_object:break(Member, 'add3:')) end,
    Step = fun(_) -> beamtalk_debug_session_object:stepInto(Session) end,
    [Floor, Setting, Stepping] = bench_live:medians([fun(_) -> bench_live:floor() end, Set, Step], ?ROUNDS),
    _ = beamtalk_debug_session_object:abort(Session),
    [
        figure("setting and removing a breakpoint", Setting / Floor, "floors", 5),
        figure("a step", Stepping / Floor, "floors", 5)
    ].

%% Debugged runs take long, so each program runs two sizes below its usual one.
programs(_Suite) ->
    Programs = [
        #{class => beamtalk_class:name(Class), size => lists:nth(max(1, length(Sizes) - 2), Sizes)}
     || [Class, _Twin, Sizes] <- bench_live:eval("Bench new programs")
    ],
    Debugged = [{Class, debugged(Program)} || #{class := Class} = Program <- Programs],
    %% The debugger stays ready for another run for a second.
    timer:sleep(1500),
    Beside = [{Class, beside_breakpoint(Program)} || #{class := Class} = Program <- Programs],
    [figure([atom_to_list(Class), ", debugged"], Ratio, "times", 20) || {Class, Ratio} <- Debugged] ++
        [
            figure("debugged runs, geometric mean", bench_twins:geometric_mean(Debugged), "times", 20),
            figure(
                "the programs beside a breakpoint, geometric mean", bench_twins:geometric_mean(Beside), "times", 1.05
            )
        ].

debugged(#{class := Class, size := Size}) ->
    Run = fun() ->
        Session = beamtalk_debugger_object:run(fun() -> beamtalk:send(beamtalk:class(Class), 'run:', [Size]) end),
        beamtalk:send(beamtalk_debug_session_object:result(Session), unwrap, [])
    end,
    [Plain, Slow] = bench_twins:best_times(fun() -> [bench_twins:time({program, Class, Size}), timer:tc(Run)] end, 7),
    Slow / Plain.

beside_breakpoint(#{class := Class, size := Size}) ->
    Round = fun() ->
        Without = bench_twins:time({program, Class, Size}),
        Breakpoint = beamtalk_debugger_object:break(beamtalk:class('Member'), 'add3:'),
        With = bench_twins:time({program, Class, Size}),
        nil = beamtalk_debugger_object:remove(Breakpoint),
        [Without, With]
    end,
    [Without, With] = bench_twins:best_times(Round, 5),
    With / Without.

figure(Name, Value, Unit, Target) -> #{name => Name, value => Value, unit => Unit, target => Target}.
