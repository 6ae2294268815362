%% @doc The console's device inside an Erlang shell: the shell's own line editor and history, with our completion.
%%
%% The shell cannot say whether a line is waiting, nor give up a read. So a peek is a read at the first prompt that is
%% given a moment to end; if it does not, it stays on the screen and serves as the next read.
-module(beamtalk_shell_device).
-behaviour(beamtalk_repl_console).

-export([open/0, close/1, read/2, peek/1, can_peek_unseen/0, echo/3, write/3, remember/2]).

-define(PEEK_MS, 50).

-type device() :: #{reader := pid(), saved := list(), local := boolean(), hints := term()}.

-spec open() -> device().
open() ->
    Console = self(),
    %% Which of these options a shell has depends on its terminal and its OTP release.
    Expand = fun(Reversed) -> expand(Reversed, Console) end,
    Wanted = #{expand_fun => Expand, line_history => true, encoding => unicode},
    Saved = [{Key, Old} || Options <- [io:getopts()], is_list(Options), {Key, Old} <- Options, is_map_key(Key, Wanted)],
    _ = [io:setopts([{Key, maps:get(Key, Wanted)}]) || {Key, _} <- Saved],
    %% The keyboard of a remote shell signals another VM.
    Local = node(group_leader()) =:= node(),
    _ = [beamtalk_terminal:catch_interrupts(Console) || Local],
    #{reader => spawn(fun() -> idle(Console) end), saved => Saved, local => Local, hints => silence_hints()}.

%% From OTP 28, the shell says after five seconds that our prompt is a slow command. It reads the setting again when it
%% has answered any request.
silence_hints() ->
    Hints = application:get_env(stdlib, shell_hints),
    ok = application:set_env(stdlib, shell_hints, false),
    Calls = fun(Function) -> erlang:function_exported(shell, Function, 0) andalso apply(shell, Function, []) end,
    _ = is_pid(Calls(whereis)) andalso spawn(fun() -> Calls(get_state) end),
    Hints.

-spec close(device()) -> ok.
close(#{reader := Reader, saved := Saved, local := Local, hints := Hints}) ->
    exit(Reader, shutdown),
    _ = [beamtalk_terminal:release_interrupts() || Local],
    _ = [io:setopts([Option]) || Option <- Saved],
    case Hints of
        {ok, Before} -> application:set_env(stdlib, shell_hints, Before);
        undefined -> application:unset_env(stdlib, shell_hints)
    end.

-spec read(device(), binary()) -> ok.
read(#{reader := Reader}, Prompt) ->
    Reader ! {read, Prompt, infinity},
    ok.

-spec peek(device()) -> ok.
peek(#{reader := Reader}) ->
    Reader ! {read, <<"> ">>, ?PEEK_MS},
    ok.

-spec can_peek_unseen() -> false.
can_peek_unseen() -> false.

-spec echo(device(), binary(), binary()) -> ok.
echo(_Device, _Prompt, _LineThatTheShellShowed) -> ok.

%% The shell keeps the terminal in raw mode, so errors too must go through it.
-spec write(device(), stdout | stderr, binary()) -> ok | error.
write(_Device, _Stream, Text) ->
    try
        io:put_chars(Text)
    catch
        error:_ -> error
    end.

-spec remember(device(), binary()) -> ok.
remember(_Device, _InputThatTheShellRecorded) -> ok.

idle(Console) ->
    receive
        {read, Prompt, Patience} ->
            Request = monitor(process, group_leader()),
            group_leader() ! {io_request, self(), Request, {get_line, unicode, unicode:characters_to_list(Prompt)}},
            reading(Console, Request, Patience)
    end.

reading(Console, Request, Patience) ->
    receive
        {io_reply, Request, Line} ->
            true = demonitor(Request, [flush]),
            Console ! {input, event(Line)},
            idle(Console);
        {'DOWN', Request, process, _, _} ->
            Console ! {input, eof},
            idle(Console);
        {read, _Prompt, NewPatience} ->
            reading(Console, Request, NewPatience)
    after Patience ->
        give_up(Console, Request, Patience)
    end.

%% On a busy machine the time may pass before the shell has looked at its input. It has once it answers a later request.
give_up(Console, Request, 0) ->
    Console ! {input, none},
    reading(Console, Request, infinity);
give_up(Console, Request, _Waited) ->
    _ = io:columns(),
    reading(Console, Request, 0).

event({error, interrupted}) -> interrupted;
event({error, _}) -> eof;
event(eof) -> eof;
event(Line) -> unicode:characters_to_binary(string:chomp(Line)).

expand(Reversed, Console) ->
    {Word, Completions} = beamtalk_repl_console:completions(Console, line_of(Reversed)),
    case Completions of
        [] ->
            {no, "", []};
        [First | Others] ->
            Shared = binary:part(First, 0, binary:longest_common_prefix(Completions)),
            Listed = [unicode:characters_to_list(Name) || Others =/= [], Name <- Completions],
            {yes, unicode:characters_to_list(string:prefix(Shared, Word)), Listed}
    end.

line_of(Reversed) -> unicode:characters_to_binary(lists:reverse(Reversed)).
