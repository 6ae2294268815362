%% @doc The prompt's commands that look into a running system, and `:edit'.
-module(beamtalk_observing_tests).

-include_lib("eunit/include/eunit.hrl").

-define(SOURCE, [
    "Actor subclass: Loom\n",
    "  state: rows = 0\n",
    "  state: yarn = #{#red => #(1, 2)}\n",
    "  class supervisionPolicy => #permanent\n",
    "  /// Adds a row.\n",
    "  weave => self.rows := self.rows + 1\n",
    "  weave: count => count timesRepeat: [self weave]. self.rows\n",
    "  snap: why => self error: why\n",
    "  where => Erlang erlang process_info: self pid with: #current_stacktrace\n"
]).

observing_test_() ->
    Tests = [
        fun objects_and_processes_are_shown/0,
        fun trace_follows_patches_and_ends_by_itself/0,
        fun profile_counts_in_actors/0,
        fun edit_patches_what_is_saved_and_keeps_what_is_refused/0,
        fun erlang_sees_the_names_of_methods/0
    ],
    [{timeout, 120, Test} || Test <- Tests].

objects_and_processes_are_shown() ->
    Out = session([
        "Supervisor subclass: Shed\n  class children => #(Loom)\n\n",
        "Shed supervise. loom := (Loom spawnAs: #big) unwrap\n:inspect loom\n:actors\n:tree\n:top\n"
    ]),
    assert_shows(
        "Inspector\\(Loom\\)\n  rows: 0\n  yarn: Inspector\\(Dictionary, 1\\)\n    red →: Inspector\\(List, 2\\)\n", Out
    ),
    assert_shows("Loom \\(<[0-9.]+>\\) #big  mailbox 0  [0-9.]+ KiB", Out),
    assert_shows("Shed <[0-9.]+> oneForOne\n└─ Loom <", Out),
    assert_shows("class +actors +reductions/s +mailbox +memory\nLoom +2 ", Out).

trace_follows_patches_and_ends_by_itself() ->
    Out = session([
        "loom := Loom spawn\n:trace Loom >> weave\n:trace Loom >> snap:\nloom weave\n",
        "[loom snap: \"frayed\"] on: Error do: [:e | nil]\n",
        "Loom >> weave => self.rows := self.rows + 10\nloom weave: 150\n:untrace\n:undo\nloom weave\n"
    ]),
    assert_shows("Loom>>weave on Actor\\(Loom, [0-9.]+\\) => 1  \\([0-9.]+ ms\\)", Out),
    assert_shows("Loom>>snap: on .* with \"frayed\" raised .*frayed", Out),
    assert_shows("=> 11  ", Out),
    ?assertEqual(100, length(binary:matches(Out, <<"Loom>>weave on">>))),
    assert_shows("ended after 100 calls(?s).*\n1502\n", Out).

profile_counts_in_actors() ->
    Out = session(["loom := Loom spawn\nLoom >> weave => self.rows := self.rows + 2\n:profile loom weave: 30\n"]),
    assert_shows("\n60\nmethod +calls +ms +%\n", Out),
    assert_shows("Loom>>weave +30 ", Out),
    assert_shows("Loom>>weave: +1 ", Out).

edit_patches_what_is_saved_and_keeps_what_is_refused() ->
    Edit = ":edit Loom >> weave\nLoom spawn weave\n(Loom >> #weave) doc\n",
    assert_shows("\\(#weave in Loom\\)\n7\nAdds a row", session([Edit], "sed -i 's/+ 1/+ 7/'")),
    assert_shows("Nothing was changed.\n1\n", session([Edit], "true")),
    assert_shows("The editor 'false' failed", session([Edit], "false")),
    Refused = session([Edit], "sed -i 's/+ 1/+ (/'"),
    {match, [Path]} = re:run(Refused, "Your text is kept in (.*)", [{capture, [1], binary}]),
    ?assertEqual({ok, <<"/// Adds a row.\nweave => self.rows := self.rows + (\n">>}, file:read_file(Path)),
    ok = file:del_dir_r(filename:dirname(Path)).

erlang_sees_the_names_of_methods() ->
    Out = session([
        "Loom spawn where\nLoom >> there => Erlang erlang process_info: self pid with: #current_stacktrace\n",
        "Erlang beamtalk name_methods: (Loom spawn there at: 2)\n"
    ]),
    assert_shows("Loom>>where(?s).*Loom>>there", Out).

session(Input) -> session(Input, "false").

session(Input, Editor) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        Manifest = "[package]\nname = \"mill\"\nversion = \"1.0.0\"\n",
        beamtalk_test_command:write(Folder, [{"beamtalk.toml", Manifest}, {"src/Loom.bt", ?SOURCE}]),
        {_, Out, Err} = beamtalk_test_command:run(["repl"], Folder, #{input => Input, env => [{"EDITOR", Editor}]}),
        <<Out/binary, Err/binary>>
    end).

assert_shows(Pattern, Out) ->
    ?assertMatch({{match, _}, _}, {re:run(Out, unicode:characters_to_binary(Pattern), [unicode]), Out}).
