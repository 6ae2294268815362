%% @doc The primitives of Number.
-module(beamtalk_number_primitives).

-export(['printShowingDecimalPlaces:'/2]).

-define(MOST_PLACES, 1000).

-spec 'printShowingDecimalPlaces:'(term(), term()) -> binary().
'printShowingDecimalPlaces:'(X, Places) when is_number(X), is_integer(Places), Places >= 0, Places =< ?MOST_PLACES ->
    beamtalk_decimal:fixed(X, Places);
'printShowingDecimalPlaces:'(_X, _Places) ->
    Hint = "It prints an Integer or a Float, with 0 to 1000 decimals.",
    beamtalk_error:raise_type_error('Number', 'printShowingDecimalPlaces:', Hint).
