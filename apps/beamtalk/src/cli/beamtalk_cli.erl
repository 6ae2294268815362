%% @doc The entry point of `bin/beamtalk'. It ends the VM with 0 for success, 1 for a failure in the user's program and
%% 2 for wrong usage.
-module(beamtalk_cli).

-export([main/0, fail/1, start_system/0]).
-export_type([status/0]).

-type status() :: 0..2.

-spec main() -> no_return().
main() ->
    ok = io:setopts(standard_io, [{encoding, unicode}]),
    ok = io:setopts(standard_error, [{encoding, unicode}]),
    %% In a process of its own, because the VM dumps core if the boot process dies, as it would with a linked actor.
    {_Pid, Monitor} = spawn_monitor(fun() -> halt(run(init:get_plain_arguments())) end),
    receive
        {'DOWN', Monitor, process, _, Reason} ->
            beamtalk_cli_output:line(beamtalk_error_report:format({exit, Reason, []})),
            halt(1)
    end.

run(Arguments) ->
    try
        command(beamtalk_cli_arguments:parse(Arguments))
    catch
        throw:{?MODULE, Message} ->
            beamtalk_cli_output:error(Message),
            1;
        throw:{wrong_usage, Command, Message} ->
            beamtalk_cli_output:error(Message),
            beamtalk_cli_output:line(["Try '", lists:join(" ", ["beamtalk" | Command]), " --help'."]),
            2;
        %% Whoever read our output has gone, as `head' does.
        error:terminated ->
            1;
        Class:Reason:Stack ->
            beamtalk_cli_output:error(["internal error\n", erl_error:format_exception(Class, Reason, Stack)]),
            1
    end.

command({help, Command}) ->
    io:put_chars(beamtalk_cli_commands:help(Command)),
    0;
command(version) ->
    ok = application:load(beamtalk),
    {ok, Version} = application:get_key(beamtalk, vsn),
    io:format("beamtalk ~s~n", [Version]),
    0;
command({run, Run, Operands, Options}) ->
    Run(Operands, Options).

%% @doc Ends the command with a message and status 1.
-spec fail(unicode:chardata()) -> no_return().
fail(Message) -> throw({?MODULE, Message}).

-spec start_system() -> ok.
start_system() ->
    log_to_stderr(),
    case application:ensure_all_started(beamtalk) of
        {ok, _} -> ok;
        {error, Reason} -> fail(io_lib:format("Beamtalk did not start: ~tp", [Reason]))
    end.

%% OTP logs to stdout, which is for values and reports. A handler's device cannot change, so it is added anew.
log_to_stderr() ->
    case logger:get_handler_config(default) of
        {ok, #{config := #{type := standard_io}} = Handler} ->
            Formatter = {logger_formatter, #{single_line => false, template => [level, ": ", msg, "\n"]}},
            ok = logger:remove_handler(default),
            ok = logger:add_handler(default, logger_std_h, Handler#{
                config := #{type => standard_error}, formatter := Formatter
            });
        _RemovedOrConfigured ->
            ok
    end.
