%% @doc The primitives of Integer.
-module(beamtalk_integer_primitives).

-compile({no_auto_import, [abs/1]}).

-export(['+'/2, '-'/2, '*'/2, '/'/2, '%'/2, '**'/2, 'div:'/2, '<'/2, '>'/2, '<='/2, '>='/2]).
-export(['min:'/2, 'max:'/2, abs/1, isEven/1, isOdd/1, 'roundTo:'/2, 'truncateTo:'/2, asFloat/1, asString/1]).
-export(['printString:'/2, sqrt/1, ln/1, log2/1, log10/1]).
-export(['bitAnd:'/2, 'bitOr:'/2, 'bitXor:'/2, 'bitShift:'/2]).
-export(['timesRepeat:'/2, 'to:do:'/3, 'to:by:do:'/4]).
-export([isLetter/1, isDigit/1, isUppercase/1, isLowercase/1, isWhitespace/1]).

%% A Float holds nothing smaller than 2 to the minus this, and every Integer below 2 to the other.
-define(BITS_BELOW_ONE, 1075).
-define(BITS_ABOVE_ONE, 1023).

%%% Arithmetic

-spec '+'(integer(), number()) -> number().
'+'(A, B) -> A + B.

-spec '-'(integer(), number()) -> number().
'-'(A, B) -> A - B.

-spec '*'(integer(), number()) -> number().
'*'(A, B) -> A * B.

-spec '/'(integer(), number()) -> float().
'/'(A, B) -> beamtalk_number:divide(A, B).

-spec '%'(integer(), integer()) -> integer().
'%'(A, B) -> A rem B.

-spec 'div:'(integer(), integer()) -> integer().
'div:'(A, B) -> A div B.

-spec '**'(integer(), term()) -> number().
'**'(Base, Exponent) when is_integer(Exponent), Exponent >= 0, erlang:abs(Base) > 1 ->
    %% The result is at least this large, and a shift hits the VM's limit at once where squaring would take minutes.
    _ = 1 bsl ((beamtalk_number:bit_length(erlang:abs(Base)) - 1) * Exponent),
    power(Base, Exponent);
'**'(Base, Exponent) when is_integer(Exponent), Exponent >= 0 ->
    power(Base, Exponent);
'**'(Base, Exponent) when is_integer(Exponent), erlang:abs(Base) > 1 ->
    case (beamtalk_number:bit_length(erlang:abs(Base)) - 1) * -Exponent > ?BITS_BELOW_ONE of
        true -> 0.0;
        false -> beamtalk_number:divide(1, power(Base, -Exponent))
    end;
'**'(Base, Exponent) when is_integer(Exponent) ->
    beamtalk_number:divide(1, power(Base, -Exponent));
'**'(Base, Exponent) ->
    {Leading, Shift} = leading(Base),
    beamtalk_float_primitives:'raisedTo:'(Leading, Exponent) * math:pow(2, Shift * Exponent).

power(_Base, 0) ->
    1;
power(Base, Exponent) when Exponent band 1 =:= 1 ->
    Base * power(Base, Exponent - 1);
power(Base, Exponent) ->
    Root = power(Base, Exponent bsr 1),
    Root * Root.

-spec abs(integer()) -> non_neg_integer().
abs(N) when N < 0 -> -N;
abs(N) -> N.

-spec isEven(integer()) -> boolean().
isEven(N) -> N band 1 =:= 0.

-spec isOdd(integer()) -> boolean().
isOdd(N) -> N band 1 =:= 1.

-spec 'roundTo:'(integer(), term()) -> number().
'roundTo:'(N, Quantum) -> beamtalk_decimal:multiple(nearest, N, Quantum).

-spec 'truncateTo:'(integer(), term()) -> number().
'truncateTo:'(N, Quantum) -> beamtalk_decimal:multiple(toward_zero, N, Quantum).

-spec asFloat(integer()) -> float().
asFloat(N) -> beamtalk_number:divide(N, 1).

-spec 'printString:'(integer(), term()) -> binary().
'printString:'(N, Radix) when is_integer(Radix), Radix >= 2, Radix =< 36 -> integer_to_binary(N, Radix);
'printString:'(_N, _Radix) -> beamtalk_error:raise_type_error('Integer', 'printString:', "A radix is from 2 to 36.").

-spec asString(integer()) -> binary().
asString(N) -> integer_to_binary(N).

%%% Functions, which have a Float for an answer even where the receiver is too large for one

-spec sqrt(integer()) -> float().
sqrt(N) ->
    {Leading, Shift} = leading(N),
    math:sqrt(Leading) * math:pow(2, Shift div 2).

-spec ln(integer()) -> float().
ln(N) -> logarithm(fun math:log/1, N).

-spec log2(integer()) -> float().
log2(N) -> logarithm(fun math:log2/1, N).

-spec log10(integer()) -> float().
log10(N) when erlang:abs(N) < 1 bsl ?BITS_ABOVE_ONE ->
    math:log10(asFloat(N));
log10(N) ->
    %% Taking out tens keeps the answer for a power of ten exact.
    Tens = trunc(logarithm(fun math:log10/1, N)),
    Tens + math:log10(beamtalk_number:divide(N, power(10, Tens))).

logarithm(Log, N) ->
    {Leading, Shift} = leading(N),
    Log(Leading) + Shift * Log(2).

%% A Float, and the even power of two by which it is less than the Integer.
leading(N) when erlang:abs(N) < 1 bsl ?BITS_ABOVE_ONE ->
    {asFloat(N), 0};
leading(N) ->
    Shift = (beamtalk_number:bit_length(erlang:abs(N)) - 1) band -2,
    {beamtalk_number:divide(N, 1 bsl Shift), Shift}.

%%% Order

-spec '<'(integer(), term()) -> boolean().
'<'(A, B) -> beamtalk_term_order:'<'(A, B).

-spec '>'(integer(), term()) -> boolean().
'>'(A, B) -> beamtalk_term_order:'>'(A, B).

-spec '<='(integer(), term()) -> boolean().
'<='(A, B) -> beamtalk_term_order:'<='(A, B).

-spec '>='(integer(), term()) -> boolean().
'>='(A, B) -> beamtalk_term_order:'>='(A, B).

-spec 'min:'(integer(), term()) -> number().
'min:'(A, B) when not is_number(B) -> beamtalk_term_order:incomparable(A, 'min:', B);
'min:'(A, B) when A < B -> A;
'min:'(_A, B) -> B.

-spec 'max:'(integer(), term()) -> number().
'max:'(A, B) when not is_number(B) -> beamtalk_term_order:incomparable(A, 'max:', B);
'max:'(A, B) when A > B -> A;
'max:'(_A, B) -> B.

%%% Bits

-spec 'bitAnd:'(integer(), integer()) -> integer().
'bitAnd:'(A, B) -> A band B.

-spec 'bitOr:'(integer(), integer()) -> integer().
'bitOr:'(A, B) -> A bor B.

-spec 'bitXor:'(integer(), integer()) -> integer().
'bitXor:'(A, B) -> A bxor B.

-spec 'bitShift:'(integer(), integer()) -> integer().
'bitShift:'(N, Count) -> N bsl Count.

%%% Loops

-spec 'timesRepeat:'(integer(), fun(() -> term())) -> nil.
'timesRepeat:'(Count, _Block) when Count =< 0 ->
    nil;
'timesRepeat:'(Count, Block) ->
    Block(),
    'timesRepeat:'(Count - 1, Block).

-spec 'to:do:'(integer(), number(), fun((number()) -> term())) -> nil.
'to:do:'(From, To, Block) -> 'to:by:do:'(From, To, 1, Block).

-spec 'to:by:do:'(integer(), number(), number(), fun((number()) -> term())) -> nil.
'to:by:do:'(From, To, Step, Block) when is_number(To), is_integer(Step) ->
    count(From, To, Step, Block);
'to:by:do:'(From, To, Step, Block) when is_number(To), is_float(Step) ->
    {[First, Last, Stride], Unscale} = beamtalk_decimal:on_one_scale([From, To, Step]),
    count(First, Last, Stride, fun(Each) -> Block(if Each =:= First -> From; true -> Unscale(Each) end) end);
'to:by:do:'(_From, _To, _Step, _Block) ->
    error(badarith).

count(Next, To, Step, Block) when Step > 0, Next =< To; Step < 0, Next >= To ->
    Block(Next),
    count(Next + Step, To, Step, Block);
count(_Next, _To, _Step, _Block) ->
    nil.

%%% As a code point

-spec isLetter(integer()) -> boolean().
isLetter(C) when C < 128 -> isUppercase(C) orelse isLowercase(C);
isLetter(C) -> in_category(C, "L").

-spec isDigit(integer()) -> boolean().
isDigit(C) when C < 128 -> C >= $0 andalso C =< $9;
isDigit(C) -> in_category(C, "Nd").

-spec isUppercase(integer()) -> boolean().
isUppercase(C) when C < 128 -> C >= $A andalso C =< $Z;
isUppercase(C) -> in_category(C, "Lu").

-spec isLowercase(integer()) -> boolean().
isLowercase(C) when C < 128 -> C >= $a andalso C =< $z;
isLowercase(C) -> in_category(C, "Ll").

-spec isWhitespace(integer()) -> boolean().
isWhitespace(C) when C < 128 -> C =:= $\s orelse (C >= $\t andalso C =< $\r);
isWhitespace(C) -> C =:= 16#85 orelse in_category(C, "Z").

in_category(C, Category) ->
    beamtalk_graphemes:is_scalar(C) andalso
        beamtalk_regex:matches(<<C/utf8>>, iolist_to_binary(["\\p{", Category, "}"])).
