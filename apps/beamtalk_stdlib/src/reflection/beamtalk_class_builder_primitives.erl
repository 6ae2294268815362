%% @doc The primitive of ClassBuilder.
-module(beamtalk_class_builder_primitives).

-export([define/1]).

%% @doc Runs in the builder's process, whose fields are the settings.
-spec define(beamtalk_actor:actor()) -> beamtalk_class:object().
define(_Builder) -> beamtalk_class_builder:define(beamtalk_state:published()).
