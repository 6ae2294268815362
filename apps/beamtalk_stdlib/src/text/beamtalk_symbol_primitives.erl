%% @doc The primitive of Symbol.
-module(beamtalk_symbol_primitives).

-export([asString/1]).

-spec asString(atom()) -> binary().
asString(Symbol) -> atom_to_binary(Symbol).
