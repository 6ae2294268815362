%% @doc Brings what was built into the running system.
-module(beamtalk_install).

-export([install/2]).

-type diagnostics() :: [beamtalk_build_diagnostic:t()].

%% @doc Installs every file that can be, and answers an error for each of the others.
%%
%% A package that is running already is not given its new beams. The workspace reloads its files, and so keeps the
%% change log and the old code in order. A `changed' file is one whose module has a new name, and whose text is news to
%% the workspace.
-spec install([beamtalk_builder:result()], all | changed) -> diagnostics().
install(Results, Which) ->
    Installed = beamtalk_packages:all(),
    Indexes = [{Package, Manifests} || #{package := Package, manifests := Manifests} <- Results],
    {Running, New} = lists:partition(fun({#{name := Name}, _}) -> is_map_key(Name, Installed) end, Indexes),
    first_install(New) ++ lists:append([update(Index, Installed, Which) || Index <- joined(Running)]).

first_install(Indexes) ->
    case beamtalk_packages:install(joined(Indexes)) of
        ok ->
            [];
        {error, _} ->
            beamtalk_packages:register(joined(Indexes)),
            Manifests = lists:flatmap(fun beamtalk_packages:manifests/1, Indexes),
            [
                refusal(Manifest, Error)
             || Manifest <- beamtalk_driver:superclasses_first(Manifests),
                {error, Error} <- [beamtalk_workspace_api:define([Manifest])]
            ]
    end.

update({#{name := Name}, _} = Index, Installed, Which) ->
    #{Name := #{files := Before}} = Installed,
    Wanted = maps:from_list([
        {Path, Manifest}
     || #{path := Path} = Manifest <- beamtalk_packages:manifests(Index),
        Which =:= all orelse is_changed(Manifest, Before)
    ]),
    Deleted = [Path || #{path := Path} <- maps:values(Before), not filelib:is_file(Path)],
    beamtalk_packages:register([Index]),
    #{failures := Failures, kept := Kept} = beamtalk_workspace_api:update_files(maps:keys(Wanted), Deleted),
    [refusal(map_get(Path, Wanted), Error) || {Path, Error} <- Failures] ++
        [beamtalk_build_diagnostic:new(warning, nowhere, beamtalk_error:format(Error)) || Error <- Kept].

is_changed(#{file := File, path := Path, module := Module, source_hash := Hash}, Before) ->
    maps:get(module, maps:get(File, Before, #{}), none) =/= Module andalso
        not beamtalk_workspace_api:has_text(Path, Hash).

%% A package's sources and its tests are built apart, and installed as one.
joined([{#{name := Name}, Own}, {#{name := Name} = Package, More} | Rest]) -> joined([{Package, Own ++ More} | Rest]);
joined([Index | Rest]) -> [Index | joined(Rest)];
joined([]) -> [].

refusal(#{file := File, path := Path, classes := Classes}, Error) ->
    Line = hd([Line || #{line := Line} <- Classes] ++ [1]),
    Place = beamtalk_build_diagnostic:place(File, Path, Line, 1),
    beamtalk_build_diagnostic:new(error, Place, beamtalk_error:format(Error)).
