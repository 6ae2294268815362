%% @doc The class OS: runs a command line in the shell, within limits on time and output.
-module(beamtalk_os).

-export([run/1, run/2]).

-define(DEFAULT_TIMEOUT, 30000).
-define(MAX_OUTPUT, (10 * 1024 * 1024)).

-spec run(term()) -> binary().
run(Command) -> run(Command, ?DEFAULT_TIMEOUT, 'run:').

-spec run(term(), term()) -> binary().
run(Command, Timeout) -> run(Command, Timeout, 'run:timeout:').

%% The ports belong to a process of their own, which keeps their messages out of the caller's queue.
run(Command, Timeout, Selector) ->
    beamtalk_command:text(Command, {'OS', Selector}),
    beamtalk_argument:check(positive, Timeout, {'OS', Selector}),
    Caller = self(),
    {Pid, Monitor} = spawn_monitor(fun() -> exit(execute(Command, Timeout, Caller)) end),
    receive
        {'DOWN', Monitor, process, Pid, {ok, Output}} ->
            binary:part(Output, 0, trimmed_size(Output, byte_size(Output)));
        {'DOWN', Monitor, process, Pid, {error, Kind, Hint}} ->
            beamtalk_error:raise(Kind, 'OS', Selector, Hint);
        {'DOWN', Monitor, process, Pid, Reason} ->
            beamtalk_error:raise(io_error, 'OS', Selector, beamtalk_print:excerpt(Reason))
    end.

execute(Command, Timeout, Caller) ->
    monitor(process, Caller),
    erlang:send_after(min(Timeout, 16#ffffffff), self(), {timeout, Timeout}),
    Port = beamtalk_shell:open("exec /bin/sh -c -- \"$1\" </dev/null", [Command], [eof, exit_status]),
    Guard = beamtalk_shell:guard(Port),
    Outcome = collect(Port, <<>>),
    case Outcome of
        {ok, _} -> beamtalk_shell:release(Guard);
        _ -> beamtalk_shell:kill(Guard)
    end,
    Outcome.

collect(_Port, Output) when byte_size(Output) > ?MAX_OUTPUT ->
    {error, output_too_large, "The command wrote more than 10 MiB: use Subprocess to read it line by line"};
collect(Port, Output) ->
    receive
        {Port, {data, More}} -> collect(Port, <<Output/binary, More/binary>>);
        {Port, {exit_status, _}} -> {ok, Output};
        {timeout, Timeout} -> {error, timeout, io_lib:format("The command was killed after ~b ms", [Timeout])};
        {'DOWN', _, process, _Caller, _} -> abandoned
    end.

%% The output need not be UTF-8, which `string:trim/2' demands.
trimmed_size(Output, Size) ->
    case Size > 0 andalso lists:member(binary:at(Output, Size - 1), " \t\n\v\f\r") of
        true -> trimmed_size(Output, Size - 1);
        false -> Size
    end.
