%% @doc Runs `bin/beamtalk' and other programs for tests, and makes the files that they work on.
-module(beamtalk_test_command).

-export([run/2, run/3, program/3, launcher/0, environment/0, write/2]).

%% @doc Answers the status, stdout and stderr of `bin/beamtalk' in a folder.
run(Arguments, Folder) -> run(Arguments, Folder, #{}).

%% @doc The options are `input', a text, and `env', as for `open_port/2'.
run(Arguments, Folder, Options) -> program([launcher() | Arguments], Folder, Options).

launcher() -> filename:absname("bin/beamtalk").

%% @doc Makes `bin/beamtalk' use the build that is being tested.
environment() -> [{"BEAMTALK_LIBRARIES", filename:dirname(filename:absname(code:lib_dir(beamtalk)))}].

program(Command, Folder, Options) ->
    beamtalk_build_files:with_temporary(fun(Streams) ->
        write(Streams, [{"in", maps:get(input, Options, "")}]),
        Port = open_port({spawn_executable, "/bin/sh"}, [
            {args, ["-c", "exec \"$@\" <\"$0/in\" >\"$0/out\" 2>\"$0/err\"", Streams | lists:map(fun utf8/1, Command)]},
            {cd, Folder},
            {env, environment() ++ maps:get(env, Options, [])},
            nouse_stdio,
            exit_status
        ]),
        receive
            {Port, {exit_status, Status}} -> {Status, read(Streams, "out"), read(Streams, "err")}
        end
    end).

%% @doc Writes `{Path, Text}' pairs under a folder.
write(Folder, Files) ->
    [beamtalk_build_files:write(path(Folder, File), utf8(Text)) || {File, Text} <- Files],
    ok.

path(Folder, File) -> filename:join(Folder, beamtalk_build_files:path(utf8(File))).

read(Folder, File) -> beamtalk_build_files:read(path(Folder, File)).

utf8(Text) when is_binary(Text) -> Text;
utf8(Text) -> unicode:characters_to_binary(Text).
