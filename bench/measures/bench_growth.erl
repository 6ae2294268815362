%% @doc Whether a loop over one operation of the library takes time in proportion to its length. Ten times the steps
%% would take a hundred times as long if each cost as much as all that came before it.
-module(bench_growth).

-export([run/0]).

-define(SMALL, 20000).
-define(LARGE, 200000).
-define(ROUNDS, 3).
-define(TARGET, 25).

-spec run() -> [bench_runner:figure()].
run() -> [figure(Name, bench_live:eval(["[:n | ", Source, "]"])) || {Name, Source} <- texts() ++ collections()].

texts() ->
    [
        {[Name, " (", Alphabet, ")"], ["unit := \"", Unit, "\". text := unit repeat: (n div: 4). ", Source]}
     || {Name, Source} <- [
            {"String at: and size", "i := 1. [i <= text size] whileTrue: [text at: i. i := i + 1]"},
            {"String at:, backwards", "n to: 1 by: -1 do: [:i | text at: i]"},
            {"String at:, two in turn", "other := unit repeat: n. 1 to: n do: [:i | (text at: i) =:= (other at: i)]"},
            {"String first and drop:", "[text size > 0] whileTrue: [text first. text := text drop: 1]"},
            {"String drop: and take:", "1 to: n do: [:i | (text drop: i) take: 3]"},
            {"String indexOf: and drop:", "[text isEmpty] whileFalse: [text := text drop: (text indexOf: \",\")]"},
            {"String ++", "n timesRepeat: [text := text ++ unit]"},
            {"String ++ and size", "[text size < (n * 5)] whileTrue: [text := text ++ unit]"},
            {"String ++ and endsWith:", "n timesRepeat: [(text endsWith: \",\") ifTrue: [text := text ++ unit]]"},
            {"String ++, first, last and isBlank",
                "n timesRepeat: [(text isBlank or: [text first =:= text last]) ifFalse: [text := text ++ unit]]"},
            {"Regex at the start of what is left",
                "[text isEmpty] whileFalse: [text := text drop: (text firstMatch: \"^(\\w+|.)\") size]"},
            {"List add: in String do:", "all := #(). text do: [:each | all := all add: each]. all"},
            {"String interpolation", "1 to: n do: [:i | text := \"{text}{unit}{i}\"]"},
            {"ReadStream", "input := text readStream. [input atEnd] whileFalse: [input peek; next; upTo: $,]"},
            {"WriteStream", "out := WriteStream new. n timesRepeat: [out nextPutAll: unit; size]. out contents"}
        ],
        {Alphabet, Unit} <- [{"ASCII", "ab ,"}, {"accented", "aé ,"}]
    ].

collections() ->
    [
        {"Set add: and includes:", "set := Set new. 1 to: n do: [:i | set := set add: i * 7919. set includes: i]"},
        {"Set anyOne and remove:", "set := (1 to: n) asSet. [set isEmpty] whileFalse: [set := set remove: set anyOne]"},
        {"Set with a small one",
            "set := Set new. 1 to: n do: [:i | one := #(i) asSet. set := set union: one. "
            "set intersection: one. set difference: one]"},
        {"Array at: and at:put:", "all := (1 to: n) asArray. 1 to: n do: [:i | all := all at: i put: (all at: i) + 1]"},
        {"Array, a loop that stops early", "all := (1 to: n) asArray. n timesRepeat: [all anySatisfy: [:i | i > 2]]"},
        {"Dictionary at:put:", "all := #{}. 1 to: n do: [:i | all := all at: i put: all size]"},
        {"List add: to a local", "all := #(). 1 to: n do: [:i | i isOdd ifTrue: [all := all add: i]]. all"},
        {"List ++ in inject:into:", "(1 to: n) inject: #() into: [:all :i | all ++ #(i, i)]"},
        {"List at:ifAbsent:, near the start", "all := (1 to: n) asList. n timesRepeat: [all at: 2 ifAbsent: [0]]"},
        {"List includesAll:", "all := (1 to: n) asList. all includesAll: all"},
        {"Stream drop: and take:", "all := Stream from: 1. n timesRepeat: [all take: 1. all := all drop: 1]"},
        {"Bag add:", "bag := Bag new. 1 to: n do: [:i | bag := bag add: i]"},
        {"Queue enqueue:, size, peek and dequeue",
            "queue := Queue new. [queue size < n] whileTrue: [queue := queue enqueue: 1]. "
            "n timesRepeat: [queue peek. queue := queue dequeue at: 2]"},
        {"Stream of three stages", "(((Stream from: 1) select: [:i | i isOdd]) collect: [:i | i + 1]) take: n"},
        {"WriteStream of elements", "List streamContents: [:out | 1 to: n do: [:i | out nextPut: i]]"}
    ].

%% The small size runs ten times as often, since one run of it is too short to time.
figure(Name, Loop) ->
    Times = ?LARGE div ?SMALL,
    Rounds = [{cpu_time(Loop, ?SMALL, Times) / Times, cpu_time(Loop, ?LARGE, 1)} || _ <- lists:seq(1, ?ROUNDS)],
    [Small, Large] = [lists:min([element(Size, Round) || Round <- Rounds]) || Size <- [1, 2]],
    Step = io_lib:format("~ts: ~b ns for each", [Name, round(Large * 1000 / ?LARGE)]),
    #{name => Step, value => Large / Small, unit => "times", target => ?TARGET}.

%% In microseconds, and in fresh processes, so that each size pays for growing its own heap.
cpu_time(Loop, Size, Times) ->
    {Before, _} = statistics(runtime),
    lists:foreach(
        fun(_) ->
            {_, Monitor} = spawn_monitor(fun() -> Loop(Size) end),
            receive
                {'DOWN', Monitor, process, _, Reason} -> normal = Reason
            end
        end,
        lists:seq(1, Times)
    ),
    {After, _} = statistics(runtime),
    max(1, After - Before) * 1000.
