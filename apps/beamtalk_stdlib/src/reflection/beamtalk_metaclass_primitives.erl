%% @doc The primitives of Metaclass.
-module(beamtalk_metaclass_primitives).

-export([thisClass/1, classMethods/1, packageName/1]).

-type metaclass() :: beamtalk_class:object().

-spec thisClass(metaclass()) -> beamtalk_class:object().
thisClass(Metaclass) -> beamtalk_class:object(beamtalk_behaviour:class_name(Metaclass)).

-spec classMethods(metaclass()) -> [atom()].
classMethods(Metaclass) ->
    Metaclasses = lists:takewhile(fun(Key) -> Key =/= 'Class' end, beamtalk_behaviour:ancestry(Metaclass)),
    beamtalk_behaviour:selectors(Metaclasses).

-spec packageName(metaclass()) -> binary() | nil.
packageName(Metaclass) -> map_get(package, beamtalk_behaviour:info(Metaclass)).
