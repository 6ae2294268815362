%% @doc The errors that many of the library's methods raise, each worded once.
-module(beamtalk_refusal).

-export([argument/4, index/4, element/3, empty/2, not_found/1]).

%% @doc An argument is not what the method takes. `Expected' is a phrase such as "an Integer".
-spec argument(Class :: atom(), Selector :: atom(), Expected :: iodata(), Actual :: term()) -> no_return().
argument(Class, Selector, Expected, Actual) ->
    beamtalk_error:raise_type_error(Class, Selector, ["Expected ", Expected, ", not ", described(Actual), "."]).

%% No message is sent: the argument may be an actor, or an object whose `printString' fails.
described(Simple) when is_number(Simple); is_atom(Simple) ->
    beamtalk_print:string(Simple);
described(Block) when is_function(Block) ->
    beamtalk_print:element(Block);
described(Other) ->
    ["this ", atom_to_binary(beamtalk_object:class_name(Other))].

%% @doc An index is no Integer, or lies outside a collection of `Size' elements.
-spec index(Class :: atom(), Selector :: atom(), Index :: term(), Size :: non_neg_integer()) -> no_return().
index(Class, Selector, Index, Size) when is_integer(Index) ->
    Hint = ["The index is ", integer_to_binary(Index), " and the size is ", integer_to_binary(Size), "."],
    beamtalk_error:raise(index_out_of_bounds, Class, Selector, iolist_to_binary([Hint, " Indices start at 1."]));
index(Class, Selector, Other, _Size) ->
    argument(Class, Selector, "an Integer", Other).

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
