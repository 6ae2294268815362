%% @doc Starts the small shell scripts that supply what ports lack, such as a way to kill a process group.
%% The scripts are constants. Whatever a user gave reaches them only as positional parameters, and so stays text.
-module(beamtalk_shell).

-export([open/3, open_program/3, open_pipes/1, guard/1, kill/1, release/1]).
-export_type([guard/0]).

-opaque guard() :: port().

%% An empty line releases the group. Anything else kills it, and so does the end of input: the port closes when its
%% owner or the whole VM ends, in whatever way. The leader is named too, in case it has not made its group yet.
-define(GUARD, "read -r order && [ -z \"$order\" ] || kill -s KILL -- \"-$1\" \"$1\" 2>/dev/null").

%% Each `open' of a named pipe waits for the other side. A program opens stderr last, so the folder can go then.
-define(PIPES,
    "dir=$(mktemp -d) && mkfifo \"$dir/in\" \"$dir/err\" && printf '%s\\n' \"$dir\" && "
    "{ rm -r \"$dir\"; exec cat 2>/dev/null; } <\"$dir/err\""
).
-define(ENV, "/usr/bin/env").

-spec open(string(), [binary() | string()], [term()]) -> port().
open(Script, Parameters, Options) ->
    open_port({spawn_executable, "/bin/sh"}, [{args, ["-c", Script, "sh" | Parameters]}, binary | Options]).

%% @doc For a script that runs a user's program. It would inherit the signals that the VM ignores, such as SIGPIPE,
%% and a shell cannot take those back.
-spec open_program(string(), [binary() | string()], [term()]) -> port().
open_program(Script, Parameters, Options) ->
    case can_reset_signals() of
        true ->
            Args = ["--default-signal", "/bin/sh", "-c", Script, "sh" | Parameters],
            open_port({spawn_executable, ?ENV}, [{args, Args}, binary | Options]);
        false ->
            open(Script, Parameters, Options)
    end.

%% Only GNU's `env' has the option.
can_reset_signals() ->
    case persistent_term:get(?MODULE, unknown) of
        unknown ->
            Port = open(?ENV " --default-signal true 2>/dev/null", [], [exit_status, eof]),
            Can = receive {Port, {exit_status, Status}} -> Status =:= 0 end,
            receive {Port, eof} -> close(Port) end,
            persistent_term:put(?MODULE, Can),
            Can;
        Can ->
            Can
    end.

%% @doc Makes a folder with the named pipes `in' and `err'. The port gives its path as a line, and then what is
%% written to `err'.
-spec open_pipes([term()]) -> port().
open_pipes(Options) -> open(?PIPES, [], Options).

%% @doc Ties the process group of a port's program to the life of the caller. OTP gives each program its own group.
-spec guard(port()) -> guard().
guard(Port) ->
    {os_pid, Leader} = erlang:port_info(Port, os_pid),
    open(?GUARD, [integer_to_list(Leader)], [exit_status, eof]).

%% @doc Returns once the signal has been sent.
-spec kill(guard()) -> ok.
kill(Guard) ->
    port_command(Guard, "kill\n"),
    receive
        {Guard, {exit_status, _}} -> close(Guard)
    end.

%% @doc For a program that has ended: its number may be reused, and what it left running is not ours to kill.
-spec release(guard()) -> ok.
release(Guard) ->
    port_command(Guard, "\n"),
    close(Guard).

close(Guard) ->
    true = port_close(Guard),
    ok.
