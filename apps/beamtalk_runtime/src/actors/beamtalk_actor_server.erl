%% @doc The process of an actor: a `gen_server' whose state is the map of its fields, tagged with its class.
-module(beamtalk_actor_server).
-behaviour(gen_server).

-include("beamtalk_terms.hrl").

-export([start/5, supervised_by/2, class_has_cleanup/1, shut_down/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2, code_change/3]).

-type state() :: beamtalk_state:state().
%% What must still run, in the new process, before the first message.
-type preparation() :: fun(() -> term()).

-define(SUPERVISOR, '$beamtalk_supervisor').
%% The context of the call that has asked it to stop, in which `terminate:' runs.
-define(STOPPER, '$beamtalk_stopper').
%% How long, in milliseconds, a supervisor waits for a busy actor to learn of it.
-define(ADOPTION_WAIT, 100).

%% @doc Starts the process and does not wait for its preparation. It is linked to its supervisor, the caller, if it has
%% one.
-spec start(Supervisor :: pid() | none, atom(), state(), beamtalk_actor_shape:shape(), preparation() | none) -> pid().
start(none, Class, Fields, Shape, Preparation) ->
    proc_lib:spawn(?MODULE, init, [{{unlinked, self()}, Class, Fields, Shape, Preparation}]);
start(Supervisor, Class, Fields, Shape, Preparation) ->
    {ok, Pid} = proc_lib:start_link(?MODULE, init, [{{supervised, Supervisor}, Class, Fields, Shape, Preparation}]),
    Pid.

%% @doc Tells an actor that its supervisor did not start it directly, and so is not its `gen_server' parent.
-spec supervised_by(pid(), Supervisor :: pid()) -> ok.
supervised_by(Pid, Supervisor) ->
    _ = beamtalk_call:request(Pid, {?SUPERVISOR, Supervisor}, ?ADOPTION_WAIT),
    ok.

%% @doc Tells a running actor that its class has been given a `terminate:'.
-spec class_has_cleanup(pid()) -> ok.
class_has_cleanup(Pid) -> gen_server:cast(Pid, '$beamtalk_has_cleanup').

%% @doc Runs `terminate:' with `shutdown', and then ends the actor normally, which spares those that are linked to it.
-spec shut_down(pid(), timeout()) -> ok.
shut_down(Pid, Timeout) ->
    _ = beamtalk_call:request(Pid, {'$beamtalk_shut_down'}, Timeout),
    ok.

-spec init({{unlinked | supervised, pid()}, atom(), state(), beamtalk_actor_shape:shape(), preparation() | none}) ->
    no_return().
init({Origin, Class, Fields, Shape, Preparation}) ->
    beamtalk_actors:become(?ACTOR(Class, self())),
    beamtalk_capacity:limit_heap(),
    beamtalk_actor_shape:assume(Shape),
    %% This is what observer and crash reports call the process.
    put('$initial_call', {Class, init, 1}),
    put('$ancestors', ancestors(Origin)),
    case Origin of
        {supervised, Supervisor} ->
            submit_to(Supervisor),
            proc_lib:init_ack({ok, self()});
        {unlinked, _} ->
            ok
    end,
    gen_server:enter_loop(?MODULE, [], prepared(Preparation, Fields#{?TAG => Class})).

%% `enter_loop' takes the first as the parent, whose end ends a server that traps exits. A server that is started
%% without a link is its own parent. The rest of the line is left out, since actors can spawn each other without end.
ancestors({unlinked, Spawner}) -> [self(), Spawner];
ancestors({supervised, Supervisor}) -> [Supervisor].

submit_to(Supervisor) ->
    put(?SUPERVISOR, Supervisor),
    beamtalk_actor_exits:guard((beamtalk_actors:current())#beamtalk_object.class).

prepared(none, State) ->
    State;
prepared(Preparation, State) ->
    case prepare(Preparation, #{}, State) of
        {{ok, _}, NewState} ->
            NewState;
        {{error, Exception} = Failure, _} ->
            beamtalk_message:log_crash(?ACTOR(map_get(?TAG, State), self()), initialize, Failure),
            end_unreported({initialize_failed, beamtalk_exception:format(Exception)})
    end.

-spec handle_call(term(), gen_server:from(), state()) ->
    {reply, term(), state()} | {stop, term(), state()} | {stop, normal, term(), state()}.
handle_call(Message, {Caller, _} = From, State) when node(Caller) =/= node() ->
    case beamtalk_call:open(Message) of
        {ok, Request} -> packed(serve(Request, State), From);
        plain -> serve(Message, State)
    end;
handle_call(Request, _From, State) ->
    serve(Request, State).

packed({reply, Reply, State}, {Caller, _}) -> {reply, beamtalk_wire:pack(Reply, node(Caller)), State};
packed(Stop, _From) -> Stop.

serve({'$beamtalk_prepare', Preparation, Context}, State) when is_function(Preparation, 0) ->
    case prepare(Preparation, Context, State) of
        {{ok, _} = Reply, NewState} -> {reply, Reply, NewState};
        {Failure, _} -> {stop, normal, Failure, State}
    end;
serve({'$beamtalk_stop', Reason, Context}, State) when is_map(Context) ->
    put(?STOPPER, Context),
    stop(Reason, State);
serve({'$beamtalk_shut_down', Context}, State) when is_map(Context) ->
    clean_up(shutdown, State),
    beamtalk_actors:resign(),
    {stop, normal, State};
serve({?SUPERVISOR, Supervisor, Context}, State) when is_pid(Supervisor), is_map(Context) ->
    {reply, submit_to(Supervisor), State};
serve(Request, State) ->
    Self = beamtalk_actors:current(),
    {Reply, NewState} = beamtalk_message:call(Request, Self, beamtalk_actor_shape:update(Self, State)),
    {reply, Reply, NewState}.

-spec handle_cast(term(), state()) -> {noreply, state()} | {stop, term(), state()}.
handle_cast({'$beamtalk_stop', Reason}, State) ->
    stop(Reason, State);
handle_cast('$beamtalk_has_cleanup', State) ->
    case get(?SUPERVISOR) of
        undefined -> ok;
        Supervisor -> submit_to(Supervisor)
    end,
    {noreply, State};
handle_cast('$beamtalk_forget_texts', State) ->
    beamtalk_text:forget(),
    {noreply, State};
handle_cast(Request, State) ->
    Self = beamtalk_actors:current(),
    {noreply, beamtalk_message:cast(beamtalk_wire:unpack(Request), Self, beamtalk_actor_shape:update(Self, State))}.

-spec handle_info(term(), state()) -> {noreply, state()} | {stop, term(), state()}.
handle_info({'EXIT', From, Reason} = Message, State) when is_pid(From); is_port(From) ->
    case From =:= get(?SUPERVISOR) orelse beamtalk_actor_exits:handle(From, Reason) of
        true -> {stop, Reason, State};
        deliver -> {noreply, receive_raw(Message, State)};
        drop -> {noreply, State}
    end;
handle_info(Message, State) ->
    {noreply, receive_raw(Message, State)}.

%% A supervisor reports the end of its child.
stop(Reason, State) ->
    case why(Reason) of
        crashed ->
            #beamtalk_object{class = Class} = beamtalk_actors:current(),
            get(?SUPERVISOR) =:= undefined andalso
                beamtalk_failure_log:stopped(Class, beamtalk_term_text:abridged(Reason)),
            clean_up(Reason, State),
            end_unreported(Reason);
        _Orderly ->
            {stop, Reason, State}
    end.

%% An exit signal ends the process before `gen_server' and `proc_lib' each write a page about it.
-spec end_unreported(Reason :: term()) -> no_return().
end_unreported(Reason) ->
    process_flag(trap_exit, false),
    exit(self(), Reason),
    exit(Reason).

-spec terminate(term(), state()) -> ok.
terminate({crashed, Logged} = Reason, State) when is_binary(Logged) ->
    clean_up(Reason, State),
    end_unreported(Reason);
terminate(Reason, State) ->
    clean_up(Reason, State).

clean_up(Reason, State) ->
    case beamtalk_actors:current() of
        #beamtalk_object{class = Class, address = Pid} = Self ->
            Request = {terminate, Reason, stop_context(erase(?STOPPER))},
            {Reply, _} = beamtalk_message:call(Request, Self, beamtalk_actor_shape:update(Self, State)),
            beamtalk_message:log_failure(Self, 'terminate:', Reply),
            beamtalk_actor_trace:lived({Pid, Class}, stop, outcome(why(Reason))),
            beamtalk_system_events:publish('ActorStopped', #{actorClass => Class, pid => Pid, reason => why(Reason)});
        none ->
            ok
    end.

stop_context(undefined) -> beamtalk_call:context();
stop_context(Stoppers) -> Stoppers.

%% @doc Lets a release upgrade go through. The fields follow their class by themselves.
-spec code_change(term(), state(), term()) -> {ok, state()}.
code_change(_Version, State, _Extra) -> {ok, State}.

%% The name is released before the reply, so that the spawner finds it free.
prepare(Preparation, Context, State) ->
    case beamtalk_message:call({apply, initialize, Preparation, Context}, beamtalk_actors:current(), State) of
        {{ok, _}, _} = Prepared ->
            Prepared;
        Failed ->
            beamtalk_actors:resign(),
            beamtalk_actor_names:unregister(self()),
            Failed
    end.

receive_raw(Message, State) ->
    #beamtalk_object{class = Class} = Self = beamtalk_actors:current(),
    case beamtalk_class:is_kind_of(Class, 'Server') of
        true ->
            beamtalk_message:notify(Self, 'handleInfo:', [Message], beamtalk_actor_shape:update(Self, State));
        false ->
            beamtalk_message:warn(Class, "~ts is not a Server, and dropped the message ~0tP", [Class, Message, 20]),
            State
    end.

outcome(crashed) -> error;
outcome(_Orderly) -> ok.

why(normal) -> normal;
why(shutdown) -> shutdown;
why({shutdown, _}) -> shutdown;
why(_) -> crashed.
