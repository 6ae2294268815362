%% @doc The native methods of Protocol. Conformance is worked out at each question, so it follows every change.
-module(beamtalk_protocol).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([allProtocols/0, isProtocol/1, requiredMethods/1, conformingClasses/1, conforms/2, of_class/1]).

-spec allProtocols() -> [atom()].
allProtocols() -> shown(beamtalk_class:protocols()).

-spec isProtocol(term()) -> boolean().
isProtocol(Name) -> exists(named(Name, nil)).

-spec requiredMethods(term()) -> [atom()].
requiredMethods(Name) -> lists:map(fun written/1, requirements(named(Name, nil))).

written({instance, Selector}) -> Selector;
written({class, Selector}) -> binary_to_atom(<<"class ", (atom_to_binary(Selector))/binary>>).

-spec conformingClasses(term()) -> [atom()].
conformingClasses(Name) ->
    Protocol = named(Name, nil),
    Requirements = requirements(Protocol),
    shown([Class || exists(Protocol), Class <- beamtalk_class:all(), satisfies(Class, Requirements)]).

%% @doc The name means what it does in the class's own package.
-spec conforms(Class :: atom(), Protocol :: term()) -> boolean().
conforms(Class, Name) ->
    Protocol = named(Name, scope(beamtalk_class:info(Class))),
    exists(Protocol) andalso satisfies(Class, requirements(Protocol)).

-spec of_class(atom()) -> [atom()].
of_class(Class) ->
    shown([Protocol || Protocol <- beamtalk_class:protocols(), satisfies(Class, requirements(Protocol))]).

scope(#{package := Package}) when Package =/= ?LIBRARY -> Package;
scope(_LibraryOrGone) -> nil.

named(Name, Scope) when is_atom(Name) -> beamtalk_namespace:find(Name, Scope);
named(Other, _Scope) -> Other.

exists(Protocol) -> beamtalk_class:protocol(Protocol) =/= none.

shown(Names) -> lists:usort(lists:map(fun beamtalk_class_name:shown/1, Names)).

satisfies(Class, Requirements) ->
    Has = fun({Side, Selector}) -> beamtalk_method:find(Class, Side, Selector) =/= none end,
    lists:all(Has, Requirements) orelse answers_everything(Class).

answers_everything(Class) ->
    case beamtalk_method:find(Class, instance, 'doesNotUnderstand:args:') of
        #{class := Owner} -> Owner =/= 'ProtoObject';
        none -> false
    end.

%% Its own first, then those that it extends. Redefining protocols one at a time can make them extend each other.
requirements(Name) -> lists:uniq(requirements(Name, [])).

requirements(Name, Seen) ->
    case not lists:member(Name, Seen) andalso beamtalk_class:protocol(Name) of
        #{requirements := Own, extending := Parent} ->
            [{Side, Selector} || #{side := Side, selector := Selector} <- Own] ++ requirements(Parent, [Name | Seen]);
        _ ->
            []
    end.
