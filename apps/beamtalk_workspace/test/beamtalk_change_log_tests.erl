%% @doc The change log of a node that is patched for a long time.
-module(beamtalk_change_log_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_workspace, [in_package/2, eval/1, read/1]).

old_entries_go_unless_a_flush_needs_them_test_() ->
    in_package([{"src/Dial.bt", "Object subclass: Dial\n  class rare => 0\n  class often => 0\n"}], fun() ->
        eval("Dial class >> rare => 1"),
        eval("Dial class >> often => 1"),
        Entries = beamtalk_change_queue:run(fun() ->
            Patch = maps:without([seq], lists:last(beamtalk_change_log:entries())),
            _ = [beamtalk_change_log:append(beamtalk_change_log:draft(Patch)) || _ <- lists:seq(1, 10100)],
            beamtalk_change_log:pending('Dial')
        end),
        ?assertEqual(10002, length(Entries)),
        eval("Dial class >> often => 2"),
        eval("Workspace flush"),
        ?assertEqual(<<"Object subclass: Dial\n  class rare => 1\n  class often => 2\n">>, read("src/Dial.bt"))
    end).
