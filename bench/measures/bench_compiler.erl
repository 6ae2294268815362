%% @doc What the compiler's Rust costs beside OTP's compiler, how that grows, and what the NIF buys.
-module(bench_compiler).

-export([run/0]).

-define(ROUNDS, 3).
-define(SAMPLE_MS, 500).

-spec run() -> [bench_runner:figure()].
run() -> library() ++ growth() ++ patch() ++ bystander().

library() ->
    Sources = [Text || File <- filelib:wildcard("stdlib/**/*.bt"), {ok, Text} <- [file:read_file(File)]],
    Options = #{package => <<"stdlib">>, primitives => true, module => bench_compiled},
    Trees = [forms(Source, Options) || Source <- Sources],
    Beams = [beam(Tree) || Tree <- Trees],
    [Rust, Erlang, Load] = bench_live:medians(
        [
            fun(_) -> apart(fun() -> lists:foreach(fun(Source) -> forms(Source, Options) end, Sources) end) end,
            fun(_) -> [apart(fun() -> beam(Tree) end) || Tree <- Trees] end,
            fun(_) -> [{ok, _} = code:prepare_loading([{bench_compiled, "", Beam}]) || Beam <- Beams] end
        ],
        ?ROUNDS
    ),
    [
        figure("the library in Rust, with term transfer", Rust / 1000, "ms", none),
        figure("the same, as a share of compile:forms on its output", 100 * Rust / Erlang, "%", 5),
        figure("verification's share from source to loaded code", 100 * verification() / (Rust + Erlang + Load), "%", 3)
    ].

%% The NIF cannot skip the verifier, so its microseconds for the library come from the benchmark of that stage.
verification() ->
    Output = os:cmd("cargo bench -q -p beamtalk_stages -- --exact verify --output-format bencher 2>&1"),
    case re:run(Output, "bench: +([0-9,]+) ns", [unicode, {capture, all_but_first, list}]) of
        {match, [Nanoseconds]} -> list_to_integer([Digit || Digit <- Nanoseconds, Digit =/= $,]) / 1000;
        nomatch -> error({cargo_bench, Output})
    end.

%% Linear growth gives at most 2 for each doubling; the rest of the allowance is for noise.
growth() ->
    doublings("nesting", fun nested/1, [5, 10, 20]) ++ doublings("statements", fun long/1, [50, 100, 200]).

doublings(What, Body, Sizes) ->
    Sources = [method(Body(Size)) || Size <- Sizes],
    Times = [processor_time(fun() -> forms(Source, #{}) end) || Source <- Sources],
    Bytes = [erlang:external_size(forms(Source, #{})) || Source <- Sources],
    [
        figure(io_lib:format("~s, ~s ~b against ~b", [Measure, What, lists:nth(N + 1, Sizes), lists:nth(N, Sizes)]),
            lists:nth(N + 1, Values) / lists:nth(N, Values), "times", Most)
     || {Measure, Values, Most} <- [{"time in Rust", Times, 2.5}, {"size of Core", Bytes, 2.2}], N <- [1, 2]
    ].

%% A long job is more often interrupted than a short one, which would tilt a ratio of times by the clock.
processor_time(Job) -> processor_time(Job, element(1, statistics(runtime)), 1).

processor_time(Job, Began, Runs) ->
    apart(Job),
    case element(1, statistics(runtime)) - Began of
        Spent when Spent >= ?SAMPLE_MS -> Spent / Runs;
        _ -> processor_time(Job, Began, Runs + 1)
    end.

%% Each level is a loop around a handler around a conditional, and the loops are of each kind in turn.
nested(0) ->
    "self.n := self.n + 1. sum := sum + x size";
nested(Depth) ->
    Loops = ["x do: [:_e |", "1 to: x do: [:_i |", "[x more] whileTrue: [", "x timesRepeat: [", "x count: [:_e |"],
    Loop = lists:nth(1 + Depth rem 5, Loops),
    [Loop, " [x ready ifTrue: [", nested(Depth - 1), "]] on: Error do: [:_e | sum := sum + 1]]"].

long(Count) -> lists:join(". ", lists:duplicate(Count, "x > sum ifTrue: [self.n := self.n + 1. sum := sum + x]")).

method(Body) -> iolist_to_binary(["Actor subclass: Grown\n  state: n = 0\n  run: x => sum := 0. ", Body, ". sum\n"]).

patch() ->
    {_, Class} = bench_live:class_source("Patched", 5),
    bench_live:eval(Class),
    Source = <<"bump => self.count := self.count + 10">>,
    Options = #{input => {method, 'Patched', instance}},
    ThroughText = fun(_) ->
        {ok, Text} = beamtalk_compiler:emit(core, Source, with_world(Options)),
        {ok, Tokens, _} = core_scan:string(binary_to_list(Text)),
        {ok, Tree} = core_parse:parse(Tokens),
        beam(Tree)
    end,
    [Terms, Text] = bench_live:medians([fun(_) -> beam(forms(Source, Options)) end, ThroughText], 300),
    [
        figure("compiling a patch through the NIF's terms", Terms, "µs", none),
        figure("the same through printed Core text", Text / Terms, "times", {at_least, 1})
    ].

%% With one scheduler, a NIF that held it would stop every other process until it had finished.
bystander() ->
    Source = iolist_to_binary(element(2, bench_live:class_source("Large", 10000))),
    Schedulers = erlang:system_flag(schedulers_online, 1),
    Began = erlang:monotonic_time(microsecond),
    {_, Monitor} = spawn_monitor(fun() -> forms(Source, #{}) end),
    {Longest, Ended} = longest_wait(Monitor, Began, 0),
    erlang:system_flag(schedulers_online, Schedulers),
    Share = 100 * Longest / (Ended - Began),
    [figure("longest wait of another process, as a share of a large compile", Share, "%", 10)].

longest_wait(Monitor, Since, Longest) ->
    IsDone =
        receive
            {'DOWN', Monitor, process, _, Reason} -> normal = Reason, true
        after 1 -> false
        end,
    Now = erlang:monotonic_time(microsecond),
    case IsDone of
        true -> {max(Longest, Now - Since), Now};
        false -> longest_wait(Monitor, Now, max(Longest, Now - Since))
    end.

forms(Source, Options) ->
    {ok, {Tree, _Manifest}, _Warnings} = beamtalk_compiler:to_core(Source, with_world(Options)),
    Tree.

with_world(Options) -> Options#{world => beamtalk_live_world:current()}.

beam(Tree) ->
    {ok, Beam} = beamtalk_beam:from_core(Tree, <<"bench">>, optimised),
    Beam.

%% In a process of its own, as in a build, so that the collector does not copy the measure's data.
apart(Job) ->
    {_, Monitor} = spawn_monitor(Job),
    receive
        {'DOWN', Monitor, process, _, Reason} -> normal = Reason
    end.

figure(Name, Value, Unit, Target) -> #{name => Name, value => Value, unit => Unit, target => Target}.
