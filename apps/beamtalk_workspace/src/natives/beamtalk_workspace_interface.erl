%% @doc The native methods of WorkspaceInterface.
-module(beamtalk_workspace_interface).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([load/2, sync/1, actors/1, actorsOf/2, actorAt/2, bind/3, unbind/2, globals/1, sessions/1, dependencies/1]).
-export([recheckImage/1, supervisor/1, supervisors/1, startSupervisor/2, stopSupervisor/2]).
-export([changes/1, newClass/3, flush/1, flush/2, flush/3, flushIncludingDestructive/1, autoflush/1, autoflush/2]).

-type workspace() :: #{?TAG := 'WorkspaceInterface'}.
-type class() :: beamtalk_class:object().

-define(SUPERVISORS, beamtalk_started_supervisors).

%%% Code

-spec load(workspace(), term()) -> [class()].
load(_, Path) when is_binary(Path) -> map_get(classes, beamtalk_source_loader:load(Path));
load(_, _Other) -> beamtalk_workspace_error:raise(type_error, "load: expects a String path").

-spec sync(workspace()) -> map().
sync(_) -> beamtalk_sync:sync().

-spec recheckImage(workspace()) -> map().
recheckImage(_) -> beamtalk_recheck:summary(beamtalk_recheck:image()).

-spec dependencies(workspace()) -> #{binary() => map()}.
dependencies(_) ->
    Names = maps:get(dependencies, beamtalk_workspace:package(), []),
    maps:from_list([{Name, beamtalk_package:named(Name)} || Name <- Names]).

%%% Actors

-spec actors(workspace()) -> [beamtalk_actor:actor()].
actors(_) -> users(beamtalk_actors:all()).

-spec actorsOf(workspace(), term()) -> [beamtalk_actor:actor()].
actorsOf(_, Class) -> users(beamtalk_actors:of_class(class_name(Class, 'actorsOf:'))).

users(Actors) -> Actors -- [Transcript || {ok, Transcript} <- [beamtalk_globals:find('Transcript')]].

-spec actorAt(workspace(), term()) -> beamtalk_actor:actor() | nil.
actorAt(_, Text) ->
    try beamtalk_actors:at(list_to_pid(binary_to_list(Text))) of
        {ok, Actor} -> Actor;
        error -> nil
    catch
        error:badarg -> nil
    end.

%%% Names

-spec bind(workspace(), term(), term()) -> nil.
bind(_, Value, Name) ->
    beamtalk_workspace:bind(check(symbol, Name, 'bind:as:'), Value),
    nil.

-spec unbind(workspace(), term()) -> nil.
unbind(_, Name) ->
    beamtalk_workspace:unbind(check(symbol, Name, 'unbind:')),
    nil.

-spec globals(workspace()) -> beamtalk_bindings_view:view().
globals(_) -> beamtalk_bindings_view:new(globals).

-spec sessions(workspace()) -> [beamtalk_session_object:object()].
sessions(_) -> [beamtalk_session_object:new(Id) || {Id, _} <- beamtalk_session:all()].

%%% Supervisors

-spec supervisor(workspace()) -> beamtalk_supervisor:handle() | nil.
supervisor(_) -> hd(roots() ++ [nil]).

roots() ->
    [
        beamtalk_supervisor:handle(element(1, maps:get(Written, Names)), Pid)
     || #{name := Name, supervisor := Written, names := Names} <- [beamtalk_workspace:package()],
        {ok, Pid} <- [beamtalk_packages:root_supervisor(Name)]
    ].

-spec supervisors(workspace()) -> [beamtalk_supervisor:handle()].
supervisors(_) ->
    Started = lists:sort(supervisor:which_children(?SUPERVISORS)),
    roots() ++ [beamtalk_supervisor:handle(Class, Pid) || {Class, Pid, _, _} <- Started, is_pid(Pid)].

-spec startSupervisor(workspace(), term()) -> beamtalk_supervisor:handle().
startSupervisor(_, Class) ->
    Name = supervisor_name(Class, 'startSupervisor:'),
    Child = (beamtalk_supervisor:child_spec(Name))#{restart => temporary},
    Started = beamtalk_supervisor:current(Name) =:= nil andalso supervisor:start_child(?SUPERVISORS, Child),
    case {beamtalk_supervisor:current(Name), Started} of
        {nil, {error, {Reason, _Child}}} -> not_started(Name, Reason);
        {nil, _} -> not_started(Name, <<"It ended at once.">>);
        {Handle, _} -> Handle
    end.

-spec not_started(atom(), term()) -> no_return().
not_started(Name, Reason) ->
    beamtalk_error:raise(supervisor_start_failed, Name, 'startSupervisor:', beamtalk_supervisor:explain(Reason)).

-spec stopSupervisor(workspace(), term()) -> nil.
stopSupervisor(_, Class) ->
    Name = supervisor_name(Class, 'stopSupervisor:'),
    case {supervisor:terminate_child(?SUPERVISORS, Name), beamtalk_supervisor:current(Name)} of
        {ok, _} -> nil;
        {_, nil} -> beamtalk_workspace_error:raise(runtime_error, [beamtalk_class_name:text(Name), " is not running"]);
        {_, Handle} -> beamtalk_dispatch:send(Handle, stop, [])
    end.

supervisor_name(Class, Selector) ->
    Name = class_name(Class, Selector),
    beamtalk_class:is_kind_of(Name, 'Supervisor') orelse beamtalk_class:is_kind_of(Name, 'DynamicSupervisor') orelse
        reject(Selector, [beamtalk_class_name:text(Name), " is not a Supervisor or DynamicSupervisor subclass"]),
    Name.

%%% Changes

-spec changes(workspace()) -> map().
changes(_) -> beamtalk_change_entry:snapshot().

-spec newClass(workspace(), term(), term()) -> [class()].
newClass(_, Source, Path) -> [beamtalk_class_change:add(Source, Path)].

-spec flush(workspace()) -> map().
flush(_) -> beamtalk_flush:flush(#{}, false).

-spec flush(workspace(), term()) -> map().
flush(_, Filter) -> beamtalk_flush:flush(filter(Filter), false).

-spec flush(workspace(), term(), term()) -> map().
flush(_, Filter, Confirmed) -> beamtalk_flush:flush(filter(Filter), boolean(Confirmed, 'flush:confirmDestructive:')).

-spec flushIncludingDestructive(workspace()) -> map().
flushIncludingDestructive(_) -> beamtalk_flush:flush(#{}, true).

filter(Kind) when Kind =:= 'new-class'; Kind =:= 'remove-method'; Kind =:= 'remove-class' ->
    #{kind => [Kind]};
filter(Symbol) when is_atom(Symbol), Symbol =/= nil, not is_boolean(Symbol) ->
    case atom_to_list(Symbol) of
        [Initial | _] when Initial >= $A, Initial =< $Z -> #{class => [Symbol]};
        _ -> #{selector => [Symbol]}
    end;
filter(Name) when is_binary(Name) ->
    try #{class => [binary_to_existing_atom(Name)]} catch error:_ -> #{class => []} end;
filter(#{file := Path} = Filter) when is_binary(Path), map_size(Filter) =:= 1 ->
    #{file => [beamtalk_paths:absolute(Path)]};
filter(Class) ->
    beamtalk_class:is_class(Class) orelse
        beamtalk_argument:refuse(
            "a class, a Symbol, a String or #{#file => path}", Class, {'WorkspaceInterface', 'flush:'}
        ),
    #{class => [beamtalk_class:name(Class)]}.

-spec autoflush(workspace()) -> boolean().
autoflush(_) -> beamtalk_flush:autoflush().

-spec autoflush(workspace(), term()) -> boolean().
autoflush(_, IsOn) ->
    beamtalk_flush:set_autoflush(boolean(IsOn, 'autoflush:')),
    IsOn.

%%% Arguments

boolean(Value, Selector) -> check(boolean, Value, Selector).

class_name(Class, Selector) -> beamtalk_class:name(check(class, Class, Selector)).

check(Type, Value, Selector) -> beamtalk_argument:check(Type, Value, {'WorkspaceInterface', Selector}).

-spec reject(atom(), unicode:chardata()) -> no_return().
reject(Selector, Hint) -> beamtalk_argument:reject({'WorkspaceInterface', Selector}, Hint).
