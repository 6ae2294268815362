%% @doc Keeps `rebar3 shell' from reloading Beamtalk and compiled classes.
%%
%% After each command it reloads every module of every application, changed or not. That unloads NIFs, and kills the
%% processes that are still in the code from before the last time, such as a Timer's. So it is told to leave these
%% applications alone, and their changed Erlang modules are reloaded here.
-module(beamtalk_shell_reload).

-export([take_over/3]).

%% @doc `Spared' are the applications that the project itself wants left alone.
-spec take_over(Application :: atom(), Ebin :: string(), Spared :: [atom()]) -> ok.
take_over(Application, Ebin, Spared) ->
    Known = application:get_env(rebar, refresh_paths_blacklist, []),
    Ours = [Name || Folder <- code:get_path(), Name <- ours(Folder)],
    application:set_env(rebar, refresh_paths_blacklist, lists:usort([Application | Known ++ Spared ++ Ours])),
    Beams = [Beam || not lists:member(Application, Spared), Beam <- filelib:wildcard("*.beam", Ebin)],
    Modules = [list_to_atom(filename:rootname(Beam)) || Beam <- Beams, not lists:prefix("bt@", Beam)],
    lists:foreach(fun reload/1, [Module || Module <- Modules, code:module_status(Module) =:= modified]).

ours(Ebin) ->
    Name = filename:basename(filename:dirname(Ebin)),
    IsBeamtalk = Name =:= "beamtalk" orelse lists:prefix("beamtalk_", Name),
    [list_to_atom(Name) || IsBeamtalk orelse filelib:is_regular(filename:join(Ebin, "bt@" ++ Name ++ ".beam"))].

%% A module with a NIF can be loaded again only once it has been unloaded.
reload(Module) ->
    _ = code:purge(Module),
    case code:load_file(Module) of
        {error, on_load_failure} ->
            _ = code:delete(Module),
            _ = code:purge(Module),
            code:load_file(Module);
        Loaded ->
            Loaded
    end.
