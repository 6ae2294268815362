%% @doc Where the runtime reports what happens in it. The library listens only while someone has subscribed.
-module(beamtalk_system_events).

-export([publish/2, listen/1]).

-callback system_event(EventClass :: atom(), Fields :: #{atom() => term()}) -> ok.

%% @doc Announces an instance of `EventClass' on the system announcer, without waiting for its handlers.
-spec publish(atom(), #{atom() => term()}) -> ok.
publish(EventClass, Fields) ->
    case logger:allow(debug, ?MODULE) of
        true -> log(EventClass, Fields);
        false -> ok
    end,
    case persistent_term:get(?MODULE, none) of
        none -> ok;
        Listener -> Listener:system_event(EventClass, Fields)
    end.

log(EventClass, Fields) ->
    Class = maps:get(actorClass, Fields, maps:get(className, Fields, nil)),
    Metadata = #{domain => [beamtalk, subsystem(atom_to_binary(EventClass))], beamtalk_class => Class},
    logger:debug("~ts ~0tP", [EventClass, Fields, 20], maps:merge(Metadata, maps:with([pid], Fields))).

subsystem(<<"Actor", _/binary>>) -> actor;
subsystem(<<"Supervision", _/binary>>) -> supervisor;
subsystem(<<"Class", _/binary>>) -> runtime;
subsystem(_) -> workspace.

%% @doc The listener is a module name, because replacing an atom in `persistent_term' makes the VM scan no process.
-spec listen(module() | none) -> ok.
listen(Listener) -> persistent_term:put(?MODULE, Listener).
