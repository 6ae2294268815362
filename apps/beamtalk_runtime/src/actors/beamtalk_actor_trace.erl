%% @doc Tells Tracing of an actor's messages and of the steps in its life.
%%
%% An actor records a message before it answers. A caller records one that timed out, and one to a native actor.
-module(beamtalk_actor_trace).

-include("beamtalk_terms.hrl").

-export([began/0, handled/5, called/4, timed_out/3, lived/3]).

-type began() :: integer() | uncounted.

-spec began() -> began().
began() ->
    case beamtalk_trace_store:is_counting() of
        true -> erlang:monotonic_time(nanosecond);
        false -> uncounted
    end.

%% @doc What the runtime itself asks of an actor is `internal'.
-spec handled(began(), #beamtalk_object{}, Selector :: atom(), sync | cast | internal, Reply :: term()) -> ok.
handled(Began, ?ACTOR(Class, Pid), Selector, Mode, Reply) when Began =/= uncounted, Mode =/= internal ->
    case Mode =:= sync andalso beamtalk_call:is_late() of
        true -> ok;
        false -> record(Began, {Pid, Class, Selector}, Mode, outcome(Reply))
    end;
handled(_Began, _Receiver, _Selector, _Mode, _Reply) ->
    ok.

-spec called(began(), Receiver :: #beamtalk_object{}, Selector :: atom(), beamtalk_call:answer()) -> ok.
called(Began, ?NATIVE_ACTOR(Class, Pid), Selector, timeout) when Began =/= uncounted ->
    record(Began, {Pid, Class, Selector}, sync, timeout);
called(Began, ?NATIVE_ACTOR(Class, Pid), Selector, {reply, Reply}) when Began =/= uncounted ->
    record(Began, {Pid, Class, Selector}, sync, outcome(Reply));
called(_Began, _Receiver, _Selector, _Answer) ->
    ok.

-spec timed_out(Receiver :: #beamtalk_object{}, Selector :: atom(), Milliseconds :: non_neg_integer()) -> ok.
timed_out(Receiver, Selector, Milliseconds) ->
    case {began(), Receiver} of
        {Now, ?ACTOR(Class, Pid)} when is_integer(Now) ->
            record(Now - Milliseconds * 1000000, {Pid, Class, Selector}, sync, timeout);
        _ -> ok
    end.

%% A `^' that passes through the actor is no failure.
outcome({error, _}) -> error;
outcome(_Reply) -> ok.

record(Began, Step, Mode, Outcome) ->
    Took = erlang:monotonic_time(nanosecond) - Began,
    beamtalk_trace_store:record(Step, {Mode, beamtalk_trace_context:current()}, Outcome, Took).

-spec lived({pid(), Class :: atom()}, start | stop | kill, ok | error) -> ok.
lived({Pid, Class}, Step, Outcome) ->
    case beamtalk_trace_store:is_counting() of
        true -> beamtalk_trace_store:record({Pid, Class, Step}, {lifecycle, #{}}, Outcome, 0);
        false -> ok
    end.
