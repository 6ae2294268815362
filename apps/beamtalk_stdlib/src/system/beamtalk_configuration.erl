%% @doc Reads an application's environment, for the class Configuration.
-module(beamtalk_configuration).

-export([values/2]).

%% @doc None or one. Settings from the command line reach an application only when it is loaded.
-spec values(atom(), atom()) -> [term()].
values(Application, Key) ->
    _LoadedOrAbsent = application:get_key(Application, vsn) =:= undefined andalso application:load(Application),
    [Value || {ok, Value} <- [application:get_env(Application, Key)]].
