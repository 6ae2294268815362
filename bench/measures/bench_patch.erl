%% @doc How long a patch takes, from its text to the answer of its first call, with the change log on disk.
-module(bench_patch).

-export([run/0]).

%% Replaced modules are purged in a pause, or once a thousand wait. Only the first rounds stay below that.
-define(FIRST_ROUNDS, 80).
-define(LATER_ROUNDS, 300).

-spec run() -> [bench_runner:figure()].
run() ->
    Classes = [bench_live:class_source("Small", 5), bench_live:class_source("Large", 500)],
    bench_live:with_package(Classes, fun(_Folder) -> measure() end).

measure() ->
    Ways = [{Form, Side} || Form <- ['>>', 'compile:source:'], Side <- [instance, class]],
    Patches = [patch(Class, Form, Side) || {Form, Side} <- Ways, Class <- ['Small', 'Large']],
    bench_live:eval("x := 2"),
    Others = [fun(_) -> bench_live:floor() end, fun(_) -> 3 = bench_live:eval("x + 1") end, loop_patch()],
    [Floor, Sum, Loop | Times] = bench_live:medians(Others ++ Patches, ?FIRST_ROUNDS),
    [LaterFloor, _, _ | LaterTimes] = bench_live:medians(Others ++ Patches, ?LATER_ROUNDS),
    [
        figure("the floor", Floor, "µs", none),
        figure("evaluating x + 1", Sum / Floor, "floors", 1.5),
        figure(">>, ten lines with a loop", Loop / Floor, "floors", 4)
    ] ++
        patch_figures(Ways, Times, Floor) ++
        [figure("the slowest, after 1,000 patches with no pause", lists:max(LaterTimes) / LaterFloor, "floors", 1.5)].

patch_figures([{Form, Side} | Ways], [Small, Large | Times], Floor) ->
    Name = io_lib:format("~s, ~s side", [Form, Side]),
    [
        figure([Name, ", 5 methods"], Small / Floor, "floors", 1.5),
        figure([Name, ", 500 methods"], Large / Floor, "floors", 1.5),
        figure([Name, ", 500 methods against 5"], Large / Small, "times", 1.2)
        | patch_figures(Ways, Times, Floor)
    ];
patch_figures([], [], _Floor) ->
    [].

patch(Name, Form, Side) ->
    Class = beamtalk:class(Name),
    {Owner, Receiver, Selector, Variable} =
        case Side of
            instance -> {Class, beamtalk:send(Class, spawn, []), bump, "count"};
            class -> {beamtalk:send(Class, class, []), Class, mint, "made"}
        end,
    Prefix = beamtalk:send(Owner, printString, []),
    fun(Round) ->
        Source = method(Selector, Variable, Round),
        case Form of
            '>>' -> bench_live:eval(<<Prefix/binary, " >> ", Source/binary>>);
            'compile:source:' -> beamtalk:send(Owner, Form, [Selector, Source])
        end,
        true = beamtalk:send(Receiver, Selector, []) >= Round
    end.

loop_patch() ->
    Actor = beamtalk:send(beamtalk:class('Small'), spawn, []),
    fun(Round) ->
        bench_live:eval([
            "Small >> tally: items =>\n"
            "  total := 0\n"
            "  largest := 0\n"
            "  items do: [:each |\n"
            "    total := total + each\n"
            "    each > largest ifTrue: [largest := each]\n"
            "    self.count := self.count + 1\n"
            "  ]\n"
            "  total > 100 ifTrue: [^largest]\n"
            "  total + ",
            integer_to_list(Round)
        ]),
        Round = beamtalk:send(Actor, 'tally:', [[1, 2, 3]]) - 6
    end.

method(Selector, Variable, N) ->
    Field = ["self.", Variable],
    iolist_to_binary([atom_to_binary(Selector), " => ", Field, " := ", Field, " + ", integer_to_binary(N)]).

figure(Name, Value, Unit, Target) -> #{name => Name, value => Value, unit => Unit, target => Target}.
