%% @doc Sends to an actor, and to a class whose method needs its variables: where the method runs, and how it fails.
%%
%% `sync_send', `cast_send' and `restore_propagated_ctx' are for the authors of native modules.
-module(beamtalk_actor).

-include("beamtalk_terms.hrl").

-export([sync_send/3, sync_send/4, cast_send/3, restore_propagated_ctx/1]).
-export([send/4, call/4, cast/3, delegate/3, within/3, perform_locally/3, default_timeout/1]).
-export([ask_for/2, peek/2, field_names/1, field_at/2, field_at_put/3]).
-export([is_actor/1, pid/1, live_pid/2, current/0, print_string/1]).
-export([start/2, link_spawned/1]).
-export([as_current/1, own_fields/0, own_field_names/0, own_field/1, set_own_field/2]).
-export_type([actor/0, from/0]).

-type actor() :: #beamtalk_object{detail :: beamtalk_actor | beamtalk_native_actor, address :: pid() | #registered{}}.
-type class() :: #beamtalk_object{address :: class}.
%% Where the lookup starts.
-type from() :: default | {above, Key :: atom()} | {at, beamtalk_method_table:start()}.

-define(ACTOR_TIMEOUT, 5000).
-define(CLASS_TIMEOUT, 60000).
-define(IS_TIMEOUT(T), (T =:= infinity orelse is_integer(T) andalso T >= 0)).

%%% For native modules

-spec sync_send(pid() | actor(), atom(), [term()]) -> term().
sync_send(Actor, Selector, Args) -> sync_send(Actor, Selector, Args, ?ACTOR_TIMEOUT).

-spec sync_send(pid() | actor(), atom(), [term()], timeout()) -> term().
sync_send(Pid, Selector, Args, Timeout) when is_pid(Pid) ->
    case beamtalk_actors:at(Pid) of
        {ok, Actor} -> send(Actor, Selector, Args, Timeout);
        error -> request(?ACTOR('Actor', Pid), Pid, Selector, {Selector, Args}, Timeout)
    end;
sync_send(Actor, Selector, Args, Timeout) ->
    send(Actor, Selector, Args, Timeout).

-spec cast_send(pid() | actor(), atom(), [term()]) -> ok.
cast_send(Pid, Selector, Args) when is_pid(Pid) -> gen_server:cast(Pid, cast_message(Selector, Args));
cast_send(Actor, Selector, Args) -> cast(Actor, Selector, Args).

cast_message(Selector, Args) -> {cast, Selector, Args, beamtalk_trace_context:attach(#{})}.

%% @doc Joins the chain of calls that a request belongs to, so that a call back along it fails at once.
-spec restore_propagated_ctx(beamtalk_call:context()) -> ok.
restore_propagated_ctx(Context) -> beamtalk_call:adopt(Context).

%%% Sends

%% @doc A send with a time limit of its own.
-spec send(actor(), atom(), [term()], Timeout :: term()) -> term().
send(Actor, Selector, Args, Timeout) when ?IS_TIMEOUT(Timeout) ->
    case beamtalk_lookup:find(beamtalk_object:shape(Actor), Selector, default) of
        {in_sender, _} -> beamtalk_dispatch:send(Actor, Selector, Args);
        _ -> deliver(holder(Actor, Selector), Selector, Args, default, Timeout)
    end;
send(#beamtalk_object{class = Class}, _Selector, _Args, _Timeout) ->
    Hint = <<"The timeout must be #infinity or an Integer of milliseconds, 0 or more.">>,
    beamtalk_error:raise_type_error(Class, 'perform:withArguments:timeout:', Hint).

%% @doc Runs a method that needs the receiver's state.
-spec call(actor() | class(), atom(), [term()], from()) -> term().
call(Receiver, Selector, Args, From) ->
    deliver(holder(Receiver, Selector), Selector, Args, From, default_timeout(Receiver)).

deliver(?NATIVE_ACTOR(_, _) = Actor, Selector, Args, From, Timeout) ->
    beamtalk_native_actor:run(Actor, Selector, Args, From, Timeout);
deliver(Receiver, Selector, Args, From, Timeout) ->
    case locate(Receiver) of
        {process, Pid} -> request(Receiver, Pid, Selector, {send, Selector, Args, From}, Timeout);
        owner -> beamtalk_state:run(Receiver, Selector, Args, From);
        Place ->
            Run = beamtalk_block:bound(fun beamtalk_state:run/4, [Receiver, Selector, Args, From]),
            on_the_spot(Place, Receiver, Run)
    end.

%% @doc Runs a fun where the receiver's state is published. `Selector' is the one that an error names.
-spec within(actor() | class(), atom(), fun(() -> Result)) -> Result.
within(?NATIVE_ACTOR(_, _) = Actor, _Selector, Fun) ->
    beamtalk_state:borrow(Actor, #{}, Fun);
within(Reference, Selector, Fun) ->
    Receiver = holder(Reference, Selector),
    case locate(Receiver) of
        {process, Pid} -> request(Receiver, Pid, Selector, {apply, Selector, Fun}, default_timeout(Receiver));
        Place -> on_the_spot(Place, Receiver, Fun)
    end.

locate(Receiver) ->
    case beamtalk_state:place(Receiver) of
        elsewhere ->
            Pid = process(Receiver),
            case beamtalk_call:is_visitor(Pid) of
                true -> {visitor, Pid};
                false -> {process, Pid}
            end;
        Here ->
            Here
    end.

process(?CLASS_OBJECT(Name)) -> beamtalk_class_process:pid(Name);
process(#beamtalk_object{address = Pid}) -> Pid.

on_the_spot({visitor, Pid}, Receiver, Fun) ->
    beamtalk_home:run(Pid, fun beamtalk_state:with_owner/2, [Receiver, Fun]);
on_the_spot(_Here, Receiver, Fun) ->
    beamtalk_state:with_owner(Receiver, Fun).

-spec default_timeout(actor() | class()) -> timeout().
default_timeout(?CLASS_OBJECT(_)) -> ?CLASS_TIMEOUT;
default_timeout(_Actor) -> ?ACTOR_TIMEOUT.

%% A class outlives its process, so a request that came too late for one goes to the next.
request(#beamtalk_object{class = Class, address = Address} = Receiver, Pid, Selector, Request, Timeout) ->
    case beamtalk_call:request(Pid, Request, Timeout) of
        absent when Address =:= class -> request(Receiver, process(Receiver), Selector, Request, Timeout);
        Outcome ->
            case Outcome of
                timeout -> beamtalk_actor_trace:timed_out(Receiver, Selector, Timeout);
                _ -> ok
            end,
            beamtalk_reply:value(Outcome, Class, Selector, Timeout)
    end.

%% @doc A method of a native actor whose body is `self delegate'.
-spec delegate(actor(), atom(), [term()]) -> term().
delegate(Actor, Selector, Args) -> beamtalk_native_actor:delegate(holder(Actor, Selector), Selector, Args).

-spec cast(term(), atom(), [term()]) -> ok.
cast(?ACTOR(_, Pid), Selector, Args) when node(Pid) =:= node() ->
    cast_send(Pid, Selector, Args);
cast(?ACTOR(_, Address), Selector, Args) ->
    case beamtalk_address:destination(Address) of
        {Process, Node} -> gen_server:cast(Process, beamtalk_wire:pack(cast_message(Selector, Args), Node));
        vacant -> ok
    end;
cast(?NATIVE_ACTOR(_, _) = Actor, Selector, Args) ->
    case pid(Actor) of
        undefined -> ok;
        Pid -> beamtalk_native_actor:cast(Actor#beamtalk_object{address = Pid}, Selector, Args)
    end;
cast(Receiver, Selector, Args) ->
    case beamtalk_dispatch:responds_to(Receiver, 'forwardCast:args:') of
        true -> beamtalk_dispatch:send(Receiver, 'forwardCast:args:', [Selector, Args]);
        false -> report_lost_cast(beamtalk_object:name_in_errors(Receiver), Selector)
    end.

report_lost_cast(Class, Selector) ->
    Error = beamtalk_error:new(type_error, Class, Selector, <<"Only an actor takes a cast. Leave out the !.">>),
    {current_stacktrace, Stack} = process_info(self(), current_stacktrace),
    beamtalk_failure_log:report({actor, Class}, "A cast", beamtalk_exception:classify(error, Error, Stack)).

%% @doc Runs a class method in this process, on a copy of the class's variables, and then hands its writes to the class.
-spec perform_locally(class(), atom(), [term()]) -> term().
perform_locally(?CLASS_OBJECT(Name) = Class, Selector, Args) ->
    Before =
        case beamtalk_class:class_vars(Name) of
            [] -> #{};
            _ -> within(Class, Selector, fun beamtalk_state:published/0)
        end,
    Run = fun() ->
        Outcome = beamtalk_call:attempt(fun() -> beamtalk_state:run(Class, Selector, Args, default) end),
        {Outcome, beamtalk_state:published()}
    end,
    {Outcome, After} = beamtalk_state:borrow(Class, Before, Run),
    case maps:filter(fun(Variable, Value) -> maps:find(Variable, Before) =/= {ok, Value} end, After) of
        Written when map_size(Written) =:= 0 -> ok;
        Written -> commit(Class, Selector, maps:with(maps:keys(Written), Before), Written)
    end,
    beamtalk_call:result(Outcome).

commit(?CLASS_OBJECT(Name) = Class, Selector, Replaced, Written) ->
    within(Class, Selector, fun() ->
        Variables = beamtalk_state:published(),
        case maps:with(maps:keys(Replaced), Variables) of
            Replaced ->
                beamtalk_state:update(maps:merge(Variables, Written));
            _ ->
                Hint = <<"Another process assigned the same class variable meanwhile. Send the message to the class.">>,
                beamtalk_error:raise(runtime_error, Name, 'performLocally:withArguments:', Hint)
        end
    end).

%%% Fields

%% @doc A field or class variable, for a block that runs in another process than its owner's.
-spec ask_for(actor() | class(), atom()) -> {ok, term()} | ended | {node_down, node()}.
ask_for(#beamtalk_object{class = Class, address = Address} = Owner, Name) ->
    Pid = process(Owner),
    Timeout = default_timeout(Owner),
    case beamtalk_call:can_visit(Pid) orelse beamtalk_call:request(Pid, {read, Owner, Name}, Timeout) of
        true -> {ok, beamtalk_home:run(Pid, fun beamtalk_state:read/3, [Owner, Name, #{}])};
        Gone when (Gone =:= absent orelse Gone =:= down), Address =:= class -> ask_for(Owner, Name);
        Gone when Gone =:= absent; Gone =:= down -> ended;
        {node_down, _} = Lost -> Lost;
        Answer -> {ok, beamtalk_reply:value(Answer, Class, Name, Timeout)}
    end.

%% @doc A copy of the fields, for which no method runs.
-spec peek(actor(), timeout()) -> {ok, map()} | unavailable.
peek(Actor, Timeout) ->
    Fields = fun ?MODULE:own_fields/0,
    Pid = pid(Actor),
    case is_pid(Pid) andalso beamtalk_actor_lifecycle:is_alive(Pid) andalso Actor#beamtalk_object{address = Pid} of
        false -> unavailable;
        ?NATIVE_ACTOR(_, _) -> {ok, #{}};
        _ when Pid =:= self() -> {ok, as_current(Fields)};
        _ -> peek_elsewhere(Pid, Fields, Timeout)
    end.

peek_elsewhere(Pid, Fields, Timeout) ->
    case beamtalk_call:can_visit(Pid) orelse beamtalk_call:request(Pid, {apply, inspect, Fields}, Timeout) of
        true -> {ok, beamtalk_home:run(Pid, fun ?MODULE:as_current/1, [Fields])};
        {reply, {ok, _} = Copied} -> Copied;
        _ -> unavailable
    end.

-spec field_names(actor()) -> [term()].
field_names(Actor) -> within(Actor, fieldNames, fun ?MODULE:own_field_names/0).

-spec field_at(actor(), term()) -> term().
field_at(_Actor, ?TAG) -> nil;
field_at(Actor, Name) -> within(Actor, 'fieldAt:', beamtalk_block:bound(fun ?MODULE:own_field/1, [Name])).

-spec field_at_put(actor(), term(), Value) -> Value.
field_at_put(?NATIVE_ACTOR(Class, _), _Name, _Value) ->
    beamtalk_error:raise(immutable_value, Class, 'fieldAt:put:', <<"A native actor has no fields.">>);
field_at_put(#beamtalk_object{class = Class}, Name, _Value) when not is_atom(Name); Name =:= ?TAG ->
    beamtalk_error:raise_type_error(Class, 'fieldAt:put:', <<"The name of a field is a Symbol.">>);
field_at_put(Actor, Name, Value) ->
    within(Actor, 'fieldAt:put:', beamtalk_block:bound(fun ?MODULE:set_own_field/2, [Name, Value])),
    Value.

%%% What those run in the actor. They go by name, since its node may have another build.

-spec as_current(fun(() -> Result)) -> Result.
as_current(Fun) -> beamtalk_state:with_owner(current(), Fun).

-spec own_fields() -> map().
own_fields() -> maps:remove(?TAG, beamtalk_state:published()).

-spec own_field_names() -> [term()].
own_field_names() -> maps:keys(own_fields()).

-spec own_field(term()) -> term().
own_field(Name) -> maps:get(Name, beamtalk_state:published(), nil).

-spec set_own_field(atom(), term()) -> ok.
set_own_field(Name, Value) -> beamtalk_state:update((beamtalk_state:published())#{Name => Value}).

%%% References

-spec is_actor(term()) -> boolean().
is_actor(Term) -> ?IS_ACTOR(Term).

%% @doc The process of a reference, or `undefined' while its name is vacant or its node cannot say.
-spec pid(actor()) -> pid() | undefined.
pid(#beamtalk_object{address = Address}) ->
    case beamtalk_address:resolve(Address) of
        {ok, Pid} -> Pid;
        _ -> undefined
    end.

%% @doc The same for a send of `Selector', which then fails.
-spec live_pid(actor(), atom()) -> pid().
live_pid(#beamtalk_object{class = Class, address = Address}, Selector) ->
    case beamtalk_address:resolve(Address) of
        {ok, Pid} ->
            Pid;
        vacant ->
            Hint = io_lib:format("No process is registered as '~ts'.", [beamtalk_address:name(Address)]),
            beamtalk_error:raise(no_such_process, Class, Selector, Hint);
        Failure ->
            beamtalk_node:fail(Failure, Class, Selector)
    end.

%% The pid reference for a name reference. The name's holder may be of another class than it was at the lookup.
holder(#beamtalk_object{address = #registered{}} = Actor, Selector) ->
    Pid = live_pid(Actor, Selector),
    case current() of
        #beamtalk_object{address = Pid} = Self -> Self;
        _ -> Actor#beamtalk_object{address = Pid}
    end;
holder(Receiver, _Selector) ->
    Receiver.

%% @doc The actor that this process is.
-spec current() -> actor() | none.
current() -> beamtalk_actors:current().

%% @doc How a reference prints. Sends nothing.
-spec print_string(actor()) -> binary().
print_string(#beamtalk_object{class = Class, address = Address}) ->
    iolist_to_binary(["Actor(", beamtalk_class_name:text(Class), ", ", beamtalk_address:text(Address), ")"]).

%%% Starting and ending

%% @doc Starts an actor that is linked to nothing, with these fields laid over the defaults.
-spec start(Class :: atom(), Fields :: map()) -> actor().
start(Class, Fields) -> beamtalk_actor_start:start(Class, Fields, #{selector => spawn}).

%% @doc Links an actor to the process that spawned it. Answers its argument, whatever that is.
-spec link_spawned(Spawned) -> Spawned.
link_spawned(#beamtalk_object{address = Pid} = Actor) when is_pid(Pid) ->
    beamtalk_actor_lifecycle:link_to_creator(Pid),
    Actor;
link_spawned(Other) ->
    Other.
