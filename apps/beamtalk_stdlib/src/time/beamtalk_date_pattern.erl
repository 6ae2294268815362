%% @doc Writes and reads the fields of a date and time by a pattern such as `yyyy-MM-dd HH:mm'.
-module(beamtalk_date_pattern).

-export([tokens/2, write/2, read/2, nanoseconds/1]).
-export_type([fields/0]).

-define(LETTERS, "yMdHmsS").
-define(MONTHS, "January February March April May June July August September October November December").
-define(WEEKDAYS, "Monday Tuesday Wednesday Thursday Friday Saturday Sunday").

%% Year, month, day, hour, minute, second and nanosecond.
-type fields() :: [non_neg_integer()].
%% A field's letter and width, or a byte that stands for itself.
-type token() :: {char(), pos_integer()} | byte().

%%% Patterns

%% @doc Raises for what looks like a field and is none.
-spec tokens(term(), beamtalk_argument:place()) -> [token()].
tokens(Pattern, Place) ->
    Runs = runs(binary_to_list(beamtalk_argument:check(string, Pattern, Place))),
    HasTwelveHours = lists:member({$h, 2}, Runs) orelse has_hour_and_colon(Runs),
    lists:flatmap(fun(Run) -> token(Run, HasTwelveHours, Place) end, Runs).

has_hour_and_colon([{$h, 1}, $: | _]) -> true;
has_hour_and_colon([_ | Runs]) -> has_hour_and_colon(Runs);
has_hour_and_colon([]) -> false.

runs([]) ->
    [];
runs([$', $' | Rest]) ->
    [$' | runs(Rest)];
runs([$' | Rest]) ->
    case lists:splitwith(fun(Byte) -> Byte =/= $' end, Rest) of
        {Quoted, [$' | After]} -> Quoted ++ runs(After);
        {_, []} -> [$' | runs(Rest)]
    end;
runs([Letter | _] = Pattern) when Letter >= $a, Letter =< $z; Letter >= $A, Letter =< $Z ->
    {Run, After} = lists:splitwith(fun(Next) -> Next =:= Letter end, Pattern),
    [{Letter, length(Run)} | runs(After)];
runs([Byte | Rest]) ->
    [Byte | runs(Rest)].

token({Letter, Width} = Run, HasTwelveHours, Place) ->
    case meaning(Letter, Width, HasTwelveHours) of
        field ->
            [Run];
        text ->
            lists:duplicate(Width, Letter);
        mistake ->
            Fields = "y, M, MMM, MMMM, d, EEE, EEEE, H, hh, a, m, s and SSS",
            Hint = [lists:duplicate(Width, Letter), " is no field. They are ", Fields, "; put other text in '...'"],
            beamtalk_argument:reject(Place, Hint)
    end;
token(Byte, _HasTwelveHours, _Place) ->
    [Byte].

meaning($y, _Width, _) -> field;
meaning($M, Width, _) when Width =< 4 -> field;
meaning($E, Width, _) when Width =:= 3; Width =:= 4 -> field;
meaning($S, Width, _) when Width >= 2, Width =< 9 -> field;
meaning(Letter, Width, _) when Width =< 2, Letter =:= $d orelse Letter =:= $H orelse Letter =:= $m -> field;
meaning($s, Width, _) when Width =< 2 -> field;
meaning($h, Width, true) when Width =< 2 -> field;
meaning($a, 1, true) -> field;
meaning(_Letter, 1, _) -> text;
meaning(Letter, _Width, _) ->
    case lists:member(Letter, "MdHhmsSEYDXxZz") of
        true -> mistake;
        false -> text
    end.

%%% Writing

-spec write(fields(), [token()]) -> binary().
write(Fields, Tokens) ->
    Values = by_letter(Fields),
    iolist_to_binary([written(Token, Values) || Token <- Tokens]).

written({$y, 2}, #{$y := Year}) -> padded(Year rem 100, 2);
written({$M, Width} = Field, #{$M := Month}) when Width >= 3 -> lists:nth(Month, names(Field));
written({$E, _} = Field, Values) -> lists:nth(weekday(Values), names(Field));
written({$a, _} = Field, #{$H := Hour}) -> lists:nth(Hour div 12 + 1, names(Field));
written({$h, Width}, #{$H := Hour}) -> padded((Hour + 11) rem 12 + 1, Width);
written({$S, Width}, #{$S := Nanosecond}) -> lists:sublist(padded(Nanosecond, 9), Width);
written({Letter, Width}, Values) -> padded(maps:get(Letter, Values), Width);
written(Literal, _Values) -> Literal.

padded(Number, Width) ->
    Digits = integer_to_list(Number),
    lists:duplicate(max(0, Width - length(Digits)), $0) ++ Digits.

names({$a, _}) -> ["AM", "PM"];
names({Letter, 3}) -> [lists:sublist(Name, 3) || Name <- names({Letter, 4})];
names({$M, 4}) -> string:lexemes(?MONTHS, " ");
names({$E, 4}) -> string:lexemes(?WEEKDAYS, " ").

weekday(#{$y := Year, $M := Month, $d := Day}) ->
    calendar:valid_date(Year, Month, Day) andalso calendar:day_of_the_week(Year, Month, Day).

%%% Reading

%% @doc The whole text must fit. The fields may be out of range.
-spec read(binary(), [token()]) -> {ok, fields()} | error.
read(Text, Tokens) -> read(binary_to_list(Text), Tokens, by_letter([0, 1, 1, 0, 0, 0, 0])).

read([], [], #{$h := Hour}) when Hour < 1; Hour > 12 ->
    error;
read([], [], #{$h := Hour} = Values) ->
    OfTheDay =
        case Values of
            #{$a := Half} -> Hour rem 12 + (Half - 1) * 12;
            _ -> Hour
        end,
    read([], [], maps:remove($h, Values#{$H := OfTheDay}));
read([], [], Values) ->
    {ok, [maps:get(Letter, Values) || Letter <- ?LETTERS]};
read(Text, [{Letter, _} = Field | Tokens], Values) ->
    case value(Field, Text) of
        {Value, Length} -> read(lists:nthtail(Length, Text), Tokens, Values#{Letter => Value});
        error -> error
    end;
read([Literal | Text], [Literal | Tokens], Values) ->
    read(Text, Tokens, Values);
read(_Text, _Tokens, _Values) ->
    error.

value({Letter, Width} = Field, Text) when Letter =:= $a; Letter =:= $E; Letter =:= $M, Width >= 3 ->
    IsHere = fun({_, Name}) -> string:equal(Name, lists:sublist(Text, length(Name)), true) end,
    case lists:search(IsHere, lists:enumerate(names(Field))) of
        {value, {Number, Name}} -> {Number, length(Name)};
        false -> error
    end;
value(Field, Text) ->
    {Fewest, Most} = widths(Field),
    case lists:takewhile(fun(Byte) -> Byte >= $0 andalso Byte =< $9 end, lists:sublist(Text, Most)) of
        Digits when length(Digits) >= Fewest -> {number(Field, Digits), length(Digits)};
        _ -> error
    end.

widths({$y, 1}) -> {1, 9};
widths({_, 1}) -> {1, 2};
widths({_, Width}) -> {Width, Width}.

number({$y, 2}, Digits) -> 2000 + list_to_integer(Digits);
number({$S, _}, Digits) -> nanoseconds(list_to_binary(Digits));
number(_Field, Digits) -> list_to_integer(Digits).

%% @doc Of the digits after a second's point.
-spec nanoseconds(binary()) -> non_neg_integer().
nanoseconds(Digits) -> binary_to_integer(binary_part(<<Digits/binary, "000000000">>, 0, 9)).

by_letter(Fields) -> maps:from_list(lists:zip(?LETTERS, Fields)).
