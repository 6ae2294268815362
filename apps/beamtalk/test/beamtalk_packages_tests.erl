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
    Tests = [{Folder, {setup, fun enter/0, fun leave/1, beamtalk_eunit:package(Folder)}} || Folder <- Folders],
    beamtalk_test_log:quietly(Tests).

%% Packages use the same class names for different things, so each has the system to itself.
enter() ->
    stop(),
    code:get_path().

leave(Path) ->
    stop(),
    true = code:set_path(Path).

stop() ->
    [application:stop(Application) || Application <- [beamtalk, beamtalk_workspace, beamtalk_stdlib, beamtalk_runtime]].
