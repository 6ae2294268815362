%% @doc Deploys and drift, on real nodes. Each test has classes of its own, and leaves the nodes in agreement.
-module(beamtalk_deploy_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_nodes, [eval/2, show/2, await/1]).

-define(TIME_LIMIT_S, 300).

deploy_test_() ->
    Tests = [
        fun a_patch_stays_until_it_is_deployed/1,
        fun a_conflict_changes_no_node/1,
        fun a_node_that_cannot_compile_stops_it/1,
        fun classes_come_change_and_go/1,
        fun a_generated_method_comes_back/1,
        fun a_built_class_goes_as_source_or_is_refused/1,
        fun an_old_version_is_no_conflict/1,
        fun a_node_lost_before_the_decision_changes_none/1,
        fun a_node_lost_halfway_is_named_and_catches_up/1,
        fun a_node_lost_after_it_agreed_is_named/1,
        fun a_lost_deployer_leaves_the_others_free/1,
        fun a_prompt_tells_of_a_node_that_differs/1
    ],
    Instantiate = fun(Nodes) -> [{name(Test), {timeout, ?TIME_LIMIT_S, ?_test(Test(Nodes))}} || Test <- Tests] end,
    {timeout, ?TIME_LIMIT_S, {setup, fun start/0, fun stop/1, Instantiate}}.

name(Test) -> atom_to_list(element(2, erlang:fun_info(Test, name))).

start() ->
    Epmd = beamtalk_test_nodes:start_epmd(),
    Other = [
        {Key, Value}
     || {Key, Name} <- [{erl, "ERL"}, {libraries, "LIBRARIES"}],
        [_ | _] = Value <- [os:getenv("BEAMTALK_OTHER_" ++ Name)]
    ],
    [A, B, C] = beamtalk_test_nodes:start_all([a, {b, maps:from_list(Other)}, c], Epmd),
    do(A, ["b := (Cluster connect: #'b@127.0.0.1') unwrap. c := (Cluster connect: #'c@127.0.0.1') unwrap"]),
    #{epmd => Epmd, a => A, b => B, c => C}.

stop(#{epmd := Epmd} = All) ->
    lists:foreach(fun beamtalk_test_nodes:stop/1, maps:values(maps:with([a, b, c], All))),
    beamtalk_test_nodes:stop_epmd(Epmd).

do(Node, Inputs) -> [?assertMatch({_, {ok, _}}, {Input, eval(Node, Input)}) || Input <- Inputs].

everywhere(#{a := A, b := B, c := C}, Source) -> [show(Node, Source) || Node <- [A, B, C]].

mentions(Node, Source, Parts) ->
    Text = show(Node, Source),
    [?assertEqual({Text, Part, true}, {Text, Part, string:find(Text, Part) =/= nomatch}) || Part <- Parts].

a_patch_stays_until_it_is_deployed(#{a := A} = Nodes) ->
    do(
        A,
        [
            "Object subclass: Till\n  class price => 1\n  class tax =>\n    x := 2\n    x",
            "Cluster deploy unwrap",
            "Till class >> price => 2"
        ]
    ),
    ?assertEqual(["2", "1", "1"], everywhere(Nodes, "Till price")),
    ?assertEqual("#(Till class>>price differs on b@127.0.0.1, c@127.0.0.1)", show(A, "Cluster drift")),
    mentions(
        A, ":drift", ["--- a@127.0.0.1\n+++ b@127.0.0.1, c@127.0.0.1\n", "- class price => 2\n", "+ class price => 1"]
    ),
    ?assertEqual("Result ok: #{#b@127.0.0.1 => #(\"Till class>>price\")}", show(A, "Cluster deployTo: #(b)")),
    ?assertEqual("b@127.0.0.1 is up to date\nc@127.0.0.1 took Till class>>price", show(A, ":deploy")),
    do(A, [":flush", ":undo", "Till class removeSelector: #tax", "Cluster deploy unwrap"]),
    ?assertEqual(
        lists:duplicate(3, "#(1, false, #())"), everywhere(Nodes, "#(Till price, Till respondsTo: #tax, Cluster drift)")
    ).

a_conflict_changes_no_node(#{a := A, b := B} = Nodes) ->
    do(
        A,
        [
            "Object subclass: Scale\n  class unit => #g\n  class most => 5",
            "Cluster deploy unwrap",
            "Scale class >> unit => #kg"
        ]
    ),
    do(B, ["Scale class >> unit => #lb", "Scale class >> most => 9"]),
    mentions(A, ":deploy", ["changed no node", "b@127.0.0.1: conflict: it has another version of Scale class>>unit"]),
    ?assertEqual(["#kg", "#lb", "#g"], everywhere(Nodes, "Scale unit")),
    do(B, ["Scale class >> unit => #kg"]),
    do(A, ["Cluster deploy unwrap"]),
    ?assertEqual(["#(#kg, 5)", "#(#kg, 9)", "#(#kg, 5)"], everywhere(Nodes, "#(Scale unit, Scale most)")),
    do(B, ["Cluster deploy unwrap"]),
    ?assertEqual("#()", show(A, "Cluster drift")).

a_node_that_cannot_compile_stops_it(#{a := A, c := C} = Nodes) ->
    do(A, ["Actor subclass: Bin\n  state: n = 0\n  size => 0", "Cluster deploy unwrap", "Bin >> size => self.n := 3"]),
    do(C, ["Value subclass: Bin\n  field: n = 0\n  size => 0"]),
    mentions(A, "Cluster deploy error message", ["c@127.0.0.1: ", "Bin>>size"]),
    ?assertEqual(["size => self.n := 3", "size => 0", "size => 0"], everywhere(Nodes, "(Bin >> #size) source")),
    do(C, ["Actor subclass: Bin\n  state: n = 0\n  size => 0"]),
    do(A, ["Cluster deploy unwrap"]).

classes_come_change_and_go(#{a := A, b := B} = Nodes) ->
    do(A, [
        "Protocol define: Ripe\n  age -> Integer",
        "/// Keeps.\nActor subclass: Cask\n  state: age = 1\n  age => self.age\n  name => #cask",
        "Cask subclass: Keg\n  name => #keg",
        "Cluster deploy unwrap",
        "keg := Keg spawnOn: b"
    ]),
    do(B, ["Cask >> name => #mine"]),
    do(A, ["/// Keeps.\nActor subclass: Cask\n  state: age = 1\n  state: extra = 5\n  age => self.age + self.extra\n  name => #cask"]),
    do(A, ["Cluster deploy unwrap"]),
    ?assertEqual("6", show(A, "keg age")),
    ?assertEqual(["#cask", "#mine", "#cask"], everywhere(Nodes, "Cask spawn name")),
    ?assertEqual(lists:duplicate(3, "#(\"Keeps.\", true)"), everywhere(Nodes, "#(Cask doc, Cask conformsTo: #Ripe)")),
    do(B, [":undo"]),
    do(A, ["Keg removeFromSystem", "Cask removeFromSystem", "Cluster deploy unwrap"]),
    ?assertEqual("#(false, #())", show(A, "#(keg isAlive, Cluster drift)")).

a_generated_method_comes_back(#{a := A} = Nodes) ->
    do(A, ["Value subclass: Coin\n  field: worth = 1", "Coin >> worth => 100", "Cluster deploy unwrap"]),
    ?assertEqual(["100", "100", "100"], everywhere(Nodes, "Coin new worth")),
    do(A, [":undo", "Cluster deploy unwrap"]),
    ?assertEqual(["1", "1", "1"], everywhere(Nodes, "Coin new worth")).

a_built_class_goes_as_source_or_is_refused(#{a := A, b := B} = Nodes) ->
    Build = fun(Operator) ->
        ["Object classBuilder name: #Jar; fields: #{#lid => [7]}; ",
            "methods: #{#with: => [:me :n | (me fieldAt: #lid) value ", Operator, " n]}; register"]
    end,
    do(A, [Build("+"), "Jar >> size => 5", "Cluster deploy unwrap"]),
    ?assertEqual(lists:duplicate(3, "#(9, 5)"), everywhere(Nodes, "#(Jar new with: 2, Jar new size)")),
    do(B, ["Jar >> mine => 1"]),
    do(A, [Build("*"), "Cluster deploy unwrap"]),
    ?assertEqual("#(14, 1, false)", show(B, "#(Jar new with: 2, Jar new mine, Jar new respondsTo: #size)")),
    do(A, ["most := 3. Object classBuilder name: #Cap; classMethods: #{#most => [:self | most]}; register"]),
    mentions(A, "Cluster deploy error message", ["changed no node", "Cap class>>most cannot be made from source"]),
    do(A, ["Cap removeFromSystem", "Jar removeFromSystem", "Cluster deploy unwrap"]).

an_old_version_is_no_conflict(#{a := A, b := B, c := C} = Nodes) ->
    do(A, ["Object subclass: Dial\n  class at => 0", "Cluster deploy unwrap"]),
    do(A, [["Dial class >> at => ", integer_to_list(N)] || N <- lists:seq(1, 5)]),
    do(B, ["Dial class >> at => 2"]),
    do(C, ["Dial class >> at => 6"]),
    mentions(A, "Cluster deploy error message", ["no node.\n  c@127.0.0.1: conflict"]),
    do(C, [":undo"]),
    do(A, ["Cluster deploy unwrap"]),
    ?assertEqual(["5", "5", "5"], everywhere(Nodes, "Dial at")).

%% A suspended change queue holds its node back from preparing.
a_node_lost_before_the_decision_changes_none(#{a := A, epmd := Epmd} = Nodes) ->
    #{peer := Peer} = D = joined(A, Epmd),
    do(A, ["Till class >> price => 3"]),
    ok = peer:call(Peer, sys, suspend, [beamtalk_change_queue]),
    Deploy = begin_deploy(A),
    await(fun() -> of_queue(D, message_queue_len) > 0 end),
    beamtalk_test_nodes:signal(D, "KILL"),
    ?assertEqual("The deploy changed no node.\n  d@127.0.0.1: the connection to it was lost", outcome(Deploy)),
    ?assertEqual(["3", "1", "1"], everywhere(Nodes, "Till price")),
    mentions(A, "(Cluster deployTo: #(b, #'d@127.0.0.1')) error message", ["d@127.0.0.1: it cannot be reached"]).

%% A suspended registry lets its node prepare, and holds it back from committing.
a_node_lost_halfway_is_named_and_catches_up(#{a := A, b := B, epmd := Epmd}) ->
    #{peer := Peer} = D = joined(A, Epmd),
    do(A, ["Cluster deploy unwrap", "Till class >> price => 4"]),
    ?assertEqual("#(3, #kg, 3)", show(D, "#(Till price, Scale unit, Bin spawn size)")),
    ok = peer:call(Peer, sys, suspend, [beamtalk_class_registry]),
    Deploy = begin_deploy(A),
    await(fun() -> show(B, "Till price") =:= "4" end),
    beamtalk_test_nodes:signal(D, "KILL"),
    ?assertEqual(
        "The deploy is in effect, but these nodes may lack it.\n  d@127.0.0.1: the connection to it was lost",
        outcome(Deploy)
    ).

%% While `b' is held back, the others have agreed and wait for the decision.
a_node_lost_after_it_agreed_is_named(#{a := A, b := #{peer := Peer}, epmd := Epmd} = Nodes) ->
    D = joined(A, Epmd),
    do(A, ["Till class >> price => 5"]),
    ok = peer:call(Peer, sys, suspend, [beamtalk_change_queue]),
    Deploy = begin_deploy(A),
    await(fun() -> has_agreed(D) end),
    %% Its vote has arrived once a later message has.
    do(D, ["(Cluster connect: #'a@127.0.0.1') unwrap run: [nil]"]),
    beamtalk_test_nodes:signal(D, "KILL"),
    ok = peer:call(Peer, sys, resume, [beamtalk_change_queue]),
    ?assertMatch("The deploy is in effect, but these nodes may lack it.\n  d@127.0.0.1: " ++ _, outcome(Deploy)),
    ?assertEqual(["5", "5", "5"], everywhere(Nodes, "Till price")).

a_lost_deployer_leaves_the_others_free(#{a := A, b := #{peer := Peer}, c := C, epmd := Epmd} = Nodes) ->
    D = joined(A, Epmd),
    do(A, ["Cluster deploy unwrap"]),
    do(D, ["Till class >> price => 6"]),
    ok = peer:call(Peer, sys, suspend, [beamtalk_change_queue]),
    Deploy = begin_deploy(D),
    await(fun() -> has_agreed(A) andalso has_agreed(C) end),
    beamtalk_test_nodes:signal(D, "KILL"),
    _ = outcome(Deploy),
    ok = peer:call(Peer, sys, resume, [beamtalk_change_queue]),
    ?assertEqual(["5", "5", "5"], everywhere(Nodes, "Till price")),
    do(A, ["Till class >> price => 7", "(Cluster deployTo: #(b, c)) unwrap"]),
    ?assertEqual(["7", "7", "7"], everywhere(Nodes, "Till price")).

has_agreed(Node) ->
    of_queue(Node, current_function) =:= {beamtalk_deploy_party, consult, 2} andalso of_queue(Node, status) =:= waiting.

of_queue(#{peer := Peer}, Item) ->
    Queue = peer:call(Peer, erlang, whereis, [beamtalk_change_queue]),
    {Item, Value} = peer:call(Peer, erlang, process_info, [Queue, Item]),
    Value.

joined(A, Epmd) ->
    D = beamtalk_test_nodes:start(d, Epmd),
    do(A, ["(Cluster connect: #'d@127.0.0.1') unwrap"]),
    D.

begin_deploy(Node) -> element(2, spawn_monitor(fun() -> exit(show(Node, "Cluster deploy error message")) end)).

outcome(Monitor) -> receive {'DOWN', Monitor, process, _, Text} -> Text end.

a_prompt_tells_of_a_node_that_differs(#{epmd := #{env := Env}}) ->
    Input =
        "Cluster connect: #'b@127.0.0.1'\n:nodes\nErlang application get_env: #kernel with: #inet_dist_use_interface\n",
    beamtalk_test_package:with_files([], fun(Folder) ->
        beamtalk_test_package:says(["repl", "--name", "e@127.0.0.1", "--cookie", "secret"], Folder, #{input => Input, env => Env}, #{
            out_has => ["e@127.0.0.1 (this node)\n", "\nb@127.0.0.1\n", "127, 0, 0, 1"],
            err_has => ["b@127.0.0.1 has connected, and ", " methods differ"]
        }),
        beamtalk_test_package:says(
            ["repl", "--name", "b@127.0.0.1"], Folder, #{env => Env}, #{status => 1, err_has => ["Another node"]}
        )
    end).
