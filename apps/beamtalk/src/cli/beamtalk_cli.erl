%% @doc The entry point of `bin/beamtalk'. It ends the VM with 0 for success, 1 for a failure in the user's program and
%% 2 for wrong usage.
-module(beamtalk_cli).

-export([main/0, main/1, finish/1]).

-spec main() -> no_return().
main() ->
    main(fun() -> command(beamtalk_cli_arguments:parse(init:get_plain_arguments())) end).

-spec main(Work :: fun(() -> beamtalk_cli_command:status())) -> no_return().
main(Work) ->
    %% Up to OTP 25, a stray beam in the current folder would come before OTP's own.
    true = code:del_path(".") =:= false orelse code:add_pathz("."),
    ok = io:setopts(standard_io, [{encoding, unicode}]),
    ok = io:setopts(standard_error, [{encoding, unicode}]),
    beamtalk_cli_signals:forward(),
    %% In a process of its own, because the VM dumps core if the boot process dies, as it would with a linked actor.
    {Command, Monitor} = spawn_monitor(?MODULE, finish, [Work]),
    receive
        {terminate, Status} ->
            beamtalk_cli_exit:terminate(Command, Status);
        {'DOWN', Monitor, process, _, Reason} ->
            beamtalk_cli_output:line(beamtalk_error_report:format(beamtalk_runaway:exit_exception(Command, Reason))),
            beamtalk_cli_exit:halt(1)
    end.

%% @private
-spec finish(fun(() -> beamtalk_cli_command:status())) -> no_return().
finish(Work) -> beamtalk_cli_exit:halt(run(Work)).

run(Work) ->
    try beamtalk_build_diagnostic:catching(Work) of
        {error, Diagnostics} ->
            beamtalk_cli_output:diagnostics(Diagnostics),
            1;
        Status ->
            Status
    catch
        throw:{wrong_usage, Command, Message} ->
            beamtalk_cli_output:error(Message),
            beamtalk_cli_output:line(["Try '", lists:join(" ", ["beamtalk" | Command]), " --help'."]),
            2;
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
command({run, Module, Operands, Options}) ->
    Module:run(Operands, Options).
