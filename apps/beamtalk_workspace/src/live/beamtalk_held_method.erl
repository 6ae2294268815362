%% @doc A method as it is in memory, with all that it takes to install it again.
-module(beamtalk_held_method).

-export([find/1, source/1, current_source/1, reinstall/1]).
-export_type([held/0]).

%% Keeps the method's module loaded.
-type held() :: #{source := binary(), origin := atom(), entry := beamtalk_method_table:entry()}.

%% @doc The method that this side of this class defines itself.
-spec find(beamtalk_method_id:id()) -> held() | none.
find({Class, Side, Selector}) ->
    Key = beamtalk_class:key(Class, Side),
    case beamtalk_method_table:info(Key, Selector) of
        #{source := Source, origin := Origin} = Info ->
            Entry = {{Key, Selector}, beamtalk_method_table:own_impl({Key, Selector}), Info},
            #{source => Source, origin => Origin, entry => Entry};
        none ->
            none
    end.

-spec source(held() | none) -> binary() | nil.
source(#{source := Source}) -> Source;
source(none) -> nil.

-spec current_source(beamtalk_method_id:id()) -> binary() | nil.
current_source(Key) -> source(find(Key)).

-spec reinstall(held()) -> ok.
reinstall(#{entry := Entry}) ->
    case beamtalk_class_registry:restore(Entry) of
        {ok, ok} -> ok;
        {error, Error} -> beamtalk_error:raise(Error)
    end.
