%% @doc Loading, reloading and syncing files, and what becomes of the objects that are already there.
-module(beamtalk_reload_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [in_package/2, eval/1, shown/1, error_kind/1, warnings/1, path/1, write/2]).

urn(Members) ->
    ["Actor subclass: Urn\n  state: cups = 0\n  pour => self.cups := self.cups + 1\n" | Members].

with_urns(Members, Test) ->
    Files = [
        {"src/Urn.bt", urn(Members)},
        {"src/BigUrn.bt", "Urn subclass: BigUrn\n  state: lid = 1\n  initialize => self.lid := 2\n  lid => self.lid\n"},
        {"src/Canteen.bt", "Supervisor subclass: Canteen\n  class children => #(Urn)\n"}
    ],
    in_package(Files, Test).

reload(Members) ->
    write("src/Urn.bt", urn(Members)),
    eval("Urn reload").

running_actors_get_a_new_field_test_() ->
    with_urns([], fun() ->
        eval("all := #(Urn spawn, BigUrn spawn, ((Workspace startSupervisor: Canteen) which: Urn) unwrap)"),
        eval("all do: [:each | each pour]"),
        reload("  state: heat = 90\n  read => #(self.cups, self.heat)\n"),
        ?assertEqual([[1, 90], [1, 90], [1, 90]], eval("all collect: [:each | each read]")),
        ?assertEqual(2, eval("(all at: 2) lid")),
        eval("Workspace stopSupervisor: Canteen")
    end).

removed_field_goes_and_starts_afresh_if_it_returns_test_() ->
    Heat = "  state: heat = 90\n  boil => self.heat := self.heat + 10\n",
    with_urns(Heat, fun() ->
        eval("a := Urn spawn. b := Urn spawn. a boil. b boil"),
        reload([]),
        ?assertEqual([cups], eval("a fieldNames")),
        reload(Heat),
        ?assertEqual([100, 100], eval("#(a boil, b boil)"))
    end).

class_variables_stay_and_new_ones_get_their_defaults_test_() ->
    Count = "  classState: made = 0\n  class make => self.made := self.made + 1\n",
    with_urns(Count, fun() ->
        eval("Urn make. Urn make. BigUrn make"),
        reload([Count, "  classState: limit = 3 + 4\n  class read => #(self.made, self.limit)\n"]),
        ?assertEqual([[2, 7], [1, 7]], eval("#(Urn read, BigUrn read)"))
    end).

value_made_earlier_reads_the_default_of_a_new_field_test_() ->
    in_package([], fun() ->
        eval("Value subclass: Cup\n  field: size = 1"),
        eval("old := Cup size: 2"),
        eval("Value subclass: Cup\n  field: size = 1\n  field: milk = #oat\n  order => #(self.size, self.milk)"),
        ?assertEqual([[2, oat], oat, [2, soy]], eval("#(old order, old milk, (old withMilk: #soy) order)"))
    end).

no_send_fails_while_fields_are_added_test_() ->
    Define = fun(Count) ->
        Fields = [io_lib:format("  field: f~b = 1\n", [Index]) || Index <- lists:seq(0, Count)],
        eval(["Value subclass: Cup\n", Fields, io_lib:format("  newest => self.f~b", [Count])])
    end,
    in_package([], fun() ->
        Define(0),
        Cup = eval("Cup new"),
        Read = fun Again() ->
            1 = beamtalk:send(Cup, newest, []),
            receive stop -> ok after 0 -> Again() end
        end,
        {Reader, Monitor} = spawn_monitor(Read),
        [timer:sleep(30) =:= ok andalso Define(Count) || Count <- lists:seq(1, 15)],
        Reader ! stop,
        ?assertEqual(normal, receive {'DOWN', Monitor, process, _, Reason} -> Reason end)
    end).

removed_class_leaves_its_supervisor_and_no_actor_test_() ->
    with_urns([], fun() ->
        eval("Urn subclass: Tap\n  class supervisionPolicy => #permanent"),
        eval("Canteen class >> children => #(Urn, Tap)"),
        ok = logger:set_module_level(supervisor, none),
        eval("canteen := Workspace startSupervisor: Canteen. Tap removeFromSystem"),
        ?assertEqual([['Urn'], true], eval("#(canteen children, canteen isAlive)")),
        ?assertEqual([], beamtalk_actors:of_class('Tap')),
        eval("Workspace stopSupervisor: Canteen"),
        ok = logger:unset_module_level(supervisor)
    end).

removed_supervisor_is_stopped_with_its_children_test_() ->
    with_urns([], fun() ->
        eval("canteen := Workspace startSupervisor: Canteen. urn := (canteen which: Urn) unwrap"),
        eval("Canteen removeFromSystem"),
        ?assertEqual([false, []], eval("#(urn isAlive, Workspace supervisors)"))
    end).

changed_superclass_takes_effect_test_() ->
    with_urns([], fun() ->
        eval("Actor subclass: Pot\n  state: leaves = 3\n  brew => self.leaves"),
        eval("big := BigUrn spawn"),
        eval("Pot subclass: BigUrn\n  state: lid = 1"),
        ?assertEqual("#(#(), #(BigUrn), nil)", shown("#(Urn subclasses, Pot subclasses, BigUrn sourceFile)")),
        ?assertEqual([3, 3], eval("#(big brew, BigUrn spawn brew)"))
    end).

file_that_does_not_compile_changes_nothing_test_() ->
    with_urns([], fun() ->
        eval("Urn >> pour => #patched"),
        write("src/Urn.bt", urn("  spill => )\n")),
        ?assertEqual(reload_failed, error_kind("Urn reload")),
        ?assertEqual(compile_error, error_kind(["Workspace load: \"", path("src/Urn.bt"), "\""])),
        write("src/Urn.bt", "Actor subclass: Kettle\n"),
        ?assertEqual(reload_failed, error_kind("Urn reload")),
        ?assertEqual([patched, nil], eval("#(Urn spawn pour, Beamtalk classNamed: #Kettle)")),
        ?assertEqual(no_source_file, error_kind("Integer reload"))
    end).

files_of_a_folder_see_each_other_in_any_order_test_() ->
    in_package([], fun() ->
        write("lib/a.bt", "Zed subclass: Aye\n  class other => Zed name\n  twice => self.n * 2\n"),
        write("lib/deep/z.bt", "Value subclass: Zed\n  field: n = 4\n  class other => Aye name\n"),
        write("lib/.hidden.bt", ")"),
        ?assertEqual([], warnings(["Workspace load: \"", path("lib"), "\""])),
        ?assertEqual(8, eval("Aye new twice"))
    end).

sync_after_a_flush_keeps_later_patches_test_() -> {timeout, 60, fun sync_after_a_flush_keeps_later_patches/0}.

sync_after_a_flush_keeps_later_patches() ->
    beamtalk_test_workspace:with_files([{"src/Urn.bt", urn([])}], fun(Folder) ->
        beamtalk_test_workspace:with_run(Folder, fun(Call) ->
            Shown = fun(Input) -> Call(beamtalk_test_workspace, shown, [Input]) end,
            lists:foreach(Shown, [":sync", "Urn >> saved => 1", ":flush", "Urn >> unsaved => 2"]),
            ?assertEqual("Reloaded 0 of 1 files (1 unchanged)", Shown(":sync")),
            ?assertEqual("2", Shown("Urn spawn unsaved")),
            ok = file:write_file(filename:join(Folder, "src/Urn.bt"), "  edited => 3\n", [append]),
            lists:foreach(Shown, [":flush", ":sync"]),
            ?assertEqual("#(2, 3)", Shown("#(Urn spawn unsaved, Urn spawn edited)"))
        end)
    end).

register_replaces_pending_patches_as_a_reload_does_test_() ->
    with_urns([], fun() ->
        eval("Urn >> pour => #patched"),
        #{level := Level} = logger:get_primary_config(),
        ok = logger:set_primary_config(level, error),
        eval("Actor classBuilder name: #Urn; register"),
        ok = logger:set_primary_config(level, Level),
        ?assertEqual(0, eval("Workspace changes size"))
    end).

removal_that_a_reload_would_undo_is_not_called_flushed_test_() ->
    in_package([{"src/Cup.bt", "Value subclass: Cup\n  field: size = 1\n"}], fun() ->
        eval("Cup removeSelector: #withSize:"),
        ?assertMatch([<<"Not flushed", _/binary>>], warnings("Workspace flush")),
        ?assertEqual(1, eval("Workspace changes size"))
    end).

patch_is_checked_as_a_method_of_its_package_test_() -> {timeout, 60, fun patch_is_checked_as_a_method_of_its_package/0}.

patch_is_checked_as_a_method_of_its_package() ->
    Manifest = fun(Name) -> ["[package]\nname = \"", Name, "\"\nversion = \"0.1.0\"\n"] end,
    Files = [
        {"beamtalk.toml", [Manifest("lab"), "[dependencies]\ntea = { path = \"tea\" }\n"]},
        {"src/Urn.bt", urn([])},
        {"tea/beamtalk.toml", Manifest("tea")},
        {"tea/src/Leaf.bt", "Value subclass: Leaf\n"},
        {"tea/src/Blend.bt", "internal Value subclass: Blend\n"}
    ],
    beamtalk_test_workspace:with_files(Files, fun(Folder) ->
        beamtalk_test_workspace:with_run(Folder, fun(Call) ->
            Shown = fun(Input) -> Call(beamtalk_test_workspace, shown, [Input]) end,
            lists:foreach(Shown, [":sync", "Leaf >> blend => Blend new"]),
            ?assertEqual("Blend()", Shown("Leaf new blend")),
            ?assertMatch("Error: The class 'Blend' is internal" ++ _, Shown("Urn >> blend => Blend new"))
        end)
    end).

sync_test_() -> {timeout, 60, fun sync_loads_what_has_changed/0}.

sync_loads_what_has_changed() ->
    Files = [{"src/Urn.bt", urn([])}, {"src/Pot.bt", "Object subclass: Pot\nString >> brewed => true\n"}],
    beamtalk_test_workspace:with_files(Files, fun(Folder) ->
        beamtalk_test_workspace:with_run(Folder, fun(Call) ->
            Shown = fun(Input) -> Call(beamtalk_test_workspace, shown, [Input]) end,
            ?assertEqual("Reloaded 2 of 2 files\nClasses: Pot, Urn", Shown(":sync")),
            ?assertEqual("Reloaded 0 of 2 files (2 unchanged)", Shown(":sync")),
            beamtalk_test_command:write(Folder, [{"src/Lid.bt", "Urn subclass: Lid\n"}]),
            ok = file:delete(filename:join(Folder, "src/Pot.bt")),
            ?assertEqual("Reloaded 1 of 2 files (1 unchanged, 1 deleted)\nClasses: Lid", Shown(":sync")),
            ?assertEqual("#(nil, false)", Shown("#(Beamtalk classNamed: #Pot, \"\" respondsTo: #brewed)")),
            beamtalk_test_command:write(Folder, [{"src/Urn.bt", urn("  spill => )\n")}]),
            ?assertEqual("#(1, 1)", Shown("#((Workspace sync at: #errors) size, Lid spawn pour)"))
        end)
    end).

folder_may_define_a_name_only_once_test_() ->
    in_package([], fun() ->
        write("loose/a.bt", "type Brew = #tea\n"),
        write("loose/b.bt", "type Brew = #coffee\n"),
        write("loose/c.bt", "Value subclass: Urn\n  size => 1\n"),
        write("loose/d.bt", "Value subclass: Urn\n  size => 2\n"),
        Report = shown(["Workspace load: \"", path("loose"), "\""]),
        ?assertMatch({match, _}, re:run(Report, "'Brew' is already defined in .*a.bt")),
        ?assertMatch({match, _}, re:run(Report, "'Urn' is already defined in .*c.bt"))
    end).
