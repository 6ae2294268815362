%% @doc Patches that find their way home from a rebar3 project's shell and from its release. The project is built as the
%% plugin does it, and the release is a node with a boot script of its own.
-module(beamtalk_way_home_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_nodes, [eval/2, show/2]).

-define(TILL, "Object subclass: Till\n  class price => 1\n\n  class tax => 2\n").

way_home_test_() -> beamtalk_test_package:tests([fun from_the_shell/1, fun from_a_release/1]).

from_the_shell(Folder) ->
    with_project(Folder, fun(Epmd) ->
        First = start(Folder, Epmd, []),
        {ok, _} = eval(First, "Till class >> price => 5"),
        {ok, _} = eval(First, ":flush"),
        ?assertEqual(<<"Object subclass: Till\n  class price => 5\n\n  class tax => 2\n">>, till(Folder)),
        beamtalk_test_command:write(Folder, [
            {"src/Fresh.bt", "Object subclass: Fresh\n  class size => 3\n"},
            {"test/TillTest.bt", "TestCase subclass: TillTest\n  testPrice => self assert: Till price equals: 5\n"}
        ]),
        {ok, _} = eval(First, ":sync"),
        ?assertEqual("3", show(First, "Fresh size")),
        ?assertMatch({match, _}, re:run(show(First, ":test"), "1 passed")),
        {ok, _} = eval(First, "Till class >> tax => 7"),
        compile(First, Folder),
        ?assertEqual("7", show(First, "Till tax")),
        beamtalk_test_nodes:stop(First),
        Second = start(Folder, Epmd, []),
        ?assertEqual("Applied Till class>>tax", show(Second, ":recover")),
        beamtalk_test_nodes:stop(Second)
    end).

from_a_release(Folder) ->
    with_project(Folder, fun(#{env := Env} = Epmd) ->
        Boot = fun(Settings) -> start(Folder, Epmd, release(Folder) ++ Settings) end,
        Remsh = fun(Input, Expected) ->
            Command = ["repl", "--remsh", "shop@127.0.0.1", "--cookie", "secret"],
            beamtalk_test_package:says(Command, Folder, #{input => Input, env => Env}, Expected)
        end,
        First = Boot([]),
        {_, Patch, _} = Remsh(
            "Till class >> price => 5\nTill class >> tax => 7\n:changes diff\n", #{out_has => ["+++ b/src/Till.bt\n"]}
        ),
        beamtalk_test_command:write(Folder, [{"fix.patch", Patch}]),
        ?assertMatch({0, _, _}, beamtalk_test_command:program(["git", "apply", "fix.patch"], Folder, #{})),
        ?assertEqual(<<"Object subclass: Till\n  class price => 5\n\n  class tax => 7\n">>, till(Folder)),

        beamtalk_test_command:write(Folder, [{"src/Till.bt", string:replace(?TILL, "2", "3")}]),
        Remsh(":flush\n:flush #price\n", #{out_has => ["Till class>>tax has been edited on disk"]}),
        ?assertEqual(<<"Object subclass: Till\n  class price => 5\n\n  class tax => 3\n">>, till(Folder)),
        Remsh("Workspace newClass: \"Object subclass: Made\" at: \"src/Made.bt\"\n:flush Made\n", #{
            out_has => ["newClasses: 1"]
        }),
        ?assert(filelib:is_regular(filename:join(Folder, "src/Made.bt"))),
        beamtalk_test_nodes:stop(First),

        Second = Boot([]),
        ?assertEqual("#(1, 2)", show(Second, "#(Till price, Till tax)")),
        logged(Second, Folder, "no longer in effect: Till class>>price, Till class>>tax"),
        beamtalk_test_nodes:stop(Second),

        beamtalk_test_command:write(Folder, [{"src/Till.bt", string:replace(?TILL, "2", "3")}]),
        build(Folder, Epmd),
        Third = Boot(["-beamtalk", "recover_at_boot", "true"]),
        ?assertEqual("#(5, 3)", show(Third, "#(Till price, Till tax)")),
        logged(Third, Folder, "Till class>>tax (a newer build has changed it)"),
        ?assertEqual("Applied Till class>>tax", show(Third, ":recover")),

        beamtalk_test_command:write(Folder, [{"src/Till.bt", string:replace(?TILL, "2", "4")}]),
        build(Folder, Epmd),
        #{peer := Peer} = Third,
        ok = peer:call(Peer, beamtalk, upgrade, [shop], infinity),
        ?assertEqual({"4", []}, {show(Third, "Till tax"), peer:call(Peer, beamtalk_lineage, changes, [])}),
        beamtalk_test_nodes:stop(Third)
    end).

with_project(Folder, Use) ->
    beamtalk_test_command:write(Folder, [{"rebar.config", ""}, {"src/Till.bt", ?TILL}]),
    Epmd = beamtalk_test_nodes:start_epmd(),
    try
        build(Folder, Epmd),
        Use(Epmd)
    after
        beamtalk_test_nodes:stop_epmd(Epmd)
    end.

build(Folder, Epmd) ->
    ok = filelib:ensure_path(ebin(Folder)),
    Builder = beamtalk_test_nodes:start(builder, Epmd, #{application => kernel, folder => Folder}),
    compile(Builder, Folder),
    beamtalk_test_nodes:stop(Builder).

compile(#{peer := Peer}, Folder) ->
    Application = #{
        name => <<"shop">>, keys => [], uses => [], folder => Folder, sources => [
            filename:join(Folder, "src")
        ], tests => [],
        ebin => ebin(Folder), warn => fun io:put_chars/1
    },
    ok = peer:call(Peer, beamtalk_rebar3, build, [Application], infinity).

start(Folder, Epmd, Arguments) ->
    beamtalk_test_nodes:start(shop, Epmd, #{folder => Folder, args => ["-pa", ebin(Folder) | Arguments]}).

release(Folder) ->
    {ok, Clean} = file:read_file(filename:join([code:root_dir(), "bin", "start_clean.boot"])),
    ok = file:write_file(
        filename:join(Folder, "shop.boot"), term_to_binary(setelement(2, binary_to_term(Clean), {"shop", "1.0.0"}))
    ),
    Term = fun(Value) -> lists:flatten(io_lib:format("~0tp", [Value])) end,
    Handler = [{handler, default, logger_std_h, #{config => #{file => filename:join(Folder, "log")}}}],
    [
        "-boot",
        filename:join(Folder, "shop"),
        "-kernel",
        "logger",
        Term(Handler),
        "-beamtalk",
        "change_log_dir",
        Term(filename:join(Folder, "var/shop"))
    ].

logged(#{peer := Peer}, Folder, Text) ->
    ok = peer:call(Peer, logger_std_h, filesync, [default]),
    {ok, Log} = file:read_file(filename:join(Folder, "log")),
    ?assertEqual({Log, true}, {Log, beamtalk_test_package:contains(Log, [Text])}).

ebin(Folder) -> filename:join(Folder, "_build/default/lib/shop/ebin").

till(Folder) -> beamtalk_build_files:read(filename:join(Folder, "src/Till.bt")).
