%% @doc Finds the name that a misspelt one is closest to.
-module(beamtalk_spelling).

-export([nearest/2]).

%% @doc The closest of `Candidates', if it is within one edit for every three characters. Case does not count.
%% Operators are too short for any to be near another.
-spec nearest(binary(), [binary()]) -> binary() | none.
nearest(<<First, _/binary>>, _Operators) when First < $0; First >= $<, First =< $? ->
    none;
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
