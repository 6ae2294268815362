%% @doc Ending an actor and watching for its end. None of it needs the actor to be idle, or even alive.
-module(beamtalk_actor_lifecycle).

-include("beamtalk_terms.hrl").

-export([is_alive/1, stop/1, stop/2, kill/1, stop_or_kill/1, stop_all/1, monitor/1, on_exit/2, link_to_creator/1]).
-export([links_what_it_creates/0]).

-type actor() :: beamtalk_actor:actor().

-define(STOP_TIMEOUT, 5000).

-spec is_alive(actor() | pid()) -> boolean().
is_alive(Pid) when node(Pid) =:= node() -> is_process_alive(Pid);
is_alive(Pid) when is_pid(Pid) -> beamtalk_node:ask(node(Pid), erlang, is_process_alive, [Pid]) =:= {ok, true};
is_alive(#beamtalk_object{address = #registered{}} = Actor) -> beamtalk_actor:pid(Actor) =/= undefined;
is_alive(#beamtalk_object{address = Pid}) -> is_alive(Pid).

%% @doc Ends the actor once it has handled what is already queued.
-spec stop(actor()) -> ok.
stop(Actor) -> stop(Actor, normal).

-spec stop(actor(), Reason :: term()) -> ok.
stop(#beamtalk_object{class = Class, detail = Kind} = Actor, Reason) ->
    case ask_to_stop(Kind, beamtalk_actor:live_pid(Actor, stop), Reason, ?STOP_TIMEOUT) of
        ok ->
            ok;
        {node_down, _} = Failure ->
            beamtalk_node:fail(Failure, Class, stop);
        timeout ->
            Hint = io_lib:format("It did not stop within ~b ms. Use kill to end it at once.", [?STOP_TIMEOUT]),
            beamtalk_error:raise(actor_dead, Class, stop, Hint)
    end.

-spec stop_or_kill(actor()) -> ok.
stop_or_kill(Actor) -> stop_or_kill(Actor, ?STOP_TIMEOUT).

%% @doc The same for many, which are all asked before any is waited for, and share one time limit.
-spec stop_all([actor()]) -> ok.
stop_all(Actors) ->
    Deadline = erlang:monotonic_time(millisecond) + ?STOP_TIMEOUT,
    lists:foreach(fun(#beamtalk_object{detail = Kind, address = Pid}) -> tell_to_stop(Kind, Pid) end, Actors),
    lists:foreach(fun(Actor) -> stop_or_kill(Actor, max(Deadline - erlang:monotonic_time(millisecond), 0)) end, Actors).

stop_or_kill(#beamtalk_object{detail = Kind, address = Pid}, Timeout) ->
    case ask_to_stop(Kind, Pid, normal, Timeout) of
        timeout -> _ = kill_process(Pid), ok;
        _EndedOrLost -> ok
    end.

tell_to_stop(beamtalk_actor, Pid) -> gen_server:cast(Pid, {'$beamtalk_stop', normal});
tell_to_stop(Native, Pid) -> spawn(fun() -> ask_to_stop(Native, Pid, normal, ?STOP_TIMEOUT) end).

%% An actor that is this process, or is waiting for it, cannot be waited for. It stops after its current message.
ask_to_stop(beamtalk_actor, Pid, Reason, Timeout) ->
    case beamtalk_call:request(Pid, {'$beamtalk_stop', Reason}, Timeout) of
        deadlock -> gen_server:cast(Pid, {'$beamtalk_stop', Reason});
        timeout -> timeout;
        {node_down, _} = Lost -> Lost;
        _Down -> ok
    end;
ask_to_stop(beamtalk_native_actor, Pid, Reason, Timeout) ->
    try
        gen_server:stop(Pid, Reason, Timeout)
    catch
        exit:timeout -> timeout;
        exit:{{nodedown, Node}, _} -> {node_down, Node};
        exit:{nodedown, Node} -> {node_down, Node};
        exit:_EndedAnotherWay -> ok
    end.

-spec kill(actor()) -> ok.
kill(#beamtalk_object{class = Class} = Actor) ->
    Pid = beamtalk_actor:live_pid(Actor, kill),
    case node(Pid) =:= node() andalso is_alive(Pid) of
        true -> beamtalk_actor_trace:lived({Pid, Class}, kill, ok);
        false -> ok
    end,
    case kill_process(Pid) of
        ok -> ok;
        Failure -> beamtalk_node:fail(Failure, Class, kill)
    end.

kill_process(Pid) ->
    Monitor = erlang:monitor(process, Pid),
    exit(Pid, kill),
    receive
        {'DOWN', Monitor, process, _, noconnection} when node(Pid) =/= node() -> {node_down, node(Pid)};
        {'DOWN', Monitor, process, _, _} -> ok
    after if node(Pid) =:= node() -> infinity; true -> ?STOP_TIMEOUT end ->
        demonitor(Monitor, [flush]),
        {silent, node(Pid)}
    end.

-spec monitor(actor()) -> reference().
monitor(Actor) -> erlang:monitor(process, beamtalk_actor:live_pid(Actor, monitor)).

%% @doc Returns only once the watcher's monitor is in place, so that the block sees the true reason.
-spec on_exit(actor(), term()) -> ok.
on_exit(Actor, Block) when is_function(Block, 1) ->
    Pid = beamtalk_actor:live_pid(Actor, 'onExit:'),
    proc_lib:start(erlang, apply, [fun watch/3, [Actor, Pid, Block]]);
on_exit(#beamtalk_object{class = Class}, Other) ->
    beamtalk_argument:refuse({block, 1}, Other, {Class, 'onExit:'}).

watch(Actor, Pid, Block) ->
    beamtalk_capacity:limit_heap(),
    Monitor = erlang:monitor(process, Pid),
    %% Signals from one process arrive in order, so this waits until the monitor has.
    _ = is_alive(Pid),
    proc_lib:init_ack(ok),
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            beamtalk_message:log_failure(Actor, 'onExit:', beamtalk_call:attempt(fun() -> Block(Reason) end))
    end.

%% @doc Links a new process to this one, unless this is a class's or a session's, which nothing may take down.
-spec link_to_creator(pid()) -> ok.
link_to_creator(Pid) ->
    case links_what_it_creates() of
        true ->
            try link(Pid) of
                true -> ok
            catch
                error:noproc -> ok
            end;
        false ->
            ok
    end.

-spec links_what_it_creates() -> boolean().
links_what_it_creates() -> beamtalk_role:current() =:= undefined.
