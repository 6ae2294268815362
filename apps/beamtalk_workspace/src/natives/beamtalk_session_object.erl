%% @doc The native methods of Session. An instance holds only the session's id, so it may outlive the session.
-module(beamtalk_session_object).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([new/1, evaluating/0, withId/1, bindings/1, resolve/2, clear/1]).
-export_type([object/0]).

-type object() :: #{?TAG := 'Session', id := binary()}.

-spec new(binary()) -> object().
new(Id) -> #{?TAG => 'Session', id => Id}.

-spec evaluating() -> object() | nil.
evaluating() ->
    case beamtalk_session:current() of
        undefined -> nil;
        Session -> new(beamtalk_session:id(Session))
    end.

-spec withId(term()) -> object() | nil.
withId(Id) ->
    case lists:keymember(Id, 1, beamtalk_session:all()) of
        true -> new(Id);
        false -> nil
    end.

-spec bindings(object()) -> beamtalk_bindings_view:view().
bindings(#{id := Id}) ->
    _ = beamtalk_session_by_id:fetch(Id),
    beamtalk_bindings_view:new({session, Id}).

-spec resolve(object(), term()) -> term().
resolve(#{id := Id}, Given) ->
    Name = beamtalk_bindings_view:name(Given, {'Session', 'resolve:'}),
    Variables = beamtalk_session_by_id:variables(Id),
    case {maps:find(Name, Variables), beamtalk_globals:find(Name), beamtalk_namespace:find_class(Name)} of
        {{ok, Value}, _, _} -> Value;
        {_, {ok, Value}, _} -> Value;
        {_, _, {ok, Class}} -> Class;
        _ -> beamtalk_workspace_error:raise(undefined_variable, ["Undefined variable: ", atom_to_binary(Name)])
    end.

-spec clear(object()) -> nil.
clear(#{id := Id}) ->
    beamtalk_session_by_id:write(Id, clear),
    nil.
