%% @doc Brings the running system up to date with the files of the package, or of the rebar3 project's applications.
-module(beamtalk_sync).

-export([sync/0, sync/1]).

-type report() :: #{
    summary := binary(),
    classes := [binary()],
    errors := [binary()],
    changedCount := non_neg_integer(),
    unchangedCount := non_neg_integer(),
    deletedCount := non_neg_integer()
}.

-spec sync() -> report().
sync() -> sync([<<"src">>]).

%% @doc Takes the files in these folders of the package.
-spec sync([binary()]) -> report().
sync(Folders) ->
    Roots = roots(),
    Files = [beamtalk_build_files:text(File) || Root <- Roots, File <- beamtalk_build_files:sources(Root, Folders)],
    Before = beamtalk_loaded_files:hashes(),
    Changed = [File || File <- Files, is_changed(File, Before)],
    Deleted = [
        File
     || File <- maps:keys(Before), is_deleted(File, [filename:join(Root, Each) || Root <- Roots, Each <- Folders])
    ],
    Built = lists:flatmap(fun build_once/1, Roots),
    Known = beamtalk_loaded_files:hashes(),
    Native = failures(fun() -> lists:foreach(fun beamtalk_source_loader:load_native/1, Roots) end),
    #{classes := Loaded, failures := Failures, kept := Kept} =
        beamtalk_source_loader:update_files([File || File <- Changed, is_changed(File, Known)], Deleted),
    Refusals = [describe(File, Error) || {File, Error} <- Failures],
    Counts = #{
        changedCount => length(Changed) - length(Failures),
        unchangedCount => length(Files) - length(Changed),
        deletedCount => length(Deleted)
    },
    Counts#{
        summary => summary(Counts, length(Files), length(Failures)),
        classes => lists:usort(lists:map(fun beamtalk_class_name:text/1, Built ++ Loaded)),
        errors => Native ++ Refusals ++ lists:map(fun beamtalk_error:format/1, Kept)
    }.

roots() ->
    case beamtalk_workspace:source_roots() of
        [_ | _] = Roots ->
            Roots;
        [] ->
            beamtalk_workspace:is_release() andalso
                beamtalk_workspace_error:raise(file_not_found, "A release has no sources to sync"),
            Hint = "Sync loads the package around the current folder. Make one with: beamtalk new NAME",
            beamtalk_workspace_error:raise(file_not_found, "No beamtalk.toml found", Hint)
    end.

%% Only a build fetches and installs dependencies. If it fails, loading the files one by one tells why.
build_once(Root) ->
    try beamtalk_packages:at(Root) =:= none andalso beamtalk_source_loader:load_package(Root) of
        {Classes, _Files} -> Classes;
        false -> []
    catch
        error:#{error := _} -> []
    end.

is_changed(File, Hashes) ->
    case file:read_file(File) of
        {ok, Text} -> maps:find(File, Hashes) =/= {ok, beamtalk_loaded_files:hash(Text)};
        {error, _} -> true
    end.

is_deleted(File, Folders) ->
    lists:any(fun(Folder) -> beamtalk_paths:is_inside(File, Folder) end, Folders) andalso
        not filelib:is_file(File) andalso
        beamtalk_change_log:unwritten(File) =:= none.

failures(Fun) ->
    try Fun() of
        ok -> []
    catch
        error:#{error := Error} -> [beamtalk_error:format(Error)]
    end.

describe(File, Error) ->
    case beamtalk_workspace_error:diagnostics(Error) of
        [] -> <<File/binary, ": ", (beamtalk_error:format(Error))/binary>>;
        _EachNamesItsFile -> beamtalk_error:format(Error)
    end.

summary(#{changedCount := Changed, unchangedCount := Unchanged, deletedCount := Deleted}, Files, Failed) ->
    Notes = [
        [integer_to_list(Count), " ", Word]
     || {Count, Word} <- [{Unchanged, "unchanged"}, {Deleted, "deleted"}, {Failed, "failed"}], Count > 0
    ],
    Reloaded = io_lib:format("Reloaded ~b of ~b files", [Changed, Files]),
    iolist_to_binary([Reloaded | [[" (", lists:join(", ", Notes), ")"] || Notes =/= []]]).
