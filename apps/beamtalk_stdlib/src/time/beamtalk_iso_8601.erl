%% @doc Reads the dates, times and durations of ISO 8601.
-module(beamtalk_iso_8601).

-export([date_time/1, duration/1]).

%% A calendar date, a week date or an ordinal date, each with or without hyphens.
-define(DATE,
    "(?|(\\d{4}|\\+?\\d{5,9})-(?:(\\d\\d)-(\\d\\d)|W(\\d\\d)-([1-7])|(\\d{3}))"
    "|(\\d{4})(?:(\\d\\d)(\\d\\d)|W(\\d\\d)([1-7])|(\\d{3})))"
).
-define(TIME, "(\\d\\d)(?::?(\\d\\d)(?::?(\\d\\d)(?:[.,](\\d+))?)?)?").
-define(ZONE, "(?:[Zz]|([+-])(\\d\\d)(?::?([0-5]\\d))?)?").
-define(DATE_TIME, <<"^" ?DATE "(?:[Tt ]" ?TIME ?ZONE ")?\\z">>).

-define(AMOUNT(Unit), "(?:(\\d{1,30}(?:[.,]\\d{1,30})?)" Unit ")?").
%% The look-aheads demand a number after the P and after the T.
-define(DURATION,
    <<"^([+-]?)P(?=.)" ?AMOUNT("W") ?AMOUNT("D") "(?:T(?=.)" ?AMOUNT("H") ?AMOUNT("M") ?AMOUNT("S") ")?\\z">>
).

%% @doc The fields may be out of range. Digits past the nanosecond are dropped.
-spec date_time(binary()) -> {ok, beamtalk_date_pattern:fields(), OffsetMinutes :: integer()} | error.
date_time(Text) ->
    case beamtalk_regex:groups(Text, ?DATE_TIME, 13) of
        [Year, Month, Day, Week, Weekday, Ordinal, Hour, Minute, Second, Fraction, Sign, ZoneHours, ZoneMinutes] ->
            Time = [number(Hour), number(Minute), number(Second), beamtalk_date_pattern:nanoseconds(Fraction)],
            Offset = signed(Sign, number(ZoneHours) * 60 + number(ZoneMinutes)),
            case date(number(Year), [Month, Day], [Week, Weekday], Ordinal) of
                error -> error;
                Date -> {ok, fields(Date, Time), Offset}
            end;
        nomatch ->
            error
    end.

date(Year, [Month, Day], [<<>>, <<>>], <<>>) ->
    {Year, number(Month), number(Day)};
date(Year, _, [Week, Weekday], <<>>) ->
    %% The first week is the one with 4 January.
    Days = (number(Week) - 1) * 7 + number(Weekday) - calendar:day_of_the_week(Year, 1, 4),
    Date = later({Year, 1, 4}, Days),
    provided(Year > 0 andalso calendar:iso_week_number(Date) =:= {Year, number(Week)}, Date);
date(Year, _, _, Ordinal) ->
    Date = later({Year, 1, 1}, number(Ordinal) - 1),
    provided(number(Ordinal) > 0 andalso element(1, Date) =:= Year, Date).

provided(true, Date) -> Date;
provided(false, _Date) -> error.

later(Date, Days) -> calendar:gregorian_days_to_date(max(0, calendar:date_to_gregorian_days(Date) + Days)).

%% 24:00 is the start of the next day.
fields(Date, Time) ->
    case Time =:= [24, 0, 0, 0] andalso calendar:valid_date(Date) of
        true -> tuple_to_list(later(Date, 1)) ++ [0, 0, 0, 0];
        false -> tuple_to_list(Date) ++ Time
    end.

%% @doc To the nearest millisecond. Months and years have no fixed length, so they are not read.
-spec duration(binary()) -> {ok, Milliseconds :: integer()} | error.
duration(Text) ->
    case beamtalk_regex:groups(Text, ?DURATION, 6) of
        [Sign | Amounts] ->
            Units = [604800000, 86400000, 3600000, 60000, 1000],
            {ok, signed(Sign, lists:sum(lists:zipwith(fun milliseconds/2, Amounts, Units)))};
        nomatch ->
            error
    end.

milliseconds(Amount, Unit) ->
    case binary:split(Amount, [<<".">>, <<",">>]) of
        [Whole] -> number(Whole) * Unit;
        [Whole, Fraction] -> number(Whole) * Unit + round(binary_to_float(<<"0.", Fraction/binary>>) * Unit)
    end.

number(<<>>) -> 0;
number(Digits) -> binary_to_integer(Digits).

signed(<<"-">>, N) -> -N;
signed(_Sign, N) -> N.
