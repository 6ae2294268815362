%% @doc Whatever asks for too much costs one process, or one error. Each VM here has a low limit, which is reached
%% quickly.
-module(beamtalk_runaway_tests).

-include_lib("eunit/include/eunit.hrl").

-define(CLASSES, [
    "Object subclass: Sums\n  classState: calls = 0\n  class fact: n => n * (self fact: n - 1)\n"
    "  class counted: n =>\n    self.calls := self.calls + 1\n    n * (self counted: n - 1)\n"
    "  class bump => self.calls := self.calls + 1",
    "Actor subclass: Deep\n  size => 1 + self size\n  ping => #pong\n"
    "  hoard =>\n    all := #()\n    [true] whileTrue: [all := all addFirst: 1]\n"
    "  spread => (Parallel all: #([Sums fact: 1], [7])) collect: [:each | each isOk]\n"
    "  later => Timer after: 0 do: [Sums fact: 1]\n  count: n => (1 to: n) asList size",
    "Deep subclass: Roomy\n  class heapLimit => #infinity",
    "Deep subclass: Cramped\n  class heapLimit => 16 * 1024 * 1024",
    "Deep subclass: Absurd\n  class heapLimit => 12",
    "TestCase subclass: DeepTest\n  testForever => Sums fact: 1\n  testLater => self assert: true",
    "Announcement subclass: Alarm",
    "Actor subclass: Relay\n  state: next = nil\n  link: actor => self.next := actor\n  pass => self.next pass\n"
    "  fail: n =>\n    n =:= 0 ifTrue: [self error: \"at the far end\"]\n    (Relay spawn fail: n - 1) + 1"
]).

limits_test_() ->
    Tests = [
        fun the_session_keeps_its_variables/1,
        fun the_caller_of_an_actor_is_told/1,
        fun a_class_keeps_its_variables/1,
        fun helpers_do_not_take_their_owner_along/1,
        fun a_test_fails_with_the_cause/1,
        fun a_class_sets_its_own_limit/1,
        fun a_kill_is_no_runaway/1,
        fun huge_requests_are_refused/1,
        fun huge_values_are_cut_short/1,
        fun long_chains_of_actors_report_their_errors/1,
        fun symbols_are_refused_near_the_end/1
    ],
    Instantiate = fun(Peer) ->
        [
            {atom_to_list(element(2, erlang:fun_info(Test, name))), {timeout, 120, fun() -> Test(Peer) end}}
         || Test <- Tests
        ]
    end,
    {timeout, 600, {setup, fun start/0, fun peer:stop/1, Instantiate}}.

start() ->
    Path = [filename:absname(Each) || Each <- code:get_path(), not lists:prefix(code:root_dir(), Each), Each =/= "."],
    Flags = ["+t", "65536", "-beamtalk_runtime", "heap_limit", "67108864", "-kernel", "logger_level", "none"],
    {ok, Peer, _} = peer:start(#{connection => standard_io, shutdown => halt, args => Flags ++ ["-pa" | Path]}),
    {ok, _} = peer:call(Peer, application, ensure_all_started, [beamtalk], infinity),
    _ = [{ok, _} = peer:call(Peer, beamtalk, eval, [Class], infinity) || Class <- ?CLASSES],
    Peer.

eval(Peer, Source) ->
    {ok, Value} = peer:call(Peer, beamtalk, eval, [Source], infinity),
    Value.

fails(Peer, Source, Expected) ->
    {error, Error} = peer:call(Peer, beamtalk, eval, [Source], infinity),
    has(beamtalk_exception:format(Error), Expected).

has(Text, Expected) -> ?assertMatch({_, <<_/binary>>}, {Text, string:find(Text, Expected)}).

the_session_keeps_its_variables(Peer) ->
    eval(Peer, "kept := 5"),
    fails(Peer, "Sums fact: 5", "Runaway recursion in Sums class>>fact: ended the process at its heap limit of 64 MiB"),
    ?assertEqual(5, eval(Peer, "kept")).

the_caller_of_an_actor_is_told(Peer) ->
    fails(Peer, "Deep spawn size", "Runaway recursion in Deep>>size"),
    fails(Peer, "Deep spawn hoard", "Out of memory"),
    ?assertEqual(resource_error, eval(Peer, "[Deep spawn size] on: Error do: [:e | e kind]")).

a_class_keeps_its_variables(Peer) ->
    ?assertEqual(1, eval(Peer, "Sums bump")),
    fails(Peer, "Sums counted: 1", "Runaway recursion in Sums class>>counted:"),
    ?assertEqual(2, eval(Peer, "Sums bump")).

helpers_do_not_take_their_owner_along(Peer) ->
    ?assertEqual([false, true], eval(Peer, "owner := Deep spawn. (owner withTimeout: 60000) spread")),
    eval(Peer, "timer := owner later. [Erlang erlang is_process_alive: (Erlang maps get: #pid from: timer)] whileTrue: [Timer sleep: 10]"),
    ?assertEqual(pong, eval(Peer, "owner ping")),
    Handle = "bell := Announcer new. bell when: Alarm do: [:e | Sums fact: 1]. bell announceAndWait: Alarm new timeout: 60000. 1",
    ?assertEqual(1, eval(Peer, Handle)).

a_test_fails_with_the_cause(Peer) ->
    [{_, _, {failed, #{message := Message}}}, {_, testLater, passed}] =
        peer:call(Peer, beamtalk_test_runner, run_tests, ['DeepTest', [testForever, testLater]], infinity),
    has(Message, "Runaway recursion in Sums class>>fact:").

a_class_sets_its_own_limit(Peer) ->
    ?assertEqual(
        4500000, eval(Peer, "roomy := Roomy spawn. n := (roomy withTimeout: 60000) count: 4500000. roomy stop. n")
    ),
    fails(Peer, "Deep spawn count: 4500000", "heap limit of 64 MiB"),
    fails(Peer, "Cramped spawn size", "heap limit of 16 MiB"),
    fails(Peer, "Absurd spawn", "8388608 bytes or more").

a_kill_is_no_runaway(Peer) ->
    eval(Peer, "Deep >> end => self kill"),
    fails(Peer, "Deep spawn end", "Use isAlive").

huge_requests_are_refused(Peer) ->
    Requests = [
        "\"x\" repeat: 100000000000",
        "\"x\" padLeft: 100000000000",
        "\"x\" padRight: 100000000000 with: \"ab\"",
        "(1 to: 100000000000) asList",
        "(1 to: 100000000000) asArray",
        "(1 to: 100000000000) collect: [:i | i]",
        "big := \"x\" repeat: 100000. big replaceAll: \"x\" with: big",
        "big := \"x\" repeat: 100000. ((1 to: 100000) asList collect: [:i | big]) join",
        "text := \"x\". [true] whileTrue: [text := text ++ text]",
        "text := \"x\". [true] whileTrue: [text := \"{text}{text}\"]"
    ],
    lists:foreach(fun(Request) -> fails(Peer, Request, "larger than the heap limit") end, Requests),
    lists:foreach(
        fun(Request) -> fails(Peer, Request, "system limit") end, ["10 ** 100000000000", "1 bitShift: 100000000000"]
    ).

huge_values_are_cut_short(Peer) ->
    Show = fun(Source) ->
        Engine = beamtalk_repl_engine:start(#{render => fun beamtalk_display:brief/1, confirm => fun(_) -> true end}),
        case beamtalk_repl_engine:submit(list_to_binary(Source), Engine) of
            {#{result := {ok, Text}}, _} -> Text;
            {#{result := {error, Error}}, _} -> beamtalk:format_error(Error)
        end
    end,
    Shared = "x := #(1). 1 to: 40 do: [:i | x := #(x, x)]. ",
    Sources = [
        "(1 to: 300000) asList",
        "(1 to: 30000) asSet",
        "\"x\" repeat: 1000000",
        "x := 1. 1 to: 40 do: [:i | x := #{1 => x, 2 => x}]. x",
        Shared ++ "x",
        Shared ++ "Object new error: x",
        Shared ++ "#{} at: x"
    ],
    lists:foreach(
        fun(Source) ->
            Text = peer:call(Peer, erlang, apply, [Show, [Source]], infinity),
            ?assert(byte_size(Text) < 50000),
            has(Text, "...")
        end,
        Sources
    ).

long_chains_of_actors_report_their_errors(Peer) ->
    {error, Error} = peer:call(Peer, beamtalk, eval, ["Relay spawn fail: 500"], infinity),
    has(beamtalk_exception:format(Error), "at the far end"),
    ?assert(length(beamtalk_exception:stack(Error)) =< 128),
    Ring =
        "first := Relay spawn. last := first. 4999 timesRepeat: [next := Relay spawn. last link: next. last := next]. ",
    ?assertEqual(deadlock_detected, eval(Peer, Ring ++ "last link: first. [first pass] on: Error do: [:e | e kind]")).

symbols_are_refused_near_the_end(Peer) ->
    fails(Peer, "1 to: 100000 do: [:i | \"symbol{i}\" asAtom]", "table of Symbols is nearly full"),
    ?assertEqual(symbol1, eval(Peer, "\"symbol1\" asAtom")),
    ?assertEqual(3, eval(Peer, "Sums class >> mended => 3\nSums mended")).
