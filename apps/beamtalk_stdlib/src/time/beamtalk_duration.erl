%% @doc The class Duration: a whole number of milliseconds, and its two written forms.
-module(beamtalk_duration).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([milliseconds/1, seconds/1, minutes/1, hours/1, days/1, fromString/1]).
-export([asMilliseconds/1, lengthOf/3, times/2, asString/1, printString/1]).
-export_type([duration/0]).

-define(SECOND, 1000).
-define(MINUTE, 60000).
-define(HOUR, 3600000).
-define(DAY, 86400000).

-type duration() :: #{?TAG := 'Duration', milliseconds := integer()}.

-spec milliseconds(term()) -> duration().
milliseconds(Count) -> scaled(Count, 1, 'milliseconds:').

-spec seconds(term()) -> duration().
seconds(Count) -> scaled(Count, ?SECOND, 'seconds:').

-spec minutes(term()) -> duration().
minutes(Count) -> scaled(Count, ?MINUTE, 'minutes:').

-spec hours(term()) -> duration().
hours(Count) -> scaled(Count, ?HOUR, 'hours:').

-spec days(term()) -> duration().
days(Count) -> scaled(Count, ?DAY, 'days:').

-spec times(duration(), term()) -> duration().
times(#{milliseconds := Length}, Factor) -> scaled(Factor, Length, '*').

scaled(Count, Unit, Selector) -> new(round(beamtalk_argument:check(number, Count, {'Duration', Selector}) * Unit)).

new(Length) -> #{?TAG => 'Duration', milliseconds => Length}.

-spec fromString(term()) -> duration().
fromString(Text) ->
    Place = {'Duration', 'fromString:'},
    case beamtalk_iso_8601:duration(beamtalk_argument:check(string, Text, Place)) of
        {ok, Length} ->
            new(Length);
        error ->
            Form = " is not ISO 8601 in units from weeks to seconds, such as P1DT2H3M4.5S",
            beamtalk_argument:reject(Place, [beamtalk_refusal:quoted(Text), Form])
    end.

-spec asMilliseconds(duration()) -> integer().
asMilliseconds(#{milliseconds := Length}) -> Length.

%% @doc The milliseconds of the argument of the operator `Selector'.
-spec lengthOf(duration(), term(), atom()) -> integer().
lengthOf(_Self, Other, Selector) ->
    asMilliseconds(beamtalk_argument:check({instance, 'Duration'}, Other, {'Duration', Selector})).

-spec asString(duration()) -> binary().
asString(#{milliseconds := 0}) ->
    <<"PT0S">>;
asString(#{milliseconds := Length}) ->
    [Days, Hours, Minutes, Seconds, Thousandths] = parts(Length),
    Time = written([Hours, Minutes], ["H", "M"]) ++ iso_seconds(Seconds, Thousandths),
    iolist_to_binary([sign(Length), $P, written([Days], ["D"]), [$T || Time =/= []], Time]).

iso_seconds(Seconds, 0) -> written([Seconds], ["S"]);
iso_seconds(Seconds, Thousandths) -> io_lib:format("~b.~3..0bS", [Seconds, Thousandths]).

-spec printString(duration()) -> binary().
printString(#{milliseconds := 0}) ->
    <<"0ms">>;
printString(#{milliseconds := Length}) ->
    iolist_to_binary([sign(Length), lists:join($\s, written(parts(Length), ["d", "h", "m", "s", "ms"]))]).

parts(Length) ->
    Size = abs(Length),
    [Size div ?DAY, Size div ?HOUR rem 24, Size div ?MINUTE rem 60, Size div ?SECOND rem 60, Size rem ?SECOND].

written(Counts, Units) -> [[integer_to_list(Count), Unit] || {Count, Unit} <- lists:zip(Counts, Units), Count > 0].

sign(Length) -> [$- || Length < 0].
