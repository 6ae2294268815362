%% @doc TimeoutProxy: an actor and a time limit. It has no process, so one that is dropped leaves nothing behind.
%%
%% What a proxy is told after it was made is kept in a table, until the last copy of the proxy has been collected.
-module(beamtalk_timeout_proxy).
-behaviour(gen_server).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([create_table/0, start_link/0, new/3]).
-export([spawn/0, setTarget/2, setTimeoutMs/2, doesNotUnderstand/3, forwardCast/3, stop/1, isAlive/1, printString/1]).
-export([amendments/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([proxy/0]).

-type proxy() :: #{
    ?TAG := 'TimeoutProxy',
    target := term(),
    timeoutMs := timeout(),
    isStopped := boolean(),
    id := {Owner :: pid(), integer()},
    token := reference()
}.

-spec new(Target :: term(), Time :: term(), beamtalk_argument:place()) -> proxy().
new(Target, Time, Place) ->
    Serial = erlang:unique_integer(),
    #{
        ?TAG => 'TimeoutProxy',
        target => Target,
        timeoutMs => limit(Time, Place),
        isStopped => false,
        id => id(Serial),
        token => beamtalk_runtime_nif:notify_when_collected(?MODULE, Serial)
    }.

%% A serial number alone would not tell a proxy that was stored by another run.
id(Serial) -> {whereis(beamtalk_stdlib_sup), Serial}.

limit(infinity, _Place) -> infinity;
limit(Time, Place) -> beamtalk_argument:milliseconds(Time, 0, Place).

-spec spawn() -> proxy().
spawn() -> new(nil, 5000, {'TimeoutProxy', spawn}).

-spec setTarget(proxy(), Target) -> Target.
setTarget(Proxy, Target) ->
    amend(Proxy, 'setTarget:', #{target => Target}),
    Target.

-spec setTimeoutMs(proxy(), Time) -> Time.
setTimeoutMs(Proxy, Time) ->
    amend(Proxy, 'setTimeoutMs:', #{timeoutMs => limit(Time, {'TimeoutProxy', 'setTimeoutMs:'})}),
    Time.

-spec stop(proxy()) -> ok.
stop(Proxy) -> amend(Proxy, stop, #{isStopped => true}).

-spec doesNotUnderstand(proxy(), atom(), [term()]) -> term().
doesNotUnderstand(Proxy, Selector, Args) ->
    case amended(Proxy) of
        #{isStopped := true} -> beamtalk_reply:dead('TimeoutProxy', Selector);
        #{target := Target, timeoutMs := Limit} ->
            beamtalk_intrinsics:dynamicSendWithTimeout(Target, Selector, Args, Limit)
    end.

-spec forwardCast(proxy(), atom(), [term()]) -> ok.
forwardCast(Proxy, Selector, Args) ->
    case {amended(Proxy), beamtalk_dispatch:responds_to(Proxy, Selector)} of
        {#{isStopped := true}, _} ->
            ok;
        {_, true} ->
            _ = beamtalk_dispatch:send(Proxy, Selector, Args),
            ok;
        {#{target := Target}, false} ->
            beamtalk_actor:cast(Target, Selector, Args)
    end.

-spec isAlive(proxy()) -> boolean().
isAlive(Proxy) ->
    #{isStopped := IsStopped, target := Target} = amended(Proxy),
    not IsStopped andalso (Target =:= nil orelse beamtalk_dispatch:send(Target, isAlive, [])).

-spec printString(proxy()) -> binary().
printString(Proxy) ->
    case amended(Proxy) of
        #{target := Target} when ?IS_ACTOR(Target) ->
            beamtalk_actor:print_string(Target#beamtalk_object{class = 'TimeoutProxy'});
        #{target := Other} ->
            <<"Actor(TimeoutProxy, ", (beamtalk_print:element(Other))/binary, ")">>
    end.

%%% Amendments

%% The request holds the proxy, so that it cannot be reported as collected before its row is written.
amend(#{id := {Owner, _}} = Proxy, Selector, Changes) ->
    beamtalk_node:require_here(node(Owner), {'TimeoutProxy', Selector}),
    beamtalk_service:call(beamtalk_stdlib_sup, ?MODULE, {amend, Proxy, Changes}).

%% Without the node that made it, a proxy is as it was made.
amended(#{id := {Owner, _} = Id} = Proxy) ->
    case beamtalk_node:ask(node(Owner), ?MODULE, amendments, [Id]) of
        {ok, Changes} -> maps:merge(Proxy, Changes);
        _NoAnswer -> Proxy
    end.

-spec amendments({pid(), integer()}) -> map().
amendments(Id) ->
    case ets:lookup(?MODULE, Id) of
        [{_, Changes}] -> Changes;
        [] -> #{}
    end.

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    ok.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{hibernate_after, 1000}]).

-spec init([]) -> {ok, none}.
init([]) -> {ok, none}.

-spec handle_call({amend, proxy(), map()}, gen_server:from(), none) -> {reply, ok, none}.
handle_call({amend, #{id := Id}, Changes}, _From, none) ->
    true = ets:insert(?MODULE, {Id, maps:merge(amendments(Id), Changes)}),
    {reply, ok, none}.

-spec handle_cast(term(), none) -> {noreply, none}.
handle_cast(_Request, none) -> {noreply, none}.

-spec handle_info({collected, integer()}, none) -> {noreply, none}.
handle_info({collected, Serial}, none) ->
    true = ets:delete(?MODULE, id(Serial)),
    {noreply, none}.
