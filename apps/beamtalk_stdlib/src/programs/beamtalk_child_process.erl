%% @doc A running program with its three standard streams apart, for the process that started it to drive.
%%
%% A port has one pipe each way, and loses its program's output and status if a write finds the pipe closed. So only
%% stdout uses the program's own port. Stdin and stderr go through named pipes, each with a port that runs `cat'.
-module(beamtalk_child_process).

-export([start/1, handle/2, request/3, close/1, has_ended/2]).
-export_type([child/0, stream/0, event/0]).

-record(child, {
    program :: port(),
    stdin :: port() | closed,
    stderr :: port(),
    %% The output streams that are still open, each with its unfinished line.
    outputs :: #{port() => {stream(), iodata()}},
    guard :: beamtalk_shell:guard() | closed,
    status = nil :: integer() | nil
}).

-opaque child() :: #child{}.
-type stream() :: stdout | stderr.
-type event() :: {line, stream(), binary()} | {exit, integer()}.

%% The second `cat' swallows what is written after the program has stopped reading.
-define(STDIN, "cat >\"$1/in\" 2>/dev/null; exec cat >/dev/null").
-define(PROGRAM, "exec <\"$1/in\" 2>\"$1/err\"; shift; echo; exec \"$@\"").
-define(OUTPUT, [{line, 65536}, eof]).

-spec start(beamtalk_command:command()) -> {ok, child()} | {error, cannot_make_pipes | cannot_start}.
start(Command) ->
    Stderr = beamtalk_shell:open_pipes(?OUTPUT),
    case first_line(Stderr) of
        {ok, Pipes} -> start(Command, Pipes, Stderr);
        error -> {error, cannot_make_pipes}
    end.

start(#{program := Program, args := Args, env := Env, dir := Dir}, Pipes, Stderr) ->
    Stdin = beamtalk_shell:open(?STDIN, [Pipes], [{busy_limits_port, disabled}]),
    {Plain, Odd} = lists:partition(fun is_plain/1, maps:to_list(Env)),
    Variables = [{binary_to_list(Name), beamtalk_os_text:to_os(Value)} || {Name, Value} <- Plain],
    Options = [{env, Variables}, {cd, Dir}, exit_status | ?OUTPUT],
    Port = beamtalk_shell:open_program(?PROGRAM, [Pipes | setting(Odd)] ++ [Program | Args], Options),
    case first_line(Port) of
        {ok, <<>>} ->
            Outputs = #{Port => {stdout, []}, Stderr => {stderr, []}},
            Guard = beamtalk_shell:guard(Port),
            {ok, #child{program = Port, stdin = Stdin, stderr = Stderr, outputs = Outputs, guard = Guard}};
        error ->
            %% Running nothing opens the pipes, which lets the two that wait on them end.
            _ = first_line(beamtalk_shell:open(?PROGRAM, [Pipes], ?OUTPUT)),
            {error, cannot_start}
    end.

%% OTP takes an empty value for an order to unset a variable, and the shell drops a name that is not an identifier.
is_plain({Name, Value}) -> Value =/= <<>> andalso re:run(Name, "^[A-Za-z_][A-Za-z0-9_]*\\z") =/= nomatch.

%% `env' would take a path with `=' in it for one more variable, so `nice', asked for no change, starts the program.
setting([]) -> [];
setting(Variables) ->
    ["/usr/bin/env", "--"] ++ [<<Name/binary, "=", Value/binary>> || {Name, Value} <- Variables] ++
        [os:find_executable("nice", "/usr/bin:/bin"), "-n", "0"].

first_line(Port) ->
    receive
        {Port, {data, {eol, Line}}} -> {ok, Line};
        {Port, eof} -> error
    end.

%% @doc What a message to the owner means. The `exit' event comes once, after the last line.
-spec handle(term(), child()) -> {[event()], child()}.
handle(_Message, #child{guard = closed} = Child) ->
    {[], Child};
handle({Port, {exit_status, Status}}, #child{program = Port} = Child) ->
    finish([], Child#child{status = Status});
handle({Port, Report}, #child{outputs = Outputs} = Child) when is_map_key(Port, Outputs) ->
    {Stream, Start} = maps:get(Port, Outputs),
    case Report of
        {data, {noeol, More}} ->
            {[], Child#child{outputs = Outputs#{Port := {Stream, [Start, More]}}}};
        {data, {eol, End}} ->
            {[line(Stream, [Start, End])], Child#child{outputs = Outputs#{Port := {Stream, []}}}};
        eof ->
            finish([line(Stream, Start) || iolist_size(Start) > 0], Child#child{outputs = maps:remove(Port, Outputs)})
    end;
handle(_Message, Child) ->
    {[], Child}.

line(Stream, Text) -> {line, Stream, iolist_to_binary(Text)}.

finish(Events, #child{outputs = Outputs, status = Status} = Child) when map_size(Outputs) =:= 0, Status =/= nil ->
    beamtalk_shell:release(Child#child.guard),
    {Events ++ [{exit, Status}], close_ports(Child)};
finish(Events, Child) ->
    {Events, Child}.

%% @doc Answers the messages that Subprocess and ReactiveSubprocess share, in the form of a native actor's reply.
-spec request({atom(), [term()]}, atom(), child()) -> {{ok, term()} | {error, beamtalk_error:error()}, child()}.
request({'writeLine:', [Text]}, Class, Child) when not is_binary(Text) ->
    {{error, beamtalk_argument:mismatch(string, Text, {Class, 'writeLine:'})}, Child};
request({'writeLine:', _}, Class, Child) when Child#child.guard =:= closed; Child#child.status =/= nil ->
    {{error, beamtalk_error:new(port_closed, Class, 'writeLine:', "The program has ended, or has been closed")}, Child};
request({'writeLine:', _}, Class, #child{stdin = closed} = Child) ->
    {{error, beamtalk_error:new(port_closed, Class, 'writeLine:', "The program's input has been closed")}, Child};
request({'writeLine:', [Text]}, _Class, #child{stdin = Stdin} = Child) ->
    port_command(Stdin, [Text, $\n]),
    {{ok, nil}, Child};
request({closeInput, []}, _Class, Child) ->
    {{ok, nil}, close_input(Child)};
request({exitCode, []}, _Class, Child) ->
    {{ok, Child#child.status}, Child};
request({close, []}, _Class, Child) ->
    {{ok, nil}, (close(Child))#child{status = nil}};
request({Selector, _Args}, Class, Child) ->
    {{error, beamtalk_error:does_not_understand(Class, Selector)}, Child}.

%% @doc Kills the program and its process group, unless it has ended.
-spec close(child()) -> child().
close(#child{guard = closed} = Child) ->
    Child;
close(#child{guard = Guard} = Child) ->
    beamtalk_shell:kill(Guard),
    close_ports(Child).

close_ports(#child{program = Program, stderr = Stderr} = Child) ->
    lists:foreach(fun erlang:port_close/1, [Program, Stderr]),
    (close_input(Child))#child{guard = closed, outputs = #{}}.

%% A port that is closed first writes what it still holds.
close_input(#child{stdin = closed} = Child) ->
    Child;
close_input(#child{stdin = Stdin} = Child) ->
    port_close(Stdin),
    Child#child{stdin = closed}.

%% @doc Whether a stream has given its last line, and the exit code is as it will stay.
-spec has_ended(stream(), child()) -> boolean().
has_ended(_Stream, #child{guard = closed}) ->
    true;
has_ended(Stream, #child{outputs = Outputs, status = Status}) ->
    Status =/= nil andalso not lists:keymember(Stream, 1, maps:values(Outputs)).
