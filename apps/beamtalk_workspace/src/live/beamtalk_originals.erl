%% @doc Methods as they were before their first change since their class was loaded.
%%
%% A generated method, a primitive or a ClassBuilder's block cannot be compiled again from text, so going back to one
%% installs the very method that is kept here.
-module(beamtalk_originals).

-export([create_table/0, remember/2, find/1, forget/1]).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, ordered_set]),
    ok.

%% @doc Does nothing after the first change. `none' records that there was no such method.
-spec remember(beamtalk_method_id:id(), beamtalk_held_method:held() | none) -> ok.
remember(Key, Method) ->
    _ = ets:insert_new(?MODULE, {Key, Method}),
    ok.

-spec find(beamtalk_method_id:id()) -> beamtalk_held_method:held() | none.
find(Key) ->
    case ets:lookup(?MODULE, Key) of
        [{_, Method}] -> Method;
        [] -> none
    end.

-spec forget(Class :: atom()) -> ok.
forget(Class) ->
    true = ets:match_delete(?MODULE, {{Class, '_', '_'}, '_'}),
    ok.
