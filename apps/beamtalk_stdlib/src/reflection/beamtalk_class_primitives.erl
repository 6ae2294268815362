%% @doc The primitives of Class.
-module(beamtalk_class_primitives).

-export([class/1, printString/1, source/1]).

-spec class(beamtalk_class:object()) -> beamtalk_class:object().
class(Class) -> beamtalk_object:class_of(Class).

-spec printString(beamtalk_class:object()) -> binary().
printString(Class) -> beamtalk_class_name:text(beamtalk_class:key(Class)).

-spec source(beamtalk_class:object()) -> binary() | nil.
source(Class) -> beamtalk_workspace_api:class_source(beamtalk_class:name(Class)).
