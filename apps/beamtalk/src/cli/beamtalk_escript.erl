%% @doc A package as one executable that needs only Erlang: how it is packed, and how it starts.
%%
%% The VM loads no NIF from an archive, so each run unpacks it into a folder that goes when the VM does.
-module(beamtalk_escript).

-export([write/3, main/1]).

%% Of Beamtalk's own applications, these run the program. Of the others, only Erlang that reports errors is needed.
-define(RUNNING, [beamtalk_runtime, beamtalk_stdlib]).
-define(REPORTING, [beamtalk, beamtalk_build, beamtalk_compiler, beamtalk_repl, beamtalk_workspace]).

%% @doc The packages are built and on the code path.
-spec write(File :: string(), Packages :: [binary()], beamtalk_cli_program:entry()) -> ok.
write(File, Packages, Entry) ->
    Whole = ?RUNNING ++ lists:map(fun binary_to_atom/1, Packages),
    Files =
        [Each || Name <- Whole, Each <- files(Name, "{ebin,priv}/**")] ++
            [Each || Name <- ?REPORTING, Each <- files(Name, "ebin/beamtalk*.beam"), not loads_the_compiler(Each)],
    {?MODULE, Beam, _} = code:get_object_code(?MODULE),
    Archive = [{"beamtalk_escript.beam", Beam}, {"entry", term_to_binary(Entry)} | Files],
    Sections = [shebang, {emu_args, "+fnui -escript main beamtalk_escript"}, {archive, Archive, []}],
    {ok, Bytes} = escript:create(binary, Sections),
    _ = beamtalk_build_files:write(File, Bytes),
    ok = file:change_mode(File, 8#755).

loads_the_compiler({Path, _Bytes}) -> filename:basename(Path) =:= "beamtalk_nif.beam".

files(Application, Pattern) ->
    Folder = code:lib_dir(Application),
    [
        {filename:join(["lib", Application, Path]), beamtalk_build_files:read(filename:join(Folder, Path))}
     || Path <- filelib:wildcard(Pattern, Folder), filelib:is_regular(filename:join(Folder, Path))
    ].

-spec main([string()]) -> no_return().
main(Words) ->
    Folder = temporary_folder(),
    {ok, Sections} = escript:extract(escript:script_name(), []),
    {ok, _} = zip:extract(proplists:get_value(archive, Sections), [{cwd, Folder}]),
    ok = code:add_pathsa([filename:join(Folder, Ebin) || Ebin <- filelib:wildcard("lib/*/ebin", Folder)]),
    {ok, Entry} = file:read_file(filename:join(Folder, "entry")),
    beamtalk_cli:main(fun() ->
        beamtalk_cli_system:start(beamtalk_stdlib),
        beamtalk_cli_program:send(filename:basename(escript:script_name()), binary_to_term(Entry), Words)
    end).

%% The shell's input ends with the VM, however that ends.
temporary_folder() ->
    Keeper = "trap '' INT HUP TERM; folder=$(mktemp -d) || exit; echo \"$folder\"; read -r _; rm -rf \"$folder\"",
    Port = open_port({spawn_executable, "/bin/sh"}, [{args, ["-c", Keeper]}, {line, 4096}, binary, exit_status]),
    receive
        {Port, {data, {eol, Folder}}} -> unicode:characters_to_list(Folder);
        {Port, {exit_status, _}} -> halt(1)
    end.
