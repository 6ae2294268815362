%% @doc The errors of a collection that lacks the element that it is asked for, each worded once.
-module(beamtalk_refusal).

-export([index/4, element/3, empty/2, not_found/1, quoted/1]).

%% @doc An index is no Integer, or lies outside a collection of `Size' elements.
-spec index(Class :: atom(), Selector :: atom(), Index :: term(), Size :: non_neg_integer()) -> no_return().
index(Class, Selector, Index, Size) when is_integer(Index) ->
    Hint = ["The index is ", integer_to_binary(Index), " and the size is ", integer_to_binary(Size), "."],
    beamtalk_error:raise(index_out_of_bounds, Class, Selector, iolist_to_binary([Hint, " Indices start at 1."]));
index(Class, Selector, Other, _Size) ->
    beamtalk_argument:refuse(integer, Other, {Class, Selector}).

%% @doc The same for the `at:' of a List, an Array or a String, which says so when there are no elements at all.
-spec element(Class :: atom(), Index :: term(), Size :: non_neg_integer()) -> no_return().
element(Class, Index, 0) when is_integer(Index), Index >= 1 -> empty(Class, 'at:');
element(Class, Index, Size) -> index(Class, 'at:', Index, Size).

-spec empty(Class :: atom(), Selector :: atom()) -> no_return().
empty(Class, Selector) -> beamtalk_error:raise(empty_collection, Class, Selector, <<"Ask 'isEmpty' first.">>).

%% @doc `detect:' found nothing.
-spec not_found(Class :: atom()) -> no_return().
not_found(Class) ->
    beamtalk_error:raise(not_found, Class, 'detect:', <<"Use 'detect:ifNone:' when no element may match.">>).

%% @doc Text that could not be read, for a hint: in quotes, and cut short if it is long.
-spec quoted(binary()) -> unicode:chardata().
quoted(Bytes) ->
    case unicode:characters_to_list(binary_part(Bytes, 0, min(80, byte_size(Bytes)))) of
        Whole when is_list(Whole), byte_size(Bytes) =< 80 -> [$", Whole, $"];
        Start when is_list(Start) -> [$", Start, "...\""];
        {_, Start, _} -> [$", Start, "...\""]
    end.
