%% @doc Where the runtime reports what happens in it. The library listens only while someone has subscribed.
-module(beamtalk_system_events).

-export([publish/2, listen/1]).

-callback system_event(EventClass :: atom(), Fields :: #{atom() => term()}) -> ok.

%% @doc Announces an instance of `EventClass' on the system announcer, without waiting for its handlers.
-spec publish(atom(), #{atom() => term()}) -> ok.
publish(EventClass, Fields) ->
    case persistent_term:get(?MODULE, none) of
        none -> ok;
        Listener -> Listener:system_event(EventClass, Fields)
    end.

%% @doc The listener is a module name, because replacing an atom in `persistent_term' makes the VM scan no process.
-spec listen(module() | none) -> ok.
listen(Listener) -> persistent_term:put(?MODULE, Listener).
