%% @doc The module `beamtalk', as an Erlang program uses it.
-module(beamtalk_api_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [in_package/2, eval/1, error_kind/1, path/1]).

counter_example_test_() ->
    in_package([], fun() ->
        ?assertEqual({ok, [beamtalk_class:object('Counter')]}, beamtalk:load("examples/counter.bt")),
        ?assertEqual([1, 2], eval("c := Counter spawn. c twice. c getLog")),
        eval(<<"Counter >> bump => self.count := self.count + 10">>),
        ?assertEqual(10, eval("c maybeRecord: true. c getCount")),
        ?assertEqual(reset, beamtalk:send(eval("Counter class >> reset => self.made := 0"), selector, [])),
        eval("Counter class compile: #made source: \"made => self.made + 1\""),
        ?assertEqual(1, beamtalk:send(beamtalk:class('Counter'), made, [])),
        ?assert(is_process_alive(beamtalk:class_pid('Counter')))
    end).

errors_are_answered_and_can_be_printed_test_() ->
    in_package([], fun() ->
        {error, Missing} = beamtalk:load("nowhere.bt"),
        ?assertEqual(<<"Error: File not found: nowhere.bt">>, beamtalk:format_error(Missing)),
        ?assertEqual(compile_error, error_kind(<<"\"", 255, "\"">>)),
        ?assertEqual(<<"é"/utf8>>, eval("\"é\"")),
        ?assertError(
            #{error := {beamtalk_error, compile_failed, _, _, _, _, _}},
            beamtalk:send(beamtalk:class('Object'), 'compile:source:', [odd, <<255, "\n", 255>>])
        )
    end).

package_is_loaded_with_its_classes_test_() ->
    {timeout, 120, fun() ->
        Files = [{"src/Oven.bt", "Object subclass: Oven\n  class heat => 180\n"}],
        beamtalk_test_workspace:with_files(Files, fun(Folder) ->
            beamtalk_test_workspace:with_run("/", fun(Call) ->
                ?assertMatch({ok, [_]}, Call(beamtalk, load, [Folder])),
                {ok, _} = Call(beamtalk, eval, ["Oven class >> heat => 200"]),
                ?assertMatch({ok, #{flushed := 1}}, Call(beamtalk, eval, ["Workspace flush"])),
                ?assertMatch({ok, [_]}, Call(beamtalk, load, [Folder])),
                ?assertEqual({ok, 200}, Call(beamtalk, eval, ["Oven heat"]))
            end)
        end)
    end}.

first_evaluations_may_come_at_once_test_() ->
    in_package([], fun() ->
        beamtalk_session:stop(beamtalk_session:of_node()),
        beamtalk_workspace:close(),
        Others = beamtalk_actors:of_class('TranscriptStream'),
        Callers = [spawn_monitor(fun() -> exit(beamtalk:eval("Transcript")) end) || _ <- lists:seq(1, 8)],
        Answers = [receive {'DOWN', Monitor, process, _, Answer} -> Answer end || {_, Monitor} <- Callers],
        ?assertMatch([{ok, _}], lists:usort(Answers)),
        ?assertMatch([_], beamtalk_actors:of_class('TranscriptStream') -- Others)
    end).

log_that_cannot_be_written_costs_a_warning_and_not_the_patch_test_() ->
    in_package([{"src/Oven.bt", "Object subclass: Oven\n"}], fun() ->
        beamtalk_test_workspace:write(".beamtalk/changes", "in the way"),
        Warnings = beamtalk_test_workspace:warnings("Oven class >> heat => 1"),
        ?assertMatch([<<"Oven class>>heat is in memory only", _/binary>>], Warnings),
        ?assertMatch([1, #{flushed := 1}], eval("#(Oven heat, Workspace flush)"))
    end).
