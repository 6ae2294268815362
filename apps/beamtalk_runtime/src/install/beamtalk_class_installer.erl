%% @doc Installs and removes classes and methods, and brings the running objects into line.
%%
%% A method is a module and a function, which the VM loads when it is first called.
-module(beamtalk_class_installer).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").

-export([install_all/1, install/1, await_defaults/1]).
-export([patch/2, remove_method/3, remove_class/1, stop_instances/1, drop_class/1]).

%% @doc Defines the classes, protocols, aliases and extensions of the manifests, in any order, as one change. A class
%% that exists keeps its identity, its variables and its instances, and loses its patches.
-spec install_all([beamtalk_manifest:t()]) -> ok | {error, #beamtalk_error{}}.
install_all(Manifests) ->
    case install(Manifests) of
        {ok, Names} -> await_defaults(Names);
        Error -> Error
    end.

%% @doc The first half of that, which waits for no class. Answers the classes that it has started.
-spec install([beamtalk_manifest:t()]) -> {ok, [atom()]} | {error, #beamtalk_error{}}.
install(Manifests) ->
    Defined = [Name || #{classes := Classes} <- Manifests, #{name := Name} <- Classes],
    Extended = [Name || #{extensions := Methods} <- Manifests, #{class := Name, selector := 'terminate:'} <- Methods],
    case watching_cleanup(Defined ++ Extended, fun() -> beamtalk_class_registry:install(Manifests) end) of
        {ok, Names} ->
            Started = lists:filter(fun beamtalk_class_process:reshape/1, beamtalk_class:with_descendants(Names)),
            lists:foreach(fun(Name) -> announce('ClassLoaded', Name) end, Names),
            {ok, Started};
        {error, _} = Error ->
            Error
    end.

%% @doc The second half: those classes compute the defaults of their variables.
-spec await_defaults([atom()]) -> ok.
await_defaults(Names) -> lists:foreach(fun beamtalk_class_process:await_defaults/1, Names).

%% @doc Adds or replaces one method, which is a function of `Module'.
-spec patch(module(), beamtalk_manifest:method()) -> ok.
patch(Module, #{class := Name, selector := Selector} = Method) ->
    Patch = fun() -> or_raise(beamtalk_class_registry:patch(Module, Method)) end,
    watching_cleanup([Name || Selector =:= 'terminate:'], Patch).

-spec remove_method(atom(), beamtalk_class:side(), atom()) -> ok.
remove_method(Name, Side, Selector) -> or_raise(beamtalk_class_registry:remove_method(Name, Side, Selector)).

-spec remove_class(atom()) -> ok.
remove_class(Name) ->
    stop_instances(Name),
    beamtalk_actor_lifecycle:stop_all(drop_class(Name)).

%% @doc The first half of a removal: actors stop while they still have their `terminate:'. Raises if it is refused.
-spec stop_instances(atom()) -> ok.
stop_instances(Name) ->
    or_raise(beamtalk_class_registry:check({remove_class, Name})),
    beamtalk_actor_lifecycle:stop_all(instances(Name, beamtalk_class:is_kind_of(Name, 'Actor'))).

%% @doc The second half, which waits for nobody. Answers the actors that have started since the first.
-spec drop_class(atom()) -> [beamtalk_actor:actor()].
drop_class(Name) ->
    IsActor = beamtalk_class:is_kind_of(Name, 'Actor'),
    or_raise(beamtalk_class_registry:remove_class(Name)),
    beamtalk_class_process:stop(Name),
    announce('ClassRemoved', Name),
    instances(Name, IsActor).

instances(Name, true) -> beamtalk_actors:of_class(Name);
instances(_Name, false) -> [].

announce(Event, Name) -> beamtalk_system_events:publish(Event, #{className => beamtalk_class_name:shown(Name)}).

%% Running actors must prepare for a `terminate:' when their class gets its first. Only then are they searched for.
watching_cleanup(Names, Change) ->
    HasCleanup = fun beamtalk_actor_exits:has_cleanup/1,
    Lacking = [Name || Name <- Names, beamtalk_class:is_kind_of(Name, 'Actor'), not HasCleanup(Name)],
    Outcome = Change(),
    Pids = [Pid || Name <- Lacking, HasCleanup(Name), ?ACTOR(_, Pid) <- beamtalk_actors:of_class(Name)],
    lists:foreach(fun beamtalk_actor_server:class_has_cleanup/1, Pids),
    Outcome.

or_raise({ok, ok}) -> ok;
or_raise({error, Error}) -> beamtalk_error:raise(Error).
