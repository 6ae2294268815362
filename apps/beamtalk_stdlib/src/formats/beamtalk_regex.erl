%% @doc The class Regex, and the methods of String that take a pattern.
%%
%% A Regex is only its source and options, since compiled code is valid only on one node and, from OTP 28, equal to no
%% other. Each process keeps the code of the patterns that it has used lately.
-module(beamtalk_regex).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([from/1, from/2, source/1]).
-export([matches/2, matches/3, first_match/2, all_matches/2, replace_first/3, replace_all/3, split/2]).
-export([groups/3]).

-define(OPTIONS, [caseless, multiline, dotall, extended, ungreedy]).
-define(CHARACTERS, [unicode, ucp]).
-define(CACHE, '$beamtalk_patterns').
-define(CACHE_SIZE, 64).

-type regex() :: #{?TAG := 'Regex', source := binary(), options := [atom()]}.

-spec from(term()) -> beamtalk_result:result().
from(Source) -> result(regex(Source, [], {'Regex', 'from:'})).

-spec from(term(), term()) -> beamtalk_result:result().
from(Source, Options) -> result(regex(Source, Options, {'Regex', 'from:options:'})).

-spec source(regex()) -> binary().
source(#{source := Source}) -> Source.

-spec matches(binary(), term()) -> boolean().
matches(Text, Pattern) -> run(Text, Pattern, [{capture, none}], 'matchesRegex:') =:= match.

-spec matches(binary(), term(), term()) -> boolean().
matches(Text, Source, Options) ->
    Selector = 'matchesRegex:options:',
    run(Text, required(regex(Source, Options, {'String', Selector})), [{capture, none}], Selector) =:= match.

-spec first_match(binary(), term()) -> binary() | nil.
first_match(Text, Pattern) ->
    case run(Text, Pattern, [{capture, first, binary}], 'firstMatch:') of
        {match, [Match]} -> Match;
        nomatch -> nil
    end.

-spec all_matches(binary(), term()) -> [binary()].
all_matches(Text, Pattern) ->
    case run(Text, Pattern, [global, {capture, first, binary}], 'allMatches:') of
        {match, Matches} -> lists:append(Matches);
        nomatch -> []
    end.

-spec replace_first(binary(), term(), term()) -> binary().
replace_first(Text, Pattern, Replacement) -> replace(Text, Pattern, Replacement, [], 'replaceRegex:with:').

-spec replace_all(binary(), term(), term()) -> binary().
replace_all(Text, Pattern, Replacement) -> replace(Text, Pattern, Replacement, [global], 'replaceAllRegex:with:').

%% @doc OTP 25 would answer one empty part for an empty text.
-spec split(binary(), term()) -> [binary()].
split(Text, Pattern) ->
    Compiled = searchable(Text, Pattern, [global], 'splitRegex:'),
    [Part || Text =/= <<>>, Part <- re:split(Text, Compiled, [trim, {return, binary}])].

%% @doc For the library's own patterns: the bytes of the first groups, which are empty for one that took no part.
-spec groups(binary(), binary(), pos_integer()) -> [binary()] | nomatch.
groups(Bytes, Source, Count) ->
    {ok, Compiled} = code(Source, []),
    case re:run(Bytes, Compiled, [{capture, lists:seq(1, Count), binary}]) of
        {match, Groups} -> Groups;
        nomatch -> nomatch
    end.

replace(Text, Pattern, Replacement, Options, Selector) ->
    beamtalk_argument:check(string, Replacement, {'String', Selector}),
    re:replace(Text, searchable(Text, Pattern, Options, Selector), Replacement, [{return, binary} | Options]).

%% `re:replace/4' and `re:split/3' cannot report that they gave up, so the search is tried first.
searchable(Text, Pattern, Options, Selector) ->
    Compiled = compiled(Text, Pattern, Selector),
    _ = search(Text, Compiled, [{capture, first, index} | Options], Selector),
    Compiled.

run(Text, Pattern, Options, Selector) -> search(Text, compiled(Text, Pattern, Selector), Options, Selector).

%% Without `report_errors', a search that gives up would pass for one that found nothing.
search(Text, Compiled, Options, Selector) ->
    case without_validating(Text, Compiled, [report_errors | Options]) of
        {error, _Limit} -> beamtalk_error:raise(regex_error, 'String', Selector, "The pattern backtracks too much");
        Outcome -> Outcome
    end.

%% `re:run/3' first checks that all of the text is UTF-8, however soon it matches, and a String is known to be.
without_validating(Text, Compiled, Options) ->
    case lists:member(global, Options) of
        true -> re:run(Text, Compiled, Options);
        false -> re:internal_run(Text, Compiled, Options, false)
    end.

%% For ASCII the modes agree, and that for bytes is the quicker.
compiled(Text, #{?TAG := 'Regex', source := Source, options := Options}, _Selector) ->
    IsAscii = beamtalk_text:kind(Text) =:= plain andalso beamtalk_text:kind(Source) =:= plain,
    case IsAscii andalso code(Source, Options) of
        {ok, ForBytes} -> ForBytes;
        _ -> element(2, {ok, _} = code(Source, ?CHARACTERS ++ Options))
    end;
compiled(Text, Source, Selector) ->
    compiled(Text, required(regex(Source, [], {'String', Selector})), Selector).

regex(Source, Options, Place) ->
    beamtalk_argument:check(string, Source, Place),
    Chosen = lists:usort([option(Option, Place) || Option <- beamtalk_argument:check(list, Options, Place)]),
    case code(Source, ?CHARACTERS ++ Chosen) of
        {ok, _} ->
            {ok, #{?TAG => 'Regex', source => Source, options => Chosen}};
        {error, {Reason, Position}} ->
            Hint = io_lib:format("~ts at position ~b", [Reason, Position]),
            {error, beamtalk_argument:error(regex_error, Place, Hint)}
    end.

code(Source, Options) ->
    case get(?CACHE) of
        #{{Source, Options} := Outcome} -> Outcome;
        #{} = Cache when map_size(Cache) < ?CACHE_SIZE -> compile(Source, Options, Cache);
        _ -> compile(Source, Options, #{})
    end.

%% The source is copied, since it may be a part of a much longer text.
compile(Source, Options, Cache) ->
    Outcome =
        try
            re:compile(without_nul(Source, <<>>), Options)
        catch
            error:badarg -> {error, {"a byte that is not UTF-8", 0}}
        end,
    put(?CACHE, Cache#{{binary:copy(Source), Options} => Outcome}),
    Outcome.

%% Before OTP 28, a NUL ends the pattern.
without_nul(<<0, Rest/binary>>, Done) -> without_nul(Rest, <<Done/binary, "\\x00">>);
without_nul(<<$\\, 0, Rest/binary>>, Done) -> without_nul(<<0, Rest/binary>>, Done);
without_nul(<<$\\, Byte, Rest/binary>>, Done) -> without_nul(Rest, <<Done/binary, $\\, Byte>>);
without_nul(<<Byte, Rest/binary>>, Done) -> without_nul(Rest, <<Done/binary, Byte>>);
without_nul(<<>>, Done) -> Done.

option(Option, {Class, Selector}) ->
    case lists:member(Option, ?OPTIONS) of
        true ->
            Option;
        false ->
            Known = beamtalk_print:elements("", ?OPTIONS, ""),
            Hint = ["Unknown option ", beamtalk_print:element(Option), ": the options are ", Known],
            beamtalk_error:raise(regex_error, Class, Selector, Hint)
    end.

required({ok, Regex}) -> Regex;
required({error, Error}) -> beamtalk_error:raise(Error).

result({ok, Regex}) -> beamtalk_result:ok(Regex);
result({error, Error}) -> beamtalk_result:failure(Error).
