%% @doc The primitives of DynamicSupervisor.
-module(beamtalk_dynamic_supervisor_primitives).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").
-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class supervise'/1, 'class current'/1, 'class new'/1]).
-export([count/1, startChild/1, 'startChild:'/2, 'terminateChild:'/2, stop/1, isAlive/1, printString/1]).

-type handle() :: beamtalk_supervisor:handle().
-type class() :: beamtalk_class:object().
-type result() :: beamtalk_result:result().

-spec 'class supervise'(class()) -> result().
'class supervise'(Class) -> beamtalk_supervisor_primitives:'class supervise'(Class).

-spec 'class current'(class()) -> handle() | nil.
'class current'(Class) -> beamtalk_supervisor_primitives:'class current'(Class).

-spec 'class new'(class()) -> no_return().
'class new'(Class) -> beamtalk_supervisor_primitives:'class new'(Class).

-spec stop(handle()) -> nil.
stop(Handle) -> beamtalk_supervisor_primitives:stop(Handle).

-spec isAlive(handle()) -> boolean().
isAlive(Handle) -> beamtalk_supervisor_primitives:isAlive(Handle).

-spec printString(handle()) -> binary().
printString(Handle) -> beamtalk_supervisor_primitives:printString(Handle).

-spec count(handle()) -> non_neg_integer().
count(Handle) ->
    beamtalk_supervisor_primitives:asking(Handle, count, fun(Pid) ->
        proplists:get_value(active, supervisor:count_children(Pid))
    end).

-spec startChild(handle()) -> result().
startChild(Handle) -> start_child(Handle, startChild, [spawn, []]).

-spec 'startChild:'(handle(), term()) -> result().
'startChild:'(#beamtalk_supervisor{class = Own, pid = Pid} = Handle, Fields) when node(Pid) =/= node() ->
    beamtalk_remote:at_origin(node(Pid), fun ?MODULE:'startChild:'/2, [Handle, Fields], {Own, 'startChild:'});
'startChild:'(Handle, Fields) when ?IS_DICTIONARY(Fields) ->
    start_child(Handle, 'startChild:', ['spawnWith:', [Fields]]);
'startChild:'(#beamtalk_supervisor{class = Class}, Other) ->
    beamtalk_argument:refuse(dictionary, Other, {Class, 'startChild:'}).

start_child(#beamtalk_supervisor{class = Class} = Handle, Selector, Arguments) ->
    beamtalk_supervisor_primitives:trying(Handle, Selector, fun(Supervisor) ->
        case supervisor:start_child(Supervisor, Arguments) of
            {ok, Pid, Child} ->
                Event = #{supervisor => Class, childClass => beamtalk_object:class_name(Child), childPid => Pid},
                beamtalk_system_events:publish('SupervisionChildAdded', Event),
                beamtalk_result:ok(Child);
            {ok, undefined} ->
                not_started(Class, Selector, removed_child_class(Class), <<"Its child class has been removed.">>);
            {error, {start_failed, ChildClass, Reason}} ->
                not_started(Class, Selector, ChildClass, beamtalk_supervisor:explain(Reason))
        end
    end).

not_started(Class, Selector, ChildClass, Hint) ->
    Event = #{supervisor => Class, childClass => ChildClass, childPid => nil, reason => start_failed},
    beamtalk_system_events:publish('SupervisionChildCrashed', Event),
    beamtalk_result:failure(beamtalk_error:new(child_start_failed, Class, Selector, Hint)).

removed_child_class(Class) ->
    try
        beamtalk_class:name(beamtalk_dispatch:send(beamtalk_class:object(Class), childClass, []))
    catch
        error:#{error := #beamtalk_error{kind = class_not_found, class = Removed}} -> Removed
    end.

-spec 'terminateChild:'(handle(), term()) -> result().
'terminateChild:'(#beamtalk_supervisor{class = Class} = Handle, Child) ->
    ChildPid = process_of(Class, Child),
    beamtalk_supervisor_primitives:trying(Handle, 'terminateChild:', fun(Supervisor) ->
        case supervisor:terminate_child(Supervisor, ChildPid) =:= ok orelse is_gone(ChildPid) of
            true ->
                beamtalk_result:ok(nil);
            false ->
                Hint = <<"It is not a child of this supervisor.">>,
                beamtalk_result:failure(beamtalk_error:new(terminate_failed, Class, 'terminateChild:', Hint))
        end
    end).

is_gone(undefined) -> true;
is_gone(Pid) -> not beamtalk_actor_lifecycle:is_alive(Pid).

process_of(_Class, #beamtalk_supervisor{pid = Pid}) ->
    Pid;
process_of(Class, Child) ->
    beamtalk_actor:is_actor(Child) orelse
        beamtalk_argument:refuse("an actor", Child, {Class, 'terminateChild:'}),
    beamtalk_actor:pid(Child).
