%% @doc Reads the tables for a class or metaclass object. One whose class has been removed raises `class_not_found'.
-module(beamtalk_behaviour).

-export([class_name/1, key/1, info/1, ancestry/1, object/1, selectors/1]).

-type class() :: beamtalk_class:object().
-type key() :: beamtalk_class_table:key().

%% @doc For a metaclass, the name of the class that it describes.
-spec class_name(class()) -> atom().
class_name(Class) ->
    Name = beamtalk_class:name(Class),
    beamtalk_class:exists(Name) orelse beamtalk_class:not_found(Name),
    Name.

-spec key(class()) -> key().
key(Class) -> beamtalk_class:key(class_name(Class), beamtalk_class:side(Class)).

-spec info(class()) -> beamtalk_class_table:info().
info(Class) ->
    case beamtalk_class:info(beamtalk_class:name(Class)) of
        none -> beamtalk_class:not_found(beamtalk_class:name(Class));
        Info -> Info
    end.

-spec ancestry(class()) -> [key(), ...].
ancestry(Class) -> beamtalk_class:ancestry(key(Class)).

%% @doc The class or metaclass that holds the methods of this key.
-spec object(key()) -> class().
object(Key) ->
    {Name, Side} = beamtalk_class:from_key(Key),
    beamtalk_class:object(Name, Side).

%% @doc The selectors that any of these define, sorted.
-spec selectors([key()]) -> [atom()].
selectors(Keys) -> lists:umerge(lists:map(fun beamtalk_method_table:selectors/1, Keys)).
