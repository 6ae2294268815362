%% @doc An unlinked link module. `beamtalk_linker' loads a copy of this one under each of the other names.
-module(beamtalk_link_00).

-export(['$handle_undefined_function'/2, '$object'/1, '$ancestry'/1, '$layout'/1]).

-spec '$handle_undefined_function'(atom(), [term()]) -> term().
'$handle_undefined_function'(Function, Arguments) -> beamtalk_link:miss(Function, Arguments).

-spec '$object'(atom()) -> beamtalk_class:object().
'$object'(Name) -> beamtalk_link:miss('$object', [Name]).

-spec '$ancestry'(beamtalk_class_table:key()) -> [beamtalk_class_table:key(), ...].
'$ancestry'(Key) -> beamtalk_link:miss('$ancestry', [Key]).

-spec '$layout'(atom()) -> beamtalk_layout:layout() | none.
'$layout'(Name) -> beamtalk_link:miss('$layout', [Name]).
