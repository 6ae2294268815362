%% @doc The native methods of CompiledMethod.
-module(beamtalk_compiled_method).

-export([argumentCount/1, arity/1]).

-spec argumentCount(#{selector := atom(), atom() => term()}) -> arity().
argumentCount(#{selector := Selector}) -> arity(Selector).

%% @doc How many arguments a selector takes.
-spec arity(atom()) -> arity().
arity(Selector) ->
    case atom_to_list(Selector) of
        [First | _] = Name when First >= $a, First =< $z; First >= $A, First =< $Z; First =:= $_ ->
            length([$: || $: <- Name]);
        _Operator ->
            1
    end.
