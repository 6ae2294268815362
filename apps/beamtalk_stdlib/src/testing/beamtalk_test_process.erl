%% @doc The run of one test class: a process in which its hooks and tests run, one test for each request.
%% Going a test at a time lets EUnit drive the same life cycle as TestRunner does.
-module(beamtalk_test_process).

-export([classes/1, tests/1, running/0, start/1, run/2, stop/1]).
-export_type([suite/0, outcome/0]).

-define(RUNNING, '$beamtalk_test_classes').

-opaque suite() :: pid().
-type outcome() :: passed | {skipped, Reason :: binary()} | {failed, beamtalk_test_failure:failure()}.

%% @doc Those of the classes that can be run as tests, in alphabetical order.
-spec classes([atom()]) -> [atom()].
classes(Names) ->
    [
        Name
     || Name <- lists:usort(Names),
        beamtalk_class:is_kind_of(Name, 'TestCase'),
        not lists:member(abstract, maps:get(modifiers, beamtalk_class:info(Name))),
        tests(Name) =/= []
    ].

%% @doc The class's own methods that are named `test...' and take no argument. The getter of a field is not one.
-spec tests(atom()) -> [atom()].
tests(Class) ->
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

-spec start(atom()) -> suite().
start(Class) ->
    Owner = self(),
    Running = [Class | running()],
    spawn(fun() ->
        put(?RUNNING, Running),
        serve(Class, unprepared, Owner)
    end).

%% @doc If a test ends the suite's process, that test and all later ones fail.
-spec run(suite(), atom()) -> outcome().
run(Suite, Selector) ->
    case request(Suite, {run, Selector}) of
        {ok, Outcome} -> Outcome;
        {ended, Reason} -> {failed, beamtalk_test_failure:process_ended(Reason)}
    end.

-spec stop(suite()) -> ok.
stop(Suite) ->
    _ = request(Suite, stop),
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

serve(Class, Fixture, Owner) ->
    Monitor = monitor(process, Owner),
    receive
        {?MODULE, Caller, Tag, {run, Selector}} ->
            demonitor(Monitor, [flush]),
            Prepared = prepare(Class, Fixture),
            Caller ! {Tag, run_test(Class, Selector, Prepared)},
            serve(Class, Prepared, Owner);
        {?MODULE, _Caller, _Tag, stop} ->
            clean_up(Class, Fixture);
        {'DOWN', Monitor, process, Owner, _} ->
            clean_up(Class, Fixture)
    end.

prepare(Class, unprepared) -> attempt("setUpOnce failed: ", fun() -> send(instance(Class, nil), setUpOnce) end);
prepare(_Class, Prepared) -> Prepared.

clean_up(Class, {ok, Fixture}) -> attempt("", fun() -> send(instance(Class, Fixture), tearDownOnce) end);
clean_up(_Class, _Unprepared) -> ok.

run_test(Class, Selector, {ok, Fixture}) ->
    case attempt("setUp failed: ", fun() -> set_up(instance(Class, Fixture)) end) of
        {ok, Test} ->
            Outcome = attempt("", fun() -> send(Test, Selector) end),
            _ = attempt("", fun() -> send(Test, tearDown) end),
            passed_if_ok(Outcome);
        Outcome ->
            Outcome
    end;
run_test(_Class, _Selector, Outcome) ->
    Outcome.

passed_if_ok({ok, _Value}) -> passed;
passed_if_ok(Outcome) -> Outcome.

set_up(#{'$beamtalk_class' := Class, suiteFixture := Fixture} = Blank) ->
    case send(Blank, setUp) of
        #{'$beamtalk_class' := Class} = Test -> Test#{suiteFixture => Fixture};
        _ -> Blank
    end.

instance(Class, Fixture) -> (beamtalk_object:defaults(Class))#{'$beamtalk_class' => Class, suiteFixture => Fixture}.

send(Test, Selector) -> beamtalk_dispatch:send(Test, Selector, []).

attempt(Prefix, Step) ->
    try
        {ok, Step()}
    catch
        Class:Reason:Stack -> beamtalk_test_failure:outcome(Prefix, beamtalk_exception:classify(Class, Reason, Stack))
    end.
