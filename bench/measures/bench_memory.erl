%% @doc Whether long loops, and methods that share their locals with blocks, run in constant memory.
-module(bench_memory).

-export([run/0]).

-define(PASSES, 10000000).
-define(CALLS, 1000000).
%% One word lost in each call would be four times this.
-define(MOST_MEGABYTES, 2).

-define(SOURCE, "Actor subclass: Treadmill
  state: n = 0
  classState: total = 0

  local: count =>
    x := 0
    1 to: count do: [:_i | x := x + 1]
    x

  interval: count =>
    x := 0
    (1 to: count) do: [:_i | x := x + 1]
    x

  slot: count =>
    self.n := 0
    [self.n < count] whileTrue: [self.n := self.n + 1]
    self.n

  protected: count =>
    self.n := 0
    count timesRepeat: [[self bump] on: Error do: [self.n := 0]]
    self.n

  stored: count =>
    self.n := 0
    body := [self.n := self.n + 1]
    count timesRepeat: body
    self.n

  class variable: count =>
    self.total := 0
    count timesRepeat: [self.total := self.total + 1]
    self.total

  sharing: count => (1 to: count) inject: 0 into: [:sum :_i | sum + self share]
  returning: count => (1 to: count) inject: 0 into: [:sum :_i | sum + self leave]

  bump => self.n := self.n + 1
  run: block => block value

  share =>
    x := 0
    self run: [x := x + 1]
    x

  leave =>
    x := 0
    again := [:k | k > 0 ifTrue: [again value: k - 1] ifFalse: [^x := x + 1]]
    again value: 1
").

-spec run() -> [bench_runner:figure()].
run() -> bench_live:with_package([{"Treadmill", ?SOURCE}], fun(_Folder) -> measure() end).

measure() ->
    Class = beamtalk:class('Treadmill'),
    Actor = beamtalk:send(beamtalk:send(Class, spawn, []), 'withTimeout:', [infinity]),
    Jobs = [
        {"10 million writes to a local", Actor, 'local:', ?PASSES},
        {"10 million writes to a local, over an Interval", Actor, 'interval:', ?PASSES},
        {"10 million writes to a field", Actor, 'slot:', ?PASSES},
        {"10 million writes to a field, under a handler", Actor, 'protected:', ?PASSES},
        {"10 million writes to a field, by a stored block", Actor, 'stored:', ?PASSES},
        {"10 million writes to a class variable", Class, 'variable:', ?PASSES},
        {"a million calls that share a local", Actor, 'sharing:', ?CALLS},
        {"a million calls that share a local and return from a block", Actor, 'returning:', ?CALLS}
    ],
    [
        #{name => ["growth in ", Name], value => Growth, unit => "MB", target => ?MOST_MEGABYTES}
     || {Name, Receiver, Selector, Count} <- Jobs,
        Growth <- [growth(Receiver, Selector, Count)]
    ].

%% How far the VM's peak memory in the run is above that in one of a hundredth of the length.
growth(Receiver, Selector, Count) ->
    [Short, Long] = [peak(fun() -> N = beamtalk:send(Receiver, Selector, [N]) end) || N <- [Count div 100, Count]],
    max(0, Long - Short) / 1.0e6.

peak(Job) ->
    {_Pid, Monitor} = spawn_monitor(Job),
    watch(Monitor, erlang:memory(total)).

watch(Monitor, Peak) ->
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            normal = Reason,
            max(Peak, erlang:memory(total))
    after 2 ->
        watch(Monitor, max(Peak, erlang:memory(total)))
    end.
