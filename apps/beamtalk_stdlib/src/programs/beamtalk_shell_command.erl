%% @doc Runs one command line to its end, in a process of its own, and gathers what it writes.
%%
%% A port reports its program's status only when the output closes, which a command's background jobs put off. So the
%% command is followed by a random mark on each stream, and on stdout by its status.
-module(beamtalk_shell_command).

-export([run/3]).
-export_type([outcome/0]).

-define(MAX_OUTPUT, (10 * 1024 * 1024)).
%% The mark is read from stdin, since `ps' would show a parameter.
-define(SCRIPT,
    "exec 2>\"$1/err\"; echo; read -r mark; /bin/sh -c -- \"$2\" </dev/null; "
    "status=$?; printf '%s000' \"$mark\" >&2; printf '%s%03d' \"$mark\" \"$status\""
).
-define(STATUS_BYTES, 3).

-type outcome() :: {ok, Status :: integer(), Stdout :: binary(), Stderr :: binary()} | {error, atom(), iodata()}.

%% A stream is `open' until its mark comes. `echoed' is how much of stderr has been passed on, if that is wanted.
-record(run, {
    stdout :: port(),
    stderr :: port(),
    mark :: binary(),
    streams :: #{port() => {open | integer(), binary()}},
    echoed :: non_neg_integer() | none
}).

%% @doc With `echo', the command's stderr also goes to the VM's, a line at a time.
-spec run(binary(), Timeout :: pos_integer(), echo | quiet) -> outcome().
run(Command, Timeout, Echo) ->
    Caller = self(),
    Alias = alias(),
    {_Pid, Monitor} = spawn_monitor(fun() -> start(Command, Timeout, Echo, {Caller, Alias}) end),
    Outcome =
        receive
            {Alias, Answer} -> Answer;
            {'DOWN', Monitor, process, _, Reason} -> {error, io_error, beamtalk_term_text:excerpt(Reason)}
        end,
    demonitor(Monitor, [flush]),
    unalias(Alias),
    Outcome.

start(Command, Timeout, Echo, {Caller, Alias}) ->
    Monitor = monitor(process, Caller),
    case open(Command, Echo) of
        {ok, #run{stdout = Stdout, stderr = Stderr} = Run} ->
            Guard = beamtalk_shell:guard(Stdout),
            port_command(Stdout, [Run#run.mark, $\n]),
            _ = beamtalk_alarm:set(Timeout, {timeout, Timeout}),
            case collect(Run) of
                {ok, _, _, _} = Outcome ->
                    beamtalk_shell:release(Guard),
                    demonitor(Monitor, [flush]),
                    Alias ! {Alias, Outcome},
                    drain([Port || Port <- [Stdout, Stderr], erlang:port_info(Port) =/= undefined]);
                Failure ->
                    beamtalk_shell:kill(Guard),
                    Alias ! {Alias, Failure}
            end;
        {error, Hint} ->
            Alias ! {Alias, {error, io_error, Hint}}
    end.

open(Command, Echo) ->
    Stderr = beamtalk_shell:open_pipes([eof]),
    case first_line(Stderr) of
        {ok, Pipes} ->
            Stdout = beamtalk_shell:open_program(?SCRIPT, [Pipes, Command], [eof, exit_status]),
            case first_line(Stdout) of
                {ok, _} ->
                    Streams = #{Stdout => {open, <<>>}, Stderr => {open, <<>>}},
                    Mark = binary:encode_hex(rand:bytes(16)),
                    {ok, #run{stdout = Stdout, stderr = Stderr, mark = Mark, streams = Streams, echoed = echoed(Echo)}};
                error ->
                    %% Opening the pipe lets the shell that waits on it remove it and end.
                    _ = first_line(beamtalk_shell:open(": >\"$1/err\"", [Pipes], [eof])),
                    {error, "The shell could not be started: the command or the environment may be too long"}
            end;
        error ->
            {error, "No pipe could be made in the temporary directory"}
    end.

echoed(echo) -> 0;
echoed(quiet) -> none.

%% Nothing else is written until the line has been answered.
first_line(Port) ->
    receive
        {Port, {data, Line}} -> {ok, binary:part(Line, 0, byte_size(Line) - 1)};
        {Port, eof} -> error
    end.

collect(#run{stdout = Stdout, stderr = Stderr, streams = Streams} = Run) ->
    case Streams of
        #{Stdout := {Status, Out}, Stderr := {Ended, Err}} when Status =/= open, Ended =/= open ->
            {ok, Status, Out, Err};
        #{Stdout := {_, Out}, Stderr := {_, Err}} when byte_size(Out) > ?MAX_OUTPUT; byte_size(Err) > ?MAX_OUTPUT ->
            {error, output_too_large, "The command wrote more than 10 MiB: use Subprocess to read it line by line"};
        #{} ->
            receive
                {Port, {data, More}} -> collect(echo(add(Port, More, Run)));
                %% The command has killed the shell that writes the marks.
                {Stdout, {exit_status, Status}} -> collect(finish(Stdout, Status, Run));
                {Stderr, eof} -> port_close(Stderr), collect(echo(finish(Stderr, 0, Run)));
                {timeout, Timeout} -> {error, timeout, io_lib:format("The command was killed after ~b ms", [Timeout])};
                {'DOWN', _, process, _Caller, _} -> {error, io_error, "The caller has ended"}
            end
    end.

add(Port, More, #run{streams = Streams, mark = Mark} = Run) ->
    case Streams of
        #{Port := {open, Before}} ->
            Bytes = <<Before/binary, More/binary>>,
            From = max(0, byte_size(Before) - byte_size(Mark) - ?STATUS_BYTES),
            Run#run{streams = Streams#{Port := up_to(Mark, From, Bytes)}};
        #{} ->
            Run
    end.

up_to(Mark, From, Bytes) ->
    case binary:match(Bytes, Mark, [{scope, {From, byte_size(Bytes) - From}}]) of
        {At, Size} when At + Size + ?STATUS_BYTES =< byte_size(Bytes) ->
            {binary_to_integer(binary:part(Bytes, At + Size, ?STATUS_BYTES)), binary:part(Bytes, 0, At)};
        _ ->
            {open, Bytes}
    end.

finish(Port, Status, #run{streams = Streams} = Run) ->
    case Streams of
        #{Port := {open, Bytes}} -> Run#run{streams = Streams#{Port := {Status, Bytes}}};
        #{} -> Run
    end.

echo(#run{echoed = none} = Run) ->
    Run;
echo(#run{stderr = Stderr, streams = Streams, echoed = Echoed} = Run) ->
    {State, Bytes} = maps:get(Stderr, Streams),
    New = binary:part(Bytes, Echoed, byte_size(Bytes) - Echoed),
    Ready =
        case State of
            open -> binary:part(New, 0, lists:max([0 | [At + 1 || {At, _} <- binary:matches(New, <<"\n">>)]]));
            _Ended -> New
        end,
    write_error(Ready),
    Run#run{echoed = Echoed + byte_size(Ready)}.

write_error(<<>>) ->
    ok;
write_error(Bytes) ->
    Encoding =
        case is_binary(unicode:characters_to_binary(Bytes)) of
            true -> unicode;
            false -> latin1
        end,
    _ = io:request(standard_error, {put_chars, Encoding, Bytes}),
    ok.

%% A background job that wrote to a closed pipe would be killed.
drain([]) ->
    ok;
drain(Ports) ->
    receive
        {Port, eof} -> drain(lists:delete(Port, Ports));
        _Other -> drain(Ports)
    end.
