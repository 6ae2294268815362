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
should(Test, Block, Wanted) ->
    beamtalk_argument:check({block, 0}, Block, {'TestCase', 'should:raise:'}),
    Expected = expected(Wanted),
    Mark = beamtalk_test_notes:mark(),
    case raised_by(Block) of
        {raised, Wanted, _} when Wanted =:= assertion_failed; Wanted =:= bunit_skip ->
            beamtalk_test_notes:forgive(Test, fun(When, _Exception) -> When > Mark end);
        {raised, Wanted, _} ->
            nil;
        {raised, Other, _} when is_atom(Wanted) ->
            fail(Test, <<"Expected error kind ", Expected/binary, " but got ", (atom_to_binary(Other))/binary>>);
        {raised, _, #{?TAG := Class} = Exception} ->
            case beamtalk_hierarchy:is_kind_of(Class, beamtalk_class:name(Wanted)) of
                true ->
                    nil;
                false ->
                    Got = [beamtalk_class_name:text(Class), ": ", beamtalk_exception:format(Exception)],
                    fail(Test, iolist_to_binary(["Expected ", Expected, " but got " | Got]))
            end;
        nothing ->
            fail(Test, <<"Expected block to raise ", Expected/binary, " but it completed normally">>)
    end.

expected(?CLASS_OBJECT(Class)) -> beamtalk_class_name:text(Class);
expected(Kind) -> atom_to_binary(beamtalk_argument:check(symbol, Kind, {'TestCase', 'should:raise:'})).

raised_by(Block) ->
    try beamtalk_watch:handling(nil, Block) of
        _ -> nothing
    catch
        throw:{'$beamtalk_return', _, _} = Return -> throw(Return);
        Class:Reason:Stack -> {raised, kind(Class, Reason, Stack), beamtalk_exception:classify(Class, Reason, Stack)}
    end.

%% An error that has left a class method counts as classified, whether that method ran here or in its class's process.
kind(_Class, #{?TAG := _, error := #beamtalk_error{kind = Kind}}, _Stack) ->
    Kind;
kind(_Class, #beamtalk_error{kind = Kind}, _Stack) ->
    Kind;
kind(Class, Reason, Stack) ->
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
