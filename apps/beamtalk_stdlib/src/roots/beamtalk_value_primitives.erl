%% @doc The primitive of Value.
-module(beamtalk_value_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([printString/1]).

-spec printString(term()) -> binary().
printString(#{?TAG := _} = Value) -> beamtalk_print:structural(Value);
printString(Builtin) -> beamtalk_term_text:whole(Builtin).
