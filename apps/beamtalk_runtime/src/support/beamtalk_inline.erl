%% @doc What the compiler's inlined loops and conditionals call when a receiver is not the one that they expect.
-module(beamtalk_inline).

-include("beamtalk_terms.hrl").

-export([attempt/4, raise_again/1, value/1, elements/1, not_boolean/2]).

-dialyzer({no_improper_lists, [counted/5, graphemes/2, values/2]}).

%% A loop may stop early, and an Interval may be far too long to hold.
-define(BATCH, 1024).
-define(SMALL_BATCH, 16).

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

-spec raise_again({error | exit | throw, term(), beamtalk_exception:stack()}) -> no_return().
raise_again({Class, Reason, Stack}) -> erlang:raise(Class, Reason, Stack).

%% @doc The value of a local that such a send may have put in a cell.
-spec value(beamtalk_cell:cell() | term()) -> term().
value(Local) ->
    case beamtalk_cell:is_cell(Local) of
        true -> beamtalk_cell:read(Local);
        false -> Local
    end.

%% @doc The elements of a built-in collection. A long list ends in a term for which this function gives more.
-spec elements(term()) -> maybe_improper_list(term(), [] | map() | tuple()) | false.
elements(#{?TAG := 'Array'} = Array) ->
    beamtalk_array:batch(Array, 0);
elements({'$beamtalk_array_from', Array, Offset}) ->
    beamtalk_array:batch(Array, Offset);
elements(#{?TAG := 'Set'} = Set) ->
    beamtalk_set:to_list(Set);
elements(#{?TAG := 'Interval', from := From, to := To, step := Step} = Interval) when
    is_number(From), is_number(To), is_number(Step)
->
    counted(From, To, Step, ?BATCH, Interval);
elements(Text) when is_binary(Text) ->
    beamtalk_text:is_text(Text) andalso has_own_loops('String') andalso graphemes(Text, ?SMALL_BATCH);
elements({'$beamtalk_graphemes_of', Text}) ->
    graphemes(Text, ?SMALL_BATCH);
elements(Dictionary) when ?IS_DICTIONARY(Dictionary) ->
    has_own_loops('Dictionary') andalso values(maps:iterator(Dictionary), ?SMALL_BATCH);
elements({'$beamtalk_values_of', Iterator}) ->
    values(Iterator, ?SMALL_BATCH);
elements(_Other) ->
    false.

%% The other loops of these classes are Collection's, which cannot be patched.
has_own_loops('String') -> is_unchanged('String', 'do:');
has_own_loops('Dictionary') -> is_unchanged('Dictionary', 'do:') andalso is_unchanged('Dictionary', 'inject:into:').

is_unchanged(Class, Selector) -> beamtalk_unchanged:is_unchanged({Class, Selector}).

graphemes(Text, 0) ->
    {'$beamtalk_graphemes_of', Text};
graphemes(Text, Count) ->
    case beamtalk_graphemes:next(Text) of
        {Grapheme, Rest} -> [Grapheme | graphemes(Rest, Count - 1)];
        done -> []
    end.

values(Iterator, 0) ->
    {'$beamtalk_values_of', Iterator};
values(Iterator, Count) ->
    case maps:next(Iterator) of
        {_Key, Value, Rest} -> [Value | values(Rest, Count - 1)];
        none -> []
    end.

counted(Next, _To, _Step, 0, Interval) ->
    Interval#{from := Next};
counted(Next, To, Step, Count, Interval) when Step > 0, Next =< To; Step < 0, Next >= To ->
    [Next | counted(Next + Step, To, Step, Count - 1, Interval)];
counted(_Next, _To, _Step, _Count, _Interval) ->
    [].

%% @doc Raises for a condition or a predicate that answered `Value'.
-spec not_boolean(term(), atom()) -> no_return().
not_boolean(Value, Selector) ->
    Message = ["The block of '", atom_to_binary(Selector), "' answered ", beamtalk_term_text:excerpt(Value),
               ", which is not a Boolean"],
    Error = beamtalk_error:new(type_error, 'Block', Selector, <<"Only true and false are conditions.">>),
    beamtalk_error:raise(beamtalk_error:with_message(Error, Message)).
