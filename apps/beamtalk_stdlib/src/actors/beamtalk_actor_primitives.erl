%% @doc The primitives of Actor.
-module(beamtalk_actor_primitives).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export(['class spawn'/1, 'class spawnWith:'/2, 'class spawnAs:'/2, 'class spawnWith:as:'/3]).
-export(['class named:'/2, 'class allRegistered'/1, 'class new'/1, 'class new:'/2]).
-export([pid/1, isAlive/1, stop/1, kill/1, monitor/1, 'onExit:'/2]).
-export(['registerAs:'/2, unregister/1, registeredName/1, 'withTimeout:'/2, delegate/1, printString/1]).

-type actor() :: beamtalk_actor:actor().
-type class() :: beamtalk_class:object().
-type result() :: beamtalk_result:result().

-spec 'class spawn'(class()) -> actor().
'class spawn'(Class) -> start(Class, #{}, #{selector => spawn}).

-spec 'class spawnWith:'(class(), term()) -> actor().
'class spawnWith:'(Class, Fields) -> start(Class, Fields, #{selector => 'spawnWith:'}).

-spec 'class spawnAs:'(class(), term()) -> result().
'class spawnAs:'(Class, Name) -> try_start(Class, #{}, #{selector => 'spawnAs:', name => Name}).

-spec 'class spawnWith:as:'(class(), term(), term()) -> result().
'class spawnWith:as:'(Class, Fields, Name) -> try_start(Class, Fields, #{selector => 'spawnWith:as:', name => Name}).

-spec 'class named:'(class(), term()) -> result().
'class named:'(Class, Name) ->
    beamtalk_result:from_tagged_tuple(beamtalk_actor_names:lookup(beamtalk_class:name(Class), Name)).

-spec 'class allRegistered'(class()) -> [actor()].
'class allRegistered'(_Class) -> beamtalk_actor_names:all().

-spec 'class new'(class()) -> no_return().
'class new'(Class) -> beamtalk_actor_start:refuse(beamtalk_class:name(Class), new, <<"Use spawn instead">>).

-spec 'class new:'(class(), term()) -> no_return().
'class new:'(Class, _) -> beamtalk_actor_start:refuse(beamtalk_class:name(Class), 'new:', <<"Use spawnWith: instead">>).

-spec pid(actor()) -> pid().
pid(Actor) -> beamtalk_actor:live_pid(Actor, pid).

-spec isAlive(actor()) -> boolean().
isAlive(Actor) -> beamtalk_actor_lifecycle:is_alive(Actor).

-spec stop(actor()) -> ok.
stop(Actor) -> beamtalk_actor_lifecycle:stop(Actor).

-spec kill(actor()) -> ok.
kill(Actor) -> beamtalk_actor_lifecycle:kill(Actor).

-spec monitor(actor()) -> reference().
monitor(Actor) -> beamtalk_actor_lifecycle:monitor(Actor).

-spec 'onExit:'(actor(), term()) -> ok.
'onExit:'(Actor, Block) -> beamtalk_actor_lifecycle:on_exit(Actor, Block).

-spec 'registerAs:'(actor(), term()) -> result().
'registerAs:'(Actor, Name) ->
    case beamtalk_actor_names:register(Actor, 'registerAs:', Name) of
        ok -> beamtalk_result:ok(Actor);
        {error, Error} -> beamtalk_result:failure(Error)
    end.

-spec unregister(actor()) -> ok.
unregister(Actor) -> beamtalk_actor_names:unregister(pid(Actor)).

-spec registeredName(actor()) -> atom().
registeredName(Actor) -> beamtalk_actor_names:name(pid(Actor)).

-spec 'withTimeout:'(actor(), term()) -> actor().
'withTimeout:'({_, Class, _, _} = Actor, Time) ->
    Timeout =
        case Time of
            infinity -> infinity;
            _ -> beamtalk_time_argument:milliseconds(Time, 0, Class, 'withTimeout:')
        end,
    beamtalk_actor:start('TimeoutProxy', #{target => Actor, timeoutMs => Timeout}).

-spec delegate(actor()) -> no_return().
delegate({_, Class, _, _}) ->
    Message = <<"delegate called on a non-native Actor">>,
    beamtalk_error:raise(#beamtalk_error{kind = signal, class = Class, selector = delegate, message = Message}).

%% @doc The state that `sys:get_state/1' answers is tagged with the actor's class too.
-spec printString(actor() | beamtalk_state:state()) -> binary().
printString(#{} = State) -> beamtalk_print:structural(State);
printString(Actor) -> beamtalk_actor:print_string(Actor).

start(Class, Fields, Options) -> beamtalk_actor_start:start(beamtalk_class:name(Class), Fields, Options).

try_start(Class, Fields, Options) ->
    try
        beamtalk_result:ok(start(Class, Fields, Options))
    catch
        error:#{error := #beamtalk_error{}} = Exception -> beamtalk_result:error(Exception)
    end.
