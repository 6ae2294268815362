%% @doc Ends in good order the supervisors and actors that an application would otherwise kill as it stops.
-module(beamtalk_shutdown).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([own_processes/0, all_processes/0]).

%% For all the actors together, in milliseconds.
-define(TIMEOUT, 5000).

%% @doc Those that were started by the caller's application.
-spec own_processes() -> ok.
own_processes() -> stop(fun(Pid) -> process_info(Pid, group_leader) =:= {group_leader, group_leader()} end).

-spec all_processes() -> ok.
all_processes() -> stop(fun(_Pid) -> true end).

%% The oldest go first, since they are the ones that use the others.
stop(IsChosen) ->
    Supervisors = [
        {Pid, Class}
     || Class <- beamtalk_class:with_descendants(['Supervisor', 'DynamicSupervisor']),
        #beamtalk_supervisor{pid = Pid} <- [beamtalk_supervisor:current(Class)],
        IsChosen(Pid)
    ],
    lists:foreach(fun({_, Class}) -> beamtalk_supervisor:stop_if_running(Class) end, lists:sort(Supervisors)),
    Deadline = erlang:monotonic_time(millisecond) + ?TIMEOUT,
    lists:foreach(
        fun(Pid) -> beamtalk_actor_server:shut_down(Pid, max(0, Deadline - erlang:monotonic_time(millisecond))) end,
        [Pid || ?ACTOR(Class, Pid) <- beamtalk_actors:all(), IsChosen(Pid), beamtalk_actor_exits:has_cleanup(Class)]
    ).
