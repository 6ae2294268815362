%% @doc The class DateTime: an instant in Unix seconds, and the offset from UTC at which its fields are read.
%% Keeping the instant, and not the fields, makes term order chronological.
-module(beamtalk_date_time).

-export([now/0, monotonicNow/0, year/3, year/6, year/7, fromTimestamp/1, fromString/1, parse/2]).
-export([year/1, month/1, day/1, hour/1, minute/1, second/1, offsetMinutes/1, asTimestamp/1, asString/1, format/2]).
-export([toOffset/2, addSeconds/2, addDays/2, addDuration/2, secondsSince/3]).
-export_type([date_time/0]).

%% The seconds from the start of year 0, which is the earliest time that there is, to the Unix epoch.
-define(EPOCH, 62167219200).
-define(MIN_OFFSET, -720).
-define(MAX_OFFSET, 840).
-define(ISO_FIELDS, <<"yyyy-MM-ddTHH:mm:ss">>).

-type date_time() :: #{'$beamtalk_class' := 'DateTime', instant := integer(), offsetMinutes := integer()}.

-spec now() -> date_time().
now() -> fromTimestamp(erlang:system_time(second)).

-spec monotonicNow() -> integer().
monotonicNow() -> erlang:monotonic_time(nanosecond).

-spec year(term(), term(), term()) -> date_time().
year(Year, Month, Day) -> from_fields([Year, Month, Day, 0, 0, 0], 0, 'year:month:day:').

-spec year(term(), term(), term(), term(), term(), term()) -> date_time().
year(Year, Month, Day, Hour, Minute, Second) ->
    from_fields([Year, Month, Day, Hour, Minute, Second], 0, 'year:month:day:hour:minute:second:').

-spec year(term(), term(), term(), term(), term(), term(), term()) -> date_time().
year(Year, Month, Day, Hour, Minute, Second, Offset) ->
    from_fields([Year, Month, Day, Hour, Minute, Second], Offset, 'year:month:day:hour:minute:second:offsetMinutes:').

-spec fromTimestamp(term()) -> date_time().
fromTimestamp(Seconds) -> new(check(integer, Seconds, 'fromTimestamp:'), 0, 'fromTimestamp:').

-spec fromString(term()) -> date_time().
fromString(Text) ->
    case read_iso(check(string, Text, 'fromString:')) of
        {{ok, Fields}, Offset} when is_integer(Offset) -> from_fields(Fields, Offset, 'fromString:');
        _ -> reject('fromString:', "Expected YYYY-MM-DDThh:mm:ss, and then Z, +hh:mm, -hh:mm or nothing")
    end.

read_iso(<<Fields:19/binary, Zone/binary>>) -> {beamtalk_date_pattern:read(Fields, ?ISO_FIELDS), read_offset(Zone)};
read_iso(_Text) -> error.

read_offset(Zone) when Zone =:= <<>>; Zone =:= <<"Z">> ->
    0;
read_offset(<<Sign, Clock/binary>>) ->
    case beamtalk_date_pattern:read(Clock, <<"HH:mm">>) of
        {ok, [_, _, _, Hours, Minutes, _]} when Sign =:= $+, Minutes < 60 -> Hours * 60 + Minutes;
        {ok, [_, _, _, Hours, Minutes, _]} when Sign =:= $-, Minutes < 60 -> -(Hours * 60 + Minutes);
        _ -> error
    end.

-spec parse(term(), term()) -> beamtalk_result:result().
parse(Text, Pattern) ->
    case beamtalk_date_pattern:read(check(string, Text, 'parse:format:'), check(string, Pattern, 'parse:format:')) of
        {ok, Fields} ->
            case is_valid(Fields) of
                true -> beamtalk_result:ok(from_fields(Fields, 0, 'parse:format:'));
                false -> parse_error(out_of_range(Fields))
            end;
        error ->
            parse_error([beamtalk_print:string(Text), " does not fit the pattern ", beamtalk_print:string(Pattern)])
    end.

parse_error(Hint) -> beamtalk_result:failure(beamtalk_error:new(parse_error, 'DateTime', 'parse:format:', Hint)).

from_fields([Year, Month, Day, Hour, Minute, Second] = Fields, Offset, Selector) ->
    lists:foreach(fun(Field) -> check(integer, Field, Selector) end, [Offset | Fields]),
    is_valid(Fields) orelse reject(Selector, out_of_range(Fields)),
    Local = calendar:datetime_to_gregorian_seconds({{Year, Month, Day}, {Hour, Minute, Second}}),
    new(Local - ?EPOCH - Offset * 60, Offset, Selector).

is_valid([Year, Month, Day, Hour, Minute, Second]) ->
    Year >= 0 andalso calendar:valid_date(Year, Month, Day) andalso
        Hour >= 0 andalso Hour < 24 andalso Minute >= 0 andalso Minute < 60 andalso Second >= 0 andalso Second < 60.

out_of_range(Fields) -> io_lib:format("There is no year ~b, month ~b, day ~b, hour ~b, minute ~b, second ~b", Fields).

new(_Instant, Offset, Selector) when Offset < ?MIN_OFFSET; Offset > ?MAX_OFFSET ->
    reject(Selector, io_lib:format("An offset is from ~b to ~b minutes, not ~b", [?MIN_OFFSET, ?MAX_OFFSET, Offset]));
new(Instant, Offset, Selector) when ?EPOCH + Instant + Offset * 60 < 0 ->
    reject(Selector, "There is no DateTime before the year 0");
new(Instant, Offset, _Selector) ->
    #{'$beamtalk_class' => 'DateTime', instant => Instant, offsetMinutes => Offset}.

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

-spec offsetMinutes(date_time()) -> integer().
offsetMinutes(#{offsetMinutes := Offset}) -> Offset.

-spec asTimestamp(date_time()) -> integer().
asTimestamp(#{instant := Instant}) -> Instant.

-spec asString(date_time()) -> binary().
asString(#{offsetMinutes := Offset} = Self) -> iolist_to_binary([format(Self, ?ISO_FIELDS), zone(Offset)]).

zone(0) -> "Z";
zone(Offset) when Offset > 0 -> ["+", clock(Offset)];
zone(Offset) -> ["-", clock(-Offset)].

clock(Minutes) -> io_lib:format("~2..0b:~2..0b", [Minutes div 60, Minutes rem 60]).

-spec format(date_time(), term()) -> binary().
format(Self, Pattern) -> beamtalk_date_pattern:write(fields(Self), check(string, Pattern, 'format:')).

fields(#{instant := Instant, offsetMinutes := Offset}) ->
    {Date, Time} = calendar:gregorian_seconds_to_datetime(?EPOCH + Instant + Offset * 60),
    tuple_to_list(Date) ++ tuple_to_list(Time).

%%% Arithmetic

-spec toOffset(date_time(), term()) -> date_time().
toOffset(#{instant := Instant}, Offset) -> new(Instant, check(integer, Offset, 'toOffset:'), 'toOffset:').

-spec addSeconds(date_time(), term()) -> date_time().
addSeconds(Self, Seconds) -> moved(Self, check(integer, Seconds, 'addSeconds:'), 'addSeconds:').

-spec addDays(date_time(), term()) -> date_time().
addDays(Self, Days) -> moved(Self, check(integer, Days, 'addDays:') * 86400, 'addDays:').

-spec addDuration(date_time(), term()) -> date_time().
addDuration(Self, Duration) ->
    Milliseconds = beamtalk_duration:asMilliseconds(check({instance, 'Duration'}, Duration, 'addDuration:')),
    moved(Self, Milliseconds div 1000, 'addDuration:').

moved(#{instant := Instant, offsetMinutes := Offset}, Seconds, Selector) -> new(Instant + Seconds, Offset, Selector).

%% @doc The receiver minus `Other', on behalf of the method `Selector'.
-spec secondsSince(date_time(), term(), atom()) -> integer().
secondsSince(#{instant := Instant}, Other, Selector) ->
    Instant - asTimestamp(check({instance, 'DateTime'}, Other, Selector)).

check(Type, Value, Selector) -> beamtalk_argument:check(Type, Value, {'DateTime', Selector}).

-spec reject(atom(), unicode:chardata()) -> no_return().
reject(Selector, Hint) -> beamtalk_error:raise_type_error('DateTime', Selector, Hint).
