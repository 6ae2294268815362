%% @doc The primitives of ErlangModule: calls through a module that is held as a value.
-module(beamtalk_erlang_module_primitives).

-export(['doesNotUnderstand:args:'/3, 'call:args:'/3, methods/1, printString/1]).

-spec 'doesNotUnderstand:args:'(beamtalk_ffi:proxy(), atom(), list()) -> term().
'doesNotUnderstand:args:'(#{module := Module}, Selector, Args) ->
    [FirstKeyword | _] = binary:split(atom_to_binary(Selector), <<":">>),
    beamtalk_ffi:native(Module, binary_to_atom(FirstKeyword), Args, 'ErlangModule', Selector).

-spec 'call:args:'(beamtalk_ffi:proxy(), term(), term()) -> term().
'call:args:'(#{module := Module}, Function, Args) when is_atom(Function), is_tuple(Args) ->
    beamtalk_ffi:call(Module, Function, tuple_to_list(Args));
'call:args:'(_Proxy, Function, Other) when is_atom(Function) ->
    beamtalk_argument:refuse("a Tuple of arguments", Other, {'ErlangModule', 'call:args:'});
'call:args:'(_Proxy, Other, _Args) ->
    beamtalk_argument:refuse(symbol, Other, {'ErlangModule', 'call:args:'}).

-spec methods(beamtalk_ffi:proxy()) -> [binary()].
methods(#{module := Module}) ->
    lists:sort([
        <<(atom_to_binary(Function))/binary, "/", (integer_to_binary(Arity))/binary>>
     || {Function, Arity} <- beamtalk_ffi:native(Module, module_info, [exports], 'ErlangModule', methods),
        Function =/= module_info
    ]).

-spec printString(beamtalk_ffi:proxy()) -> binary().
printString(#{module := Module}) -> <<"#ErlangModule<", (atom_to_binary(Module))/binary, ">">>.
