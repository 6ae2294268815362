%% @doc Starts the small shell scripts that supply what ports lack, such as a way to kill a process group.
%% The scripts are constants. Whatever a user gave reaches them only as positional parameters, and so stays text.
-module(beamtalk_shell).

-export([open/3, guard/1, kill/1, release/1]).
-export_type([guard/0]).

-opaque guard() :: port().

%% An empty line releases the group. Anything else kills it, and so does the end of input: the port closes when its
%% owner or the whole VM ends, in whatever way. The leader is named too, in case it has not made its group yet.
-define(GUARD, "read -r order && [ -z \"$order\" ] || kill -s KILL -- \"-$1\" \"$1\" 2>/dev/null").

-spec open(string(), [binary() | string()], [term()]) -> port().
open(Script, Parameters, Options) ->
    open_port({spawn_executable, "/bin/sh"}, [{args, ["-c", Script, "sh" | Parameters]}, binary | Options]).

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
