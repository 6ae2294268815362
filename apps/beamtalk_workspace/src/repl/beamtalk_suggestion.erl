%% @doc Finds the name that was probably meant, for an error about a name that does not exist.
-module(beamtalk_suggestion).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([for_error/1, nearest/2]).

-spec for_error(beamtalk_error:error()) -> binary() | none.
for_error(#beamtalk_error{kind = does_not_understand, class = Class, selector = Selector, details = Details}) ->
    nearest_atom(Selector, beamtalk_vocabulary:selectors(Class, maps:get(side, Details, instance)));
for_error(#beamtalk_error{kind = selector_not_found, class = Class, selector = Selector, details = Details}) ->
    nearest_atom(Selector, beamtalk_method:selectors(Class, maps:get(side, Details, instance)));
for_error(#beamtalk_error{kind = class_not_found, class = Class, details = Details}) ->
    nearest_atom(maps:get(name, Details, Class), beamtalk_vocabulary:capitalised_names());
for_error(#beamtalk_error{kind = key_error, class = Class, details = #{key := Field}}) ->
    nearest_atom(Field, beamtalk_vocabulary:variables(Class));
for_error(#beamtalk_error{}) ->
    none.

nearest_atom(Name, Names) when is_atom(Name), Name =/= undefined -> nearest_atom(atom_to_binary(Name), Names);
nearest_atom(Name, Names) when is_binary(Name) -> nearest(Name, [atom_to_binary(Each) || Each <- Names]);
nearest_atom(_NoName, _Names) -> none.

%% @doc The closest of `Candidates', if it is within one edit for every three characters. Case does not count.
-spec nearest(binary(), [binary()]) -> binary() | none.
nearest(Name, Candidates) ->
    Letters = letters(Name),
    Limit = max(1, length(Letters) div 3),
    Near = [
        {Distance, Candidate}
     || Candidate <- Candidates,
        Candidate =/= Name,
        abs(byte_size(Candidate) - byte_size(Name)) =< Limit,
        Distance <- [distance(Letters, letters(Candidate))],
        Distance =< Limit,
        Distance < length(Letters)
    ],
    case lists:sort(Near) of
        [{_, Nearest} | _] -> Nearest;
        [] -> none
    end.

letters(Name) -> string:lowercase(binary_to_list(Name)).

%% Edit distance, in which swapping two neighbours is one edit.
distance(Left, Right) ->
    {Distance, _Known} = distance(Left, Right, #{}),
    Distance.

distance([], Right, Known) ->
    {length(Right), Known};
distance(Left, [], Known) ->
    {length(Left), Known};
distance([Same | Left], [Same | Right], Known) ->
    distance(Left, Right, Known);
distance(Left, Right, Known) ->
    Key = {length(Left), length(Right)},
    case Known of
        #{Key := Distance} ->
            {Distance, Known};
        #{} ->
            Measure = fun({L, R}, Acc) -> distance(L, R, Acc) end,
            {Distances, Learnt} = lists:mapfoldl(Measure, Known, after_one_edit(Left, Right)),
            Distance = 1 + lists:min(Distances),
            {Distance, Learnt#{Key => Distance}}
    end.

after_one_edit([_ | LeftRest] = Left, [_ | RightRest] = Right) ->
    [{LeftRest, RightRest}, {LeftRest, Right}, {Left, RightRest} | after_swap(Left, Right)].

after_swap([A, B | Left], [B, A | Right]) -> [{Left, Right}];
after_swap(_, _) -> [].
