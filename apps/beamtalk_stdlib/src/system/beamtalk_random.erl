%% @doc The class Random. The class side draws on the calling process's generator; an instance holds only its seed.
-module(beamtalk_random).

-export([next/0, nextInteger/1, new/0, seed/1, next/1, nextInteger/2]).

-type random() :: #{'$beamtalk_class' := 'Random', seed := integer()}.

-spec next() -> float().
next() -> rand:uniform().

-spec nextInteger(term()) -> pos_integer().
nextInteger(Max) -> rand:uniform(maximum(Max)).

-spec new() -> random().
new() -> seed(rand:uniform(1 bsl 58)).

-spec seed(term()) -> random().
seed(Seed) -> #{'$beamtalk_class' => 'Random', seed => beamtalk_argument:check(integer, Seed, {'Random', 'seed:'})}.

-spec next(random()) -> float().
next(Random) -> element(1, rand:uniform_s(state(Random))).

-spec nextInteger(random(), term()) -> pos_integer().
nextInteger(Random, Max) -> element(1, rand:uniform_s(maximum(Max), state(Random))).

state(#{seed := Seed}) -> rand:seed_s(exsss, {Seed, Seed, Seed}).

maximum(Max) -> beamtalk_argument:check(positive, Max, {'Random', 'nextInteger:'}).
