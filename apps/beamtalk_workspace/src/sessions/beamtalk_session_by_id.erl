%% @doc Reaches a session by its id, which is all that a Session or a BindingsView holds.
-module(beamtalk_session_by_id).

-export([variables/1, write/2, fetch/1]).

-spec variables(Id :: binary()) -> #{atom() => term()}.
variables(Id) ->
    Session = fetch(Id),
    case beamtalk_session:current() of
        Session -> beamtalk_variables:values(beamtalk_variables:snapshot());
        _ -> beamtalk_session:variables(Session)
    end.

%% @doc Takes effect when the session's input has finished.
-spec write(Id :: binary(), beamtalk_variables:write()) -> ok.
write(Id, Write) ->
    fetch(Id) =:= beamtalk_session:current() orelse
        beamtalk_workspace_error:raise(cross_session_mutation_unsupported, "Cannot change another session's variables"),
    beamtalk_variables:defer(Write).

%% @doc Raises `session_not_found'.
-spec fetch(Id :: binary()) -> beamtalk_session:session().
fetch(Id) ->
    case lists:keyfind(Id, 1, beamtalk_session:all()) of
        {Id, Session} -> Session;
        false -> beamtalk_workspace_error:raise(session_not_found, ["The session ", Id, " has ended"])
    end.
