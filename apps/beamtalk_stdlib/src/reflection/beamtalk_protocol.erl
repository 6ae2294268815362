%% @doc The native methods of Protocol. Conformance is worked out at each question, so it follows every change.
-module(beamtalk_protocol).

-export([allProtocols/0, isProtocol/1, requiredMethods/1, conformingClasses/1, conforms/2]).

-spec allProtocols() -> [atom()].
allProtocols() -> beamtalk_class:protocols().

-spec isProtocol(term()) -> boolean().
isProtocol(Name) -> beamtalk_class:protocol(Name) =/= none.

-spec requiredMethods(term()) -> [atom()].
requiredMethods(Name) -> lists:map(fun written/1, requirements(Name)).

written({instance, Selector}) -> Selector;
written({class, Selector}) -> binary_to_atom(<<"class ", (atom_to_binary(Selector))/binary>>).

-spec conformingClasses(term()) -> [atom()].
conformingClasses(Name) ->
    Requirements = requirements(Name),
    [Class || isProtocol(Name), Class <- beamtalk_class:all(), satisfies(Class, Requirements)].

-spec conforms(Class :: atom(), Protocol :: term()) -> boolean().
conforms(Class, Name) -> isProtocol(Name) andalso satisfies(Class, requirements(Name)).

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
