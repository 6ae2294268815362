%% @doc The children of a Beamtalk supervisor: their OTP specifications, and the functions that start them.
-module(beamtalk_supervised_child).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([specs/2, template/2, start_link/3, reference/1]).

-type child() :: beamtalk_actor:actor() | beamtalk_supervisor:handle().

%% @doc The specifications for what a Supervisor's `children' answers.
-spec specs(Supervisor :: atom(), Children :: term()) -> [supervisor:child_spec()].
specs(Supervisor, #{?TAG := 'Array'} = Children) ->
    specs(Supervisor, beamtalk_array:to_list(Children));
specs(Supervisor, Children) when is_list(Children) ->
    [spec(Supervisor, Child) || Child <- Children];
specs(Supervisor, _Other) ->
    beamtalk_error:raise_type_error(Supervisor, children, <<"It must answer a List.">>).

spec(Supervisor, Child) ->
    case kind(Child) of
        actor ->
            from_spec(beamtalk_dispatch:send(Child, supervisionSpec, []));
        spec ->
            from_spec(Child);
        supervisor ->
            Class = beamtalk_class:name(Child),
            #{id => Class, start => {?MODULE, start_link, [Class, spawn, []]}, type => supervisor, modules => [Class]};
        other ->
            Hint = [beamtalk_print:element(Child), " is no actor class, supervisor class or SupervisionSpec."],
            beamtalk_error:raise_type_error(Supervisor, children, Hint)
    end.

from_spec(Spec) ->
    #{start := Start} = ChildSpec = beamtalk_dispatch:library_send(Spec, childSpec, []),
    [Object, How, Arguments] = beamtalk_array:to_list(Start),
    Class = beamtalk_class:name(Object),
    ChildSpec#{start := {?MODULE, start_link, [Class, How, Arguments]}, modules => [Class]}.

%% @doc The specification that a DynamicSupervisor's children share. `start_child' adds how and with what.
-spec template(Supervisor :: atom(), ChildClass :: term()) -> supervisor:child_spec().
template(Supervisor, ChildClass) ->
    Kind = kind(ChildClass),
    Kind =:= actor orelse Kind =:= supervisor orelse
        beamtalk_error:raise_type_error(Supervisor, childClass, <<"It must answer an actor class.">>),
    (spec(Supervisor, ChildClass))#{start := {?MODULE, start_link, [beamtalk_class:name(ChildClass)]}}.

kind(?CLASS_OBJECT(Class)) ->
    case [Root || Root <- ['Actor', 'Supervisor', 'DynamicSupervisor'], beamtalk_class:is_kind_of(Class, Root)] of
        ['Actor'] -> actor;
        [_] -> supervisor;
        [] -> other
    end;
kind(Other) ->
    case beamtalk_object:is_instance(Other, 'SupervisionSpec') of
        true -> spec;
        false -> other
    end.

%% @doc Runs in the supervisor, at each start and restart. The child of a class that has been removed is left
%% out, since failing to start it would end the supervisor and the other children.
-spec start_link(Class :: atom(), How :: atom(), Arguments :: [term()]) ->
    {ok, pid(), child()} | ignore | {error, {start_failed, Class :: atom(), Why :: term()}}.
start_link(Class, How, Arguments) ->
    try start(kind(beamtalk_class:fetch(Class)), Class, How, Arguments) of
        {error, Why} -> {error, {start_failed, Class, Why}};
        #beamtalk_supervisor{pid = Pid} = Child -> {ok, Pid, Child};
        #beamtalk_object{address = Pid} = Child -> {ok, Pid, Child}
    catch
        Failure:Reason:Stack ->
            case beamtalk_class:exists(Class) of
                true -> {error, {start_failed, Class, beamtalk_exception:describe(Failure, Reason, Stack)}};
                false -> ignore
            end
    end.

start(_Kind, Class, classMethod, [Selector, Arguments]) ->
    adopt(beamtalk_dispatch:send(beamtalk_class:object(Class), Selector, Arguments), Class, Selector);
start(supervisor, Class, _How, _Arguments) ->
    case beamtalk_supervisor:start_nested(Class) of
        {ok, Pid} -> beamtalk_supervisor:handle(Class, Pid);
        {error, _} = Error -> Error
    end;
start(actor, Class, How, Arguments) ->
    {Fields, Options} =
        case {How, Arguments} of
            {spawn, []} -> {#{}, #{}};
            {'spawnWith:', [Given]} -> {Given, #{}};
            {'spawnAs:', [Name]} -> {#{}, #{name => Name}};
            {'spawnWith:as:', [Given, Name]} -> {Given, #{name => Name}}
        end,
    beamtalk_actor_start:start(Class, Fields, Options#{selector => How, supervised => true});
start(other, Class, How, _Arguments) ->
    beamtalk_error:raise_type_error(Class, How, <<"Only an actor or a supervisor can be supervised.">>).

adopt(Actor, Class, Selector) ->
    beamtalk_actor:is_actor(Actor) orelse
        beamtalk_error:raise_type_error(Class, Selector, <<"A method that starts a child must answer the new actor.">>),
    Pid = beamtalk_actor:live_pid(Actor, Selector),
    link(Pid),
    case Actor of
        ?ACTOR(_, _) -> beamtalk_actor_server:supervised_by(Pid, self());
        ?NATIVE_ACTOR(_, _) -> ok
    end,
    Actor#beamtalk_object{address = Pid}.

%% @doc The reference or the handle for an entry of `supervisor:which_children/1' that has a process.
-spec reference({term(), pid(), worker | supervisor, [atom()]}) -> child().
reference({_Id, Pid, supervisor, [Class]}) ->
    beamtalk_supervisor:handle(Class, Pid);
reference({_Id, Pid, worker, [Class]}) ->
    case beamtalk_actors:at(Pid) of
        {ok, Actor} -> Actor;
        error -> ?ACTOR(Class, Pid)
    end.
