%% @doc Methods as they were before their first change since their class was loaded.
%%
%% A generated method, a primitive or a ClassBuilder's block cannot be compiled again from text, so going back to one
%% installs the very method that is kept here. With each is its text on disk, as far as this run has seen.
-module(beamtalk_originals).

-export([create_table/0, remember/2, find/1, seen/1, note_seen/2, forget/1]).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, ordered_set]),
    ok.

%% @doc Does nothing after the first change. `none' records that there was no such method.
-spec remember(beamtalk_method_id:id(), beamtalk_held_method:held() | none) -> ok.
remember(Id, Method) ->
    _ = ets:insert_new(?MODULE, {Id, Method, text_in_file(Method)}),
    ok.

text_in_file(#{origin := defined, source := Source}) -> Source;
text_in_file(#{origin := patch}) -> unknown;
text_in_file(_NoneOrNotWritten) -> nil.

%% @doc The method's text in its file when that was last loaded, written or reported as a conflict.
-spec seen(beamtalk_method_id:id()) -> binary() | nil | unknown.
seen(Id) ->
    case ets:lookup(?MODULE, Id) of
        [{_, _, Text}] -> Text;
        [] -> unknown
    end.

-spec note_seen(beamtalk_method_id:id(), binary() | nil) -> ok.
note_seen(Id, Text) ->
    _ = ets:update_element(?MODULE, Id, {3, Text}),
    ok.

-spec find(beamtalk_method_id:id()) -> beamtalk_held_method:held() | none.
find(Id) ->
    case ets:lookup(?MODULE, Id) of
        [{_, Method, _}] -> Method;
        [] -> none
    end.

-spec forget(Class :: atom()) -> ok.
forget(Class) ->
    true = ets:match_delete(?MODULE, {{Class, '_', '_'}, '_', '_'}),
    ok.
