%% @doc Whether an actor that keeps blocks stays the size that it was. `CALLBACK_REQUESTS' sets the number of requests.
-module(bench_callbacks).

-export([run/0]).

-define(SOURCE, "Actor subclass: Desk
  state: pending = #{}

  request: id =>
    (self.pending at: id - 1 ifAbsent: [[nil]]) value
    self.pending := self.pending at: id put: [self.pending := self.pending removeKey: id]
    self.pending size

  parity: _id =>
    isOdd := nil
    isEven := [:n | n =:= 0 ifTrue: [1] ifFalse: [isOdd value: n - 1]]
    isOdd := [:n | n =:= 0 ifTrue: [0] ifFalse: [isEven value: n - 1]]
    isEven value: 4
").

%% A word lost in each of a million requests would be eight times this.
-define(MOST_MEGABYTES, 1).

-spec run() -> [bench_runner:figure()].
run() -> bench_live:with_package([{"Desk", ?SOURCE}], fun(_Folder) -> measure() end).

measure() ->
    Requests = bench_runner:setting("CALLBACK_REQUESTS", 1000000),
    [
        #{
            name => ["growth after the first tenth, ", Name],
            value => growth(Selector, Requests),
            unit => "MB",
            target => ?MOST_MEGABYTES
        }
     || {Name, Selector} <- [{"with a table of callbacks", 'request:'}, {"with blocks that call each other", 'parity:'}]
    ].

growth(Selector, Requests) ->
    Desk = beamtalk:send(beamtalk:class('Desk'), spawn, []),
    Before = size_after(Desk, Selector, 1, Requests div 10),
    max(0, size_after(Desk, Selector, Requests div 10 + 1, Requests) - Before) / 1.0e6.

size_after(Desk, _Selector, Id, Last) when Id > Last ->
    Pid = beamtalk_actor:pid(Desk),
    garbage_collect(Pid),
    element(2, process_info(Pid, memory));
size_after(Desk, Selector, Id, Last) ->
    1 = beamtalk:send(Desk, Selector, [Id]),
    size_after(Desk, Selector, Id + 1, Last).
