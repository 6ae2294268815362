%% @doc The actor behind ReactiveSubprocess: casts a program's lines, and then its exit code, to another actor.
-module(beamtalk_reactive_subprocess).
-behaviour(gen_server).

-export([open/3, start_link/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2, terminate/2]).

-define(CLASS, 'ReactiveSubprocess').

-type state() :: {Listener :: tuple(), beamtalk_child_process:child()}.

-spec open(beamtalk_command:request(), term(), atom()) -> beamtalk_result:result().
open(Request, Listener, Selector) ->
    beamtalk_argument:check({instance, 'Actor'}, Listener, {?CLASS, Selector}),
    beamtalk_command:start(Request, #{listener => Listener}, {?CLASS, Selector}).

-spec start_link(map()) -> gen_server:start_ret().
start_link(#{command := Command, listener := Listener}) -> gen_server:start_link(?MODULE, {Command, Listener}, []);
start_link(#{}) -> {error, <<"Use ReactiveSubprocess open:args:notify:">>}.

-spec init({beamtalk_command:command(), tuple()}) -> {ok, state()} | {stop, term()}.
init({Command, Listener}) ->
    case beamtalk_child_process:start(Command) of
        {ok, Child} -> {ok, {Listener, Child}};
        {error, Reason} -> {stop, Reason}
    end.

-spec handle_call(term(), gen_server:from(), state()) -> {reply, term(), state()}.
handle_call({Selector, Args, _Context}, From, State) ->
    handle_call({Selector, Args}, From, State);
handle_call({_Selector, _Args} = Request, _From, {Listener, Child}) ->
    {Reply, NewChild} = beamtalk_child_process:request(Request, ?CLASS, Child),
    {reply, Reply, {Listener, NewChild}};
handle_call(_Request, _From, State) ->
    {reply, {error, badarg}, State}.

-spec handle_cast(term(), state()) -> {noreply, state()}.
handle_cast({cast, Selector, Args, _Context}, State) ->
    handle_cast({cast, Selector, Args}, State);
handle_cast({cast, Selector, Args}, {Listener, Child}) ->
    {_Reply, NewChild} = beamtalk_child_process:request({Selector, Args}, ?CLASS, Child),
    {noreply, {Listener, NewChild}};
handle_cast(_Request, State) ->
    {noreply, State}.

-spec handle_info(term(), state()) -> {noreply, state()}.
handle_info(Message, {Listener, Child}) ->
    {Events, NewChild} = beamtalk_child_process:handle(Message, Child),
    lists:foreach(fun(Event) -> notify(Listener, Event) end, Events),
    {noreply, {Listener, NewChild}}.

-spec terminate(term(), state()) -> term().
terminate(_Reason, {_Listener, Child}) -> beamtalk_child_process:close(Child).

notify(Listener, {line, stdout, Line}) -> cast(Listener, 'subprocessLine:from:', Line);
notify(Listener, {line, stderr, Line}) -> cast(Listener, 'subprocessStderrLine:from:', Line);
notify(Listener, {exit, Status}) -> cast(Listener, 'subprocessExit:from:', Status).

cast(Listener, Selector, Argument) ->
    beamtalk_actor:cast(Listener, Selector, [Argument, beamtalk_native_actor:reference(?CLASS, self())]).
