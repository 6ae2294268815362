%% @doc Keeps a method that the library has gained out of the way of an extension that its class inherits.
%%
%% A class that is itself new keeps its methods, since no older program has counted on what its instances answer.
-module(beamtalk_later_methods).

-export([settle/1]).

%% @doc For selectors whose extensions have come or gone.
-spec settle([atom()]) -> ok.
settle([]) ->
    ok;
settle(Selectors) ->
    Classes = lists:filter(fun beamtalk_class_name:is_the_librarys/1, beamtalk_class:all()),
    Keys = [beamtalk_class:key(Class, Side) || Class <- Classes, Side <- [instance, class]],
    Hidden = beamtalk_method_table:hiding(),
    Places = [{Key, S} || S <- lists:usort(Selectors), Key <- Keys, not beamtalk_first_methods:has(Key, S)],
    Showing = lists:filter(fun beamtalk_method_table:can_hide/1, Places),
    Withdrawn =
        [Place || {Key, S} = Place <- Hidden, lists:member(Place, Places), beamtalk_method_table:info(Key, S) =:= none],
    lists:foreach(fun beamtalk_method_table:withdraw/1, lists:filter(fun gives_way/1, Showing)),
    beamtalk_method_table:delete([Place || Place <- Withdrawn, not gives_way(Place)]).

%% Whether the library's first release would have left this send to an extension.
gives_way({Key, Selector}) ->
    Parent = beamtalk_class_table:parent(Key),
    Parent =/= nil andalso Parent =/= none andalso not beamtalk_first_methods:has(Parent, Selector) andalso
        (beamtalk_method_table:has_extension({Parent, Selector}) orelse gives_way({Parent, Selector})).
