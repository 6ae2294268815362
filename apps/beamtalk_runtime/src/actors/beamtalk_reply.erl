%% @doc Turns what came of a call into the sender's value, or into the error that it raises.
-module(beamtalk_reply).

-export([value/4, dead/2]).

-define(IS_FAILURE(Class), (Class =:= error orelse Class =:= exit orelse Class =:= throw)).

-spec value(beamtalk_call:answer(), Class :: atom(), Selector :: atom(), timeout()) -> term().
value({reply, {ok, Value}}, _Class, _Selector, _Timeout) ->
    Value;
value({reply, {error, Failure}}, Class, Selector, _Timeout) ->
    erlang:error(exception(Failure, {Class, Selector}));
value({reply, {'$beamtalk_raise', Failure, Reason, Stack}}, _Class, _Selector, _Timeout) ->
    beamtalk_call:raise(Failure, Reason, Stack);
value({reply, Other}, _Class, _Selector, _Timeout) ->
    Other;
value(Ended, Class, Selector, _Timeout) when Ended =:= absent; Ended =:= down ->
    dead(Class, Selector);
value({runaway, Exception}, _Class, _Selector, _Timeout) ->
    erlang:error(Exception);
value({node_down, _} = Failure, Class, Selector, _Timeout) ->
    beamtalk_node:fail(Failure, Class, Selector);
value(timeout, Class, Selector, Timeout) ->
    timed_out(Class, Selector, Timeout);
value(deadlock, Class, Selector, _Timeout) ->
    Hint = <<"The receiver is waiting for this chain of calls. Cast the message with !, or pass its answer along.">>,
    beamtalk_error:raise(deadlock_detected, Class, Selector, Hint).

-spec timed_out(Class :: atom(), Selector :: atom(), timeout()) -> no_return().
timed_out(Class, Selector, Timeout) ->
    Hint = io_lib:format("No reply came within ~b ms. The method may still be running.", [Timeout]),
    beamtalk_error:raise(timeout, Class, Selector, Hint).

-spec dead(Class :: atom(), Selector :: atom()) -> no_return().
dead(Class, Selector) ->
    Hint = <<"Use isAlive to check, or a name or a supervisor to find a new one.">>,
    beamtalk_error:raise(actor_dead, Class, Selector, Hint).

%% The forms that a hand-written server may put in `{error, _}'.
exception({Class, Reason, Stack}, Place) when ?IS_FAILURE(Class), is_list(Stack) ->
    beamtalk_exception:classify(Class, Reason, Stack, Place);
exception({Class, Reason}, Place) when ?IS_FAILURE(Class) ->
    beamtalk_exception:from_failure(Class, Reason, [], Place);
exception(Reason, Place) ->
    beamtalk_exception:from_failure(error, Reason, [], Place).
