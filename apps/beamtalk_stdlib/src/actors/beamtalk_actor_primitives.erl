%% @doc The primitives of Actor.
-module(beamtalk_actor_primitives).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").
-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class spawn'/1, 'class spawnWith:'/2, 'class spawnAs:'/2, 'class spawnWith:as:'/3]).
-export(['class spawnOn:'/2, 'class spawnWith:on:'/3, 'class fromPid:'/2]).
-export(['class named:'/2, 'class allRegistered'/1, 'class new'/1, 'class new:'/2]).
-export(['sender pid'/1, 'sender isAlive'/1, 'sender stop'/1, 'sender stop:'/2, 'sender kill'/1]).
-export(['sender monitor'/1, 'sender onExit:'/2]).
-export(['sender registeredName'/1, 'sender isRegistered'/1, 'sender withTimeout:'/2, 'sender printString'/1]).
-export(['registerAs:'/2, unregister/1, delegate/1]).

%% Longer than an `initialize' may take.
-define(SPAWN_TIMEOUT, 10000).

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

-spec 'class spawnOn:'(class(), term()) -> actor().
'class spawnOn:'(Class, Node) -> start_on(Node, beamtalk_class:name(Class), #{}, 'spawnOn:').

-spec 'class spawnWith:on:'(class(), term(), term()) -> actor().
'class spawnWith:on:'(Class, Fields, Node) -> start_on(Node, beamtalk_class:name(Class), Fields, 'spawnWith:on:').

start_on(Node, Class, Fields, Selector) ->
    Start = beamtalk_block:bound(fun beamtalk_actor_start:start/3, [Class, Fields, #{selector => Selector}]),
    beamtalk_remote:run(
        beamtalk_cluster_node:name_of(Node, {Class, Selector}), Start, ?SPAWN_TIMEOUT, {Class, Selector}
    ).

-spec 'class fromPid:'(class(), term()) -> actor().
'class fromPid:'(Class, Pid) ->
    Name = beamtalk_class:name(Class),
    Place = {Name, 'fromPid:'},
    is_pid(Pid) orelse beamtalk_argument:refuse("a Pid", Pid, Place),
    case beamtalk_cluster:actor_at(Pid, Place) of
        {ok, #beamtalk_object{class = Actual} = Actor} ->
            Name =:= 'Actor' orelse
                beamtalk_node:answer(node(Pid), {beamtalk_class, is_kind_of}, [Actual, Name], Place) orelse
                beamtalk_error:raise(
                    wrong_class, Name, 'fromPid:', ["The actor is a ", beamtalk_class_name:text(Actual), "."]
                ),
            Actor;
        no_actor ->
            beamtalk_error:raise(wrong_class, Name, 'fromPid:', <<"The process is not an actor.">>);
        dead ->
            beamtalk_reply:dead(Name, 'fromPid:');
        {error, Error} ->
            beamtalk_error:raise(Error)
    end.

-spec 'class named:'(class(), term()) -> result().
'class named:'(Class, Name) ->
    beamtalk_result:from_tagged_tuple(beamtalk_actor_names:lookup(beamtalk_class:name(Class), Name)).

-spec 'class allRegistered'(class()) -> [actor()].
'class allRegistered'(_Class) -> beamtalk_actor_names:all().

-spec 'class new'(class()) -> no_return().
'class new'(Class) -> beamtalk_actor_start:refuse(beamtalk_class:name(Class), new, <<"Use spawn instead">>).

-spec 'class new:'(class(), term()) -> no_return().
'class new:'(Class, _) -> beamtalk_actor_start:refuse(beamtalk_class:name(Class), 'new:', <<"Use spawnWith: instead">>).

-spec 'sender pid'(actor()) -> pid().
'sender pid'(Actor) -> beamtalk_actor:live_pid(Actor, pid).

-spec 'sender isAlive'(actor()) -> boolean().
'sender isAlive'(Actor) -> beamtalk_actor_lifecycle:is_alive(Actor).

-spec 'sender stop'(actor()) -> ok.
'sender stop'(Actor) -> beamtalk_actor_lifecycle:stop(Actor).

-spec 'sender stop:'(actor(), term()) -> ok.
'sender stop:'(Actor, Reason) -> beamtalk_actor_lifecycle:stop(Actor, Reason).

-spec 'sender kill'(actor()) -> ok.
'sender kill'(Actor) -> beamtalk_actor_lifecycle:kill(Actor).

-spec 'sender monitor'(actor()) -> reference().
'sender monitor'(Actor) -> beamtalk_actor_lifecycle:monitor(Actor).

-spec 'sender onExit:'(actor(), term()) -> ok.
'sender onExit:'(Actor, Block) -> beamtalk_actor_lifecycle:on_exit(Actor, Block).

-spec 'registerAs:'(actor(), term()) -> result().
'registerAs:'(Actor, Name) ->
    case beamtalk_actor_names:register(Actor, 'registerAs:', Name) of
        ok -> beamtalk_result:ok(Actor);
        {error, Error} -> beamtalk_result:failure(Error)
    end.

-spec unregister(actor()) -> ok.
unregister(Actor) -> beamtalk_actor_names:unregister(beamtalk_actor:live_pid(Actor, unregister)).

%% @doc A name reference answers the name that it holds, even while no process has it.
-spec 'sender registeredName'(actor()) -> atom().
'sender registeredName'(#beamtalk_object{address = #registered{} = Address}) ->
    beamtalk_address:name(Address);
'sender registeredName'(#beamtalk_object{address = Pid} = Actor) ->
    beamtalk_actor:within(Actor, registeredName, beamtalk_block:bound(fun beamtalk_actor_names:name/1, [Pid])).

-spec 'sender isRegistered'(actor()) -> boolean().
'sender isRegistered'(Actor) -> 'sender registeredName'(Actor) =/= nil.

-spec 'sender withTimeout:'(actor(), term()) -> beamtalk_timeout_proxy:proxy().
'sender withTimeout:'(#beamtalk_object{class = Class} = Actor, Time) ->
    beamtalk_timeout_proxy:new(Actor, Time, {Class, 'withTimeout:'}).

-spec delegate(actor()) -> no_return().
delegate(#beamtalk_object{class = Class}) ->
    Message = <<"delegate called on a non-native Actor">>,
    beamtalk_error:raise(#beamtalk_error{kind = signal, class = Class, selector = delegate, message = Message}).

%% @doc The state that `sys:get_state/1' answers is tagged with the actor's class too.
-spec 'sender printString'(actor() | beamtalk_state:state()) -> binary().
'sender printString'(#{} = State) -> beamtalk_print:structural(State);
'sender printString'(#beamtalk_object{class = Class} = Actor) ->
    Pid = beamtalk_actor:live_pid(Actor, printString),
    case node(Pid) =/= node() orelse is_process_alive(Pid) of
        true -> beamtalk_actor:print_string(Actor);
        false -> beamtalk_reply:dead(Class, printString)
    end.

start(Class, Fields, Options) -> beamtalk_actor_start:start(beamtalk_class:name(Class), Fields, Options).

try_start(Class, Fields, Options) ->
    try
        beamtalk_result:ok(start(Class, Fields, Options))
    catch
        error:#{error := #beamtalk_error{}} = Exception -> beamtalk_result:error(Exception)
    end.
