%% @doc References, blocks and the Cluster objects, on three real nodes. Most inputs run on `a', where `b' and `c' name
%% the others. With BEAMTALK_OTHER_ERL and BEAMTALK_OTHER_LIBRARIES, `b' is of that OTP release and that build.
-module(beamtalk_cluster_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_nodes, [eval/2, show/2, await/1, signal/2]).

-define(TIME_LIMIT_S, 300).
-define(STATE, "test/language/state").
-define(MATRIX, "test/conformance/threading").
-define(ERROR_KIND(Source), ["[", Source, "] on: Exception do: [:e | e kind]"]).
-define(RELAY,
    "Actor subclass: Relay\n"
    "  state: kept = nil\n"
    "  state: label = nil\n"
    "  classState: colour = #none\n"
    "  class colour: c => self.colour := c\n"
    "  class reader => [self.colour]\n"
    "  class readOn: node => node run: [self.colour]\n"
    "  initialize => self.label := #fixed\n"
    "  labeller => [self.label]\n"
    "  counter => n := 0. [n := n + 1]\n"
    "  run: block => block value\n"
    "  keep: x => self.kept := x\n"
    "  kept => self.kept\n"
    "  runKept => self.kept value\n"
    "  call: other back: me => other echo: me\n"
    "  echo: me => me kept\n"
    "  class heapLimit => 16 * 1024 * 1024\n"
    "  deep => self.kept := #(nil). 1 + self deep\n"
    "  fail => 1 / 0\n"
    "  failAt: other => other fail. nil\n"
    "  where => Cluster here name\n"
).

cluster_test_() ->
    Tests = [
        fun references_work_from_any_node/1,
        fun names_belong_to_their_node/1,
        fun errors_have_the_frames_of_both_nodes/1,
        fun blocks_run_anywhere/1,
        fun blocks_go_home/1,
        fun code_goes_to_a_node_once/1,
        fun a_variable_lives_while_another_node_has_its_block/1,
        fun classes_do_not_travel/1,
        fun handles_reach_their_owner_or_raise/1,
        fun names_and_groups_span_the_cluster/1,
        fun work_is_spread/1,
        fun the_state_rules_hold_with_the_callee_on_another_node/1,
        fun the_threading_matrix_holds_with_the_callee_on_another_node/1,
        fun a_pause_on_another_node_has_its_callers_and_their_time/1,
        fun a_frozen_node_is_no_wait/1,
        fun a_lost_node_is_an_error/1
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
    [A, B, C] = Nodes = beamtalk_test_nodes:start_all([a, {b, maps:from_list(Other)}, c], Epmd),
    [{ok, _} = eval(Node, ?RELAY) || Node <- Nodes],
    {ok, _} = eval(A, "b := (Cluster connect: #'b@127.0.0.1') unwrap. c := (Cluster connect: #'c@127.0.0.1') unwrap"),
    #{epmd => Epmd, a => A, b => B, c => C}.

stop(#{epmd := Epmd} = All) ->
    lists:foreach(fun beamtalk_test_nodes:stop/1, maps:values(maps:with([a, b, c], All))),
    beamtalk_test_nodes:stop_epmd(Epmd).

shows(Node, Cases) -> [?assertEqual({Source, Expected}, {Source, show(Node, Source)}) || {Source, Expected} <- Cases].

mentions(Node, Source, Parts) ->
    Text = show(Node, Source),
    [?assertEqual({Text, Part, true}, {Text, Part, string:find(Text, Part) =/= nomatch}) || Part <- Parts].

references_work_from_any_node(#{a := A}) ->
    shows(A, [
        {"Cluster nodes", "#(ClusterNode(b@127.0.0.1), ClusterNode(c@127.0.0.1))"},
        {
            "r := Relay spawnWith: #{#kept => 7} on: b. #(r kept, r isAlive, (Cluster nodeOf: r) == b)",
            "#(7, true, true)"
        },
        {"r keep: 8! r kept", "8"},
        {
            "r fieldAt: #kept put: [9]. #(r fieldNames sort, (r fieldAt: #kept) value, r registeredName)",
            "#(#(#kept, #label), 9, nil)"
        },
        {"(Actor fromPid: r pid) == r", "true"},
        {?ERROR_KIND("Server fromPid: r pid"), "#wrong_class"},
        {?ERROR_KIND("here := Relay spawn. here call: r back: here"), "#deadlock_detected"},
        {"seen := Relay spawn. r onExit: [:why | seen keep: why]. #(r stop, r isAlive)", "#(#ok, false)"},
        {?ERROR_KIND("r kept"), "#actor_dead"},
        {?ERROR_KIND("b run: [Timer sleep: 60000] timeout: 20"), "#timeout"},
        {"(Cluster connect: #'nobody@127.0.0.1') error kind", "#node_down"}
    ]),
    await(fun() -> show(A, "seen kept") =:= "#normal" end),
    mentions(A, "Relay spawnOn: b", ["Actor(Relay, 0.", " on b@127.0.0.1)"]).

names_belong_to_their_node(#{a := A}) ->
    shows(A, [
        {"Relay spawnAs: #desk. b run: [(Relay spawnOn: Cluster here) registerAs: #desk]. desk := (Relay named: #desk) unwrap. b run: [desk where]", "#a@127.0.0.1"},
        {"far := b run: [(Relay named: #desk) unwrap]. far keep: [1]! #(far where, far runKept)", "#(#b@127.0.0.1, 1)"},
        {"far", "Actor(Relay, registered, desk on b@127.0.0.1)"},
        {"(b run: [desk]) == desk", "true"},
        {["far stop. ", ?ERROR_KIND("far where")], "#no_such_process"}
    ]).

errors_have_the_frames_of_both_nodes(#{a := A}) ->
    mentions(A, "Relay spawn failAt: (Relay spawnOn: b)", ["Relay>>fail (", ") on b@127.0.0.1\n", "Relay>>failAt: ("]),
    mentions(A, "((Relay spawnOn: b) withTimeout: 60000) deep", ["Runaway recursion in Relay>>deep"]).

blocks_run_anywhere(#{a := A}) ->
    {ok, _} = eval(A, "Relay >> adder: n => [:x | x + n]"),
    {ok, _} = eval(A, "Relay >> where => #patched"),
    shows(A, [
        {"k := 5. blocks := #{#one => #([k + 1])}. b run: [((blocks at: #one) first) value]", "6"},
        {"add := Relay spawn adder: 2. b run: [c run: [add value: 1]]", "3"},
        {"b run: [#(k, Cluster here name)]", "#(5, #b@127.0.0.1)"},
        {"bump := [k := k + 1]. b run: [#(k, bump value, k, Cluster here name)]", "#(5, 6, 6, #b@127.0.0.1)"},
        {"((b run: [[:x | [x * 2]]]) value: 4) value", "8"},
        {"(b run: [add]) == add", "true"},
        {"b run: [Relay spawn where]", "#b@127.0.0.1"},
        {"wide := [:p :q :s :t :u :v :w | p + w]. b run: [wide valueWithArguments: #(1, 2, 3, 4, 5, 6, 7)]", "8"},
        {"bytes := Binary serialize: wide. nil", "nil"},
        {"c run: [(Binary deserialize: bytes) valueWithArguments: (1 to: 7) asList]", "8"},
        {"fact := [:n | n < 2 ifTrue: [1] ifFalse: [n * (fact value: n - 1)]]. (Cluster runOnAll: [fact value: 5]) values collect: [:x | x unwrap]", "#(120, 120, 120)"},
        {"odd := (Stream from: 1) select: [:n | n isOdd]. c run: [odd take: 2]", "#(1, 3)"},
        {"Relay colour: #red. reader := Relay reader. #(b run: reader, Relay readOn: b)", "#(#red, #red)"}
    ]),
    Carried = "bytes := Erlang erlang term_to_binary: [42]. c run: [(Erlang erlang binary_to_term: bytes) value]",
    mentions(A, Carried, ["The code of this block is no longer loaded"]).

blocks_go_home(#{a := A}) ->
    {ok, _} = eval(A, "Relay >> find: node => node run: [self.kept := 1. ^#early]. #late"),
    shows(A, [
        {"total := 0. r := Relay spawnOn: b. r run: [total := total + 1]. b run: [c run: [total := total + 10]]. total", "11"},
        {"me := Relay spawn. #(me find: b, me kept)", "#(#early, 1)"},
        {"r keep: [total := total + 1]. r runKept. total", "12"},
        {"((Cluster runOnAll: [r kept value]) at: b name) isError", "true"},
        {"label := me labeller. me run: [Timer sleep: 1]! me stop. b run: label", "#fixed"}
    ]).

code_goes_to_a_node_once(#{a := #{peer := Peer} = A, b := #{node := B}}) ->
    {ok, Block} = eval(A, "once := [6 * 7]"),
    Parcels = fun() -> map_size(element(4, peer:call(Peer, beamtalk_wire, pack, [Block, B]))) end,
    ?assertEqual(1, Parcels()),
    shows(A, [{"b run: once", "42"}]),
    await(fun() -> Parcels() =:= 0 end),
    shows(A, [{"b run: once", "42"}]).

a_variable_lives_while_another_node_has_its_block(#{a := #{peer := Peer} = A} = Nodes) ->
    {ok, _} = eval(A, "Relay >> lendTo: other => other keep: self counter. nil"),
    {ok, _} = eval(A, "Relay >> tick: other => other runKept"),
    {ok, _} = eval(A, "owner := Relay spawn. holder := Relay spawnOn: b. owner lendTo: holder"),
    Collect = fun() ->
        [
            {ok, _} = eval(map_get(Name, Nodes), "Erlang erlang processes do: [:p | Erlang erlang garbage_collect: p]")
         || Name <- [a, b]
        ]
    end,
    [begin Collect(), shows(A, [{"owner tick: holder", Count}]) end || Count <- ["1", "2", "3"]],
    Loans = fun() -> length(peer:call(Peer, ets, match, [beamtalk_remote_hold, {{loan, '_'}, '_', '_'}])) end,
    Before = Loans(),
    {ok, _} = eval(A, "holder stop"),
    await(fun() -> Collect(), Loans() < Before end).

classes_do_not_travel(#{a := A, b := B}) ->
    {ok, _} = eval(A, "Value subclass: Spot\n  field: x = 1"),
    {ok, _} = eval(B, "Error subclass: Faraway"),
    {ok, _} = eval(B, "Relay >> complain => Faraway new signal: \"far\""),
    {ok, _} = eval(A, "spot := Spot new"),
    mentions(A, "b run: [spot x]", ["Class 'Spot' not found on b@127.0.0.1"]),
    mentions(A, "b run: [spot printString]", ["Class 'Spot' not found on b@127.0.0.1"]),
    shows(A, [{"b run: [#(spot) printString]", "#(Spot(x: 1))"}]),
    {ok, _} = eval(B, "Value subclass: Spot\n  field: x = 1\n  field: y = 2"),
    shows(A, [
        {"b run: [spot y]", "2"},
        {"r := Relay spawnOn: b. [r complain] on: Error do: [:e | caught := e. e message]", "far"},
        {"e := [r complain] on: Exception do: [:e | e]. b run: [e class name]", "#Faraway"}
    ]).

handles_reach_their_owner_or_raise(#{a := A, b := B}) ->
    [{ok, _} = eval(Node, "DynamicSupervisor(Relay) subclass: Pool\n  class childClass => Relay") || Node <- [A, B]],
    shows(A, [
        {"b run: [Ets new: #stock type: #set. AtomicCounter new: #hits]. t := Ets new: #stock type: #set. b run: [t at: 1 put: [2]]. (t at: 1) value", "2"},
        {"hits := AtomicCounter new: #hits. b run: [hits increment]. #(hits value, b run: [(AtomicCounter named: #hits) value])", "#(1, 0)"},
        {
            "timer := Timer after: 60000 do: [nil]. #(b run: [timer isActive], b run: [timer cancel], timer isActive)",
            "#(true, true, false)"
        },
        {
            "over := b run: [Timer after: 0 do: [nil]]. b run: [Timer sleep: 20]. #(over cancel, over isActive)",
            "#(false, false)"
        },
        {["news := Announcer new. ", ?ERROR_KIND("b run: [news announce: ClassLoaded new]")], "#wrong_node"},
        {["dice := Random new. ", ?ERROR_KIND("b run: [dice next]")], "#wrong_node"},
        {"pool := (b run: [Pool supervise]) unwrap. (pool startChild: #{#kept => [5]}) unwrap runKept", "5"},
        {"slow := (Relay spawnOn: c) withTimeout: 60000. b run: [slow where]", "#c@127.0.0.1"}
    ]).

names_and_groups_span_the_cluster(#{a := A}) ->
    shows(A, [
        {"first := Relay spawnOn: b. (Cluster register: first as: #boss) isOk", "true"},
        {"(Cluster register: Relay spawn as: #boss) error kind", "#name_registered"},
        {"boss := (c run: [Cluster named: #boss]) unwrap. boss where", "#b@127.0.0.1"},
        {"first stop. Cluster register: (Relay spawnOn: c) as: #boss. boss where", "#c@127.0.0.1"},
        {
            "Cluster unregister: #boss. #(boss isAlive, (Cluster named: #boss) error kind)",
            "#(false, #name_not_registered)"
        },
        {"g := Cluster group: #cooks. one := Relay spawnOn: b. g join: one; join: one; join: (Relay spawnOn: c). c run: [g members collect: [:m | m where]]", "#(#b@127.0.0.1, #c@127.0.0.1)"},
        {"g leave: one. g members size", "1"}
    ]).

work_is_spread(#{a := A}) ->
    shows(A, [
        {"(Cluster collect: (1 to: 500) with: [:n | n * n]) == ((1 to: 500) asList collect: [:n | n * n])", "true"},
        {"(Cluster runOnAll: [Cluster here name]) at: #'c@127.0.0.1'", "Result ok: #c@127.0.0.1"},
        {"[Cluster collect: #(1, 2, 3) with: [:n | n > 1 ifTrue: [Error new signal: n printString]]] on: Error do: [:e | e message]", "2"}
    ]).

%% The cases that hand a block to a Depot, with that actor on `b'. Those of the class side stay on this node.
the_state_rules_hold_with_the_callee_on_another_node(#{a := A, b := #{peer := B}}) ->
    {ok, _} = peer:call(B, beamtalk, load, [filename:absname(?STATE "/fixtures/depot.bt")], infinity),
    [
        passes(
            A,
            filename:join(?STATE, Name),
            binary:replace(Text, <<"Depot spawn">>, <<"(Depot spawnOn: #'b@127.0.0.1')">>, [global])
        )
     || Name <- ["rules.btscript", "blocks.btscript"], {ok, Text} <- [file:read_file(filename:join(?STATE, Name))]
    ].

%% Every case whose block goes to the helper, which hands it on to `b', and a seeded sample of the others, whose
%% subject is there.
the_threading_matrix_holds_with_the_callee_on_another_node(#{a := #{peer := Peer} = A, b := #{peer := B}}) ->
    Load =
        fun(On, Name) ->
            {ok, _} = peer:call(
                On, beamtalk, load, [filename:absname([?MATRIX "/fixtures/threading_", Name, ".bt"])], infinity
            )
        end,
    [Load(On, Name) || On <- [Peer, B], Name <- ["helper", "actor_field"]],
    [Load(Peer, Name) || Name <- ["class_field"]],
    {ok, _} = eval(A, "ThreadingHelper >> twice: block => (Cluster nodes first) run: [block value. block value]"),
    {ok, _} = eval(A, "ThreadingHelper >> each: items run: block => (Cluster nodes first) run: [items do: block. 0]"),
    Cases = fun(Name) ->
        {ok, Text} = file:read_file(filename:join(?MATRIX, Name)),
        binary:split(Text, <<"\n\n">>, [global])
    end,
    Having =
        fun(Pattern, All) ->
            [Case || Case <- All, re:run(Case, Pattern) =/= nomatch, binary:match(Case, <<"@load">>) =:= nomatch]
        end,
    Actors = Cases("actor.btscript"),
    Lent = Having(
        "ThreadingActorField|ThreadingClassField", Having("ToValue|Helper", Actors ++ Cases("class.btscript"))
    ) ++
        Having("twice:|each: .* run:", Cases("top.btscript")),
    _ = rand:seed(exsss, 18),
    Sample = [
        binary:replace(Case, <<"ThreadingActorField spawn">>, <<"ThreadingActorField spawnOn: #'b@127.0.0.1'">>)
     || Case <- Having("ThreadingActorField spawn", Actors), rand:uniform(3) =:= 1
    ],
    ?assert(length(Lent) > 2 andalso length(Sample) > 5),
    passes(A, filename:join(?MATRIX, "sample.btscript"), iolist_to_binary(lists:join("\n\n", Lent ++ Sample))).

passes(#{peer := Peer}, File, Text) ->
    Script = [beamtalk_script:parse(Text), filename:absname(File), #{warnings => hide}],
    Result = peer:call(Peer, beamtalk_script_run, parsed, Script, infinity),
    ?assertMatch(#{failures := [], passed := Count} when Count > 20, Result).

a_pause_on_another_node_has_its_callers_and_their_time(#{a := A, b := B}) ->
    {ok, _} = eval(B, "Debugger break: Relay selector: #where"),
    {ok, _} = eval(A, "Relay >> ask: other => self.kept := (other withTimeout: 1000) where"),
    {ok, _} = eval(A, "asker := Relay spawn. asker ask: (Relay spawnOn: b)!"),
    await(fun() -> show(B, "Debugger paused size") =:= "1" end),
    shows(B, [
        {"s := Debugger paused first. s frames collect: [:f | f selector]", "#(#where, #ask:)"},
        {"Timer sleep: 1200. Debugger clear. s resume. nil", "nil"}
    ]),
    shows(A, [{"asker kept", "#b@127.0.0.1"}]).

a_frozen_node_is_no_wait(#{a := A, c := C}) ->
    {ok, _} = eval(A, "cold := Relay spawnOn: c"),
    signal(C, "STOP"),
    try
        Asks = "#([cold isAlive], [cold stop], [cold kill], [(cold withTimeout: 50) kept], [Cluster nodes size], "
            "[(Cluster register: Relay spawn as: #late) error kind])",
        shows(A, [{
            [
                "(Parallel all: ",
                Asks,
                ") collect: [:each | each isOk ifTrue: [each unwrap] ifFalse: [each error kind]]"
            ],
            "#(false, #actor_dead, #timeout, #timeout, 2, #timeout)"
        }])
    after
        signal(C, "CONT")
    end.

a_lost_node_is_an_error(#{a := A}) ->
    {ok, _} =
        eval(A, "gone := Relay spawnOn: c. log := Relay spawnWith: #{#kept => #()}. left := c run: [[:x | x + 1]]"),
    {ok, _} =
        eval(A, "exits := Relay spawn. gone onExit: [:why | exits keep: why]. c onDown: [:node | log keep: node name]"),
    Doomed = "[:n | Timer sleep: 2. Cluster here == c ifTrue: [Erlang erlang halt]. n]",
    shows(A, [
        {["(Cluster collect: (1 to: 200) with: ", Doomed, ") == (1 to: 200) asList"], "true"},
        {"#(c isConnected, gone isAlive, left value: 1)", "#(false, false, 2)"},
        {?ERROR_KIND("gone kept"), "#node_down"},
        {?ERROR_KIND("gone stop"), "#node_down"},
        {?ERROR_KIND("gone kill"), "#node_down"},
        {?ERROR_KIND("Relay spawnOn: c"), "#node_down"},
        {?ERROR_KIND("b run: [Erlang erlang disconnect_node: #'a@127.0.0.1'. Timer sleep: 60000]"), "#node_down"}
    ]),
    await(fun() -> show(A, "#(exits kept, log kept)") =:= "#(#noconnection, #c@127.0.0.1)" end).
