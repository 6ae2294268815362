%% @doc The primitives of Object.
-module(beamtalk_object_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['isKindOf:'/2, printString/1, 'sender halt'/1]).

-spec 'isKindOf:'(term(), term()) -> boolean().
'isKindOf:'(Receiver, ?CLASS_OBJECT(Name)) ->
    beamtalk_object:is_instance(Receiver, Name);
'isKindOf:'(Receiver, Class) ->
    beamtalk_class:is_class(Class) andalso beamtalk_object:is_instance(Receiver, beamtalk_class:key(Class)).

-spec printString(term()) -> binary().
printString(Receiver) -> beamtalk_class_name:text(beamtalk_object:class_name(Receiver)).

-spec 'sender halt'(Receiver) -> Receiver.
'sender halt'(Receiver) ->
    case beamtalk_watch:halt() of
        true ->
            Receiver;
        false ->
            {current_stacktrace, Stack} = process_info(self(), current_stacktrace),
            Place =
                [[" in ", beamtalk_stack:format(Frame)] || Frame <- lists:sublist(beamtalk_stack:methods(Stack), 1)],
            logger:warning("A halt~ts was passed, since no debugger is in use", [Place], #{domain => [beamtalk]}),
            Receiver
    end.
