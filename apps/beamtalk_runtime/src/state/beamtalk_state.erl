%% @doc The slot: where the fields of an actor, or the variables of a class, are while code other than its methods runs.
%%
%% A stateful method publishes `{State, Receiver, Arguments...}' before each call and takes the first element back
%% afterwards. The slot has one owner, the object whose message this process is handling. A method that runs in its
%% caller's process borrows the slot, and the owners that it displaces are parked until it ends.
-module(beamtalk_state).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").

-export([read/3, write/3, send/3, send/4, copies/3, copies_within/3, after_raise/3]).
-export([await_helpers/2]).
-export([enter/2, leave/1, owner/0, publish/2, published/0, slot/0, restore_slot/1, update/1, run/4]).
-export([is_here/1, place/1, with_owner/2, borrow/3, lend/1, lend_to/2]).
-export_type([state/0]).

-type state() :: #{term() => term()}.
-type owner() :: {beamtalk_object, atom(), atom(), term()}.

-define(SLOT, '$beamtalk_state').
-define(OWNER, '$beamtalk_self').
-define(PARKED, '$beamtalk_parked').

%%% Calls from blocks

%% @doc The present value, wherever the block runs.
-spec read(owner(), atom(), beamtalk_field_copy:copies()) -> term().
read(?CLASS_OBJECT(Class) = Self, Name, #{origin := ?ORIGIN(Node)}) when ?IS_OTHER_NODE(Node) ->
    beamtalk_remote:at_origin(Node, fun ?MODULE:read/3, [Self, Name, #{}], {Class, Name});
read(Self, Name, Copies) ->
    case visible(Self) of
        elsewhere -> read_elsewhere(Self, Name, copy(Self, Name, Copies));
        State -> beamtalk_object:field(State, Self, Name)
    end.

copy(?CLASS_OBJECT(_), _Name, _Origin) -> none;
copy(_Actor, Name, Copies) -> beamtalk_field_copy:find(Name, Copies).

read_elsewhere(_Self, _Name, {present, Value}) ->
    Value;
read_elsewhere(Self, Name, Copy) ->
    case {beamtalk_actor:ask_for(Self, Name), Copy} of
        {{ok, Value}, _} -> Value;
        {_Gone, {outdated, Value}} -> Value;
        {{node_down, _} = Failure, none} -> beamtalk_node:fail(Failure, Self#beamtalk_object.class, Name);
        {ended, none} -> refuse_ended(Self, Name)
    end.

%% @doc What a block that a method of an actor makes takes along, of the fields that it reads. A class's takes its
%% node, since each node has variables of its own.
-spec copies(owner(), [atom()], state()) -> beamtalk_field_copy:copies().
copies(?ACTOR(Class, Pid), Names, State) when Pid =:= self() ->
    beamtalk_field_copy:take(Class, Names, State);
copies(?CLASS_OBJECT(_), _Names, _State) ->
    #{origin => beamtalk_node:origin()};
copies(_NativeActor, _Names, _State) ->
    #{}.

%% @doc The same for a block that is made inside one which has these copies.
-spec copies_within(owner(), [atom()], beamtalk_field_copy:copies()) -> beamtalk_field_copy:copies().
copies_within(?CLASS_OBJECT(_), _Names, Origin) ->
    Origin;
copies_within(Self, Names, Outer) ->
    case visible(Self) of
        elsewhere -> maps:with(Names, Outer);
        State -> copies(Self, Names, State)
    end.

-spec write(owner(), atom(), Value) -> Value.
write(Self, Name, Value) ->
    case get(?OWNER) of
        Self ->
            Slot = lent(get(?SLOT), Self, Name),
            beamtalk_field_copy:changing(Name),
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
            is_lent(Slot, Self) orelse allow_changes(Self, Slot),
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

%% @doc The next message with this tag, or `timeout'. Meanwhile blocks in other processes can read this one's fields.
-spec await_helpers(Tag :: reference(), Deadline :: integer() | infinity) -> tuple() | timeout.
await_helpers(Tag, Deadline) ->
    receive
        Message when element(1, Message) =:= Tag ->
            Message;
        {'$gen_call', From, {read, Self, Name, _Context}} ->
            beamtalk_call:reply(
                From, beamtalk_call:attempt(fun() -> beamtalk_object:field(visible(Self), Self, Name) end)
            ),
            await_helpers(Tag, Deadline)
    after beamtalk_call:remaining(Deadline) ->
        timeout
    end.

%%% The slot's owner

%% @doc Makes `Self' the owner for one message.
-spec enter(owner(), state()) -> ok.
enter(Self, State) ->
    put(?OWNER, Self),
    put(?SLOT, {State}),
    ok.

%% @doc Ends the message, which leaves this state, so that an idle process holds on to nothing else of it.
-spec leave(state()) -> ok.
leave(State) ->
    erase(?OWNER),
    erase(?SLOT),
    beamtalk_field_copy:settle(State),
    beamtalk_cell_collector:tidy().

-spec owner() -> owner() | undefined.
owner() -> get(?OWNER).

%% @doc Publishes the state, lent, for a method of `Self' that does not take it.
-spec publish(state(), owner()) -> ok.
publish(State, Self) ->
    put(?SLOT, {State, Self}),
    ok.

-spec published() -> state().
published() -> element(1, get(?SLOT)).

%% @doc The slot as it is, for the debugger to go back to.
-spec slot() -> tuple() | undefined.
slot() -> get(?SLOT).

-spec restore_slot(tuple() | undefined) -> ok.
restore_slot(undefined) ->
    ok;
restore_slot(Slot) ->
    put(?SLOT, Slot),
    ok.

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
is_here(Self) -> place(Self) =/= elsewhere.

-spec place(term()) -> owner | parked | elsewhere.
place(Self) ->
    case {get(?OWNER), get(?PARKED)} of
        {Self, _} -> owner;
        {_, undefined} -> elsewhere;
        {_, Parked} ->
            case lists:keymember(Self, 1, Parked) of
                true -> parked;
                false -> elsewhere
            end
    end.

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

visible(Self) ->
    case get(?OWNER) of
        Self ->
            published();
        _ ->
            case lists:keyfind(Self, 1, parked()) of
                {_, Slot} -> element(1, Slot);
                false -> elsewhere
            end
    end.

%%% Refusals

is_lent(Slot, Self) -> is_lent(Slot, Self, tuple_size(Slot)).

is_lent(_Slot, _Self, 1) ->
    false;
is_lent(Slot, Self, Index) ->
    Given = element(Index, Slot),
    is_function(Given) orelse Given =:= Self orelse is_lent(Slot, Self, Index - 1).

%% The slot to write to. A block may also lie inside an argument, which takes a search, and so is noted in the slot.
lent(Slot, Self, Name) ->
    case is_lent(Slot, Self) orelse is_inside_argument(Slot, Self) andalso inside of
        true -> Slot;
        inside -> {element(1, Slot), Self};
        false -> refuse_unlent(Self, Name, Slot)
    end.

is_inside_argument(Slot, Self) ->
    Visit = fun
        (Part, _) when is_function(Part); Part =:= Self -> {done, true};
        (_Part, false) -> {inside, false}
    end,
    tuple_size(Slot) > 2 andalso beamtalk_parts:fold_all(Visit, false, tl(tl(tuple_to_list(Slot)))) =:= {ok, true}.

allow_changes(Self, Slot) ->
    Before = element(1, Slot),
    After = published(),
    case
        After =/= Before andalso [Name || {Name, Value} <- maps:to_list(After), maps:find(Name, Before) =/= {ok, Value}]
    of
        [_ | _] = Changed ->
            put(?SLOT, Slot),
            put(?SLOT, setelement(1, lent(Slot, Self, lists:min(Changed)), After));
        _Unchanged ->
            ok
    end.

-spec refuse_unlent(owner(), atom(), Slot :: tuple()) -> no_return().
refuse_unlent(Self, Name, {_State}) ->
    refuse(Self, Name, <<"while a call to Erlang runs it">>, <<"Have the block answer the value, and assign that.">>);
refuse_unlent(Self, Name, _Slot) ->
    refuse(Self, Name, <<"after the send that it was passed to has returned">>, <<
        "A block can assign while a method of its own object runs it, or while a send that was given it runs. "
        "Have it answer the value, and assign that."
    >>).

-spec refuse_ended(owner(), atom()) -> no_return().
refuse_ended(#beamtalk_object{class = Class}, Name) ->
    Text = beamtalk_class_name:text(Class),
    Message = io_lib:format("A block cannot read the field '~ts' of ~ts, whose actor has ended", [Name, Text]),
    Hint = <<"Put the value in a variable before the block is made.">>,
    Error = #beamtalk_error{kind = actor_dead, class = Class, hint = Hint, details = #{variable => Name}},
    beamtalk_error:raise(beamtalk_error:with_message(Error, Message)).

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
