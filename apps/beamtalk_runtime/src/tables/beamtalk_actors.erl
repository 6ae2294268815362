%% @doc Finds live actors. Each carries its own reference in its process dictionary, so there is no registry to keep.
-module(beamtalk_actors).

-include("beamtalk_terms.hrl").

-export([all/0, of_class/1, at/1, current/0]).
-export([become/1, resign/0]).

-define(SELF, '$beamtalk_actor').

%% @doc Every actor on this node, in the order of their pids.
-spec all() -> [beamtalk_actor:actor()].
all() -> [Actor || Pid <- lists:sort(processes()), {ok, Actor} <- [at(Pid)]].

%% @doc The actors of a class and of its subclasses.
-spec of_class(atom()) -> [beamtalk_actor:actor()].
of_class(Name) ->
    [Actor || #beamtalk_object{class = Class} = Actor <- all(), beamtalk_hierarchy:is_kind_of(Class, Name)].

%% @doc The actor that a process is. It need not be idle.
-spec at(pid()) -> {ok, beamtalk_actor:actor()} | error.
at(Pid) when node(Pid) =:= node() ->
    case process_info(Pid, [current_function, dictionary]) of
        [{_, {proc_lib, init_p, 5}}, _] ->
            %% It has been spawned and has yet to run.
            erlang:yield(),
            at(Pid);
        [_, {_, Dictionary}] ->
            case lists:keyfind(?SELF, 1, Dictionary) of
                {_, Actor} -> {ok, Actor};
                false -> error
            end;
        undefined ->
            error
    end;
at(_Remote) ->
    error.

-spec current() -> beamtalk_actor:actor() | none.
current() ->
    case get(?SELF) of
        undefined -> none;
        Actor -> Actor
    end.

%% @doc Marks this process as the actor.
-spec become(beamtalk_actor:actor()) -> ok.
become(Actor) ->
    put(?SELF, Actor),
    ok.

%% @doc Takes the mark off a process that failed to start, or that has had its last message.
-spec resign() -> ok.
resign() ->
    erase(?SELF),
    ok.
