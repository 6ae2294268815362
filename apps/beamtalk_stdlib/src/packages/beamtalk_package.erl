%% @doc The native methods of the class Package.
-module(beamtalk_package).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([all/0, named/1, classes/1, dependencies/1, packageNameFor/1]).

-spec all() -> [binary()].
all() -> lists:sort(maps:keys(beamtalk_packages:all())).

-spec named(binary()) -> map().
named(Name) when is_binary(Name) ->
    case beamtalk_packages:find(Name) of
        {ok, #{version := Version, description := Description}} ->
            #{?TAG => 'Package', name => Name, version => Version, source => Description};
        none ->
            Error = beamtalk_error:new(package_not_found, 'Package', 'named:'),
            beamtalk_error:raise(beamtalk_error:with_message(Error, ["Package not found: ", Name]))
    end.

-spec classes(binary()) -> [atom()].
classes(Name) when is_binary(Name) ->
    lists:sort([beamtalk_class_name:shown(Class) || Class <- beamtalk_class:all(), package_of(Class) =:= Name]).

-spec dependencies(binary()) -> [binary()].
dependencies(Name) when is_binary(Name) ->
    case beamtalk_packages:find(Name) of
        {ok, #{dependencies := Dependencies}} -> Dependencies;
        none -> []
    end.

-spec packageNameFor(atom()) -> binary() | nil.
packageNameFor(Written) when is_atom(Written) -> package_of(beamtalk_namespace:find(Written)).

package_of(Class) ->
    case beamtalk_class:info(Class) of
        #{package := Package} -> Package;
        _ -> nil
    end.
