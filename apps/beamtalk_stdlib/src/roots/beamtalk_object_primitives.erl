%% @doc The primitives of Object.
-module(beamtalk_object_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['isKindOf:'/2, printString/1]).

-spec 'isKindOf:'(term(), term()) -> boolean().
'isKindOf:'(Receiver, ?CLASS_OBJECT(Name)) ->
    beamtalk_object:is_instance(Receiver, Name);
'isKindOf:'(Receiver, Class) ->
    beamtalk_class:is_class(Class) andalso beamtalk_object:is_instance(Receiver, beamtalk_class:key(Class)).

-spec printString(term()) -> binary().
printString(Receiver) -> beamtalk_class_name:text(beamtalk_object:class_name(Receiver)).
