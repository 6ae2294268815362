%% @doc What the next run finds of the changes that a VM made before it was halted.
-module(beamtalk_recovery_tests).

-include_lib("eunit/include/eunit.hrl").

-define(BELL, {"src/Bell.bt", "Value subclass: Bell\n  ring => 1\n  mute => 0\n"}).
-define(TIME_LIMIT_S, 120).

recovery_test_() ->
    [
        {timeout, ?TIME_LIMIT_S, Test}
     || Test <- [
            fun unflushed_changes_come_back_once/0,
            fun typed_class_comes_back_with_its_patches/0,
            fun edit_made_between_the_runs_is_not_overwritten/0,
            fun changes_to_classes_without_a_file_come_back/0,
            fun undoing_a_recovered_removal_brings_back_the_patches/0,
            fun changes_of_a_running_vm_are_left_to_it/0,
            fun log_of_format_1_is_read/0,
            fun log_of_a_later_format_is_left_alone/0
        ]
    ].

%% One run of the workspace, which answers what the prompt shows for each input.
run(Folder, Inputs) ->
    beamtalk_test_workspace:with_run(Folder, fun(Call) ->
        {ok, _} = Call(beamtalk, load, ["src"]),
        ok = Call(logger, set_primary_config, [level, error]),
        Pending = Call(beamtalk_recovery, pending, []),
        {Pending, [Call(beamtalk_test_workspace, shown, [Input]) || Input <- Inputs]}
    end).

read(Folder, File) -> beamtalk_build_files:read(filename:join(Folder, File)).

unflushed_changes_come_back_once() ->
    beamtalk_test_workspace:with_files([?BELL], fun(Folder) ->
        Changes = ["Bell >> saved => 0", ":flush", "Bell >> ring => 2", "Bell >> ring => 3", "Bell class >> tone => 4"],
        ?assertMatch({[], _}, run(Folder, Changes)),
        ?assertMatch(
            {[<<"Bell>>ring">>, <<"Bell class>>tone">>], ["1", _, "#(3, 4)", _]},
            run(Folder, ["Bell new ring", ":recover", "#(Bell new ring, Bell tone)", ":flush #ring"])
        ),
        Discarding = ["Bell new ring", ":recover discard"],
        ?assertEqual({[<<"Bell class>>tone">>], ["3", "Discarded 1 change."]}, run(Folder, Discarding)),
        ?assertEqual({[], []}, run(Folder, []))
    end).

undoing_a_recovered_removal_brings_back_the_patches() ->
    beamtalk_test_workspace:with_files([?BELL], fun(Folder) ->
        run(Folder, ["Bell >> ring => 2", "Bell removeFromSystem"]),
        run(Folder, [":recover"]),
        ?assertMatch({[_], [_, _, "2"]}, run(Folder, [":recover", ":undo", "Bell new ring"]))
    end).

typed_class_comes_back_with_its_patches() ->
    beamtalk_test_workspace:with_files([?BELL], fun(Folder) ->
        run(Folder, [
            "Actor subclass: Gong\n  hit => 0",
            "Gong subclass: BigGong\n  state: hits = 0",
            "/// Loud.\nActor subclass: Gong\n  state: size = 7\n  hit => self.size\n"
            "Gong >> rest => 0\nGong removeSelector: #absent",
            "BigGong >> hit => self.hits := super hit + 1"
        ]),
        Inputs = [":recover", "#(BigGong spawn hit, Gong spawn rest, Gong doc)"],
        ?assertMatch({[_, _, _, _], [_, "#(8, 0, Loud.)"]}, run(Folder, Inputs))
    end).

edit_made_between_the_runs_is_not_overwritten() ->
    beamtalk_test_workspace:with_files([?BELL], fun(Folder) ->
        run(Folder, ["Bell >> ring => 2"]),
        Edited = <<"Value subclass: Bell\n  ring => 100\n">>,
        beamtalk_test_command:write(Folder, [{"src/Bell.bt", Edited}]),
        Inputs = [
            "Workspace changes allEntries first isOrphan", ":recover", "Bell new ring", "Workspace flush conflicts size"
        ],
        ?assertMatch({[_], ["true", _, "2", "1"]}, run(Folder, Inputs)),
        ?assertEqual(Edited, read(Folder, "src/Bell.bt"))
    end).

changes_to_classes_without_a_file_come_back() ->
    beamtalk_test_workspace:with_files([?BELL, {"src/Rope.bt", "Object subclass: Rope\n"}], fun(Folder) ->
        run(Folder, [
            "Value subclass: Bell\n  ring => 3\n  mute => 0", "Bell >> ring => 1", "Bell removeSelector: #mute",
            "Value subclass: Rope\n  pull => 0", "Rope removeFromSystem",
            "Protocol define: Ringing\n  ring -> Integer", "type Note = #low | #high",
            "Value classBuilder name: #Peal; fields: #{#bells => 8}; classVars: #{#rung => 0};\n"
            "  addMethod: #times: body: [:peal :n |\n    bells := peal fieldAt: #bells\n    bells * n];\n"
            "  addClassMethod: #ring body: [:self | self.rung := self.rung + 1]; register",
            "Peal >> twice => self times: 2"
        ]),
        Inputs = [
            ":recover",
            "#(Bell new ring, Bell includesSelector: #mute, Bell conformsTo: #Ringing, Peal new twice, Peal ring)",
            "Beamtalk help: #Note",
            "Workspace flushIncludingDestructive removedClasses"
        ],
        ?assertMatch({_, [_, "#(1, false, true, 16, 1)", "type Note" ++ _, "1"]}, run(Folder, Inputs))
    end).

changes_of_a_running_vm_are_left_to_it() ->
    beamtalk_test_workspace:with_files([?BELL], fun(Folder) ->
        Draft = beamtalk_test_workspace:with_run(Folder, fun(Call) ->
            {ok, _} = Call(beamtalk, load, ["src"]),
            {ok, _} = Call(beamtalk, eval, ["Bell >> ring => 2"]),
            Own = filename:join(Folder, "src/.Bell.bt." ++ Call(os, getpid, []) ++ ".flush"),
            ok = file:write_file(Own, "half written"),
            ?assertEqual({[], ["Discarded 0 changes."]}, run(Folder, [":recover discard"])),
            ?assert(filelib:is_file(Own)),
            Own
        end),
        ?assertMatch({[<<"Bell>>ring">>], _}, run(Folder, [])),
        ?assertNot(filelib:is_file(Draft))
    end).

%% The fixture ends in a record that a crash has cut short.
log_of_format_1_is_read() ->
    Log = beamtalk_build_files:read("apps/beamtalk_workspace/test/fixtures/change-log-format-1.jsonl"),
    beamtalk_test_workspace:with_files([?BELL, {".beamtalk/changes/1-1.jsonl", Log}], fun(Folder) ->
        {Pending, _} = run(Folder, [":recover", ":flush"]),
        Changes = ["Bell>>ring", "Bell class>>tone", "Bell>>mute (remove-method)", "Rope (new-class)"],
        ?assertEqual(Changes, lists:map(fun erlang:binary_to_list/1, Pending)),
        Bell = <<"Value subclass: Bell\n  ring => 2\n\n  class tone =>\n    \"é\"\n"/utf8>>,
        ?assertEqual(Bell, read(Folder, "src/Bell.bt")),
        ?assertEqual(<<"Object subclass: Rope\n">>, read(Folder, "src/Rope.bt"))
    end).

log_of_a_later_format_is_left_alone() ->
    Log = <<"\n{\"format\":2,\"id\":0}">>,
    beamtalk_test_workspace:with_files([?BELL, {".beamtalk/changes/1-1.jsonl", Log}], fun(Folder) ->
        ?assertMatch({[], _}, run(Folder, ["Bell >> ring => 2", ":flush"])),
        ?assertEqual(Log, read(Folder, ".beamtalk/changes/1-1.jsonl"))
    end).
