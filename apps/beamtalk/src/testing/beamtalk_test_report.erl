%% @doc Runs a package's tests for `beamtalk test', and prints the report.
-module(beamtalk_test_report).

-export([run/1]).
-export_type([options/0]).

-type options() :: #{
    classes := [atom()],
    files := non_neg_integer(),
    %% Wraps the run of the tests, which ends before their failures and totals are printed.
    around := fun((fun(() -> [beamtalk_test_result:test()])) -> [beamtalk_test_result:test()]),
    jobs => non_neg_integer(),
    quiet => boolean(),
    %% The selector of the only tests to run.
    only => string(),
    %% The files that did not compile, with their diagnostics. Each counts as one failed test.
    broken => [{File :: binary(), Diagnostics :: unicode:chardata()}],
    eunit_modules => [module()]
}.

-spec run(options()) -> passed | failed.
run(#{classes := Classes, files := Files, around := Around} = Options) ->
    #{jobs := Jobs, quiet := Quiet, broken := Broken, eunit_modules := Modules} =
        maps:merge(#{jobs => 0, quiet => false, broken => [], eunit_modules => []}, Options),
    beamtalk_exception:keep_deep_stacks(),
    Finished = fun(Name, Tests) -> print_group(Name, Tests, Quiet) end,
    Runnable = beamtalk_test_process:classes(Classes),
    Tests = Around(fun
        () when is_map_key(only, Options), Broken =:= [] ->
            run_only(map_get(only, Options), Runnable, Finished);
        () when is_map_key(only, Options) ->
            [];
        () ->
            beamtalk_test_runner:run_classes(Runnable, Jobs, Finished) ++
                lists:append([run_module(Module, Finished) || Module <- Modules])
    end),
    Failures = [broken_file(File) || File <- Broken] ++ [failure(Test) || {_, _, {failed, _}} = Test <- Tests],
    lists:foreach(fun(Failure) -> io:format("~nFAIL ~ts~n", [Failure]) end, Failures),
    io:format("~n~b file(s), ~b tests, ~b passed, ~b failed~n", [
        Files, length(Tests) + length(Broken), beamtalk_test_result:count(passed, Tests), length(Failures)
    ]),
    case Failures of
        [] -> passed;
        _ -> failed
    end.

run_only(Name, Classes, Finished) ->
    Run = fun({Class, Selector}) ->
        Tests = beamtalk_test_runner:run_tests(Class, [Selector]),
        Finished(Class, Tests),
        Tests
    end,
    case [{Class, Test} || Class <- Classes, Test <- beamtalk_test_process:tests(Class), atom_to_list(Test) =:= Name] of
        [] -> beamtalk_build_diagnostic:stop(["There is no test called ", Name]);
        Found -> lists:flatmap(Run, Found)
    end.

run_module(Module, Finished) ->
    Tests = beamtalk_eunit_listener:run(Module),
    _ = Tests =/= [] andalso Finished(Module, Tests),
    Tests.

print_group(Name, Tests, Quiet) ->
    case beamtalk_test_result:count(failed, Tests) of
        0 when Quiet -> ok;
        0 -> io:format("  ~ts: ~ts ✓~n", [beamtalk_class_name:text(Name), beamtalk_test_result:tally(Tests)]);
        _ -> io:format("  ~ts: ~ts ✗~n", [beamtalk_class_name:text(Name), beamtalk_test_result:tally(Tests)])
    end.

broken_file({File, Diagnostics}) -> [File, ": does not compile\n", string:trim(Diagnostics, trailing)].

failure({Class, Selector, {failed, Failure}}) ->
    Name = beamtalk_class_name:text(Class),
    io_lib:format("~ts ~ts: ~ts", [Name, Selector, beamtalk_test_failure:detailed(Failure)]).
