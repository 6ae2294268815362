%% @doc The class TestResult: the outcomes of a run, counted and put into words.
-module(beamtalk_test_result).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([timed/1, count/2, tally/1]).
-export([total/1, passed/1, failed/1, skipped/1, duration/1, failures/1, summary/1, printString/1, report/1]).
-export_type([result/0, test/0]).

-type test() :: {Class :: atom(), Selector :: atom(), beamtalk_test_process:outcome()}.
-type result() :: #{?TAG := 'TestResult', tests := [test()], duration := float()}.

-spec timed(fun(() -> [test()])) -> result().
timed(Run) ->
    {Microseconds, Tests} = timer:tc(Run),
    #{?TAG => 'TestResult', tests => Tests, duration => Microseconds / 1.0e6}.

-spec count(passed | skipped | failed, [test()]) -> non_neg_integer().
count(Status, Tests) -> length([Test || {_, _, Outcome} = Test <- Tests, status(Outcome) =:= Status]).

status(passed) -> passed;
status({Status, _}) -> Status.

%% @doc `5 tests, 2 passed, 1 skipped, 2 failed', without a last part that would be 0.
-spec tally([test()]) -> iodata().
tally(Tests) ->
    Rest = [io_lib:format(", ~b ~s", [N, Status]) || Status <- [skipped, failed], N <- [count(Status, Tests)], N > 0],
    [io_lib:format("~b tests, ~b passed", [length(Tests), count(passed, Tests)]) | Rest].

-spec total(result()) -> non_neg_integer().
total(#{tests := Tests}) -> length(Tests).

-spec passed(result()) -> non_neg_integer().
passed(#{tests := Tests}) -> count(passed, Tests).

-spec failed(result()) -> non_neg_integer().
failed(#{tests := Tests}) -> count(failed, Tests).

-spec skipped(result()) -> non_neg_integer().
skipped(#{tests := Tests}) -> count(skipped, Tests).

-spec duration(result()) -> float().
duration(#{duration := Seconds}) -> Seconds.

-spec failures(result()) -> [#{name := atom(), error := binary()}].
failures(#{tests := Tests}) ->
    [#{name => Selector, error => beamtalk_test_failure:brief(Failure)} || {_, Selector, {failed, Failure}} <- Tests].

-spec summary(result()) -> binary().
summary(#{tests := Tests, duration := Seconds}) ->
    iolist_to_binary([tally(Tests), io_lib:format(" (~.1fs)", [Seconds])]).

-spec printString(result()) -> binary().
printString(#{tests := Tests} = Result) ->
    Failures = [
        [<<"  ✗ "/utf8>>, beamtalk_class_name:method_title(Class, Selector), indented(Failure)]
     || {Class, Selector, {failed, Failure}} <- Tests
    ],
    iolist_to_binary([Failures, "TestResult(", summary(Result), ")"]).

%% @doc The summary and then the failures, as a test class answers them.
-spec report(result()) -> binary().
report(#{tests := Tests} = Result) ->
    Failures = [["  FAIL: ", atom_to_binary(Selector), indented(Failure)] || {_, Selector, {failed, Failure}} <- Tests],
    iolist_to_binary([summary(Result), ["\n\n" || Failures =/= []], Failures]).

indented(Failure) -> ["\n    ", beamtalk_test_failure:brief(Failure), "\n"].
