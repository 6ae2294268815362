%% @doc Tab in the middle of a word. What it offers after a space is in `test/repl/completion.btscript'.
-module(beamtalk_completion_tests).

-include_lib("eunit/include/eunit.hrl").

completion_test_() ->
    Start = fun() ->
        {ok, _} = application:ensure_all_started(beamtalk),
        {ok, Session} = beamtalk_session:start(),
        Session
    end,
    {setup, Start, fun beamtalk_session:stop/1, {with, [fun completes_a_word/1, fun makes_no_atoms/1]}}.

completes_a_word(Session) ->
    [
        ?assertEqual({Word, [Name]}, beamtalk_completion:complete(Line, Session))
     || {Line, Word, Name} <- [
            {<<"5 factor">>, <<"factor">>, <<"factorial">>},
            {<<"#(1) inject:i">>, <<"inject:i">>, <<"inject:into:">>},
            {<<"#(1) inject: 0 int">>, <<"int">>, <<"into:">>},
            {<<"#(1) do: [:parcel | parc">>, <<"parc">>, <<"parcel">>},
            {<<"  ifTrue: [Dictionar">>, <<"Dictionar">>, <<"Dictionary">>},
            {<<":bindi">>, <<":bindi">>, <<":bindings">>},
            {<<":help Integer>>#factor">>, <<"factor">>, <<"factorial">>},
            {<<":show-codegen --ir 5 factor">>, <<"factor">>, <<"factorial">>}
        ]
    ].

makes_no_atoms(Session) ->
    Line = <<"UnheardOf1 >> unheardOf2: unheardOf3 => Erlang unheardOf4 unheardOf5: (UnheardOf6 unheardOf7 ">>,
    [beamtalk_completion:complete(binary:part(Line, 0, Length), Session) || Length <- lists:seq(1, byte_size(Line))],
    {match, Names} = re:run(Line, "\\w+\\d", [global, {capture, first, binary}]),
    ?assertEqual([error], lists:usort([beamtalk_vocabulary:existing(Name) || [Name] <- Names])).
