%% @doc The slot: where the fields of an actor, or the variables of a class, are while code other than its methods runs.
%%
%% A stateful method publishes `{State, Receiver, Arguments...}' before each call and takes the first element back
%% afterwards. The slot has one owner, the object whose message this process is handling. A method that runs in its
%% caller's process borrows the slot, and the owners that it displaces are parked until it ends.
-module(beamtalk_state).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").

-export([read/3, write/3, send/3, send/4, snapshot/3, after_raise/3]).
-export([enter/2, leave/0, owner/0, publish/2, published/0, update/1, run/4]).
-export([is_here/1, with_owner/2, borrow/3, lend/1, lend_to/2]).
-export_type([state/0]).

-type state() :: #{term() => term()}.
-type owner() :: {beamtalk_object, atom(), atom(), term()}.

-define(SLOT, '$beamtalk_state').
-define(OWNER, '$beamtalk_self').
-define(PARKED, '$beamtalk_parked').

%%% Calls from blocks

-spec read(owner(), atom(), Snapshot :: state()) -> term().
read(Self, Name, Snapshot) -> beamtalk_object:field(visible(Self, Snapshot), Self, Name).

-spec snapshot(owner(), [atom()], Snapshot :: state()) -> state().
snapshot(Self, Names, Snapshot) -> maps:with(Names, visible(Self, Snapshot)).

-spec write(owner(), atom(), Value) -> Value.
write(Self, Name, Value) ->
    case get(?OWNER) of
        Self ->
            Slot = get(?SLOT),
            is_lent(Slot, Self) orelse refuse_unlent(Self, Name),
            put(?SLOT, setelement(1, Slot, (element(1, Slot))#{Name => Value})),
            Value;
        _ ->
            is_here(Self) orelse refuse_elsewhere(Self, Name),
            with_owner(Self, fun() -> write(Self, Name, Value) end)
    end.

-spec send(owner(), atom(), [term()]) -> term().
send(Self, Selector, Args) -> send(Self, Selector, Args, default).

-spec send(owner(), atom(), [term()], beamtalk_actor:from()) -> term().
send(Self, Selector, Args, From) ->
    case get(?OWNER) of
        Self ->
            Slot = get(?SLOT),
            Result = run(Self, Selector, Args, From),
            is_lent(Slot, Self) orelse refuse_changes(Self, Slot),
            Result;
        _ ->
            case is_here(Self) of
                true -> with_owner(Self, fun() -> send(Self, Selector, Args, From) end);
                false when From =:= default -> beamtalk_dispatch:send(Self, Selector, Args);
                false -> beamtalk_actor:call(Self, Selector, Args, From)
            end
    end.

%% @doc The state once a self-send has raised. A `^' keeps the callee's writes, and an error undoes them.
-spec after_raise(error | exit | throw, term(), state()) -> state().
after_raise(throw, {'$beamtalk_return', _, _}, _State) -> published();
after_raise(_Class, _Reason, State) -> State.

%%% The slot's owner

%% @doc Makes `Self' the owner for one message.
-spec enter(owner(), state()) -> ok.
enter(Self, State) ->
    put(?OWNER, Self),
    put(?SLOT, {State}),
    ok.

%% @doc Ends the message, so that an idle process holds on to none of its arguments.
-spec leave() -> ok.
leave() ->
    erase(?OWNER),
    erase(?SLOT),
    ok.

-spec owner() -> owner() | undefined.
owner() -> get(?OWNER).

%% @doc Publishes the state, lent, for a method of `Self' that does not take it.
-spec publish(state(), owner()) -> ok.
publish(State, Self) ->
    put(?SLOT, {State, Self}),
    ok.

-spec published() -> state().
published() -> element(1, get(?SLOT)).

-spec update(state()) -> ok.
update(State) ->
    put(?SLOT, setelement(1, get(?SLOT), State)),
    ok.

%% @doc Runs a method of the owner on the published state, all or nothing.
-spec run(owner(), atom(), [term()], beamtalk_actor:from()) -> term().
run(Self, Selector, Args, From) ->
    Slot = get(?SLOT),
    State = element(1, Slot),
    try beamtalk_dispatch:self_send(Self, Selector, Args, State, From) of
        {Result, NewState} ->
            put(?SLOT, setelement(1, Slot, NewState)),
            Result
    catch
        Class:Reason:Stack ->
            put(?SLOT, setelement(1, Slot, after_raise(Class, Reason, State))),
            erlang:raise(Class, Reason, Stack)
    end.

%% @doc Runs `Fun' with the state lent, whatever the waiting send was given.
-spec lend(fun(() -> Result)) -> Result.
lend(Fun) ->
    case get(?SLOT) of
        undefined ->
            Fun();
        Slot ->
            put(?SLOT, {element(1, Slot), Fun}),
            try
                Fun()
            after
                put(?SLOT, setelement(1, Slot, published()))
            end
    end.

%% @doc Runs `Fun', a send with these arguments, with the state lent if the same send would be when written out.
-spec lend_to([term()], fun(() -> Result)) -> Result.
lend_to(Args, Fun) ->
    Owner = get(?OWNER),
    case Owner =/= undefined andalso is_lent(list_to_tuple([none | Args]), Owner) of
        true -> lend(Fun);
        false -> Fun()
    end.

%%% Borrowing

%% @doc Runs `Fun' with `Self' as the owner of a state of its own, which is then dropped.
-spec borrow(owner(), state(), fun(() -> Result)) -> Result.
borrow(Self, State, Fun) ->
    set_parked([{Self, {State}} | parked()]),
    try
        swapped(0, Fun)
    after
        set_parked(tl(parked()))
    end.

%% @doc Whether the state of `Self' is in this process, published or parked.
-spec is_here(term()) -> boolean().
is_here(Self) -> get(?OWNER) =:= Self orelse lists:keymember(Self, 1, parked()).

%% @doc Runs `Fun' with `Self', which is here, as the owner.
-spec with_owner(owner(), fun(() -> Result)) -> Result.
with_owner(Self, Fun) ->
    case get(?OWNER) of
        Self -> Fun();
        _ -> swapped(length(lists:takewhile(fun({Owner, _}) -> Owner =/= Self end, parked())), Fun)
    end.

swapped(Index, Fun) ->
    swap(Index),
    try
        Fun()
    after
        swap(Index)
    end.

swap(Index) ->
    {Inner, [{Owner, Slot} | Outer]} = lists:split(Index, parked()),
    set_parked(Inner ++ [{put(?OWNER, Owner), put(?SLOT, Slot)} | Outer]).

parked() ->
    case get(?PARKED) of
        undefined -> [];
        Parked -> Parked
    end.

set_parked([]) -> erase(?PARKED);
set_parked(Parked) -> put(?PARKED, Parked).

visible(Self, Snapshot) ->
    case get(?OWNER) of
        Self ->
            published();
        _ ->
            case lists:keyfind(Self, 1, parked()) of
                {_, Slot} -> element(1, Slot);
                false -> Snapshot
            end
    end.

%%% Refusals

is_lent(Slot, Self) -> is_lent(Slot, Self, tuple_size(Slot)).

is_lent(_Slot, _Self, 1) ->
    false;
is_lent(Slot, Self, Index) ->
    Given = element(Index, Slot),
    is_function(Given) orelse Given =:= Self orelse is_lent(Slot, Self, Index - 1).

refuse_changes(Self, Slot) ->
    Before = element(1, Slot),
    case published() of
        Before ->
            true;
        After ->
            put(?SLOT, Slot),
            case [Name || {Name, Value} <- maps:to_list(After), maps:find(Name, Before) =/= {ok, Value}] of
                [] -> true;
                Changed -> refuse_unlent(Self, lists:min(Changed))
            end
    end.

-spec refuse_unlent(owner(), atom()) -> no_return().
refuse_unlent(Self, Name) ->
    refuse(Self, Name, <<"after the send that it was passed to has returned">>, <<
        "A block can assign while a method of its own object runs it, or while a send that was given it runs. "
        "Have it answer the value, and assign that."
    >>).

-spec refuse_elsewhere(owner(), atom()) -> no_return().
refuse_elsewhere(Self, Name) ->
    refuse(Self, Name, <<"in another process">>, <<"Send a message to self, and assign in that method.">>).

-spec refuse(owner(), atom(), binary(), binary()) -> no_return().
refuse(#beamtalk_object{class = Class} = Self, Name, Where, Hint) ->
    What =
        case beamtalk_actor:is_actor(Self) of
            true -> "field";
            false -> "class variable"
        end,
    Message = io_lib:format("A block cannot assign the ~s '~ts' of ~ts ~s", [What, Name, Class, Where]),
    Error = #beamtalk_error{kind = runtime_error, class = Class, hint = Hint, details = #{variable => Name}},
    beamtalk_error:raise(beamtalk_error:with_message(Error, Message)).
