%% @doc The primitive of the class Erlang, for when it is sent a message as a value.
-module(beamtalk_erlang_primitives).

-export(['class doesNotUnderstand:args:'/3]).

-spec 'class doesNotUnderstand:args:'(tuple(), atom(), list()) -> beamtalk_ffi:proxy().
'class doesNotUnderstand:args:'(_Class, Module, []) ->
    beamtalk_ffi:module(Module);
'class doesNotUnderstand:args:'(_Class, Selector, _Args) ->
    Hint = <<"Name the module first, as in 'Erlang lists reverse: aList'.">>,
    beamtalk_error:raise(does_not_understand, 'Erlang', Selector, Hint).
