%% @doc Runs the test classes of every package under `test/' and `examples/', with each method as a test.
-module(beamtalk_packages_tests).

-include_lib("eunit/include/eunit.hrl").

packages_test_() ->
    Folders = [
        Folder
     || Manifest <- filelib:wildcard("{test,examples}/**/beamtalk.toml"),
        Folder <- [filename:dirname(Manifest)],
        filelib:is_dir(filename:join(Folder, "test")),
        not lists:member("_build", filename:split(Folder))
    ],
    ?assertNotEqual([], Folders),
    [{Folder, {setup, fun enter/0, fun leave/1, beamtalk_eunit:package(Folder)}} || Folder <- Folders].

%% Packages use the same class names for different things, so each has the system to itself.
enter() ->
    Handler = logger:get_handler_config(default),
    _ = logger:set_handler_config(default, level, none),
    stop(),
    {code:get_path(), Handler}.

leave({Path, Handler}) ->
    stop(),
    true = code:set_path(Path),
    [logger:set_handler_config(default, level, Level) || {ok, #{level := Level}} <- [Handler]].

stop() ->
    [application:stop(Application) || Application <- [beamtalk, beamtalk_workspace, beamtalk_stdlib, beamtalk_runtime]].
