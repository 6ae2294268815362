%% @doc Handles one message on the fields of an actor or the variables of a class, all or nothing.
-module(beamtalk_message).

-include("beamtalk_terms.hrl").

-export([call/3, cast/3, notify/4, failure/5, log_failure/3, log_crash/3, warn/3]).

-type state() :: beamtalk_state:state().
-type receiver() :: #beamtalk_object{}.

%% @doc The reply to a `gen_server' request, and the new state. Never raises.
-spec call(term(), receiver(), state()) -> {Reply :: term(), state()}.
call({send, Selector, Args, From, Context}, Self, State) when is_map(Context), is_atom(Selector), is_list(Args) ->
    in_chain({sync, Context}, Self, Selector, Args, From, State);
call({terminate, Reason, Context}, Self, State) when is_map(Context) ->
    in_chain({internal, Context}, Self, 'terminate:', [Reason], default, State);
call({apply, Selector, Fun, Context}, Self, State) when is_map(Context), is_atom(Selector), is_function(Fun, 0) ->
    in_chain({internal, Context}, Self, Selector, Fun, default, State);
call({read, _Owner, Name, _Context}, Self, State) when is_atom(Name) ->
    {beamtalk_call:attempt(fun() -> beamtalk_object:field(State, Self, Name) end), State};
call({Selector, Args}, Self, State) ->
    call({Selector, Args, #{}}, Self, State);
call({Selector, Args, Context}, Self, State) when is_atom(Selector), length(Args) >= 0, is_map(Context) ->
    in_chain({sync, Context}, Self, Selector, Args, default, State);
call(_Request, #beamtalk_object{class = Class}, State) ->
    Hint = <<"A call is {Selector, Args}: an atom and a list.">>,
    {{error, beamtalk_exception:wrap(beamtalk_error:new(dispatch_error, Class, undefined, Hint))}, State}.

%% @doc The state after a `gen_server' cast. It starts a chain of its own, so of its context only Tracing's is used.
-spec cast(term(), receiver(), state()) -> state().
cast({cast, Selector, Args, Context}, Self, State) when is_atom(Selector), length(Args) >= 0, is_map(Context) ->
    beamtalk_trace_context:adopt(Context),
    notify(Self, Selector, Args, State);
cast({cast, Selector, Args}, Self, State) when is_atom(Selector), length(Args) >= 0 ->
    notify(Self, Selector, Args, State);
cast(Request, #beamtalk_object{class = Class}, State) ->
    warn(Class, "~ts dropped a cast that is not {cast, Selector, Args}: ~0tP", [Class, Request, 20]),
    State.

%% @doc The state after a message whose answer nobody waits for.
-spec notify(receiver(), atom(), [term()], state()) -> state().
notify(Self, Selector, Args, State) ->
    Began = beamtalk_actor_trace:began(),
    {Reply, NewState} = handle(Self, Selector, Args, default, State),
    beamtalk_actor_trace:handled(Began, Self, Selector, cast, Reply),
    case element(1, Reply) =/= ok andalso crashes_on_error(Self) of
        true ->
            log_crash(Self, Selector, Reply),
            exit({crashed, beamtalk_exception:format(exception(Reply))});
        false ->
            log_failure(Self, Selector, Reply),
            beamtalk_trace_context:clear(),
            NewState
    end.

crashes_on_error(?CLASS_OBJECT(_)) ->
    false;
crashes_on_error(#beamtalk_object{class = Class}) ->
    beamtalk_dispatch:send(beamtalk_class:object(Class), crashesOnError, []) =:= true.

-spec log_failure(receiver(), atom(), Reply :: term()) -> ok.
log_failure(_Self, _Selector, {ok, _}) ->
    ok;
log_failure(Self, Selector, Failure) ->
    log("", Self, Selector, Failure).

%% @doc The same for a failure that ends the actor.
-spec log_crash(receiver(), atom(), Reply :: term()) -> ok.
log_crash(Self, Selector, Failure) -> log("An actor ends, since ", Self, Selector, Failure).

log(Lead, #beamtalk_object{class = Class}, Selector, Failure) ->
    Method = beamtalk_class_name:method_title(Class, Selector),
    beamtalk_failure_log:report({actor, Class}, [Lead, Method], exception(Failure)).

exception({'$beamtalk_raise', Class, Reason, Stack}) -> beamtalk_exception:classify(Class, Reason, Stack);
exception({error, Exception}) -> Exception.

%% @doc Logs a message that could not be handled.
-spec warn(Class :: atom(), io:format(), [term()]) -> ok.
warn(Class, Format, Values) -> logger:warning(Format, Values, #{domain => [beamtalk, actor], beamtalk_class => Class}).

in_chain({Mode, Context}, Self, Selector, Work, From, State) ->
    beamtalk_call:adopt(Context),
    Began = beamtalk_actor_trace:began(),
    {Reply, _} =
        Handled =
        case beamtalk_call:trail(Context) of
            none -> handle(Self, Selector, Work, From, State);
            Trail -> beamtalk_watch:called(Trail, fun() -> handle(Self, Selector, Work, From, State) end)
        end,
    beamtalk_actor_trace:handled(Began, Self, Selector, Mode, Reply),
    beamtalk_call:leave(),
    Handled.

handle(Self, Selector, Work, From, State) ->
    beamtalk_state:enter(Self, State),
    Handled =
        try work(Self, Selector, Work, From, State) of
            {Result, NewState} -> {{ok, Result}, NewState}
        catch
            Class:Reason:Stack ->
                Frames = lists:takewhile(fun(Frame) -> element(1, Frame) =/= ?MODULE end, Stack),
                {failure(Self, Selector, Class, Reason, Frames), beamtalk_state:after_raise(Class, Reason, State)}
        end,
    beamtalk_state:leave(element(2, Handled)),
    beamtalk_watch:handled(element(1, Handled)),
    Handled.

work(Self, Selector, Args, From, State) when is_list(Args) ->
    beamtalk_dispatch:self_send(Self, Selector, Args, State, From);
work(_Self, _Selector, Fun, _From, _State) ->
    Result = Fun(),
    {Result, beamtalk_state:published()}.

%% @doc The reply for a method that raised. A class method fails alike in any process, so only an actor classifies.
-spec failure(receiver(), atom(), error | exit | throw, term(), beamtalk_exception:stack()) -> Reply :: term().
failure(_Self, _Selector, throw, {'$beamtalk_return', _, _} = Return, _Stack) ->
    {'$beamtalk_raise', throw, Return, []};
failure(#beamtalk_object{class = Name, address = Pid}, Selector, Class, Reason, Stack) when is_pid(Pid) ->
    {error, beamtalk_exception:classify(Class, Reason, Stack, {Name, innermost(Name, Stack, Selector)})};
failure(_ClassObject, _Selector, Class, Reason, Stack) ->
    {'$beamtalk_raise', Class, Reason, Stack}.

%% The innermost of the actor's own methods that is on the stack.
innermost(_Name, [], Sent) ->
    Sent;
innermost(Name, [Frame | Stack], Sent) ->
    case beamtalk_method:frame(Frame) of
        {ok, Definer, instance, Selector} ->
            case beamtalk_class:is_kind_of(Name, Definer) andalso beamtalk_class:is_kind_of(Definer, 'Actor') of
                true -> Selector;
                false -> innermost(Name, Stack, Sent)
            end;
        _ ->
            innermost(Name, Stack, Sent)
    end.
