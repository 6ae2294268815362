%% @doc The standard message for an error's kind, class and selector.
-module(beamtalk_error_message).

-export([standard/3]).

-spec standard(Kind :: atom(), Class :: atom(), Selector :: atom()) -> binary().
standard(Kind, Class, undefined) ->
    iolist_to_binary(about_class(Kind, beamtalk_class_name:text(Class)));
standard(Kind, Class, Selector) ->
    iolist_to_binary(about_send(Kind, beamtalk_class_name:text(Class), [$', atom_to_binary(Selector), $'])).

about_send(does_not_understand, C, S) -> [C, " does not understand ", S];
about_send(type_error, C, S) -> ["Type error in ", S, " on ", C];
about_send(empty_collection, C, S) -> [S, ": ", C, " is empty"];
about_send(index_out_of_bounds, C, S) -> [S, ": index out of bounds for ", C];
about_send(not_found, C, S) -> [S, ": not found in ", C];
about_send(immutable_value, C, S) -> ["Cannot call ", S, " on ", C, " (immutable value)"];
about_send(instantiation_error, C, S) -> ["Cannot call ", S, " on ", C];
about_send(arity_mismatch, C, S) -> ["Wrong number of arguments to ", S, " on ", C];
about_send(actor_dead, C, S) -> ["Cannot send ", S, " to ", C, " (actor process has terminated)"];
about_send(dispatch_error, C, S) -> ["Dispatch error for ", S, " on ", C];
about_send(internal_error, C, S) -> ["Internal error in ", S, " on ", C];
about_send(class_not_found, C, S) -> ["Class '", C, "' not found", on_node(), " (while resolving ", S, ")"];
about_send(no_superclass, C, S) -> [C, " has no superclass (cannot resolve ", S, " via super)"];
about_send(stdlib_shadowing, C, S) -> ["Cannot redefine stdlib class '", C, "' (via ", S, ")"];
about_send(uninitialized_state_error, C, S) -> ["UninitializedStateError in ", S, " on ", C];
about_send(file_not_found, C, S) -> [C, " ", S, ": file not found"];
about_send(permission_denied, C, S) -> [C, " ", S, ": permission denied"];
about_send(io_error, C, S) -> [C, " ", S, ": I/O error"];
about_send(Kind, C, S) -> [atom_to_binary(Kind), " error in ", S, " on ", C].

about_class(does_not_understand, C) -> [C, " does not understand message"];
about_class(type_error, C) -> ["Type error in ", C];
about_class(empty_collection, C) -> [C, " is empty"];
about_class(index_out_of_bounds, C) -> ["Index out of bounds for ", C];
about_class(not_found, C) -> ["Not found in ", C];
about_class(immutable_value, C) -> ["Cannot mutate ", C, " (immutable value)"];
about_class(instantiation_error, C) -> ["Cannot instantiate ", C];
about_class(arity_mismatch, C) -> ["Wrong number of arguments to ", C, " method"];
about_class(actor_dead, C) -> [C, " actor process has terminated"];
about_class(dispatch_error, C) -> ["Dispatch error for ", C];
about_class(internal_error, C) -> ["Internal error in ", C];
about_class(class_not_found, C) -> ["Class '", C, "' not found", on_node()];
about_class(no_superclass, C) -> [C, " has no superclass"];
about_class(stdlib_shadowing, C) -> ["Cannot redefine stdlib class '", C, "'"];
about_class(uninitialized_state_error, C) -> ["UninitializedStateError in ", C];
about_class(file_not_found, C) -> [C, ": file not found"];
about_class(permission_denied, C) -> [C, ": permission denied"];
about_class(io_error, C) -> [C, ": I/O error"];
about_class(Kind, C) -> [atom_to_binary(Kind), " error in ", C].

on_node() -> [[" on ", atom_to_binary(node())] || is_alive()].
