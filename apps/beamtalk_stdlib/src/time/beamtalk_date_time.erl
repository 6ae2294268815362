%% @doc The class DateTime: an instant in Unix seconds and nanoseconds, and the offset from UTC at which its fields are
%% read. Keeping the instant, and not the fields, makes term order chronological.
-module(beamtalk_date_time).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([now/0, monotonicNow/0, year/3, year/6, year/7, fromTimestamp/1, fromString/1, parse/2]).
-export([year/1, month/1, day/1, hour/1, minute/1, second/1, nanosecond/1, offsetMinutes/1]).
-export([asTimestamp/1, asString/1, format/2, toOffset/2, addSeconds/2, addDays/2, addDuration/2, nanosecondsSince/3]).
-export_type([date_time/0]).

%% The seconds from the start of year 0, which is the earliest time that there is, to the Unix epoch.
-define(EPOCH, 62167219200).
-define(MIN_OFFSET, -720).
-define(MAX_OFFSET, 840).
-define(SECOND, 1000000000).

-type date_time() :: #{
    ?TAG := 'DateTime', instant := integer(), nanosecond := 0..999999999, offsetMinutes := integer()
}.

-spec now() -> date_time().
now() -> fromTimestamp(erlang:system_time(second)).

-spec monotonicNow() -> integer().
monotonicNow() -> erlang:monotonic_time(nanosecond).

-spec year(term(), term(), term()) -> date_time().
year(Year, Month, Day) -> from_fields([Year, Month, Day, 0, 0, 0, 0], 0, 'year:month:day:').

-spec year(term(), term(), term(), term(), term(), term()) -> date_time().
year(Year, Month, Day, Hour, Minute, Second) ->
    from_fields([Year, Month, Day, Hour, Minute, Second, 0], 0, 'year:month:day:hour:minute:second:').

-spec year(term(), term(), term(), term(), term(), term(), term()) -> date_time().
year(Year, Month, Day, Hour, Minute, Second, Offset) ->
    Selector = 'year:month:day:hour:minute:second:offsetMinutes:',
    from_fields([Year, Month, Day, Hour, Minute, Second, 0], Offset, Selector).

-spec fromTimestamp(term()) -> date_time().
fromTimestamp(Seconds) -> new(check(integer, Seconds, 'fromTimestamp:'), 0, 0, 'fromTimestamp:').

-spec fromString(term()) -> date_time().
fromString(Text) ->
    case beamtalk_iso_8601:date_time(check(string, Text, 'fromString:')) of
        {ok, Fields, Offset} ->
            from_fields(Fields, Offset, 'fromString:');
        error ->
            reject('fromString:', [beamtalk_refusal:quoted(Text), " is not ISO 8601, such as 2031-03-05T10:20:30Z"])
    end.

-spec parse(term(), term()) -> beamtalk_result:result().
parse(Text, Pattern) ->
    case beamtalk_date_pattern:read(check(string, Text, 'parse:format:'), tokens(Pattern, 'parse:format:')) of
        {ok, Fields} ->
            case is_valid(Fields) of
                true -> beamtalk_result:ok(from_fields(Fields, 0, 'parse:format:'));
                false -> parse_error(out_of_range(Fields))
            end;
        error ->
            parse_error([beamtalk_print:string(Text), " does not fit the pattern ", beamtalk_print:string(Pattern)])
    end.

parse_error(Hint) -> beamtalk_result:failure(beamtalk_error:new(parse_error, 'DateTime', 'parse:format:', Hint)).

from_fields([Year, Month, Day, Hour, Minute, Second, Nanosecond] = Fields, Offset, Selector) ->
    lists:foreach(fun(Field) -> check(integer, Field, Selector) end, [Offset | Fields]),
    is_valid(Fields) orelse reject(Selector, out_of_range(Fields)),
    Local = calendar:datetime_to_gregorian_seconds({{Year, Month, Day}, {Hour, Minute, Second}}),
    new(Local - ?EPOCH - Offset * 60, Nanosecond, Offset, Selector).

is_valid([Year, Month, Day, Hour, Minute, Second, _Nanosecond]) ->
    Year >= 0 andalso calendar:valid_date(Year, Month, Day) andalso
        Hour >= 0 andalso Hour < 24 andalso Minute >= 0 andalso Minute < 60 andalso Second >= 0 andalso Second < 60.

out_of_range(Fields) ->
    io_lib:format("There is no year ~b, month ~b, day ~b, hour ~b, minute ~b, second ~b", lists:droplast(Fields)).

new(_Instant, _Nanosecond, Offset, Selector) when Offset < ?MIN_OFFSET; Offset > ?MAX_OFFSET ->
    reject(Selector, io_lib:format("An offset is from ~b to ~b minutes, not ~b", [?MIN_OFFSET, ?MAX_OFFSET, Offset]));
new(Instant, _Nanosecond, Offset, Selector) when ?EPOCH + Instant + Offset * 60 < 0 ->
    reject(Selector, "There is no DateTime before the year 0");
new(Instant, Nanosecond, Offset, _Selector) ->
    #{?TAG => 'DateTime', instant => Instant, nanosecond => Nanosecond, offsetMinutes => Offset}.

%%% Fields

-spec year(date_time()) -> non_neg_integer().
year(Self) -> lists:nth(1, fields(Self)).

-spec month(date_time()) -> non_neg_integer().
month(Self) -> lists:nth(2, fields(Self)).

-spec day(date_time()) -> non_neg_integer().
day(Self) -> lists:nth(3, fields(Self)).

-spec hour(date_time()) -> non_neg_integer().
hour(Self) -> lists:nth(4, fields(Self)).

-spec minute(date_time()) -> non_neg_integer().
minute(Self) -> lists:nth(5, fields(Self)).

-spec second(date_time()) -> non_neg_integer().
second(Self) -> lists:nth(6, fields(Self)).

-spec nanosecond(date_time()) -> non_neg_integer().
nanosecond(#{nanosecond := Nanosecond}) -> Nanosecond.

-spec offsetMinutes(date_time()) -> integer().
offsetMinutes(#{offsetMinutes := Offset}) -> Offset.

-spec asTimestamp(date_time()) -> integer().
asTimestamp(#{instant := Instant}) -> Instant.

-spec asString(date_time()) -> binary().
asString(#{nanosecond := Nanosecond, offsetMinutes := Offset} = Self) ->
    Tokens = [{$y, 4}, $-, {$M, 2}, $-, {$d, 2}, $T, {$H, 2}, $:, {$m, 2}, $:, {$s, 2} | fraction(Nanosecond)],
    iolist_to_binary([beamtalk_date_pattern:write(fields(Self), Tokens), zone(Offset)]).

fraction(0) -> [];
fraction(Nanosecond) when Nanosecond rem 1000000 =:= 0 -> [$., {$S, 3}];
fraction(Nanosecond) when Nanosecond rem 1000 =:= 0 -> [$., {$S, 6}];
fraction(_Nanosecond) -> [$., {$S, 9}].

zone(0) -> "Z";
zone(Offset) when Offset > 0 -> ["+", clock(Offset)];
zone(Offset) -> ["-", clock(-Offset)].

clock(Minutes) -> io_lib:format("~2..0b:~2..0b", [Minutes div 60, Minutes rem 60]).

-spec format(date_time(), term()) -> binary().
format(Self, Pattern) -> beamtalk_date_pattern:write(fields(Self), tokens(Pattern, 'format:')).

tokens(Pattern, Selector) -> beamtalk_date_pattern:tokens(Pattern, {'DateTime', Selector}).

fields(#{instant := Instant, nanosecond := Nanosecond, offsetMinutes := Offset}) ->
    {Date, Time} = calendar:gregorian_seconds_to_datetime(?EPOCH + Instant + Offset * 60),
    tuple_to_list(Date) ++ tuple_to_list(Time) ++ [Nanosecond].

%%% Arithmetic

-spec toOffset(date_time(), term()) -> date_time().
toOffset(#{instant := Instant, nanosecond := Nanosecond}, Offset) ->
    new(Instant, Nanosecond, check(integer, Offset, 'toOffset:'), 'toOffset:').

-spec addSeconds(date_time(), term()) -> date_time().
addSeconds(Self, Seconds) -> moved(Self, check(integer, Seconds, 'addSeconds:') * ?SECOND, 'addSeconds:').

-spec addDays(date_time(), term()) -> date_time().
addDays(Self, Days) -> moved(Self, check(integer, Days, 'addDays:') * 86400 * ?SECOND, 'addDays:').

-spec addDuration(date_time(), term()) -> date_time().
addDuration(Self, Duration) ->
    Milliseconds = beamtalk_duration:asMilliseconds(check({instance, 'Duration'}, Duration, 'addDuration:')),
    moved(Self, Milliseconds * 1000000, 'addDuration:').

moved(#{instant := Instant, nanosecond := Nanosecond, offsetMinutes := Offset}, Nanoseconds, Selector) ->
    Total = Nanosecond + Nanoseconds,
    Within = (Total rem ?SECOND + ?SECOND) rem ?SECOND,
    new(Instant + (Total - Within) div ?SECOND, Within, Offset, Selector).

%% @doc The receiver minus `Other', on behalf of the method `Selector'.
-spec nanosecondsSince(date_time(), term(), atom()) -> integer().
nanosecondsSince(#{instant := Instant, nanosecond := Nanosecond}, Other, Selector) ->
    #{instant := Start, nanosecond := StartNanosecond} = check({instance, 'DateTime'}, Other, Selector),
    (Instant - Start) * ?SECOND + Nanosecond - StartNanosecond.

check(Type, Value, Selector) -> beamtalk_argument:check(Type, Value, {'DateTime', Selector}).

-spec reject(atom(), unicode:chardata()) -> no_return().
reject(Selector, Hint) -> beamtalk_error:raise_type_error('DateTime', Selector, Hint).
