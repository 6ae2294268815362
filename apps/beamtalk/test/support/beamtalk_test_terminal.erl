%% @doc Runs a program in a pseudo-terminal, by util-linux's `script', and waits for what it prints.
-module(beamtalk_test_terminal).

-export([with/3, type/2, await/2, enter/3, await_exit/1, bytes/1]).

-define(PATIENCE_MS, 60000).

%% @doc Calls `Fun' with the terminal of a shell command. The options are `folder' and `env'.
with(Command, Options, Fun) ->
    beamtalk_build_files:with_temporary(fun(Temporary) ->
        Folder = maps:get(folder, Options, Temporary),
        Terminal = open(Command, Folder, maps:get(env, Options, [])),
        put({Terminal, bytes}, <<>>),
        put({Terminal, read}, 0),
        try
            Fun(Terminal)
        after
            close(Terminal)
        end
    end).

%% The folder is also the home, so that no test touches the user's history.
open(Command, Folder, Env) ->
    Own = [
        {"TERM", "xterm"},
        {"SHELL", "/bin/sh"},
        {"LC_ALL", "C.UTF-8"},
        {"NO_COLOR", false},
        {"XDG_DATA_HOME", false},
        {"HOME", unicode:characters_to_list(Folder)},
        {"BEAMTALK", beamtalk_test_command:launcher()}
    ],
    open_port({spawn_executable, os:find_executable("script")}, [
        {args, ["--quiet", "--return", "--command", "stty rows 50 cols 120; " ++ Command, "/dev/null"]},
        {env, maps:to_list(maps:from_list(Own ++ beamtalk_test_command:environment() ++ Env))},
        {cd, Folder},
        binary,
        exit_status,
        stderr_to_stdout
    ]).

%% `script' ends its command when it is told to end.
close(Terminal) ->
    case erlang:port_info(Terminal, os_pid) of
        {os_pid, Pid} ->
            _ = os:cmd("kill " ++ integer_to_list(Pid)),
            await_exit(Terminal);
        undefined ->
            ok
    end.

type(Terminal, Keys) -> true = port_command(Terminal, unicode:characters_to_binary(Keys)).

%% @doc Types a line, then waits for the line `Answer', and for the next prompt.
enter(Terminal, Keys, Answer) ->
    type(Terminal, [Keys, "\r"]),
    await(Terminal, ["\n", Answer, "\n"]),
    await(Terminal, "> ").

%% @doc Waits for `Text' after whatever was last awaited. Escape sequences and carriage returns do not count.
%% A last newline is left to be matched again.
await(Terminal, Text) ->
    Wanted = unicode:characters_to_binary(Text),
    Read = get({Terminal, read}),
    <<_:Read/binary, Unread/binary>> = Shown = shown(bytes(Terminal)),
    case binary:match(Unread, Wanted) of
        {Start, _Length} ->
            put({Terminal, read}, Read + Start + byte_size(string:trim(Wanted, trailing, "\n"))),
            ok;
        nomatch ->
            case receive_more(Terminal) of
                more -> await(Terminal, Text);
                End -> fail({never_printed, Wanted, End}, Shown)
            end
    end.

await_exit(Terminal) ->
    case receive_more(Terminal) of
        more -> await_exit(Terminal);
        {exit_status, Status} -> Status;
        timeout -> fail(never_ended, shown(bytes(Terminal)))
    end.

%% @doc Everything that has arrived, as it came.
bytes(Terminal) -> get({Terminal, bytes}).

receive_more(Terminal) ->
    receive
        {Terminal, {data, Bytes}} ->
            put({Terminal, bytes}, <<(bytes(Terminal))/binary, Bytes/binary>>),
            more;
        {Terminal, {exit_status, _} = End} ->
            End
    after ?PATIENCE_MS ->
        timeout
    end.

%% A sequence may have arrived only in part.
shown(Bytes) -> re:replace(Bytes, "\\e(\\[[0-9;?]*([A-Za-z]|\\z)|\\z)|\r", "", [global, {return, binary}]).

%% EUnit shortens the reason of a failure, so the screen goes to the terminal.
fail(Reason, Shown) ->
    io:put_chars(user, ["\nThe terminal showed:\n", Shown, "\n"]),
    error(Reason).
