%% @doc Keeps a running actor's fields in step with its class.
%%
%% A reload only advances a node-wide epoch. Each actor compares that with its own before a message, so the reload
%% neither finds nor waits for any of them.
-module(beamtalk_actor_shape).

-include("beamtalk_terms.hrl").

-export([changed/1, epoch/0, assume/1, update/2]).
-export_type([shape/0]).

%% The declared names tell a field that was removed from a key that `fieldAt:put:' added.
-type shape() :: {Epoch :: non_neg_integer(), Declared :: [atom()]}.

%% As a persistent term, `{Epoch, #{Class => {ChangedInEpoch, #{Field => LastMissingInEpoch}}}}'. In an actor's
%% dictionary, its shape.
-define(SHAPE, '$beamtalk_shape').

%% @doc The class registry's note that these classes have other fields.
-spec changed([atom()]) -> ok.
changed(Classes) ->
    {Epoch, Changes} = history(),
    Noted = [
        {Class, {Epoch + 1, last_missing(Class, maps:get(Class, Changes, {0, #{}}))}}
     || Class <- Classes, beamtalk_class:is_kind_of(Class, 'Actor')
    ],
    case Noted of
        [] -> ok;
        _ -> persistent_term:put(?SHAPE, {Epoch + 1, maps:merge(Changes, maps:from_list(Noted))})
    end.

%% A field that is removed and declared again starts afresh, even in an actor that had no message in between.
last_missing(Class, {Epoch, Before}) ->
    maps:from_list([{Name, maps:get(Name, Before, Epoch)} || Name <- declared(Class)]).

-spec epoch() -> non_neg_integer().
epoch() -> element(1, history()).

-spec assume(shape()) -> ok.
assume(Shape) ->
    put(?SHAPE, Shape),
    ok.

%% @doc The state of this process's actor, with the fields that its class has now.
-spec update(beamtalk_actor:actor(), beamtalk_state:state()) -> beamtalk_state:state().
update(Self, State) ->
    case {history(), get(?SHAPE)} of
        {{Epoch, _}, {Epoch, _}} -> State;
        {History, Shape} -> migrate(Self, State, Shape, History)
    end.

migrate(#beamtalk_object{class = Class} = Self, State, {OldEpoch, OldNames}, {Epoch, Changes}) ->
    {_, Missing} = maps:get(Class, Changes, {0, #{}}),
    Names = declared(Class),
    assume({Epoch, Names}),
    Gone = [Name || Name <- OldNames, not lists:member(Name, Names) orelse maps:get(Name, Missing, 0) > OldEpoch],
    Kept = maps:without(Gone, State),
    maps:merge(Kept, maps:from_list([{Name, default(Self, Name)} || Name <- Names, not is_map_key(Name, Kept)])).

default(#beamtalk_object{class = Class} = Self, Name) ->
    try
        beamtalk_object:missing_field(Self, Name)
    catch
        Failure:Reason:Stack ->
            What = io_lib:format("~ts's new field '~ts' is nil, since its default", [Class, Name]),
            beamtalk_failure_log:report({actor, Class}, What, beamtalk_exception:classify(Failure, Reason, Stack)),
            nil
    end.

declared(Class) -> [Name || #{name := Name} <- beamtalk_class:fields(Class)].

history() -> persistent_term:get(?SHAPE, {0, #{}}).
