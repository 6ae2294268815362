%% @doc The module behind Wire, Cable and Reel, and the target of the tests' inline calls.
-module(interop_wire).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([ofLength/1, metres/1, answer/1, answer/2, fail/2, fail/3, letters/1, letters/2, wound/2]).
-export([attempts/1, run/1, refuse/0, bare/0, kindOf/1, callsNowhere/0]).

ofLength(Metres) -> #{'$beamtalk_class' => 'Wire', metres => Metres}.

metres(#{metres := Metres}) -> Metres.

answer(Term) -> Term.

answer(_Self, Term) -> Term.

fail(Class, Reason) -> erlang:raise(Class, Reason, []).

fail(_Self, Class, Reason) -> fail(Class, Reason).

letters(Characters) -> length(Characters).

-spec letters(map(), string()) -> integer().
letters(_Self, Characters) -> length(Characters).

wound(#{turns := Turns} = Reel, More) -> Reel#{turns := Turns + More}.

%% Always fails with `badarg', and notes what it was given.
-spec attempts(string() | integer()) -> no_return().
attempts(Argument) ->
    put(attempts, [Argument | get(attempts)]),
    error(badarg).

run(Block) -> Block().

refuse() ->
    Error = beamtalk_error:with_selector(beamtalk_error:new(not_found, 'Wire'), 'end'),
    beamtalk_error:raise(beamtalk_error:with_details(beamtalk_error:with_hint(Error, <<"Pull.">>), #{metres => 3})).

bare() -> error(#beamtalk_error{kind = not_found, class = 'Wire'}).

kindOf(Block) ->
    try
        Block()
    catch
        error:#{'$beamtalk_class' := Class, error := #beamtalk_error{kind = Kind, details = Details}} ->
            [Class, Kind, Details];
        Class:Reason ->
            [raw, Class, Reason]
    end.

callsNowhere() -> (answer(interop_nowhere)):start().
