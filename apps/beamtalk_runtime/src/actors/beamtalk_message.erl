%% @doc Handles one message on the fields of an actor or the variables of a class, all or nothing.
-module(beamtalk_message).

-export([call/3, cast/3, notify/4, log_failure/3]).

-type state() :: beamtalk_state:state().
-type receiver() :: {beamtalk_object, atom(), atom(), term()}.

%% @doc The reply to a `gen_server' request, and the new state. Never raises.
-spec call(term(), receiver(), state()) -> {Reply :: term(), state()}.
call({send, Selector, Args, From, Context}, Self, State) when is_map(Context), is_atom(Selector), is_list(Args) ->
    handle(Self, Selector, {Args, From}, Context, State);
call({apply, Selector, Fun, Context}, Self, State) when is_map(Context), is_atom(Selector), is_function(Fun, 0) ->
    handle(Self, Selector, Fun, Context, State);
call({Selector, Args}, Self, State) ->
    call({Selector, Args, #{}}, Self, State);
call({Selector, Args, Context}, Self, State) when is_atom(Selector), length(Args) >= 0, is_map(Context) ->
    case takes(Selector, length(Args)) of
        true -> handle(Self, Selector, {Args, default}, Context, State);
        false -> {refusal(arity_mismatch, Self, Selector, undefined), State}
    end;
call(_Request, Self, State) ->
    {refusal(dispatch_error, Self, undefined, <<"A call is {Selector, Args}: an atom and a list.">>), State}.

%% @doc The state after a `gen_server' cast. It starts a chain of its own, so its context is of no use.
-spec cast(term(), receiver(), state()) -> state().
cast({cast, Selector, Args, Context}, Self, State) when is_map(Context) ->
    cast({cast, Selector, Args}, Self, State);
cast({cast, Selector, Args}, Self, State) when is_atom(Selector) ->
    {Reply, NewState} = call({Selector, Args}, Self, State),
    log_failure(Self, Selector, Reply),
    NewState;
cast(Request, {beamtalk_object, Class, _, _}, State) ->
    logger:warning("~ts dropped a cast that is not {cast, Selector, Args}: ~0tP", [Class, Request, 20]),
    State.

%% @doc The state after a message from the runtime, whose answer nobody waits for.
-spec notify(receiver(), atom(), [term()], state()) -> state().
notify(Self, Selector, Args, State) ->
    {Reply, NewState} = handle(Self, Selector, {Args, default}, #{}, State),
    log_failure(Self, Selector, Reply),
    NewState.

-spec log_failure(receiver(), atom(), Reply :: term()) -> ok.
log_failure(_Self, _Selector, {ok, _}) ->
    ok;
log_failure(Self, Selector, {'$beamtalk_raise', Class, Reason, Stack}) ->
    log_failure(Self, Selector, {error, beamtalk_exception:classify(Class, Reason, Stack)});
log_failure({beamtalk_object, Class, _, _}, Selector, {error, Exception}) ->
    logger:warning("~ts>>~ts failed: ~ts", [Class, Selector, beamtalk_exception:format(Exception)]).

handle(Self, Selector, Work, Context, State) ->
    beamtalk_call:adopt(Context),
    beamtalk_state:enter(Self, State),
    Handled =
        try work(Self, Selector, Work, State) of
            {Result, NewState} -> {{ok, Result}, NewState}
        catch
            Class:Reason:Stack ->
                Frames = lists:takewhile(fun(Frame) -> element(1, Frame) =/= ?MODULE end, Stack),
                {failure(Self, Selector, Class, Reason, Frames), beamtalk_state:after_raise(Class, Reason, State)}
        end,
    beamtalk_state:leave(),
    beamtalk_call:leave(),
    Handled.

work(Self, Selector, {Args, From}, State) ->
    beamtalk_dispatch:self_send(Self, Selector, Args, State, From);
work(_Self, _Selector, Fun, _State) ->
    Result = Fun(),
    {Result, beamtalk_state:published()}.

%% A class method fails in the same way whichever process runs it, so only an actor classifies.
failure(_Self, _Selector, throw, {'$beamtalk_return', _, _} = Return, _Stack) ->
    {'$beamtalk_raise', throw, Return, []};
failure({beamtalk_object, Name, _, Pid}, Selector, Class, Reason, Stack) when is_pid(Pid) ->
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

refusal(Kind, {beamtalk_object, Class, _, _}, Selector, Hint) ->
    {error, beamtalk_exception:wrap(beamtalk_error:new(Kind, Class, Selector, Hint))}.

takes(Selector, Count) ->
    case atom_to_binary(Selector) of
        <<First, _/binary>> = Name when First >= $a, First =< $z; First >= $A, First =< $Z; First =:= $_ ->
            Count =:= length([$: || <<$:>> <= Name]);
        _Operator ->
            Count =:= 1
    end.
