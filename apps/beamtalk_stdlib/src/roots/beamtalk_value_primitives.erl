%% @doc The primitive of Value.
-module(beamtalk_value_primitives).

-export([printString/1]).

-spec printString(term()) -> binary().
printString(#{'$beamtalk_class' := _} = Value) -> beamtalk_print:structural(Value);
printString(Builtin) -> beamtalk_term_text:whole(Builtin).
