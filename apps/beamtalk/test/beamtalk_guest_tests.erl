%% @doc In a node that the command line did not start, the logger and the code path are the host's.
-module(beamtalk_guest_tests).

-include_lib("eunit/include/eunit.hrl").

-define(TIME_LIMIT_S, 300).

the_node_stays_as_the_host_set_it_test_() ->
    Native = fun(Heat) ->
        {"native/dial.erl", ["-module(dial).\n-export([heat/0]).\nheat() -> ", Heat, ".\n"]}
    end,
    Files = [{"src/Oven.bt", "Object subclass: Oven\n  class heat => Erlang dial heat\n"}, Native("180")],
    Check = fun(Folder, Call) ->
        Log = filename:join(Folder, "host.log"),
        {ok, Default} = Call(logger, get_handler_config, [default]),
        ok = Call(logger, remove_handler, [default]),
        ok = Call(logger, add_handler, [default, logger_std_h, Default#{config := #{file => Log}}]),
        Settings = fun() -> {Call(logger, get_config, []), Call(code, get_path, [])} end,
        Before = Settings(),
        ?assertMatch({ok, [_]}, Call(beamtalk, load, [Folder])),
        ?assertEqual({ok, 180}, Call(beamtalk, eval, ["Logger error: \"burnt\". Oven heat"])),
        ?assertEqual({ok, [lab]}, Call(application, ensure_all_started, [lab])),
        beamtalk_test_command:write(Folder, [Native("200")]),
        ?assertMatch({ok, [_]}, Call(beamtalk, load, [Folder])),
        ?assertEqual({ok, 200}, Call(beamtalk, eval, ["Oven heat"])),
        beamtalk_test_command:write(Folder, [Native("220")]),
        ?assertMatch({ok, _}, Call(beamtalk, eval, [":sync"])),
        ?assertEqual({ok, 220}, Call(beamtalk, eval, ["Oven heat"])),
        ?assertEqual(Before, Settings()),
        ok = Call(logger_std_h, filesync, [default]),
        ?assert(beamtalk_test_package:contains(beamtalk_build_files:read(Log), ["burnt"])),
        ?assertNot(filelib:is_file(filename:join(Folder, ".beamtalk/workspace.log")))
    end,
    {timeout, ?TIME_LIMIT_S, fun() ->
        beamtalk_test_workspace:with_files(Files, fun(Folder) ->
            beamtalk_test_workspace:with_run(Folder, fun(Call) -> Check(Folder, Call) end)
        end)
    end}.
