%% @doc What the compiler's inlined loops and conditionals call when a receiver is not the one that they expect.
-module(beamtalk_inline).

-export([attempt/4, elements/1, not_boolean/2]).

%% An Interval may be far too long to hold, and a loop over it may stop early.
-define(BATCH, 1024).

%% @doc Makes the real send, and answers how it ended so that the caller can first take back what its blocks wrote.
-spec attempt(term(), atom(), [term()], term()) ->
    {done, term()} | {return, term()} | {raised, {error | exit | throw, term(), beamtalk_exception:stack()}}.
attempt(Receiver, Selector, Args, Token) ->
    try beamtalk_dispatch:send(Receiver, Selector, Args) of
        Value -> {done, Value}
    catch
        throw:{'$beamtalk_return', Token, Value} -> {return, Value};
        Class:Reason:Stack -> {raised, {Class, Reason, Stack}}
    after
        Token =:= none orelse beamtalk_home:close(Token)
    end.

%% @doc The elements of an Array, Set or Interval. A long Interval's list ends in the Interval of the remainder.
-spec elements(term()) -> maybe_improper_list(term(), [] | beamtalk_terms:interval()) | false.
elements(#{'$beamtalk_class' := 'Array', data := _} = Array) ->
    beamtalk_terms:array_elements(Array);
elements(#{'$beamtalk_class' := 'Set', elements := Elements}) ->
    Elements;
elements(#{'$beamtalk_class' := 'Interval', from := From, to := To, step := Step} = Interval) when
    is_integer(From), is_integer(To), is_integer(Step)
->
    case beamtalk_terms:interval_size(From, To, Step) of
        Size when Size =< ?BATCH -> counted(From, Step, Size, []);
        _ -> counted(From, Step, ?BATCH, Interval#{from := From + ?BATCH * Step})
    end;
elements(_Other) ->
    false.

counted(_From, _Step, 0, Tail) -> Tail;
counted(From, Step, Count, Tail) -> counted(From, Step, Count - 1, [From + (Count - 1) * Step | Tail]).

%% @doc Raises for a condition or a predicate that answered `Value'.
-spec not_boolean(term(), atom()) -> no_return().
not_boolean(Value, Selector) ->
    Message = ["The block of '", atom_to_binary(Selector), "' answered ", beamtalk_print:excerpt(Value),
               ", which is not a Boolean"],
    Error = beamtalk_error:new(type_error, 'Block', Selector, <<"Only true and false are conditions.">>),
    beamtalk_error:raise(beamtalk_error:with_message(Error, Message)).
