%% @doc Brings a running package into line with the build of it that is now on the code path. It needs no compiler.
-module(beamtalk_package_upgrade).

-export([run/1]).

%% @doc The old modules stay loaded, for the methods that are running and the blocks that were stored.
-spec run(Name :: binary()) -> ok.
run(Name) ->
    load_newest(binary_to_atom(<<"bt@", Name/binary>>)),
    Index = beamtalk_packages:read_index(Name),
    Before = files(Name),
    Changed = [
        Manifest
     || #{file := File, module := Module} = Manifest <- beamtalk_packages:manifests(Index),
        maps:get(module, maps:get(File, Before, #{}), none) =/= Module
    ],
    lists:foreach(fun(#{module := Module}) -> load_newest(Module) end, Changed),
    case beamtalk_workspace_api:define(Changed) of
        ok -> beamtalk_packages:register([Index]);
        {error, Error} -> beamtalk_error:raise(Error)
    end,
    After = files(Name),
    lists:foreach(fun remove_extension/1, all(extensions, Before) -- all(extensions, After)),
    Dropped = lists:filter(fun beamtalk_class:exists/1, all(classes, Before) -- all(classes, After)),
    lists:foreach(fun beamtalk_class_installer:remove_class/1, beamtalk_class:subclasses_first(Dropped)).

files(Name) ->
    case beamtalk_packages:find(Name) of
        {ok, #{files := Files}} -> Files;
        none -> #{}
    end.

all(Key, Files) -> lists:usort([Each || #{Key := Own} <- maps:values(Files), Each <- Own]).

%% The method may have moved into its class, or been patched.
remove_extension({Class, Side, Selector}) ->
    case beamtalk_method:info(Class, Side, Selector) of
        #{origin := extension} -> beamtalk_class_installer:remove_method(Class, Side, Selector);
        _ -> ok
    end.

%% A release loads nothing on demand.
load_newest(Module) ->
    case code:module_status(Module) of
        loaded ->
            ok;
        _ ->
            _ = code:purge(Module),
            {module, Module} = code:load_file(Module),
            ok
    end.
