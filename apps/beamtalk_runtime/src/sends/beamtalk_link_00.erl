%% @doc An unlinked link module. `beamtalk_linker' loads a copy of this one under each of the other names.
-module(beamtalk_link_00).

-export(['$handle_undefined_function'/2]).

-spec '$handle_undefined_function'(atom(), [term()]) -> term().
'$handle_undefined_function'(Function, Arguments) -> beamtalk_link:miss(Function, Arguments).
