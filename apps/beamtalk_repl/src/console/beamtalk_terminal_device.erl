%% @doc The console's device for the VM's own standard input, whether a terminal or a pipe.
-module(beamtalk_terminal_device).
-behaviour(beamtalk_repl_console).

-export([open/0, close/1, read/2, peek/1, can_peek_unseen/0, echo/3, write/3, remember/2]).

-type device() :: {beamtalk_terminal:terminal(), Helpers :: #{completer | relay | stderr := pid()}}.

-spec open() -> device().
open() ->
    Console = self(),
    Completer = spawn(fun() ->
        receive
            {opened, Opened} -> complete(Opened, Console)
        end
    end),
    Terminal = beamtalk_terminal:open(Console, Completer, history_file()),
    Completer ! {opened, Terminal},
    ok = beamtalk_terminal:catch_interrupts(Console),
    Relay = spawn(fun() -> relay_stderr(Console) end),
    {Terminal, #{completer => Completer, relay => Relay, stderr => name_stderr(Relay)}}.

%% OTP raises if the environment names no home.
history_file() ->
    try
        unicode:characters_to_binary(filename:join(filename:basedir(user_data, "beamtalk"), "history"))
    catch
        error:_ -> nil
    end.

%% The log and `Console error:' write there at any time, and would land in the line that is being edited.
relay_stderr(Console) ->
    receive
        Request -> Console ! {stderr, Request}
    end,
    relay_stderr(Console).

name_stderr(New) ->
    Old = whereis(standard_error),
    true = unregister(standard_error),
    true = register(standard_error, New),
    Old.

%% The editor waits for an answer, so it gets one even if the session's node is gone.
complete(Terminal, Console) ->
    receive
        {complete, Line} ->
            {Word, Completions} =
                try
                    beamtalk_repl_console:completions(Console, Line)
                catch
                    _:_ -> {<<>>, []}
                end,
            ok = beamtalk_terminal:offer(Terminal, Word, Completions),
            complete(Terminal, Console)
    end.

-spec close(device()) -> ok.
close({_Terminal, #{completer := Completer, relay := Relay, stderr := Stderr}}) ->
    Relay = name_stderr(Stderr),
    exit(Relay, shutdown),
    exit(Completer, shutdown),
    beamtalk_terminal:release_interrupts().

-spec read(device(), binary()) -> ok.
read({Terminal, _}, Prompt) -> beamtalk_terminal:read(Terminal, Prompt).

-spec peek(device()) -> ok.
peek({Terminal, _}) -> beamtalk_terminal:peek(Terminal).

-spec can_peek_unseen() -> true.
can_peek_unseen() -> true.

-spec echo(device(), binary(), binary()) -> ok.
echo({Terminal, _}, Prompt, Line) -> beamtalk_terminal:echo(Terminal, Prompt, Line).

-spec write(device(), stdout | stderr, binary()) -> ok | error.
write({Terminal, _}, Stream, Text) -> beamtalk_terminal:write(Terminal, Stream, Text).

-spec remember(device(), binary()) -> ok.
remember({Terminal, _}, Input) -> beamtalk_terminal:remember(Terminal, Input).
