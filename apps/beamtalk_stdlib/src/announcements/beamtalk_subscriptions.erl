%% @doc The subscriptions of all announcers. This process ends a subscription with its subscriber or its announcer.
%% The table outlives it, and callers read that themselves.
-module(beamtalk_subscriptions).
-behaviour(gen_server).

-export([create_table/0, start_link/0, new_announcer/0, add/3, remove/1, is_active/1, all/1, to_class/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([announcer/0, key/0, handler/0, subscription/0]).

-type announcer() :: {Serial :: integer(), reference()} | system.
-type key() :: {announcer(), EventClass :: atom(), Serial :: pos_integer()}.
-type handler() :: {do | doOnce | send, fun((Event :: term()) -> term())}.
-type subscription() :: {key(), Subscriber :: pid(), handler()}.

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [ordered_set, named_table, public, {read_concurrency, true}]),
    ok.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc An announcer, and a token. Its subscriptions end when the last copy of that has been collected.
-spec new_announcer() -> {announcer(), Token :: reference()}.
new_announcer() ->
    Serial = erlang:unique_integer(),
    {{Serial, make_ref()}, beamtalk_runtime_nif:notify_when_collected(?MODULE, Serial)}.

%% @doc Subscribes the calling process.
-spec add(announcer(), atom(), handler()) -> key().
add(Announcer, EventClass, Handler) ->
    Key = {Announcer, EventClass, erlang:unique_integer([positive, monotonic])},
    true = ets:insert(?MODULE, {Key, self(), Handler, none}),
    ok = beamtalk_service:call(beamtalk_stdlib_sup, ?MODULE, {added, Key, self()}),
    Key.

%% @doc Of any number of concurrent callers, exactly one is answered `true'.
-spec remove(key()) -> boolean().
remove(Key) ->
    case ets:take(?MODULE, Key) of
        [{Key, _, _, Monitor}] ->
            ok = beamtalk_service:call(beamtalk_stdlib_sup, ?MODULE, {removed, Monitor}),
            true;
        [] ->
            false
    end.

-spec is_active(key()) -> boolean().
is_active(Key) -> live(ets:lookup(?MODULE, Key)) =/= [].

-spec all(announcer()) -> [subscription()].
all(Announcer) -> live(ets:match_object(?MODULE, {{Announcer, '_', '_'}, '_', '_', '_'})).

%% @doc The subscriptions to exactly that class.
-spec to_class(announcer(), atom()) -> [subscription()].
to_class(Announcer, EventClass) -> live(ets:match_object(?MODULE, {{Announcer, EventClass, '_'}, '_', '_', '_'})).

%% A reader can learn of a subscriber's end before this process does.
live(Rows) -> [{Key, Pid, Handler} || {Key, Pid, Handler, _Monitor} <- Rows, is_process_alive(Pid)].

-spec init([]) -> {ok, none}.
init([]) ->
    _ = [watch(Key, Subscriber) || [Key, Subscriber] <- ets:match(?MODULE, {'$1', '$2', '_', '_'})],
    listen_if_subscribed(),
    {ok, none}.

-spec handle_call({added, key(), pid()} | {removed, reference() | none}, gen_server:from(), none) -> {reply, ok, none}.
handle_call({added, Key, Subscriber}, _From, none) ->
    watch(Key, Subscriber),
    listen_if_subscribed(),
    {reply, ok, none};
handle_call({removed, Monitor}, _From, none) ->
    forget(Monitor),
    {reply, ok, none}.

watch(Key, Subscriber) ->
    ets:update_element(?MODULE, Key, {4, monitor(process, Subscriber, [{tag, {subscriber_ended, Key}}])}).

-spec handle_cast(term(), none) -> {noreply, none}.
handle_cast(_Request, none) -> {noreply, none}.

-spec handle_info(term(), none) -> {noreply, none}.
handle_info({{subscriber_ended, Key}, _Monitor, process, _Pid, _Reason}, none) ->
    take(Key),
    {noreply, none};
handle_info({collected, Serial}, none) ->
    Rows = ets:match_object(?MODULE, {{{Serial, '_'}, '_', '_'}, '_', '_', '_'}),
    lists:foreach(fun({Key, _, _, _}) -> take(Key) end, Rows),
    {noreply, none};
handle_info(_Message, none) ->
    {noreply, none}.

take(Key) -> lists:foreach(fun({_, _, _, Monitor}) -> forget(Monitor) end, ets:take(?MODULE, Key)).

forget(Monitor) ->
    _ = is_reference(Monitor) andalso demonitor(Monitor),
    listen_if_subscribed().

listen_if_subscribed() ->
    case ets:match(?MODULE, {{system, '_', '_'}, '_', '_', '_'}, 1) of
        '$end_of_table' -> beamtalk_system_events:listen(none);
        _ -> beamtalk_system_events:listen(beamtalk_announcer)
    end.
