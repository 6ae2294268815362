%% @doc Going back: `:history', `:undo' and `revert:'.
-module(beamtalk_history_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [eval/1, shown/1, error_kind/1, warnings/1, path/1, read/1, write/2]).

-define(TEXT, <<"Value subclass: Coin\n  field: cents = 5\n  worth => 1\n">>).

with_coin(Test) -> beamtalk_test_workspace:in_package([{"src/Coin.bt", ?TEXT}], Test).

versions() ->
    Versions = beamtalk_history:versions('Coin', instance, worth),
    [{Source, IsCurrent} || #{source := Source, current := IsCurrent} <- Versions].

revert_last() -> "Workspace changes revert: Workspace changes allEntries last".

history_lists_every_version_test_() ->
    with_coin(fun() ->
        ?assertEqual("1. as defined (current)\n    worth => 1", shown(":history Coin >> worth")),
        eval("Coin >> worth => 2"),
        eval("Coin removeSelector: #worth"),
        ?assertEqual([{<<"worth => 1">>, false}, {<<"worth => 2">>, false}, {removed, true}], versions()),
        warnings("Coin reload"),
        ?assertMatch([_, _, {removed, false}, {<<"worth => 1">>, true}], versions())
    end).

undo_goes_back_one_change_at_a_time_test_() ->
    with_coin(fun() ->
        [eval(Change) || Change <- ["Coin >> worth => 2", "Coin class >> mint => 0", "Coin >> worth => 3"]],
        State = fun() -> eval("#(Coin new worth, Coin respondsTo: #mint)") end,
        ?assertEqual({"Undid the change to Coin>>worth", [2, true]}, {shown(":undo"), State()}),
        shown(":undo"),
        ?assertEqual([2, false], State()),
        shown(":undo"),
        ?assertEqual([1, false], State()),
        ?assertEqual("Nothing to undo.", shown(":undo")),
        ?assertMatch(#{flushed := 0}, eval("Workspace flush")),
        ?assertEqual(?TEXT, read("src/Coin.bt"))
    end).

undo_of_a_flushed_change_can_be_flushed_test_() ->
    with_coin(fun() ->
        eval("Coin >> worth => 2"),
        eval("Workspace flush"),
        shown(":undo"),
        ?assertMatch(#{flushed := 1}, eval("Workspace flush")),
        ?assertEqual(?TEXT, read("src/Coin.bt"))
    end).

undo_does_not_save_a_version_that_was_only_tried_test_() ->
    with_coin(fun() ->
        eval("Coin tryCompile: #worth source: \"2\""),
        eval("Coin >> worth => 3"),
        shown(":undo"),
        eval("Workspace flush"),
        ?assertEqual({2, ?TEXT}, {eval("Coin new worth"), read("src/Coin.bt")})
    end).

undo_brings_back_methods_that_have_no_source_to_compile_test_() ->
    with_coin(fun() ->
        eval("Coin >> cents => 0"),
        eval("Object classBuilder name: #Mint; addClassMethod: #rate body: [:self | 7]; register"),
        eval("Mint class removeSelector: #rate"),
        eval("Symbol >> asString => \"patched\""),
        [shown(":undo") || _ <- [1, 2, 3]],
        ?assertEqual([5, 7, <<"a">>], eval("#(Coin new cents, Mint rate, #a asString)"))
    end).

undo_of_a_removal_defines_the_class_again_test_() ->
    with_coin(fun() ->
        eval("Coin removeFromSystem"),
        shown(":undo"),
        ?assertEqual([1, 0], eval("#(Coin new worth, Workspace changes size)"))
    end).

reload_names_the_patches_that_it_replaces_test_() ->
    with_coin(fun() ->
        eval("Coin >> saved => 2"),
        eval("Workspace flush"),
        eval("Coin >> worth => 2"),
        Warning = <<"The definition replaced changes that were not flushed: Coin>>worth">>,
        ?assertEqual([Warning], warnings("Coin reload")),
        ?assertEqual([1, 0, 2], eval("#(Coin new worth, Workspace changes size, Workspace changes allEntries size)")),
        ?assertEqual([], warnings("Coin reload"))
    end).

revert_installs_what_is_on_disk_test_() ->
    with_coin(fun() ->
        eval("Coin >> worth => 2"),
        ?assertEqual(<<"- worth => 1\n+ worth => 2\n">>, eval("Workspace changes activeEntries first diff")),
        eval(revert_last()),
        eval("Coin >> extra => 2"),
        eval(revert_last()),
        ?assertEqual([1, false, 0], eval("#(Coin new worth, Coin includesSelector: #extra, Workspace changes size)")),
        ?assertMatch(#{flushed := 0}, eval("Workspace flush"))
    end).

revert_says_why_it_cannot_test_() ->
    with_coin(fun() ->
        ?assertEqual(type_error, error_kind("Workspace changes revert: 3")),
        eval("Coin >> worth => 2"),
        eval("Workspace flush"),
        ?assertEqual(revert_not_possible, error_kind(revert_last())),
        eval("Coin >> worth => 3"),
        write("src/Coin.bt", "Value subclass: Coin\n  worth => unknown\n"),
        ?assertEqual(revert_install_failed, error_kind(revert_last())),
        eval("Coin removeFromSystem"),
        write("src/Coin.bt", ?TEXT),
        ?assertEqual(revert_not_possible, error_kind(revert_last()))
    end).

revert_of_a_new_class_removes_it_test_() ->
    with_coin(fun() ->
        eval(["Workspace newClass: \"Object subclass: Purse\" at: \"", path("src/Purse.bt"), "\""]),
        ?assertEqual(nil, eval(revert_last())),
        ?assertEqual([nil, 0], eval("#(Beamtalk classNamed: #Purse, Workspace changes size)")),
        ?assertMatch(#{flushed := 0}, eval("Workspace flush"))
    end).

undo_of_a_removal_brings_back_what_was_not_flushed_test_() ->
    with_coin(fun() ->
        eval("Coin >> worth => 2"),
        eval("Coin tryCompile: #worth source: \"3\""),
        eval("Object subclass: Till\n  class cash => 4"),
        eval("Object classBuilder name: #Mint; addClassMethod: #rate body: [:self | 5]; register"),
        eval("Coin removeFromSystem. Till removeFromSystem. Mint removeFromSystem"),
        [shown(":undo") || _ <- [1, 2, 3]],
        ?assertEqual([3, 4, 5], eval("#(Coin new worth, Till cash, Mint rate)")),
        eval("Workspace flush"),
        ?assertEqual(binary:replace(?TEXT, <<"=> 1">>, <<"=> 2">>), read("src/Coin.bt"))
    end).
