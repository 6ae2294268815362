%% @doc The primitive of InspectorField. Its value may be an actor, which gets no message.
-module(beamtalk_inspector_field_primitives).

-export([printString/1]).

-spec printString(#{label := binary(), value := term(), _ => _}) -> binary().
printString(#{label := Label, value := Value}) ->
    <<"#InspectorField<", Label/binary, ": ", (beamtalk_print:element(Value))/binary, ">">>.
