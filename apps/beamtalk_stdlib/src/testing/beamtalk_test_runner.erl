%% @doc The class TestRunner: runs test classes, several at a time if asked, and gathers their outcomes.
-module(beamtalk_test_runner).

-export([run/1, run/2, runAll/1]).
-export([run_classes/3, run_tests/2]).

-type test() :: beamtalk_test_result:test().
-type listener() :: fun((Class :: atom(), [test()]) -> term()).

-spec run(term()) -> beamtalk_test_result:result().
run(Class) ->
    Name = class_name(Class, 'run:'),
    beamtalk_test_result:timed(fun() -> run_tests(Name, beamtalk_test_process:tests(Name)) end).

-spec run(term(), term()) -> beamtalk_test_result:result().
run(Class, Selector) ->
    Name = class_name(Class, 'run:method:'),
    beamtalk_argument:check(symbol, Selector, {'TestRunner', 'run:method:'}),
    beamtalk_test_result:timed(fun() -> run_tests(Name, [Selector]) end).

-spec runAll(term()) -> beamtalk_test_result:result().
runAll(Jobs) when is_integer(Jobs), Jobs >= 0 ->
    All = beamtalk_test_process:classes(beamtalk_class:all_subclasses('TestCase')),
    Classes = All -- beamtalk_test_process:running(),
    beamtalk_test_result:timed(fun() -> run_classes(Classes, Jobs, fun(_Class, _Tests) -> ok end) end);
runAll(_Jobs) ->
    Hint = "Expected the number of classes to run at a time, or 0 for one on each scheduler",
    beamtalk_error:raise(invalid_argument, 'TestRunner', 'runAll:', Hint).

%% @doc Runs up to `Jobs' classes at a time, and then the serial ones. `Listener' hears of each as it finishes.
-spec run_classes([atom()], non_neg_integer(), listener()) -> [test()].
run_classes(Classes, 0, Listener) ->
    run_classes(Classes, erlang:system_info(schedulers_online), Listener);
run_classes(Classes, Jobs, Listener) ->
    {Serial, Concurrent} = lists:partition(fun is_serial/1, Classes),
    Early = schedule(Concurrent, Jobs, #{}, Listener),
    Late = schedule(Serial, 1, #{}, Listener),
    lists:keysort(1, Early ++ Late).

%% A class that cannot say is safest alone.
is_serial(Class) ->
    try
        beamtalk_dispatch:send(beamtalk_class:object(Class), serial, []) =:= true
    catch
        error:_ -> true
    end.

schedule([Class | Waiting], Jobs, Running, Listener) when map_size(Running) < Jobs ->
    schedule(Waiting, Jobs, Running#{start_job(Class) => Class}, Listener);
schedule([], _Jobs, Running, _Listener) when map_size(Running) =:= 0 ->
    [];
schedule(Waiting, Jobs, Running, Listener) ->
    receive
        {Job, Tests} when is_map_key(Job, Running) ->
            Listener(maps:get(Job, Running), Tests),
            Tests ++ schedule(Waiting, Jobs, maps:remove(Job, Running), Listener)
    end.

%% The link ends the job if the caller is interrupted. The job itself runs none of the user's code.
start_job(Class) ->
    Caller = self(),
    Selectors = beamtalk_test_process:tests(Class),
    Suite = beamtalk_test_process:start(Class, Selectors),
    spawn_link(fun() ->
        Tests = drive(Suite, Class, Selectors),
        unlink(Caller),
        Caller ! {self(), Tests}
    end).

-spec run_tests(Class :: atom(), Selectors :: [atom()]) -> [test()].
run_tests(Class, Selectors) -> drive(beamtalk_test_process:start(Class, Selectors), Class, Selectors).

drive(Suite, Class, Selectors) ->
    Tests = [{Class, Selector, beamtalk_test_process:run(Suite, Selector)} || Selector <- Selectors],
    beamtalk_test_process:stop(Suite),
    Tests.

class_name(Class, Selector) -> beamtalk_class:name(beamtalk_argument:check(class, Class, {'TestRunner', Selector})).
