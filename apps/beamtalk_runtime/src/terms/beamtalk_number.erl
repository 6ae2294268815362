%% @doc Division that answers the nearest Float. The VM first makes a Float of each operand, which may round or fail.
-module(beamtalk_number).

-export([divide/2, bit_length/1]).

-define(PRECISION, 53).
%% Every Float is a multiple of 2 to this power.
-define(LEAST_EXPONENT, -1074).
-define(IS_EXACT(N), (not is_integer(N) orelse abs(N) =< 1 bsl ?PRECISION)).

%% @doc Fails with `badarith' where `/' would, or if the quotient is too large for a Float.
-spec divide(term(), term()) -> float().
divide(A, B) when is_float(A), is_float(B), (B > 0.0 orelse B < 0.0) ->
    A / B;
divide(A, B) when B == 0 ->
    % The operands in the top frame tell this from other bad arithmetic, as they do for `div' and `rem'.
    error(badarith, [A, B]);
divide(A, B) when ?IS_EXACT(A), ?IS_EXACT(B); not is_number(A); not is_number(B); A == 0 ->
    A / clamped(B, A);
divide(A, B) ->
    {{TopA, BottomA}, {TopB, BottomB}} = {fraction(abs(A)), fraction(abs(B))},
    case (A < 0) =:= (B < 0) of
        true -> nearest(TopA * BottomB, BottomA * TopB);
        false -> -nearest(TopA * BottomB, BottomA * TopB)
    end.

%% Only the sign of its divisor matters to a zero.
clamped(Divisor, Dividend) when Dividend == 0, is_integer(Divisor) -> max(-1, min(1, Divisor));
clamped(Divisor, _Dividend) -> Divisor.

fraction(Integer) when is_integer(Integer) ->
    {Integer, 1};
fraction(Float) ->
    case <<Float/float>> of
        <<_:1, 0:11, Bits:52>> -> scaled(Bits, 1, ?LEAST_EXPONENT);
        <<_:1, Biased:11, Bits:52>> -> scaled(1 bsl 52 + Bits, 1, ?LEAST_EXPONENT + Biased - 1)
    end.

scaled(Top, Bottom, Exponent) when Exponent >= 0 -> {Top bsl Exponent, Bottom};
scaled(Top, Bottom, Exponent) -> {Top, Bottom bsl -Exponent}.

nearest(Top, Bottom) -> nearest(Top, Bottom, max(?LEAST_EXPONENT, bit_length(Top) - bit_length(Bottom) - ?PRECISION)).

%% Rounds to a multiple of 2 to the power `Exponent', and a tie to the even one.
nearest(Top, Bottom, Exponent) ->
    {Dividend, Divisor} = scaled(Top, Bottom, -Exponent),
    {Whole, TwiceRest} = {Dividend div Divisor, Dividend rem Divisor * 2},
    if
        Whole >= 1 bsl ?PRECISION -> nearest(Top, Bottom, Exponent + 1);
        TwiceRest > Divisor; TwiceRest =:= Divisor, Whole band 1 =:= 1 -> (Whole + 1) * math:pow(2, Exponent);
        true -> Whole * math:pow(2, Exponent)
    end.

-spec bit_length(pos_integer()) -> pos_integer().
bit_length(N) ->
    <<First, Rest/binary>> = binary:encode_unsigned(N),
    bit_size(Rest) + length(integer_to_list(First, 2)).
