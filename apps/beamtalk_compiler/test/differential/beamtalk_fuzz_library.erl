%% @doc The reference interpreter's built-in objects: as much of the class library as generated programs use.
-module(beamtalk_fuzz_library).

-export([send/4, is_never_looked_up/1, collection/2, fit/2, data/1, raise/2, unspecified/1]).

%% @doc `Run(here | elsewhere, Block, Arguments)' calls a block, in this process or in a new one.
send(Receiver, Selector, Arguments, Run) ->
    Here = fun(Block, Values) -> Run(here, Block, Values) end,
    case {Receiver, Arguments} of
        {{global, 'Parallel'}, [[Block]]} -> [result(fun() -> Run(elsewhere, Block, []) end)];
        _ -> any_object(Receiver, Selector, Arguments, Here)
    end.

is_never_looked_up(Selector) ->
    NilTests = [isNil, notNil, 'ifNil:', 'ifNotNil:', 'ifNil:ifNotNil:', 'ifNotNil:ifNil:'],
    lists:member(Selector, [yourself, 'error:', '=:=', '=/=', '==', '/=' | NilTests]).

collection(list, Elements) -> Elements;
collection(string, Elements) -> << <<(integer_to_binary(integer(Each)))/binary, " ">> || Each <- Elements >>;
collection(set, Elements) -> {set, lists:usort(lists:map(fun integer/1, Elements))};
collection(Kind, Elements) -> {Kind, Elements}.

%% @doc The bindings of a pattern that fits.
fit(any, _Value) -> [];
fit({literal, Value}, Value) -> [];
fit({bind, Name}, Value) -> [{Name, Value}];
fit({integer, Name}, Value) when is_integer(Value) -> [{Name, Value}];
fit({array, Parts}, {array, Values}) when length(Parts) =:= length(Values) ->
    Fits = lists:zipwith(fun fit/2, Parts, Values),
    not lists:member(false, Fits) andalso lists:append(Fits);
fit(_Pattern, _Value) -> false.

%% @doc Only a value that is the same term in the product can be compared.
data(Value) when is_integer(Value); is_atom(Value); is_binary(Value) -> Value;
data(Values) when is_list(Values) -> lists:map(fun data/1, Values);
data(_Other) -> unspecified(not_data).

raise(Class, Kind) -> throw({exception, Class, Kind}).

unspecified(Why) -> throw({unspecified, Why}).

any_object(X, yourself, [], _Run) -> X;
any_object(X, 'asType:', [_], _Run) -> X;
any_object(X, floor, [], _Run) when is_float(X) -> floor(X);
any_object(X, isNil, [], _Run) -> X =:= nil;
any_object(X, notNil, [], _Run) -> X =/= nil;
any_object(X, Equal, [Y], _Run) when Equal =:= '=:='; Equal =:= '==' -> data(X) =:= data(Y);
any_object(X, Unequal, [Y], _Run) when Unequal =:= '=/='; Unequal =:= '/=' -> data(X) =/= data(Y);
any_object(nil, 'ifNil:', [Block], Run) -> Run(Block, []);
any_object(X, 'ifNil:', [_], _Run) -> X;
any_object(nil, 'ifNotNil:', [_], _Run) -> nil;
any_object(X, 'ifNotNil:', [Block], Run) -> Run(Block, [X]);
any_object(nil, 'ifNil:ifNotNil:', [Block, _], Run) -> Run(Block, []);
any_object(X, 'ifNil:ifNotNil:', [_, Block], Run) -> Run(Block, [X]);
any_object(X, 'ifNotNil:ifNil:', [Some, None], Run) -> any_object(X, 'ifNil:ifNotNil:', [None, Some], Run);
any_object(nil, 'error:', [<<_/binary>>], _Run) -> raise('Error', user_error);
any_object(X, unknown, [], _Run) when is_integer(X) -> raise('RuntimeError', does_not_understand);
any_object(X, Selector, Arguments, Run) when is_integer(X) -> number(X, Selector, Arguments, Run);
any_object(X, Selector, Arguments, Run) when is_boolean(X) -> boolean(X, Selector, Arguments, Run);
any_object(X, Selector, Arguments, Run) when is_list(X) -> elements(list, X, Selector, Arguments, Run);
any_object(X, Selector, Arguments, Run) when element(1, X) =:= block -> block(X, Selector, Arguments, Run);
any_object({Kind, X}, Selector, Arguments, Run) when is_list(X) -> elements(Kind, X, Selector, Arguments, Run);
any_object(X, Selector, Arguments, Run) -> other(X, Selector, Arguments, Run).

number(_, Division, [0], _Run) when Division =:= 'div:'; Division =:= '/' ->
    raise('TypeError', type_error);
number(X, '/', [Y], _Run) when abs(X) < 1.0e300 ->
    X / integer(Y);
number(0, '**', [-1], _Run) ->
    raise('TypeError', type_error);
number(X, '**', [-1], _Run) ->
    1 / X;
number(X, '**', [Exponent], _Run) ->
    lists:foldl(fun erlang:'*'/2, 1, lists:duplicate(Exponent, X));
number(X, floor, [], _Run) ->
    X;
number(X, hash, [], _Run) ->
    erlang:phash2(X);
number(_, class, [], _Run) ->
    {global, 'Integer'};
number(_, 'respondsTo:', [abs], _Run) ->
    true;
number(X, 'perform:', [Selector], Run) ->
    number(X, Selector, [], Run);
number(From, 'to:', [To], _Run) ->
    {interval, steps(From, integer(To), 1)};
number(Count, 'timesRepeat:', [Block], Run) ->
    each(fun(_) -> Run(Block, []) end, steps(1, Count, 1));
number(_, 'to:do:', [To, _], _Run) when not is_number(To) ->
    raise('TypeError', type_error);
number(From, 'to:do:', [To, Block], Run) ->
    number(From, 'to:by:do:', [To, 1, Block], Run);
number(From, 'to:by:do:', [To, Step, Block], Run) ->
    each(fun(Index) -> Run(Block, [Index]) end, steps(From, integer(To), integer(Step)));
number(X, negated, [], _Run) ->
    -X;
number(X, Selector, [Y], _Run) when is_integer(Y), Y =/= 0 orelse Selector =/= '%' ->
    Operators = #{
        '+' => '+', '-' => '-', '*' => '*', '%' => 'rem', 'div:' => 'div', 'max:' => max,
        'bitAnd:' => 'band', 'bitOr:' => 'bor', 'bitXor:' => 'bxor', '<' => '<', '>' => '>', '<=' => '=<', '>=' => '>='
    },
    is_map_key(Selector, Operators) orelse not_understood(Selector),
    erlang:(map_get(Selector, Operators))(X, Y);
number(_, Selector, [_], _Run) when Selector =:= '+'; Selector =:= '<'; Selector =:= '>='; Selector =:= 'max:' ->
    raise('TypeError', type_error);
number(_, Selector, _, _Run) ->
    not_understood(Selector).

steps(From, To, _Step) when abs(To - From) > 100 -> unspecified(too_long);
steps(From, To, Step) when Step > 0, From =< To; Step < 0, From >= To -> [From | steps(From + Step, To, Step)];
steps(_From, _To, _Step) -> [].

boolean(X, 'not', [], _Run) -> not X;
boolean(true, 'ifTrue:ifFalse:', [Block, _], Run) -> Run(Block, []);
boolean(false, 'ifTrue:ifFalse:', [_, Block], Run) -> Run(Block, []);
boolean(true, Selector, [Block], Run) when Selector =:= 'ifTrue:'; Selector =:= 'and:' -> Run(Block, []);
boolean(false, Selector, [Block], Run) when Selector =:= 'ifFalse:'; Selector =:= 'or:' -> Run(Block, []);
boolean(_, Selector, [_], _Run) when Selector =:= 'ifTrue:'; Selector =:= 'ifFalse:' -> nil;
boolean(X, Selector, [_], _Run) when Selector =:= 'and:'; Selector =:= 'or:' -> X;
boolean(_, Selector, _, _Run) -> not_understood(Selector).

block(Block, Value, Arguments, Run) when
    Value =:= value; Value =:= 'value:'; Value =:= 'value:value:'; Value =:= 'value:value:value:'
->
    {block, Parameters, _} = element(2, Block),
    length(Parameters) =:= length(Arguments) orelse raise('RuntimeError', arity_mismatch),
    Run(Block, Arguments);
block(Block, 'valueWithArguments:', [Arguments], Run) when is_list(Arguments) ->
    Run(Block, Arguments);
block(Condition, While, [Body], Run) when While =:= 'whileTrue:'; While =:= 'whileFalse:' ->
    Answer = Run(Condition, []),
    is_boolean(Answer) orelse raise('TypeError', type_error),
    case Answer =:= (While =:= 'whileTrue:') of
        true -> Run(Body, []), block(Condition, While, [Body], Run);
        false -> nil
    end;
block(Body, repeat, [], Run) ->
    Run(Body, []),
    block(Body, repeat, [], Run);
block(Body, 'on:do:', [Filter, Handler], Run) ->
    try
        Run(Body, [])
    catch
        throw:{exception, Class, _} = Exception ->
            catches(Filter, Class) orelse throw(Exception),
            Run(Handler, [Exception])
    end;
block(Body, 'ensure:', [Cleanup], Run) ->
    try Run(Body, []) of
        Value -> Run(Cleanup, []), Value
    catch
        throw:{Exit, _, _} = Leaving when Exit =:= exception; Exit =:= return -> Run(Cleanup, []), throw(Leaving)
    end;
block(_, Selector, _, _Run) ->
    not_understood(Selector).

catches(nil, _Class) -> true;
catches({global, Filter}, Class) -> Filter =:= 'Error' orelse Filter =:= Class;
catches(_, _Class) -> unspecified(not_a_class).

elements(dictionary, Xs, 'at:ifAbsent:', [Key, Block], Run) ->
    case lists:keyfind(Key, 1, lists:enumerate(Xs)) of
        {_, X} -> X;
        false -> Run(Block, [])
    end;
elements(dictionary, _Xs, Selector, _, _Run) ->
    unspecified({no_method, Selector});
elements(Kind, Xs, 'at:', [Index], _Run) when is_integer(Index), Index > 0, Kind =:= list orelse Kind =:= array ->
    Index =< length(Xs) orelse raise('RuntimeError', index_out_of_bounds),
    lists:nth(Index, Xs);
elements(list, [X | _], first, [], _Run) -> X;
elements(_, Xs, size, [], _Run) -> length(Xs);
elements(_, Xs, asList, [], _Run) -> Xs;
elements(_, Xs, asSet, [], _Run) -> collection(set, Xs);
elements(_, Xs, 'do:', [Block], Run) -> each(fun(X) -> Run(Block, [X]) end, Xs);
elements(_, Xs, 'eachWithIndex:', [Block], Run) -> each(fun({I, X}) -> Run(Block, [X, I]) end, lists:enumerate(Xs));
elements(_, Xs, 'inject:into:', [First, Block], Run) -> lists:foldl(fun(X, Sum) -> Run(Block, [Sum, X]) end, First, Xs);
elements(Kind, Xs, 'collect:', [Block], Run) -> collection(Kind, [Run(Block, [X]) || X <- Xs]);
elements(Kind, Xs, 'select:', [Block], Run) -> collection(Kind, [X || X <- Xs, holds(Run(Block, [X]))]);
elements(Kind, Xs, 'reject:', [Block], Run) -> collection(Kind, [X || X <- Xs, not holds(Run(Block, [X]))]);
elements(list, Xs, 'takeWhile:', [Block], Run) -> lists:takewhile(predicate(Block, Run), Xs);
elements(_, Xs, 'count:', [Block], Run) -> length([X || X <- Xs, holds(Run(Block, [X]))]);
elements(_, Xs, 'anySatisfy:', [Block], Run) -> lists:any(predicate(Block, Run), Xs);
elements(_, Xs, 'allSatisfy:', [Block], Run) -> lists:all(predicate(Block, Run), Xs);
elements(_, Xs, 'detect:ifNone:', [Block, None], Run) ->
    case lists:search(predicate(Block, Run), Xs) of
        {value, X} -> X;
        false -> Run(None, [])
    end;
elements(_, _, Selector, _, _Run) ->
    not_understood(Selector).

other({global, 'FuzzProbe'}, 'note:', [Value], _Run) ->
    put(trace, [data(Value) | get(trace)]),
    Value;
other({global, 'Stream'}, 'on:', [Xs], _Run) when is_list(Xs) -> {stream, Xs};
other({global, 'Error'}, 'signal:', [<<_/binary>>], _Run) -> raise('Error', signal);
other({global, lists}, 'foldl:from:over:', [Block, First, Xs], Run) when is_list(Xs) ->
    integer(lists:foldl(fun(X, Sum) -> Run(Block, [X, Sum]) end, First, Xs));
other({exception, _, Kind}, kind, [], _Run) -> Kind;
other({exception, _, _} = Exception, signal, [], _Run) -> throw(Exception);
other({result, ok, Value}, 'ifOk:ifError:', [Block, _], Run) -> Run(Block, [Value]);
other({result, error, Exception}, 'ifOk:ifError:', [_, Block], Run) -> Run(Block, [Exception]);
other(_, Selector, _, _Run) -> not_understood(Selector).

%% Only these are sent to the wrong receiver on purpose. The real library may have any other.
not_understood(Selector) ->
    Misused = ['ifTrue:', 'and:', 'not', 'do:', 'collect:', 'timesRepeat:', 'value:', '+', 'div:'],
    lists:member(Selector, Misused) orelse unspecified({no_method, Selector}),
    raise('RuntimeError', does_not_understand).

result(Run) ->
    try
        {result, ok, Run()}
    catch
        throw:{exception, _, _} = Exception -> {result, error, Exception}
    end.

each(Fun, Xs) ->
    lists:foreach(Fun, Xs),
    nil.

predicate(Block, Run) -> fun(X) -> holds(Run(Block, [X])) end.

holds(Value) when is_boolean(Value) -> Value;
holds(_Other) -> unspecified(not_a_boolean).

integer(Value) when is_integer(Value) -> Value;
integer(_Other) -> unspecified(not_an_integer).
