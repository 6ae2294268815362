%% @doc The library's code that a package is likely to run. Loading modules together takes a third of the time that the
%% VM needs to load each at its first call.
-module(beamtalk_preload).

-export([library_modules/1]).

%% A program has instances of these without naming them.
-define(LITERALS, [
    'Integer', 'Float', 'Character', 'String', 'Symbol', 'List', 'Array', 'Dictionary', 'Interval', 'True', 'False',
    'UndefinedObject'
]).

-spec library_modules([beamtalk_manifest:t()]) -> [module()].
library_modules([]) ->
    [];
library_modules(Manifests) ->
    Classes = [Class || #{classes := Own} <- Manifests, Class <- Own],
    Named = [Name || #{methods := Methods} <- Classes, #{references := Names} <- Methods, {Name, _Line} <- Names],
    Used = lists:usort(?LITERALS ++ Named ++ [Superclass || #{superclass := Superclass} <- Classes]),
    Reached =
        lists:usort(lists:flatmap(fun beamtalk_class:ancestry/1, lists:filter(fun beamtalk_class:is_library/1, Used))),
    lists:usort(lists:flatmap(fun modules/1, Reached)).

modules(Class) ->
    [Native || #{native := Native} <- [beamtalk_class:info(Class)], Native =/= nil] ++
        [
            Module
         || Key <- [Class, beamtalk_class:key(Class, class)],
            Selector <- beamtalk_method_table:selectors(Key),
            {_Convention, {Module, _Function, _Hold}} <- [beamtalk_method_table:lookup(Key, Selector)]
        ].
