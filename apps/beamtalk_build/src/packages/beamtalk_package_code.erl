%% @doc A built package and the code server: its place on the code path, and the loading of its Erlang modules.
-module(beamtalk_package_code).

-include_lib("kernel/include/file.hrl").

-export([expose/3, borrow_path/2, rival/3, load/1]).

%% @doc Puts a package on the code path as the OTP application in `Application'. The code server knows an application by
%% the name of its folder, so that one has the package's name, and links to its beams and its `priv'.
-spec expose(Application :: string(), Ebin :: string(), Priv :: string()) -> ok.
expose(Application, Ebin, Priv) ->
    _ = filelib:ensure_path(Application),
    _ = [symlink(filename:join(Application, "priv"), Priv) || filelib:is_dir(Priv)],
    case symlink(filename:join(Application, "ebin"), Ebin) of
        ok -> _ = code:add_patha(filename:join(Application, "ebin"));
        {error, _NoLinksHere} -> _ = code:add_patha(Ebin)
    end,
    ok.

symlink(Link, Target) ->
    Way = beamtalk_build_files:relative(Target, filename:dirname(Link)),
    case file:read_link(Link) of
        {ok, Way} ->
            ok;
        _ ->
            _ = file:delete(Link),
            file:make_symlink(Way, Link)
    end.

%% @doc Runs `Use', and then takes the folders under `Root' that it has added off the code path, which is the host's.
%% Their applications are loaded first, so they can still be started.
-spec borrow_path(string(), fun(() -> Result)) -> Result.
borrow_path(Root, Use) ->
    Before = code:get_path(),
    try
        Use()
    after
        [give_back(Ebin) || Ebin <- code:get_path() -- Before, beamtalk_build_files:is_under(Ebin, Root)]
    end.

give_back(Ebin) ->
    _ = [application:load(list_to_atom(filename:basename(File, ".app"))) || File <- filelib:wildcard("*.app", Ebin)],
    code:del_path(Ebin).

%% @doc Another module that has the name of the one in `Source', whose beam goes to `OwnBeam'. The VM can have only one.
-spec rival(module(), Source :: string(), OwnBeam :: string()) -> {ok, Where :: string()} | none.
rival(Module, Source, OwnBeam) ->
    Own = identity(OwnBeam),
    Others = [
        Beam
     || Folder <- code:get_path() -- ["."],
        Beam <- [filename:join(Folder, filename:basename(OwnBeam))],
        not lists:member(identity(Beam), [none, Own]),
        not is_compiled_from(Beam, Source)
    ],
    case {lists:member(Module, erlang:pre_loaded()), Others} of
        {true, _} -> {ok, "the VM itself"};
        {false, [Beam | _]} -> {ok, filename:dirname(Beam)};
        {false, []} -> none
    end.

identity(Path) ->
    case file:read_file_info(Path, [raw, {time, posix}]) of
        {ok, #file_info{major_device = Device, inode = Inode}} -> {Device, Inode};
        {error, _} -> none
    end.

%% The host's own build may have compiled the same text.
is_compiled_from(Beam, Source) ->
    case beam_lib:chunks(Beam, [compile_info]) of
        {ok, {_, [{compile_info, Info}]}} ->
            file:read_file(proplists:get_value(source, Info, "")) =:= {ok, beamtalk_build_files:read(Source)};
        {error, beam_lib, _} ->
            false
    end.

%% @doc Loads the modules that are not running, and those whose running code differs from what was built.
-spec load([module()]) -> ok.
load(Modules) ->
    {Running, Others} = lists:partition(fun erlang:module_loaded/1, Modules),
    _ = code:ensure_modules_loaded(Others),
    lists:foreach(fun reload/1, [Module || Module <- Running, code:module_status(Module) =:= modified]).

reload(Module) ->
    case code:soft_purge(Module) andalso code:load_file(Module) of
        {module, Module} ->
            ok;
        false ->
            beamtalk_build_diagnostic:stop(io_lib:format("A process still runs an older version of ~tw", [Module]));
        {error, Reason} ->
            beamtalk_build_diagnostic:stop(io_lib:format("Cannot load ~tw: ~tw", [Module, Reason]))
    end.
