%% @doc The classes Announcer, SystemAnnouncer and Subscription: subscribing, and finding an event's handlers.
-module(beamtalk_announcer).
-behaviour(beamtalk_system_events).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([identify/1, current/0]).
-export([subscribe/4, forward/4, announce/2, announceAndWait/3, unsubscribe/2, subscriptions/1, subscribersOf/2]).
-export([unsubscribe/1, isActive/1]).
-export([system_event/2]).

-type announcer() :: #{?TAG := atom(), id := beamtalk_subscriptions:announcer(), token | origin => term()}.
-type subscription() :: #{?TAG := 'Subscription', key := beamtalk_subscriptions:key(), token | origin => term()}.

%% The most that `receive' allows, in milliseconds: about 50 days.
-define(LONGEST_WAIT, 16#ffffffff).

%% @doc A new announcer of the given class.
-spec identify(tuple()) -> announcer().
identify(Class) ->
    {Id, Token} = beamtalk_subscriptions:new_announcer(),
    #{?TAG => beamtalk_class:name(Class), id => Id, token => Token, origin => beamtalk_node:origin()}.

-spec current() -> announcer().
current() -> #{?TAG => 'SystemAnnouncer', id => system, origin => beamtalk_node:origin()}.

-spec subscribe(announcer(), term(), do | doOnce, term()) -> subscription().
subscribe(Announcer, Class, Kind, Block) when is_function(Block, 0) ->
    subscribe(Announcer, Class, Kind, fun(_Event) -> Block() end);
subscribe(Announcer, Class, Kind, Block) ->
    Place = {'Announcer', maps:get(Kind, #{do => 'when:do:', doOnce => 'when:doOnce:'})},
    add(Announcer, Class, {Kind, beamtalk_argument:check({block, 1}, Block, Place)}, Place).

-spec forward(announcer(), term(), term(), term()) -> subscription().
forward(Announcer, Class, Selector, Receiver) ->
    Place = {'Announcer', 'when:send:to:'},
    beamtalk_argument:check(symbol, Selector, Place),
    add(Announcer, Class, {send, fun(Event) -> beamtalk_dispatch:send(Receiver, Selector, [Event]) end}, Place).

add(Announcer, Class, Handler, {_, Selector} = Place) ->
    Key = beamtalk_subscriptions:add(id(Announcer, Selector), class_name(Class, Place), Handler),
    (maps:with([token, origin], Announcer))#{?TAG => 'Subscription', key => Key}.

id(Announcer, Selector) -> map_get(id, here(Announcer, Selector)).

%% The subscriptions are in a table of the announcer's node.
here(#{?TAG := Class} = Handle, Selector) ->
    beamtalk_node:require_here(beamtalk_node:of_origin(Handle), {Class, Selector}),
    Handle.

-spec announce(announcer(), term()) -> nil.
announce(Announcer, Event) ->
    beamtalk_deliveries:post(handlers(here(Announcer, 'announce:'), Event), Event),
    nil.

-spec system_event(atom(), #{atom() => term()}) -> ok.
system_event(EventClass, Fields) ->
    beamtalk_deliveries:post(claim(system, EventClass), Fields#{?TAG => EventClass}).

-spec announceAndWait(announcer(), term(), term()) -> nil.
announceAndWait(Announcer, Event, Timeout) ->
    Limit = beamtalk_argument:check(non_negative, Timeout, {'Announcer', 'announceAndWait:timeout:'}),
    beamtalk_deliveries:post_and_wait(
        handlers(here(Announcer, 'announceAndWait:'), Event), Event, min(Limit, ?LONGEST_WAIT)
    ),
    nil.

%% The token is held until the subscriptions have been read, since they end with it.
handlers(#{id := Id} = Announcer, Event) ->
    Handlers = claim(Id, beamtalk_object:class_name(Event)),
    beamtalk_code:let_go(maps:get(token, Announcer, none)),
    Handlers.

%% The handlers to run for one event. A subscription for a single event goes to whoever manages to end it.
claim(Id, EventClass) ->
    [
        {{Id, Subscriber}, Handler}
     || Class <- beamtalk_class:ancestry(EventClass),
        {Key, Subscriber, {Kind, Handler}} <- beamtalk_subscriptions:to_class(Id, Class),
        Kind =/= doOnce orelse beamtalk_subscriptions:remove(Key)
    ].

%% @doc Ends the subscriptions that a process made.
-spec unsubscribe(announcer(), term()) -> nil.
unsubscribe(Announcer, Subscriber) ->
    Id = id(Announcer, 'unsubscribe:'),
    Pid = process_of(Subscriber),
    _ = [beamtalk_subscriptions:remove(Key) || {Key, Owner, _} <- beamtalk_subscriptions:all(Id), Owner =:= Pid],
    nil.

process_of(Actor) when ?IS_ACTOR(Actor) -> beamtalk_actor:pid(Actor);
process_of(Other) -> Other.

-spec subscriptions(announcer()) -> [map()].
subscriptions(Announcer) -> snapshots(Announcer, beamtalk_subscriptions:all(id(Announcer, subscriptions))).

-spec subscribersOf(announcer(), term()) -> [map()].
subscribersOf(Announcer, Class) ->
    Id = id(Announcer, 'subscribersOf:'),
    snapshots(Announcer, beamtalk_subscriptions:to_class(Id, class_name(Class, {'Announcer', 'subscribersOf:'}))).

snapshots(Announcer, Subscriptions) ->
    [
        #{
            ?TAG => 'SubscriptionNode',
            announcementClass => beamtalk_class:object(Class),
            announcer => Announcer,
            subscriber => Subscriber,
            handlerKind => Kind,
            once => Kind =:= doOnce
        }
     || {{_, Class, _}, Subscriber, {Kind, _}} <- Subscriptions
    ].

class_name(Class, Place) -> beamtalk_class:name(beamtalk_argument:check(class, Class, Place)).

-spec unsubscribe(subscription()) -> nil.
unsubscribe(Subscription) ->
    _ = beamtalk_subscriptions:remove(map_get(key, here(Subscription, unsubscribe))),
    nil.

-spec isActive(subscription()) -> boolean().
isActive(Subscription) -> beamtalk_subscriptions:is_active(map_get(key, here(Subscription, isActive))).
