%% @doc Erlang code that the Beamtalk classes call.
-module(shop_prices).

-export([cents/1]).

-spec cents(atom()) -> pos_integer().
cents(tea) -> 250;
cents(cake) -> 400.
