%% @doc The class Random. The class side draws on the calling process's generator. An instance keeps the two words of
%% its own in `atomics', so every copy of it moves on together.
-module(beamtalk_random).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([next/0, nextInteger/1, new/0, seed/1, next/1, nextInteger/2]).
-export([stored/1, restored/1]).

-type random() :: #{?TAG := 'Random', generator := atomics:atomics_ref()}.

-spec next() -> float().
next() -> rand:uniform().

-spec nextInteger(term()) -> pos_integer().
nextInteger(Max) -> rand:uniform(maximum(Max)).

-spec new() -> random().
new() -> seed(rand:uniform(1 bsl 58)).

-spec seed(term()) -> random().
seed(Seed) ->
    beamtalk_argument:check(integer, Seed, {'Random', 'seed:'}),
    starting_at(words(rand:seed_s(exsss, {Seed, Seed, Seed}))).

starting_at({Older, Newer}) ->
    Generator = atomics:new(2, []),
    atomics:put(Generator, 1, Older),
    atomics:put(Generator, 2, Newer),
    #{?TAG => 'Random', generator => Generator}.

-spec next(random()) -> float().
next(#{generator := Generator}) -> draw(Generator, fun rand:uniform_s/1).

-spec nextInteger(random(), term()) -> pos_integer().
nextInteger(#{generator := Generator}, Max) -> draw(Generator, fun(State) -> rand:uniform_s(maximum(Max), State) end).

%% A number is made from the newer word, so of two processes that read the same one, only one may use it.
-dialyzer({no_improper_lists, draw/2}).
draw(Generator, Draw) ->
    Newer = atomics:get(Generator, 2),
    {Number, State} = Draw(rand:seed_s({exsss, [atomics:get(Generator, 1) | Newer]})),
    {NextOlder, NextNewer} = words(State),
    case atomics:compare_exchange(Generator, 2, Newer, NextNewer) of
        ok ->
            atomics:put(Generator, 1, NextOlder),
            Number;
        _Moved ->
            draw(Generator, Draw)
    end.

words(State) ->
    {exsss, [Older | Newer]} = rand:export_seed_s(State),
    {Older, Newer}.

maximum(Max) -> beamtalk_argument:check(positive, Max, {'Random', 'nextInteger:'}).

%% @doc For `beamtalk_serialized': the place that it has reached in its sequence.
-spec stored(random()) -> map().
stored(#{generator := Generator}) ->
    #{?TAG => 'Random', words => {atomics:get(Generator, 1), atomics:get(Generator, 2)}}.

-spec restored(map()) -> random().
restored(#{words := Words}) -> starting_at(Words);
restored(#{seed := Seed}) -> seed(Seed).
