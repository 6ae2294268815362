%% @doc The class OS: runs a command line in the shell, within limits on time and output.
-module(beamtalk_os).

-export([run/1, run/2, statusAndOutput/1, statusAndOutput/2]).

-define(DEFAULT_TIMEOUT, 30000).

-spec run(term()) -> binary().
run(Command) -> output(Command, ?DEFAULT_TIMEOUT, 'run:').

-spec run(term(), term()) -> binary().
run(Command, Timeout) -> output(Command, Timeout, 'run:timeout:').

%% 126 and 127 are the shell's for a program that it cannot run. With no complaint they are an answer, as from
%% `command -v'.
output(Command, Timeout, Selector) ->
    case execute(Command, Timeout, echo, Selector) of
        {Status, _, Stderr} when Status =:= 126 orelse Status =:= 127, Stderr =/= <<>> ->
            Error = beamtalk_error:new(command_not_run, 'OS', Selector, beamtalk_print:display(trimmed(Stderr))),
            beamtalk_error:raise(beamtalk_error:with_message(Error, "The shell could not find or run a program"));
        {_, Stdout, _} ->
            trimmed(Stdout)
    end.

-spec statusAndOutput(term()) -> {integer(), binary(), binary()}.
statusAndOutput(Command) -> execute(Command, ?DEFAULT_TIMEOUT, quiet, 'capture:').

-spec statusAndOutput(term(), term()) -> {integer(), binary(), binary()}.
statusAndOutput(Command, Timeout) -> execute(Command, Timeout, quiet, 'capture:timeout:').

execute(Command, Timeout, Echo, Selector) ->
    beamtalk_command:text(Command, {'OS', Selector}),
    beamtalk_argument:check(positive, Timeout, {'OS', Selector}),
    case beamtalk_shell_command:run(Command, Timeout, Echo) of
        {ok, Status, Stdout, Stderr} -> {Status, Stdout, Stderr};
        {error, Kind, Hint} -> beamtalk_error:raise(Kind, 'OS', Selector, Hint)
    end.

%% The output need not be UTF-8, which `string:trim/2' demands.
trimmed(Output) -> binary:part(Output, 0, trimmed_size(Output, byte_size(Output))).

trimmed_size(Output, Size) ->
    case Size > 0 andalso lists:member(binary:at(Output, Size - 1), " \t\n\v\f\r") of
        true -> trimmed_size(Output, Size - 1);
        false -> Size
    end.
