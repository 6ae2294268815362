%% @doc Presents TestCase classes to EUnit, with each test method as a test under its own name.
-module(beamtalk_eunit).

-export([tests/1]).

%% BUnit sets no time limit, but EUnit demands one.
-define(TIMEOUT_SECONDS, 3600).

%% @doc A test set for those of the loaded classes that have tests. They run one after another.
-spec tests([atom()]) -> [term()].
tests(Classes) ->
    beamtalk_exception:keep_deep_stacks(),
    [{atom_to_list(Class), class_tests(Class)} || Class <- beamtalk_test_process:classes(Classes)].

class_tests(Class) ->
    Start = fun() -> beamtalk_test_process:start(Class) end,
    Tests = fun(Suite) -> [test(Suite, Class, Selector) || Selector <- beamtalk_test_process:tests(Class)] end,
    {setup, Start, fun beamtalk_test_process:stop/1, Tests}.

test(Suite, Class, Selector) ->
    {timeout, ?TIMEOUT_SECONDS, {{Class, Selector, 0}, fun() -> verdict(beamtalk_test_process:run(Suite, Selector)) end}}.

%% EUnit has no way to skip a test once it runs. It cuts a long reason short, but shows all the output of a failure.
verdict(passed) ->
    ok;
verdict({skipped, _Reason}) ->
    ok;
verdict({failed, #{message := Message, frames := Frames} = Failure}) ->
    io:format("~ts~n", [beamtalk_test_failure:detailed(Failure)]),
    Stack = [{Class, Selector, 0, Location} || {Class, Selector, Location} <- Frames],
    erlang:raise(error, {test_failed, Message}, Stack).
