%% @doc The primitives of Supervisor.
-module(beamtalk_supervisor_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class supervise'/1, 'class current'/1, 'class new'/1]).
-export([count/1, children/1, 'which:'/2, 'terminate:'/2, stop/1, isAlive/1, printString/1]).
-export([asking/3, trying/3]).

-type handle() :: beamtalk_supervisor:handle().
-type class() :: beamtalk_class:object().
-type result() :: beamtalk_result:result().

%% How often to ask again while the supervisor lists a child that has ended. One that unlinked itself stays listed.
-define(SETTLING_ROUNDS, 250).

-spec 'class supervise'(class()) -> result().
'class supervise'(Class) -> beamtalk_supervisor:supervise(beamtalk_class:name(Class)).

-spec 'class current'(class()) -> handle() | nil.
'class current'(Class) -> beamtalk_supervisor:current(beamtalk_class:name(Class)).

-spec 'class new'(class()) -> no_return().
'class new'(Class) -> beamtalk_actor_start:refuse(beamtalk_class:name(Class), new, <<"Use supervise instead">>).

-spec count(handle()) -> non_neg_integer().
count(Handle) -> asking(Handle, count, fun(Pid) -> length(running(Pid)) end).

-spec children(handle()) -> [term()].
children(Handle) -> asking(Handle, children, fun(Pid) -> [Id || {Id, _, _, _} <- running(Pid)] end).

-spec 'which:'(handle(), term()) -> result().
'which:'(#beamtalk_supervisor{class = Own, pid = Pid} = Handle, Class) when node(Pid) =/= node() ->
    beamtalk_remote:at_origin(node(Pid), fun ?MODULE:'which:'/2, [Handle, Class], {Own, 'which:'});
'which:'(Handle, Class) ->
    Name = class_name(Handle, 'which:', Class),
    trying(Handle, 'which:', fun(Pid) ->
        case lists:search(fun(Entry) -> class_of(Entry) =:= Name end, running(Pid)) of
            {value, Entry} -> beamtalk_result:ok(beamtalk_supervised_child:reference(Entry));
            false -> beamtalk_result:ok(nil)
        end
    end).

-spec 'terminate:'(handle(), term()) -> result().
'terminate:'(#beamtalk_supervisor{class = Own, pid = Pid} = Handle, Class) when node(Pid) =/= node() ->
    beamtalk_remote:at_origin(node(Pid), fun ?MODULE:'terminate:'/2, [Handle, Class], {Own, 'terminate:'});
'terminate:'(Handle, Class) ->
    Name = class_name(Handle, 'terminate:', Class),
    trying(Handle, 'terminate:', fun(Pid) ->
        Entries = [Entry || Entry <- supervisor:which_children(Pid), class_of(Entry) =:= Name],
        {Live, Stopped} = lists:partition(fun({_, Child, _, _}) -> Child =/= undefined end, Entries),
        lists:foreach(fun({Id, _, _, _}) -> remove(Pid, Id) end, lists:sublist(Live ++ Stopped, 1)),
        beamtalk_result:ok(nil)
    end).

%% A specification that stayed would be started again when a sibling crashed under #oneForAll or #restForOne.
remove(Pid, Id) ->
    _ = supervisor:terminate_child(Pid, Id),
    case supervisor:delete_child(Pid, Id) of
        {error, Again} when Again =:= running; Again =:= restarting -> remove(Pid, Id);
        _ -> ok
    end.

-spec stop(handle()) -> nil.
stop(#beamtalk_supervisor{class = Class, pid = Pid}) ->
    try gen_server:stop(Pid) of
        ok -> nil
    catch
        exit:noproc -> beamtalk_error:raise(runtime_error, Class, stop, <<"The supervisor is not running.">>);
        exit:{{nodedown, Node}, _} -> beamtalk_node:fail({node_down, Node}, Class, stop);
        exit:{nodedown, Node} -> beamtalk_node:fail({node_down, Node}, Class, stop);
        exit:_EndedAnotherWay -> nil
    end.

-spec isAlive(handle()) -> boolean().
isAlive(#beamtalk_supervisor{pid = Pid}) -> beamtalk_actor_lifecycle:is_alive(Pid).

-spec printString(handle()) -> binary().
printString(#beamtalk_supervisor{class = Class, pid = Pid}) ->
    Kind =
        case beamtalk_class:is_kind_of(Class, 'DynamicSupervisor') of
            true -> "DynamicSupervisor";
            false -> "Supervisor"
        end,
    Process = beamtalk_address:process_text(Pid),
    iolist_to_binary([Kind, "(", beamtalk_class_name:text(Class), ", ", Process, ")"]).

%% @doc Applies `Fun' to the supervisor's pid, and raises `stale_handle' if it has ended.
-spec asking(handle(), atom(), fun((pid()) -> Answer)) -> Answer.
asking(Handle, Selector, Fun) -> unless_stale(Handle, Selector, Fun, fun beamtalk_error:raise/1).

%% @doc The same for a method that answers a Result.
-spec trying(handle(), atom(), fun((pid()) -> result())) -> result().
trying(Handle, Selector, Fun) -> unless_stale(Handle, Selector, Fun, fun beamtalk_result:failure/1).

unless_stale(#beamtalk_supervisor{class = Class, pid = Pid}, Selector, Fun, Fail) ->
    try
        Fun(Pid)
    catch
        exit:{calling_self, _} ->
            Fail(beamtalk_error:new(deadlock_detected, Class, Selector, <<"The supervisor is starting this child.">>));
        exit:{{nodedown, Node}, _} ->
            Fail(beamtalk_node:error({node_down, Node}, Class, Selector));
        exit:{_, {gen_server, call, [Pid | _]}} ->
            Fail(beamtalk_error:new(stale_handle, Class, Selector, <<"The supervisor has ended. Use supervise.">>))
    end.

%% A child that has just been killed is listed until its exit signal arrives, and only then does its policy apply.
running(Pid) -> running(Pid, ?SETTLING_ROUNDS).

running(Pid, Rounds) ->
    Started = [Entry || {_, Child, _, _} = Entry <- supervisor:which_children(Pid), is_pid(Child)],
    case lists:partition(fun({_, Child, _, _}) -> beamtalk_actor_lifecycle:is_alive(Child) end, Started) of
        {Alive, Ended} when Ended =:= []; Rounds =:= 1 ->
            Alive;
        _ ->
            timer:sleep(1),
            running(Pid, Rounds - 1)
    end.

class_of({_, Child, _, _} = Entry) when is_pid(Child) ->
    beamtalk_object:class_name(beamtalk_supervised_child:reference(Entry));
class_of({_, _, _, [Class]}) -> Class.

class_name(_Handle, _Selector, ?CLASS_OBJECT(Name)) -> Name;
class_name(#beamtalk_supervisor{class = Class}, Selector, Other) ->
    beamtalk_argument:refuse(class, Other, {Class, Selector}).
