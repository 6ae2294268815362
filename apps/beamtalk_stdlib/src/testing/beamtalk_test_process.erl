%% @doc The run of one test class: a process in which its hooks and tests run, one test for each request.
%% Going a test at a time lets EUnit drive the same life cycle as TestRunner does.
-module(beamtalk_test_process).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([classes/1, tests/1, running/0, wrap_steps/1, start/2, run/2, stop/1]).
-export_type([suite/0, outcome/0]).

-define(RUNNING, '$beamtalk_test_classes').
-define(WRAPPER, '$beamtalk_test_wrapper').

-opaque suite() :: {First :: pid(), Tests :: [atom()], Start :: fun(([atom()]) -> pid())}.
-type outcome() :: passed | {skipped, Reason :: binary()} | {failed, beamtalk_test_failure:failure()}.
%% Runs a test or a hook. With its value it answers the failures that were repaired on the way, and so do not count.
-type wrapper() :: fun((fun(() -> term())) -> {term(), Repaired :: [beamtalk_exception:exception()]}).

-record(run, {
    class :: atom(),
    left :: [atom()],
    notes :: beamtalk_test_notes:notes(),
    wrapper :: wrapper() | undefined,
    %% The fields with which each test's instance starts, or the outcome of a `setUpOnce' that did not pass.
    shared = unprepared :: unprepared | {ok, map()} | outcome()
}).

%% @doc Those of the classes that can be run as tests, in alphabetical order.
-spec classes([atom()]) -> [atom()].
classes(Names) ->
    [
        Name
     || Name <- lists:usort(Names),
        beamtalk_class:is_kind_of(Name, 'TestCase'),
        not is_abstract(Name),
        tests(Name) =/= []
    ].

is_abstract(Class) -> lists:member(abstract, maps:get(modifiers, beamtalk_class:info(Class))).

%% @doc A class's own tests, and those of its abstract superclasses, which run nowhere else.
-spec tests(atom()) -> [atom()].
tests(Class) ->
    Below = lists:takewhile(fun(Each) -> Each =/= 'TestCase' end, beamtalk_class:ancestry(Class)),
    lists:usort([Test || Each <- Below, Each =:= Class orelse is_abstract(Each), Test <- own_tests(Each)]).

%% They are named `test...' and take no argument. The getter of a field is not one.
own_tests(Class) ->
    [
        Selector
     || Selector <- beamtalk_method:selectors(Class, instance),
        "test" ++ Rest <- [atom_to_list(Selector)],
        not lists:member($:, Rest),
        maps:get(origin, beamtalk_method:info(Class, instance, Selector)) =/= generated
    ].

%% @doc The classes whose tests led to the calling process, which a run of all classes must not start again.
-spec running() -> [atom()].
running() ->
    case get(?RUNNING) of
        undefined -> [];
        Classes -> Classes
    end.

%% @doc For the suites that the calling process starts.
-spec wrap_steps(wrapper()) -> ok.
wrap_steps(Wrapper) ->
    put(?WRAPPER, Wrapper),
    ok.

%% @doc The last of the tests is followed by `tearDownOnce', and fails if that does.
-spec start(atom(), Tests :: [atom()]) -> suite().
start(Class, Tests) ->
    Running = [Class | running()],
    Wrapper = get(?WRAPPER),
    Start = fun(Left) ->
        Owner = self(),
        spawn(fun() ->
            beamtalk_capacity:limit_heap(),
            put(?RUNNING, Running),
            serve(#run{class = Class, left = Left, notes = beamtalk_test_notes:new(), wrapper = Wrapper}, Owner)
        end)
    end,
    {Start(Tests), Tests, Start}.

%% @doc If a test ends the suite's process, that test and all later ones fail. But after a runaway the later ones start
%% afresh, in a process that the caller keeps track of.
-spec run(suite(), atom()) -> outcome().
run({First, Tests, Start}, Selector) ->
    Process = process(First),
    case request(Process, {run, Selector}) of
        {ok, Outcome} ->
            Outcome;
        {ended, Reason} ->
            case Reason =:= killed andalso beamtalk_runaway:explain(Process) of
                {ok, Runaway} ->
                    [Selector | Later] = lists:dropwhile(fun(Test) -> Test =/= Selector end, Tests),
                    put({?MODULE, First}, Start(Later)),
                    beamtalk_test_failure:outcome("", Runaway);
                _Unexplained ->
                    {failed, beamtalk_test_failure:process_ended(Reason)}
            end
    end.

process(First) ->
    case get({?MODULE, First}) of
        undefined -> First;
        Successor -> Successor
    end.

-spec stop(suite()) -> ok.
stop({First, _Tests, _Start}) ->
    _ = request(process(First), stop),
    erase({?MODULE, First}),
    ok.

request(Suite, Request) ->
    Caller = self(),
    Watcher = spawn(fun() -> kill_after(Caller, Suite) end),
    Monitor = monitor(process, Suite),
    Suite ! {?MODULE, Caller, Monitor, Request},
    Answer =
        receive
            {Monitor, Reply} -> {ok, Reply};
            {'DOWN', Monitor, process, Suite, Reason} -> {ended, Reason}
        end,
    demonitor(Monitor, [flush]),
    exit(Watcher, kill),
    Answer.

%% A test that never returns ends when whoever waits for it is interrupted. A link would also work the other way.
kill_after(Caller, Suite) ->
    Monitor = monitor(process, Caller),
    receive
        {'DOWN', Monitor, process, Caller, _} -> exit(Suite, kill)
    end.

serve(Run, Owner) ->
    Monitor = monitor(process, Owner),
    receive
        {?MODULE, Caller, Tag, {run, Selector}} ->
            demonitor(Monitor, [flush]),
            {Outcome, Next} = run_next(Selector, prepare(Run#run{left = lists:delete(Selector, Run#run.left)})),
            Caller ! {Tag, Outcome},
            serve(Next, Owner);
        {?MODULE, _Caller, _Tag, stop} ->
            clean_up(Run);
        {'DOWN', Monitor, process, Owner, _} ->
            clean_up(Run)
    end.

prepare(#run{shared = unprepared} = Run) ->
    case prepare("setUpOnce failed: ", fun() -> send(instance(#{}, Run), setUpOnce) end, Run) of
        {passed, Fixture, Assigned} -> Run#run{shared = {ok, Assigned#{suiteFixture => Fixture}}};
        {Outcome, _, _} -> Run#run{shared = Outcome}
    end;
prepare(Run) ->
    Run.

prepare(Prefix, Hook, #run{notes = Notes} = Run) ->
    step(Prefix, fun() -> beamtalk_test_notes:share_fields(Notes, Hook) end, Run).

run_next(Selector, #run{left = []} = Run) ->
    Outcome = run_test(Selector, Run),
    {after_hook(Outcome, clean_up(Run)), Run#run{shared = unprepared}};
run_next(Selector, Run) ->
    {run_test(Selector, Run), Run}.

clean_up(#run{shared = {ok, Shared}} = Run) ->
    element(1, step("tearDownOnce failed: ", fun() -> send(instance(Shared, Run), tearDownOnce) end, Run));
clean_up(#run{}) ->
    passed.

run_test(Selector, #run{shared = {ok, Shared}} = Run) ->
    case prepare("setUp failed: ", fun() -> set_up(instance(Shared, Run), Run) end, Run) of
        {passed, Test, _} ->
            {Outcome, _, Assigned} = step("", fun() -> send(Test, Selector) end, Run),
            {Ending, _, _} = step("tearDown failed: ", fun() -> send(maps:merge(Test, Assigned), tearDown) end, Run),
            after_hook(Outcome, Ending);
        {Outcome, _, _} ->
            Outcome
    end;
run_test(_Selector, #run{shared = Outcome}) ->
    Outcome.

%% `setUp' may answer a copy, or an instance that it has made itself.
set_up(Blank, #run{class = Class, notes = Notes}) ->
    case send(Blank, setUp) of
        #{?TAG := Class} = Answer ->
            Test = beamtalk_test_notes:current(Answer),
            beamtalk_test_notes:attach(Notes, Test#{suiteFixture => map_get(suiteFixture, Blank)});
        _ ->
            beamtalk_test_notes:current(Blank)
    end.

after_hook({failed, #{message := Message} = Failure}, {failed, #{message := More}}) ->
    {failed, Failure#{message := <<Message/binary, "\n  ", More/binary>>}};
after_hook(_PassedOrSkipped, {failed, _} = Failed) ->
    Failed;
after_hook(Outcome, _Hook) ->
    Outcome.

instance(Shared, #run{class = Class, notes = Notes}) ->
    Fields = maps:merge(beamtalk_object:defaults(Class), Shared),
    beamtalk_test_notes:attach(Notes, Fields#{?TAG => Class}).

send(Test, Selector) -> beamtalk_dispatch:send(Test, Selector, []).

%% Answers the outcome, the value and the assigned fields. The first failure counts, whether or not it was handled.
step(Prefix, Step, #run{notes = Notes, wrapper = Wrapper}) ->
    {{Value, Repaired}, Escaped} =
        try
            {wrapped(Wrapper, Step), []}
        catch
            Class:Reason:Stack -> {{nil, []}, [beamtalk_exception:classify(Class, Reason, Stack)]}
        end,
    {Assigned, Noted} = beamtalk_test_notes:take(Notes),
    Outcomes = [
        beamtalk_test_failure:outcome(Prefix, Exception)
     || Exception <- without(Escaped ++ Repaired, Noted) ++ Escaped
    ],
    {hd([Failed || {failed, _} = Failed <- Outcomes] ++ Outcomes ++ [passed]), Value, Assigned}.

wrapped(undefined, Step) -> {Step(), []};
wrapped(Wrapper, Step) -> Wrapper(Step).

%% The one that escaped is noted too, but without the frames of the processes that it passed through.
without(Others, Noted) ->
    Errors = lists:map(fun beamtalk_exception:error_of/1, Others),
    [Each || Each <- Noted, not lists:member(beamtalk_exception:error_of(Each), Errors)].
