%% @doc What the type checker costs: in a build, at ten times the size, and after a patch.
-module(bench_types).

-export([run/0]).

%% Each class has 50 lines.
-define(BUILT_CLASSES, 100).
-define(CHECKED_CLASSES, 200).
-define(LIVE_CLASSES, 500).

-spec run() -> [bench_runner:figure()].
run() ->
    [
        figure("a build with the checker, against one without", build(), "times", 1.25),
        figure(
            "checking 100,000 lines, against 10,000",
            check(10 * ?CHECKED_CLASSES) / check(?CHECKED_CLASSES),
            "times",
            11
        ),
        figure("the re-check after a patch, among 500 classes", recheck(), "floors", 20)
    ].

build() ->
    with_files(?BUILT_CLASSES, fun(Root) ->
        Build =
            fun(Types) ->
                fun() -> {ok, #{diagnostics := []}} = beamtalk_project:build(Root, #{force => true, types => Types}) end
            end,
        {With, Without} = lists:unzip([{time(Build(true)), time(Build(false))} || _ <- [1, 2]]),
        lists:min(With) / lists:min(Without)
    end).

check(Count) ->
    with_files(Count, fun(Root) ->
        beamtalk_project:with_checker(Root, #{mode => check}, fun(Checker, Files) ->
            lists:min([time(fun() -> [] = lists:append(beamtalk_types:findings(Checker, Files)) end) || _ <- [1, 2]])
        end)
    end).

%% Each patch changes what `label' answers, so its senders gain a finding or lose it.
recheck() ->
    bench_live:with_package(classes(?LIVE_CLASSES), fun(_Folder) ->
        Rounds = [
            begin
                Watch = beamtalk_recheck:watch(),
                bench_live:eval(["Account250 >> label => ", element(1 + Round rem 2, {"\"text\"", "7"})]),
                {Time, #{affected := Affected}} = timer:tc(fun() -> beamtalk_recheck:news(Watch) end),
                Affected = 2 * (Round rem 2),
                Time / time(fun bench_live:floor/0)
            end
         || Round <- lists:seq(1, 41)
        ],
        lists:nth(21, lists:sort(Rounds))
    end).

with_files(Count, Measure) ->
    beamtalk_build_files:with_temporary(fun(Root) ->
        Manifest = {"beamtalk.toml", "[package]\nname = \"bench\"\nversion = \"0.1.0\"\n"},
        Files = [Manifest | [{"src/" ++ Class ++ ".bt", Source} || {Class, Source} <- classes(Count)]],
        [beamtalk_build_files:write(filename:join(Root, File), Text) || {File, Text} <- Files],
        Measure(Root)
    end).

classes(Count) -> [{name(Number), class(name(Number), name(max(Number - 1, 1)))} || Number <- lists:seq(1, Count)].

name(Number) -> "Account" ++ integer_to_list(Number).

%% Half annotated. Every class has the same selectors, and infers some types from the class before it.
class(Name, Other) ->
    ["Actor subclass: ", Name, "
  state: total = 0
  state: entries = #()
  state: owner :: String | Nil = nil

  label => \"account\"

  heading => self label uppercase

  neighbour: other :: ", Other, " => other label words

  deposit: amount :: Integer -> Number =>
    amount < 0 ifTrue: [self error: \"negative\"]
    self.entries := self.entries add: amount
    self.total := self.total + amount

  greeting -> String =>
    self.owner isNil ifTrue: [^\"nobody\"]
    \"Dear {self.owner capitalize}\"

  largest =>
    best := nil
    self.entries do: [:each |
      (best isNil or: [each > best]) ifTrue: [best := each]
    ]
    best

  lengths: words :: List(String) -> List(Integer) =>
    long := words select: [:word | word size > 2]
    long collect: [:word | word trim size]

  tally: words =>
    words inject: #{} into: [:counts :word |
      counts at: word put: (counts at: word ifAbsent: [0]) + 1
    ]

  kind: mode :: #open | #closed -> Integer =>
    mode match: [
      #open -> 1
      #closed -> 0
    ]

  report: other :: ", Other, " =>
    lines := other lengths: #(\"one\", \"three\")
    sum := lines inject: 0 into: [:all :each | all + each]
    other deposit: sum + (other kind: #open)
    [other greeting size]
      on: Error
      do: [:problem | problem message size]

"].

time(Job) -> element(1, timer:tc(Job)).

figure(Name, Value, Unit, Target) -> #{name => Name, value => Value, unit => Unit, target => Target}.
