%% @doc The native methods of BindingsView, which stands for a session's variables or for the workspace's globals.
-module(beamtalk_bindings_view).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([new/1, name/2, asDictionary/1, at/2, at/3, includesKey/2, removeKey/2]).
-export_type([view/0]).

-type scope() :: globals | {session, Id :: binary()}.
-type view() :: #{?TAG := 'BindingsView', scope := scope()}.

-spec new(scope()) -> view().
new(Scope) -> #{?TAG => 'BindingsView', scope => Scope}.

%% @doc A name is given as a Symbol or a String.
-spec name(term(), beamtalk_argument:place()) -> atom().
name(Text, Place) when is_binary(Text) ->
    try
        beamtalk_capacity:symbol(Text)
    catch
        error:Reason when Reason =/= beamtalk_too_many_symbols ->
            beamtalk_argument:reject(Place, "The String cannot be a name")
    end;
name(Symbol, Place) ->
    beamtalk_argument:check(symbol, Symbol, Place).

-spec asDictionary(view()) -> #{atom() => term()}.
asDictionary(#{scope := globals}) -> beamtalk_globals:all();
asDictionary(#{scope := {session, Id}}) -> beamtalk_session_by_id:variables(Id).

-spec at(view(), term()) -> term().
at(View, Key) -> hd(matches(View, Key) ++ [nil]).

-spec includesKey(view(), term()) -> boolean().
includesKey(View, Key) -> matches(View, Key) =/= [].

%% Reading by a String makes no atom.
matches(View, Key) ->
    [Value || {Name, Value} <- maps:to_list(asDictionary(View)), Name =:= Key orelse atom_to_binary(Name) =:= Key].

-spec at(view(), term(), Value) -> Value.
at(#{scope := Scope}, Key, Value) ->
    Name = name(Key, {'BindingsView', 'at:put:'}),
    case Scope of
        globals -> beamtalk_workspace:bind(Name, Value);
        {session, Id} -> beamtalk_session_by_id:write(Id, {put, Name, Value})
    end,
    Value.

-spec removeKey(view(), term()) -> nil.
removeKey(#{scope := Scope}, Key) ->
    Name = name(Key, {'BindingsView', 'removeKey:'}),
    case Scope of
        globals -> beamtalk_workspace:unbind(Name);
        {session, Id} -> beamtalk_session_by_id:write(Id, {remove, Name})
    end,
    nil.
