%% @doc The primitives of Integer.
-module(beamtalk_integer_primitives).

-compile({no_auto_import, [abs/1]}).

-export(['+'/2, '-'/2, '*'/2, '/'/2, '%'/2, '**'/2, 'div:'/2, '<'/2, '>'/2, '<='/2, '>='/2]).
-export(['min:'/2, 'max:'/2, abs/1, isEven/1, isOdd/1, asString/1]).
-export(['bitAnd:'/2, 'bitOr:'/2, 'bitXor:'/2, 'bitShift:'/2]).
-export(['timesRepeat:'/2, 'to:do:'/3, 'to:by:do:'/4]).
-export([isLetter/1, isDigit/1, isUppercase/1, isLowercase/1, isWhitespace/1]).

%%% Arithmetic

-spec '+'(integer(), number()) -> number().
'+'(A, B) -> A + B.

-spec '-'(integer(), number()) -> number().
'-'(A, B) -> A - B.

-spec '*'(integer(), number()) -> number().
'*'(A, B) -> A * B.

-spec '/'(integer(), number()) -> float().
'/'(A, B) -> A / B.

-spec '%'(integer(), integer()) -> integer().
'%'(A, B) -> A rem B.

-spec 'div:'(integer(), integer()) -> integer().
'div:'(A, B) -> A div B.

-spec '**'(integer(), number()) -> integer().
'**'(Base, Exponent) when is_integer(Exponent), Exponent >= 0, erlang:abs(Base) > 1 ->
    %% The result is at least this large, and a shift hits the VM's limit at once where squaring would take minutes.
    _ = 1 bsl Exponent,
    power(Base, Exponent);
'**'(Base, Exponent) when is_integer(Exponent), Exponent >= 0 ->
    power(Base, Exponent);
'**'(Base, Exponent) ->
    beamtalk_float_primitives:'**'(Base * 1.0, Exponent).

power(_Base, 0) ->
    1;
power(Base, Exponent) when Exponent band 1 =:= 1 ->
    Base * power(Base, Exponent - 1);
power(Base, Exponent) ->
    Root = power(Base, Exponent bsr 1),
    Root * Root.

-spec abs(integer()) -> non_neg_integer().
abs(N) -> erlang:abs(N).

-spec isEven(integer()) -> boolean().
isEven(N) -> N band 1 =:= 0.

-spec isOdd(integer()) -> boolean().
isOdd(N) -> N band 1 =:= 1.

-spec asString(integer()) -> binary().
asString(N) -> integer_to_binary(N).

%%% Order

-spec '<'(integer(), term()) -> boolean().
'<'(A, B) -> A < B.

-spec '>'(integer(), term()) -> boolean().
'>'(A, B) -> A > B.

-spec '<='(integer(), term()) -> boolean().
'<='(A, B) -> A =< B.

-spec '>='(integer(), term()) -> boolean().
'>='(A, B) -> A >= B.

-spec 'min:'(integer(), T) -> integer() | T.
'min:'(A, B) when A < B -> A;
'min:'(_A, B) -> B.

-spec 'max:'(integer(), T) -> integer() | T.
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
'to:by:do:'(From, To, Step, Block) when is_number(To), is_number(Step) -> count(From, To, Step, Block);
'to:by:do:'(_From, _To, _Step, _Block) -> error(badarith).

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
isWhitespace(C) -> in_category(C, "Z").

in_category(C, Category) ->
    beamtalk_graphemes:is_scalar(C) andalso
        re:run(<<C/utf8>>, ["\\p{", Category, "}"], [unicode, {capture, none}]) =:= match.
