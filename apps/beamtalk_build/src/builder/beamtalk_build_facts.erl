%% @doc What a build keeps of each file's declarations, and of the facts that its compilation read.
%%
%% A fact holds nothing of a method's text or position, so an edit rebuilds only the files that it can affect.
-module(beamtalk_build_facts).

-export([of_manifest/1, digest/1, relied_on/2, still_hold/2]).
-export_type([fact/0, relied_on/0]).

-type fact() :: beamtalk_world:fact().
-type relied_on() :: [{beamtalk_world:key(), Answer :: term()}].

-spec of_manifest(map()) -> [fact()].
of_manifest(Manifest) ->
    Declared = beamtalk_world:facts_of(Manifest),
    relied_on(beamtalk_world:new(Declared), [Key || {Key, _} <- Declared]).

-spec digest([fact()]) -> binary().
digest(Facts) -> erlang:md5(term_to_binary(maps:from_list(Facts), [deterministic])).

-spec relied_on(beamtalk_world:t(), [beamtalk_world:key()]) -> relied_on().
relied_on(World, Keys) -> [{Key, beamtalk_world:fact(World, Key)} || Key <- Keys].

-spec still_hold(beamtalk_world:t(), relied_on()) -> boolean().
still_hold(World, ReliedOn) ->
    lists:all(fun({Key, Answer}) -> beamtalk_world:fact(World, Key) =:= Answer end, ReliedOn).
