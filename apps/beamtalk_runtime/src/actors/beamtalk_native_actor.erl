%% @doc Actors whose process is a hand-written `gen_server' or `gen_statem'.
%%
%% Only `self delegate' methods reach that process. The actor has no fields, so its other methods run in the sender.
-module(beamtalk_native_actor).

-include("beamtalk_terms.hrl").

-export([reference/2, start/4, run/5, delegate/3, delegate/4, cast/3]).

-type actor() :: beamtalk_actor:actor().

%% @doc The reference that Beamtalk code holds for a native actor's process.
-spec reference(Class :: atom(), pid()) -> actor().
reference(Class, Pid) -> ?NATIVE_ACTOR(Class, Pid).

-spec start(Class :: atom(), module(), Config :: map(), beamtalk_actor_start:options()) -> actor().
start(Class, Module, Config, #{selector := Selector} = Options) ->
    StartLink = fun() -> Module:start_link(Config) end,
    try
        case Options of
            #{supervised := true} -> StartLink();
            #{} -> beamtalk_actor_start:detached(StartLink)
        end
    of
        {ok, Pid} when is_pid(Pid) ->
            beamtalk_actor_trace:lived({Pid, Class}, start, ok),
            introduce(reference(Class, Pid), Options);
        Refusal ->
            Hint = io_lib:format("~ts:start_link/1 answered ~ts", [Module, beamtalk_term_text:whole(Refusal)]),
            beamtalk_actor_start:refuse(Class, Selector, Hint)
    catch
        Failure:Reason:Stack ->
            Why = beamtalk_exception:describe(Failure, Reason, Stack),
            beamtalk_actor_start:refuse(Class, Selector, io_lib:format("~ts:start_link/1 failed: ~ts", [Module, Why]))
    end.

%% `sys' runs the fun inside the process, which is the only place where its dictionary can be written.
introduce(#beamtalk_object{address = Pid} = Actor, Options) ->
    try
        sys:replace_state(Pid, fun(State) ->
            beamtalk_actors:become(Actor),
            State
        end)
    catch
        exit:_BusyOrEnded -> ok
    end,
    take_name(Actor, Options).

take_name(Actor, #{name := Name, selector := Selector}) ->
    case beamtalk_actor_names:register(Actor, Selector, Name) of
        ok ->
            Actor;
        {error, Error} ->
            beamtalk_actor_lifecycle:stop_or_kill(Actor),
            beamtalk_error:raise(Error)
    end;
take_name(Actor, #{}) ->
    Actor.

-spec run(actor(), atom(), [term()], beamtalk_actor:from(), timeout()) -> term().
run(#beamtalk_object{class = Class} = Actor, Selector, Args, From, Timeout) ->
    case From =:= default andalso is_delegated(Class, Selector) of
        true ->
            delegate(Actor, Selector, Args, Timeout);
        false when node(Actor#beamtalk_object.address) =/= node() ->
            on_its_node(Actor, Selector, fun ?MODULE:run/5, [Actor, Selector, Args, From, Timeout], Timeout);
        false ->
            beamtalk_actor_lifecycle:is_alive(Actor) orelse beamtalk_reply:dead(Class, Selector),
            Method = fun() -> beamtalk_state:run(Actor, Selector, Args, From) end,
            try
                beamtalk_call:with_limit(Actor, Timeout, fun() -> beamtalk_state:borrow(Actor, #{}, Method) end)
            catch
                Failure:Reason:Stack ->
                    Reply = beamtalk_message:failure(Actor, Selector, Failure, Reason, Stack),
                    beamtalk_reply:value({reply, Reply}, Class, Selector, Timeout)
            end
    end.

%% @doc A `self delegate' method that is reached from one with a body, whose time limit it shares.
-spec delegate(actor(), atom(), [term()]) -> term().
delegate(Actor, Selector, Args) ->
    delegate(Actor, Selector, Args, beamtalk_call:limit(Actor, beamtalk_actor:default_timeout(Actor))).

%% @doc The process is Erlang code, which cannot unpack what has come from another node.
-spec delegate(actor(), atom(), [term()], timeout()) -> term().
delegate(#beamtalk_object{address = Pid} = Actor, Selector, Args, Timeout) ->
    case node(Pid) =:= node() orelse beamtalk_wire:is_plain(Args) of
        true -> request(Actor, Selector, Args, Timeout);
        false -> on_its_node(Actor, Selector, fun ?MODULE:delegate/4, [Actor, Selector, Args, Timeout], Timeout)
    end.

on_its_node(#beamtalk_object{class = Class, address = Pid}, Selector, Function, Args, Timeout) ->
    beamtalk_remote:run(node(Pid), beamtalk_block:bound(Function, Args), Timeout, {Class, Selector}).

request(?NATIVE_ACTOR(Class, Pid) = Actor, Selector, Args, Timeout) ->
    Began = beamtalk_actor_trace:began(),
    Answer = beamtalk_call:request(Pid, {Selector, Args}, Timeout),
    beamtalk_actor_trace:called(Began, Actor, Selector, Answer),
    beamtalk_reply:value(Answer, Class, Selector, Timeout);
request(#beamtalk_object{class = Class}, Selector, _Args, _Timeout) ->
    Hint = <<"The method is `self delegate`, but native: is not inherited, so this class has no Erlang process.">>,
    beamtalk_error:raise(dispatch_error, Class, Selector, Hint).

%% @doc A method with a body runs before the sender goes on, since only that keeps the order of what it sends.
-spec cast(actor(), atom(), [term()]) -> ok.
cast(#beamtalk_object{class = Class, address = Pid} = Actor, Selector, Args) ->
    case is_delegated(Class, Selector) andalso (node(Pid) =:= node() orelse beamtalk_wire:is_plain(Args)) of
        true ->
            beamtalk_actor:cast_send(Pid, Selector, Args);
        false when node(Pid) =/= node() ->
            Cast = beamtalk_block:bound(fun ?MODULE:cast/3, [Actor, Selector, Args]),
            _ = beamtalk_remote:call(node(Pid), Cast, beamtalk_actor:default_timeout(Actor)),
            ok;
        false ->
            Send = fun() -> beamtalk_dispatch:send(Actor, Selector, Args) end,
            case beamtalk_actor_lifecycle:is_alive(Pid) of
                true -> beamtalk_message:log_failure(Actor, Selector, beamtalk_call:attempt(Send));
                false -> ok
            end
    end.

is_delegated(Class, Selector) ->
    case beamtalk_method:find(Class, instance, Selector) of
        #{impl := delegate} -> true;
        _ -> false
    end.
