%% @doc Four messages of the global `Beamtalk' as functions, for programs that run where that global is not bound.
-module(beamtalk_interface).

-export([findClass/1, allClasses/0, help/1, help/2]).

-spec findClass(atom() | binary()) -> beamtalk_class:object() | nil.
findClass(Name) when is_binary(Name) ->
    try binary_to_existing_atom(Name) of
        Symbol -> findClass(Symbol)
    catch
        error:badarg -> nil
    end;
findClass(Name) ->
    case beamtalk_namespace:find_class(Name) of
        {ok, Class} -> Class;
        error -> nil
    end.

-spec allClasses() -> [beamtalk_class:object()].
allClasses() -> lists:map(fun beamtalk_class:object/1, beamtalk_class:all()).

-spec help(term()) -> binary().
help(Subject) -> beamtalk_help:class_page(Subject).

-spec help(term(), term()) -> binary().
help(Subject, Selector) -> beamtalk_help:method_page(Subject, Selector).
