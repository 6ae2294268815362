%% @doc No source can take the VM down: each limit of `docs/limits.md' is tried just under and just over.
-module(beamtalk_limits_tests).

-include_lib("eunit/include/eunit.hrl").

-define(OPTIONS, #{input => repl, variables => [x]}).
-define(TIME_LIMIT_S, 120).

source_size_test_() ->
    Source = fun(Bytes) -> ["1 //", binary:copy(<<"-">>, Bytes - 4)] end,
    limit("size", Source, 16 * 1024 * 1024, "too large").

%% Each with the most repeats that stay within 1,000 levels.
nesting_test_() ->
    Around = fun(Open, Close) -> fun(Count) -> [copies(Open, Count), "x", copies(Close, Count)] end end,
    [
        limit(Open ++ "x" ++ Close, Around(Open, Close), Most, "too deep")
     || {Open, Close, Most} <- [
            {"(", ")", 1000},
            {"[", "]", 1000},
            {"#(", ")", 1000},
            {"", " size", 1000},
            {"", " + 1", 1000},
            {"x := ", "", 1000},
            {"x ifTrue: [", "]", 500},
            {"x do: [:_e | ", "]", 499},
            {"[", "] ensure: [x]", 500}
        ]
    ].

name_length_test_() ->
    Class = fun(Count) -> ["Object subclass: ", copies("A", Count), "\n  class a => super a"] end,
    [
        limit("variable", fun(Count) -> [copies("a", Count), " := 1"] end, 255, "too long"),
        limit("selector", fun(Count) -> ["x ", copies("a", Count)] end, 255, "too long"),
        limit("keyword", fun(Count) -> ["x ", copies("b", Count - 1), ": 2"] end, 255, "too long"),
        limit("class", Class, 249, "too long"),
        limit("Symbol", fun(Count) -> ["#'", copies("λ", Count), "'"] end, 255, "too long")
    ].

parameter_count_test_() ->
    Block = fun(Count) -> ["[", [[":_p", integer_to_list(N), " "] || N <- lists:seq(1, Count)], "| x]"] end,
    limit("parameters", Block, 200, "Too many arguments").

number_length_test_() -> limit("digits", fun(Count) -> copies("7", Count) end, 10000, "too long").

operation_count_test_() ->
    Method = fun(Sends) -> ["Object subclass: Long\n  run: x =>\n", copies("    x run\n", Sends)] end,
    [
        limit("operations", Method, 50000, "too large"),
        {timeout, ?TIME_LIMIT_S, ?_test(assert_refused(Method(100000), "too large"))}
    ].

%% The passes nest what follows a test inside it.
a_long_series_of_tests_test_() ->
    Source = ["x match: [", [[integer_to_list(N), " -> x; "] || N <- lists:seq(1, 10000)], "_ -> 0]"],
    {timeout, ?TIME_LIMIT_S, ?_assertMatch({ok, _, _}, forms(Source))}.

syntax_error_count_test() ->
    Errors = fun(Count) -> errors(["Object subclass: Broken\n", copies("  run => 1 + )\n", Count)]) end,
    ?assertEqual(1000, length(Errors(1000))),
    ?assertMatch([<<"After 1000 syntax errors", _/binary>>], lists:nthtail(1000, Errors(1001))).

the_widest_block_runs_test() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    Params = lists:join(" ", [[":p", integer_to_list(N)] || N <- lists:seq(1, 200)]),
    {ok, Block} = beamtalk:eval(lists:flatten(["[", Params, " | p1 + p200]"])),
    ?assertEqual(201, apply(Block, lists:seq(1, 200))).

a_file_without_methods_loads_test() ->
    {ok, {Tree, #{module := Module}}, _} = beamtalk_compiler:to_core(<<>>, #{module => beamtalk_no_methods}),
    {ok, Beam} = beamtalk_beam:from_core(Tree, <<"empty.bt">>, draft),
    ?assertEqual({module, Module}, code:load_binary(Module, "", Beam)).

bytes_that_are_not_utf8_are_refused_with_their_place_test() ->
    [
        ?assertMatch(
            {error, [#{category := encoding, line := 2, column := 4}]},
            beamtalk_compiler:compile(<<"1\n\"é "/utf8, Bytes/binary>>, ?OPTIONS)
        )
     || Bytes <- [<<16#E9, "\"">>, <<16#FF>>, <<16#E2, 16#82>>, <<16#C0, 16#80>>, <<16#ED, 16#A0, 16#80>>]
    ].

damaged_sources_draw_no_internal_error_test_() ->
    {timeout, ?TIME_LIMIT_S, fun() ->
        rand:seed(exsss, 1),
        Files = [_ | _] = filelib:wildcard("test/{language,conformance}/fixtures/**/*.bt"),
        [
            ?assertEqual({Source, []}, {Source, [Error || <<"Internal", _/binary>> = Error <- errors(Source)]})
         || File <- Files, {ok, Text} <- [file:read_file(File)], _ <- lists:seq(1, 30), Source <- [damaged(Text)]
        ]
    end}.

%% Replaces a few bytes by a few from elsewhere in the text.
damaged(Text) ->
    Part = fun() ->
        Start = rand:uniform(byte_size(Text)) - 1,
        {Start, min(rand:uniform(12) - 1, byte_size(Text) - Start)}
    end,
    {Start, Length} = Part(),
    <<Before:Start/binary, _:Length/binary, After/binary>> = Text,
    <<Before/binary, (binary:part(Text, Part()))/binary, After/binary>>.

limit(Title, Source, Most, Complaint) ->
    {Title,
        {timeout, ?TIME_LIMIT_S, fun() ->
            ?assertEqual([], errors(Source(Most))),
            assert_refused(Source(Most + 1), Complaint)
        end}}.

assert_refused(Source, Complaint) ->
    [Message | _] = errors(Source),
    ?assertNotEqual({Message, nomatch}, {Message, string:find(Message, Complaint)}).

errors(Source) ->
    case forms(Source) of
        {ok, _, _} -> [];
        {error, Found} -> [Message || #{severity := error, message := Message} <- Found]
    end.

forms(Source) when is_binary(Source) -> beamtalk_compiler:to_core(Source, maps:put(world, world(), ?OPTIONS));
forms(Source) -> forms(unicode:characters_to_binary(Source)).

world() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    beamtalk_live_world:current().

copies(Text, Count) -> binary:copy(unicode:characters_to_binary(Text), Count).
