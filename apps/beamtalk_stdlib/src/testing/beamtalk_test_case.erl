%% @doc The assertions of TestCase that Beamtalk cannot express, because they raise or catch raw errors.
-module(beamtalk_test_case).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").
-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([fail/2, matched/2, mismatch/3, should/3, skip/2]).

-spec fail(map(), term()) -> no_return().
fail(Test, Text) -> raise(Test, error_with(assertion_failed, beamtalk_print:display(Text))).

%% @doc A test that checks a failure's message or kind has expected it.
-spec matched(map(), term()) -> nil.
matched(Test, Actual) ->
    Parts = [Actual | elements(Actual)],
    beamtalk_test_notes:forgive(Test, fun(_When, Exception) ->
        #beamtalk_error{message = Message, kind = Kind} = beamtalk_exception:error_of(Exception),
        lists:any(fun(Part) -> Part =:= Message orelse Part =:= Kind end, Parts)
    end).

elements(List) when length(List) >= 0 -> List;
elements(_Other) -> [].

%% @doc A failure that keeps both values, so that a report can tell `1' from `"1"'.
-spec mismatch(map(), term(), term()) -> no_return().
mismatch(Test, Expected, Actual) ->
    Error = error_with(assertion_failed, ["Expected ", shown(Expected), ", got ", shown(Actual)]),
    raise(Test, beamtalk_error:with_details(Error, #{expected => Expected, actual => Actual})).

%% An actor may be busy or dead, so it is sent nothing.
shown(#beamtalk_object{} = Object) -> beamtalk_print:element(Object);
shown(Value) -> beamtalk_print:display(Value).

-spec should(map(), term(), term()) -> nil.
should(Test, Block, Kind) ->
    beamtalk_argument:check({block, 0}, Block, {'TestCase', 'should:raise:'}),
    Expected = atom_to_binary(beamtalk_argument:check(symbol, Kind, {'TestCase', 'should:raise:'})),
    Mark = beamtalk_test_notes:mark(),
    case raised_by(Block) of
        {raised, Kind} when Kind =:= assertion_failed; Kind =:= bunit_skip ->
            beamtalk_test_notes:forgive(Test, fun(When, _Exception) -> When > Mark end);
        {raised, Kind} ->
            nil;
        {raised, Other} ->
            fail(Test, <<"Expected error kind ", Expected/binary, " but got ", (atom_to_binary(Other))/binary>>);
        nothing ->
            fail(Test, <<"Expected block to raise ", Expected/binary, " but it completed normally">>)
    end.

raised_by(Block) ->
    try Block() of
        _ -> nothing
    catch
        throw:{'$beamtalk_return', _, _} = Return -> throw(Return);
        _:#{?TAG := _, error := #beamtalk_error{kind = Kind}} -> {raised, Kind};
        _:#beamtalk_error{kind = Kind} -> {raised, Kind};
        Class:Reason:Stack -> {raised, raw_kind(Class, Reason, Stack)}
    end.

%% An error that has left a class method counts as classified, whether that method ran here or in its class's process.
raw_kind(Class, Reason, Stack) ->
    Inside = lists:takewhile(fun(Frame) -> element(1, Frame) =/= ?MODULE end, Stack),
    case [Side || Frame <- Inside, {ok, _, class = Side, _} <- [beamtalk_method:frame(Frame)]] of
        [_ | _] when Class =:= error ->
            (beamtalk_exception:error_of(beamtalk_exception:classify(Class, Reason, Stack)))#beamtalk_error.kind;
        _ when is_atom(Reason) -> Reason;
        _ -> error
    end.

-spec skip(map(), term()) -> no_return().
skip(Test, Reason) -> raise(Test, error_with(bunit_skip, beamtalk_print:display(Reason))).

%% It decides the test's outcome even if a handler takes it.
-spec raise(map(), beamtalk_error:error()) -> no_return().
raise(Test, Error) ->
    try
        beamtalk_error:raise(Error)
    catch
        error:Reason:Stack ->
            beamtalk_test_notes:raised(Test, beamtalk_exception:classify(error, Reason, Stack)),
            erlang:raise(error, Reason, Stack)
    end.

error_with(Kind, Message) -> beamtalk_error:with_message(beamtalk_error:new(Kind, 'TestCase'), Message).
