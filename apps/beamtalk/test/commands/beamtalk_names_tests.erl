%% @doc Programs whose classes have the names of the library's, as their users meet them.
-module(beamtalk_names_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/1, manifest/2, says/3, says/4]).
-import(beamtalk_test_command, [write/2]).

-define(QUEUE, "/// A line of shoppers.\nValue subclass: Queue\n  field: people = 0\n\n  wait => self.people * 2\n").

names_test_() ->
    beamtalk_test_package:tests([
        fun a_package_means_its_own/1,
        fun changes_at_the_prompt/1,
        fun a_class_comes_and_goes/1,
        fun the_library_gains_a_class/1
    ]).

a_package_means_its_own(Folder) ->
    Root = filename:join(Folder, "shop"),
    write(Folder, [
        {"plain/beamtalk.toml", manifest("plain")},
        {"plain/src/Plain.bt", "Object subclass: Plain\n  class queue => (Queue new enqueue: 1) size\n"},
        {"clock/beamtalk.toml", manifest("clock")},
        {"clock/src/Timer.bt", "Object subclass: Timer\n  class who => #clock\n  class again => Timer who\n"},
        {"clock/src/Queue.bt", "Object subclass: Queue\n  class who => #clock\n"}
    ]),
    write(Root, [
        {"beamtalk.toml", manifest("shop", ["[dependencies]\n", beside("plain"), beside("clock")])},
        {"src/Queue.bt", ?QUEUE},
        {"src/Set.bt", "Actor subclass: Set\n  state: games = 0\n  win => self.games := self.games + 1\n"},
        {"src/Error.bt", "Error subclass: Error\n  class urgent => Console printLine: \"ours\"\n"},
        {"src/Result.bt", "Value subclass: Result\n  field: score = 0\n"},
        {"src/Printable.bt", "Protocol define: Printable\n  wait\n"},
        {"src/Main.bt", [
            "type Duration = Integer\n"
            "Object subclass: Main\n"
            "  class kind: x => x match: [\n"
            "    _ :: Queue -> #own; _ :: stdlib@Queue -> #library; stdlib@Result ok: v -> v; _ -> #other\n"
            "  ]\n"
            "  class caught: block -> Symbol =>\n"
            "    [block on: Error do: [:_ | #own]] on: stdlib@Error do: [:_ | #library]\n"
            "  class length: q :: stdlib@Queue -> Duration => q size\n"
        ]},
        {"test/fixtures/Random.bt", "Object subclass: Random\n  class next => 4\n"},
        {"src/Dice.bt", "Object subclass: Dice\n  class source => Random\n"},
        {"test/Session.bt", [
            "TestCase subclass: Session\n"
            "  testOwn => self assert: (Queue people: 2) wait equals: 4\n"
            "  testPrinting =>\n"
            "    self assert: #(Queue new, Queue, Queue class, Queue name) printString\n"
            "      equals: \"#(Queue(people: 0), Queue, Queue class, #Queue)\"\n"
            "    @expect dnu\n"
            "    self assert: ([Queue new fly] on: Exception do: [:e | e message])\n"
            "      equals: \"Queue does not understand 'fly'\"\n"
            "  testOthers => self assert: #(Plain queue, clock@Timer again, clock@Queue who)\n"
            "    equals: #(1, #clock, #clock)\n"
            "  testADependencyHidesNothing => self assert: Timer equals: stdlib@Timer\n"
            "  testTheLibrary =>\n"
            "    self assert: #(1, 1) asSet class equals: stdlib@Set\n"
            "    self assert: Set spawn win equals: 1\n"
            "    self assert: (Json parse: \"1\") class equals: stdlib@Result\n"
            "  testTheWorkspacesClasses => self deny: Session == stdlib@Session\n"
            "  testPatterns =>\n"
            "    kinds := #(Queue new, stdlib@Queue new, stdlib@Result ok: 3, Result new)\n"
            "      collect: [:x | Main kind: x]\n"
            "    self assert: kinds equals: #(#own, #library, 3, #other)\n"
            "  testErrors =>\n"
            "    self assert: #(Main caught: [Error signal], Main caught: [1 / 0]) equals: #(#own, #library)\n"
            "    self assert: Error superclass equals: stdlib@Error\n"
            "    self assert: ([Error signal] on: Error do: [:e | e message]) equals: \"Error\"\n"
            "  testProtocols => self assert: #(Queue conformsTo: #Printable, Result conformsTo: #Printable)\n"
            "    equals: #(true, false)\n"
            "  testStored => self assert: (Binary deserialize: (Binary serialize: (Queue people: 3))) wait equals: 6\n"
            "  testFromErlang => self assert: (Erlang beamtalk class: #Queue) equals: Queue\n"
            "  testAFixtureHidesNothingFromTheSources =>\n"
            "    self assert: #(Random next, Dice source) equals: #(4, stdlib@Random)\n"
        ]}
    ]),
    says(["test"], Root, #{out_has => ["  Session: 12 tests, 12 passed"], lacks => ["warning"]}),
    says(["run", "Error", "urgent"], Root, #{out => "ours\n"}).

changes_at_the_prompt(Root) ->
    write(Root, [{"beamtalk.toml", manifest("shop")}, {"src/Queue.bt", ?QUEUE}]),
    says(["repl"], Root, #{input => "Queue >> wait => Queue people: 7\nstdlib@Queue >> wait => #never\n"}, #{}),
    Input = [
        ":recover\n#(Queue new wait, stdlib@Queue new wait, Beamtalk classNamed: #Queue) printString\n"
        ":help Queue\n:help stdlib@Queue\n:changes\n:flush\nQueue reload\n\"after {Queue new wait}\"\n"
    ],
    says(["repl"], Root, #{input => Input}, #{
        out_has => [
            "#(Queue(people: 7), #never, Queue)", "A line of shoppers.", "enqueue:", "Queue>>wait",
            "after Queue(people: 7)"
        ],
        lacks => ["shop@"]
    }),
    ?assertMatch(
        {ok, <<"/// A line of shoppers.\nValue subclass: Queue\n  field: people = 0\n\n  wait => Queue people: 7\n">>},
        file:read_file(filename:join(Root, "src/Queue.bt"))
    ).

a_class_comes_and_goes(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop")},
        {"src/Till.bt", [
            "Value subclass: Till\n  field: line = Queue new\n"
            "  kinds => #(self.line, Queue new) collect: [:q | q respondsTo: #wait]\n"
        ]},
        {"test/fixtures/Random.bt", "Object subclass: Random\n"},
        {"src/Dice.bt", "Object subclass: Dice\n  class source => Random\n"},
        {"Queue.bt", ?QUEUE}
    ]),
    says(["eval", "Till new kinds"], Root, #{out => "#(false, false)\n"}),
    Input = [
        "Till >> patched => Queue new respondsTo: #wait\n"
        "File rename: \"Queue.bt\" to: \"src/Queue.bt\"\n:sync\n\"with {Till new kinds} {Till new patched}\"\n"
        "File rename: \"src/Queue.bt\" to: \"Queue.bt\"\n:sync\n\"without {Till new kinds} {Till new patched}\"\n"
        ":load test\nDice class >> other => Random\n"
        "\"fixture {#(Dice source, Dice other, Random) count: [:each | each == Random]}\"\n"
    ],
    Answers = ["with #(true, true) true", "without #(false, false) false", "fixture 1"],
    says(["repl"], Root, #{input => Input}, #{out_has => Answers}),
    write(Root, [{"src/Queue.bt", ?QUEUE}]),
    says(["eval", "Till new kinds"], Root, #{out => "#(true, true)\n"}).

%% These programs were written before the library had a CommandOutcome, and know nothing of it.
the_library_gains_a_class(Folder) ->
    Root = filename:join(Folder, "shop"),
    Stored = binary:encode_hex(term_to_binary(#{'$beamtalk_class' => 'CommandOutcome', mark => 2})),
    write(Folder, [
        {"army/beamtalk.toml", manifest("army")},
        {"army/src/CommandOutcome.bt", [
            "Value subclass: CommandOutcome native: army_outcome\n  field: mark = 0\n"
            "  class best -> CommandOutcome => self delegate\n  twice -> Integer => self delegate\n"
        ]},
        {"army/native/army_outcome.erl", [
            "-module(army_outcome).\n-export([best/0, twice/1]).\n"
            "best() -> #{'$beamtalk_class' => 'CommandOutcome', mark => 5}.\n"
            "twice(#{'$beamtalk_class' := 'CommandOutcome', mark := Mark}) -> 2 * Mark.\n"
        ]},
        {"shop/beamtalk.toml", manifest("shop", ["[dependencies]\n", beside("army")])},
        {"shop/src/Main.bt", [
            "Object subclass: Main\n  class run =>\n"
            "    stored := Binary deserialize: (Binary fromHex: \"", Stored, "\") unwrap\n"
            "    library := stdlib@CommandOutcome\n"
            "    #(CommandOutcome best twice, stored twice, library name, library == CommandOutcome)\n"
        ]}
    ]),
    says(["eval", "Main run"], Root, #{out => "#(10, 4, CommandOutcome, false)\n"}).

beside(Name) -> [Name, " = {path = \"../", Name, "\"}\n"].

%% A plain tag would make an instance of the program's class of that name, or of none.
the_librarys_erlang_uses_run_time_names_test() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    [_ | _] = Plain = [
        beamtalk_class_name:text(Class)
     || Class <- beamtalk_class:all(), beamtalk_class:is_library(Class), not beamtalk_class_name:is_the_librarys(Class)
    ],
    Tag = ["'\\$beamtalk_class' *(=>|:=) *'(", lists:join("|", Plain), ")'"],
    [_ | _] = Files = filelib:wildcard("apps/*/src/**/*.erl"),
    ?assertEqual([], [File || File <- Files, re:run(beamtalk_build_files:read(File), Tag) =/= nomatch]).
