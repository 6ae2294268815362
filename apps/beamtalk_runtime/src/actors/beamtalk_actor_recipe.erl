%% @doc What starting an actor needs to know of its class. It is a fact of `beamtalk_link', so hot spawns read no table.
-module(beamtalk_actor_recipe).

-export([for/1, make/1]).
-export_type([recipe/0, own/0]).

-type recipe() :: missing | abstract | {native, module()} | own().
-type own() :: #{
    names := [atom()],
    defaults := #{atom() => term()} | computed,
    %% The classes that define `initialize', root first.
    initializers := [atom()],
    required := [{Field :: atom(), Declarer :: atom(), Type :: binary()}]
}.

-spec for(Class :: atom()) -> recipe().
for(Class) -> beamtalk_link_00:'$recipe'(Class).

-spec make(Class :: atom()) -> recipe().
make(Class) ->
    case beamtalk_class:info(Class) of
        none ->
            missing;
        #{modifiers := Modifiers, native := Native} ->
            case lists:member(abstract, Modifiers) of
                true -> abstract;
                false when Native =/= nil -> {native, Native};
                false -> own(Class, beamtalk_class:fields(Class))
            end
    end.

own(Class, Fields) ->
    #{
        names => [Name || #{name := Name} <- Fields],
        defaults => constants(Fields, #{}),
        initializers => initializers(Class),
        required => [{Name, By, Type} || #{required := true, name := Name, class := By, type := Type} <- Fields]
    }.

constants([], Defaults) -> Defaults;
constants([#{name := Name, default := {value, Value}} | Rest], Defaults) -> constants(Rest, Defaults#{Name => Value});
constants(_Fields, _Defaults) -> computed.

%% Actor's own `initialize' is a method like any other, but until it is patched there is no need to run it.
initializers(Class) ->
    lists:reverse([
        Definer
     || Definer <- lists:takewhile(fun(Ancestor) -> Ancestor =/= 'Object' end, beamtalk_class:ancestry(Class)),
        #{origin := Origin} <- [beamtalk_method:info(Definer, instance, initialize)],
        Definer =/= 'Actor' orelse Origin =/= defined
    ]).
