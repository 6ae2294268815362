-module(beamtalk_string_literal_tests).

-include_lib("eunit/include/eunit.hrl").

a_printed_string_reads_back_test() ->
    Alphabet = ["\\", "n", "t", "r", "d", "{", "}", "\"", "\r", "\n", "é"],
    Texts = [unicode:characters_to_binary([A, B, C]) || A <- Alphabet, B <- Alphabet, C <- Alphabet],
    ?assertEqual(Texts, [read(beamtalk_string_primitives:printString(Text)) || Text <- Texts]).

a_pattern_prints_as_it_is_typed_test() ->
    ?assertEqual(<<"\"\\d+\\.\"">>, beamtalk_string_primitives:printString(<<"\\d+\\.">>)).

read(Literal) ->
    {ok, {none, #{statements := {value, Text}}}, []} =
        beamtalk_compiler:to_core(Literal, #{input => repl, module => m}),
    Text.
