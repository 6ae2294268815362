%% @doc Numbers as decimals. A Float stands for the shortest decimal that reads back as it.
-module(beamtalk_decimal).

-export([text/1, fixed/2, read_float/1, multiple/3, on_one_scale/1]).

-spec text(float()) -> binary().
text(X) ->
    Shortest = float_to_binary(X, [short]),
    case abs(X) >= 1.0e-4 andalso abs(X) < 1.0e16 andalso has_exponent(Shortest) of
        true -> iolist_to_binary([[$- || X < 0] | without_exponent(digits(abs(X)))]);
        false -> Shortest
    end.

%% @doc With exactly `Places' decimals. What rounds to zero has no sign.
-spec fixed(number(), non_neg_integer()) -> binary().
fixed(X, Places) ->
    {Digits, Exponent} = digits(abs(X)),
    Shift = Exponent + Places,
    Scaled = steps(nearest, Digits * power_of_ten(max(0, Shift)), power_of_ten(max(0, -Shift))),
    Text = iolist_to_binary(string:pad(integer_to_binary(Scaled), Places + 1, leading, $0)),
    {Whole, Fraction} = split_binary(Text, byte_size(Text) - Places),
    iolist_to_binary([[$- || X < 0, Scaled > 0], Whole, [$. || Places > 0], Fraction]).

has_exponent(<<$e, _/binary>>) -> true;
has_exponent(<<_, Rest/binary>>) -> has_exponent(Rest);
has_exponent(<<>>) -> false.

without_exponent({Digits, Exponent}) when Exponent >= 0 ->
    [integer_to_binary(Digits), lists:duplicate(Exponent, $0), ".0"];
without_exponent({Digits, Exponent}) when Digits rem 10 =:= 0 ->
    without_exponent({Digits div 10, Exponent + 1});
without_exponent({Digits, Exponent}) ->
    Unit = power_of_ten(-Exponent),
    [integer_to_binary(Digits div Unit), $., string:pad(integer_to_binary(Digits rem Unit), -Exponent, leading, $0)].

%% The number is `Digits' times ten to the power `Exponent'.
digits(Integer) when is_integer(Integer) ->
    {Integer, 0};
digits(Float) ->
    [Whole, Fraction | Exponent] = binary:split(float_to_binary(Float, [short]), [<<".">>, <<"e">>], [global]),
    Written = lists:sum([binary_to_integer(Digits) || Digits <- Exponent]),
    {binary_to_integer(<<Whole/binary, Fraction/binary>>), Written - byte_size(Fraction)}.

%% @doc A sign, digits with or without a point, and an exponent. Only the digits are needed.
-spec read_float(binary()) -> {ok, float()} | error.
read_float(<<Sign, Rest/binary>>) when Sign =:= $-; Sign =:= $+ -> read_float(Sign, Rest);
read_float(Text) -> read_float($+, Text).

read_float(Sign, Text) ->
    case leading_digits(Text, 0) of
        {Whole, <<".", Rest/binary>>} -> read_float(Sign, Whole, leading_digits(Rest, 0));
        {Whole, Rest} -> read_float(Sign, Whole, {<<>>, Rest})
    end.

read_float(_Sign, <<>>, {<<>>, _Rest}) ->
    error;
read_float(Sign, Whole, {Fraction, Rest}) ->
    try
        {ok, binary_to_float(<<Sign, $0, Whole/binary, $., Fraction/binary, "0e", (exponent(Rest))/binary>>)}
    catch
        error:_ -> error
    end.

exponent(<<>>) -> <<"0">>;
exponent(<<E, Digits/binary>>) when E =:= $e; E =:= $E -> integer_to_binary(binary_to_integer(Digits)).

leading_digits(Text, Count) ->
    case Text of
        <<_:Count/binary, C, _/binary>> when C >= $0, C =< $9 -> leading_digits(Text, Count + 1);
        _ -> split_binary(Text, Count)
    end.

%% @doc The multiple of `Quantum' that is nearest, or next toward zero. It is a Float if `Quantum' is one.
-spec multiple(nearest | toward_zero, number(), term()) -> number().
multiple(Which, X, Quantum) when is_number(Quantum) ->
    {[Length, Step], Unscale} = on_one_scale([X, abs(Quantum)]),
    Count = steps(Which, Length, Step),
    case is_float(Quantum) of
        true -> Unscale(Count * Step);
        false -> Count * abs(Quantum)
    end;
multiple(_Which, _X, _Quantum) ->
    error(badarith).

%% @doc The numbers as whole multiples of one power of ten, and a fun from such a multiple to its nearest Float.
-spec on_one_scale([number(), ...]) -> {[integer()], fun((integer()) -> float())}.
on_one_scale(Numbers) ->
    Decimals = lists:map(fun digits/1, Numbers),
    Least = lists:min([Exponent || {_, Exponent} <- Decimals]),
    Multiples = [Digits * power_of_ten(Exponent - Least) || {Digits, Exponent} <- Decimals],
    {Multiples, fun(Multiple) -> as_float(Multiple, Least) end}.

steps(toward_zero, Length, Step) -> Length div Step;
steps(nearest, Length, Step) when Length < 0 -> -steps(nearest, -Length, Step);
steps(nearest, Length, Step) -> (2 * Length + Step) div (2 * Step).

as_float(Digits, Exponent) ->
    beamtalk_number:divide(Digits * power_of_ten(max(0, Exponent)), power_of_ten(max(0, -Exponent))).

power_of_ten(0) -> 1;
power_of_ten(Exponent) -> 10 * power_of_ten(Exponent - 1).
