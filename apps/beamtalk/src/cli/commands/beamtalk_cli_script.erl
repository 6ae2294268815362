%% @doc The command `script', which is also what a file's name in place of a command means.
-module(beamtalk_cli_script).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "FILE [ARGS...]",
        operands => {1, infinity},
        verbatim_after => 1,
        summary => "Run a file of classes and statements; 'beamtalk FILE.bt' does the same",
        details => "It needs no package, and loads none. 'Program arguments' answers the ARGS.",
        options => []
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run([File | Words], _Options) ->
    Text = beamtalk_build_files:read(File),
    beamtalk_cli_system:start(),
    Options = (beamtalk_typed_input:options(Text))#{input := script, file := beamtalk_build_files:text(File)},
    beamtalk_cli_program:run(File, Words, fun() ->
        {Compiled, Warnings} = beamtalk_warnings:collect(fun() -> install(Text, Options) end),
        beamtalk_cli_output:diagnostics(Warnings),
        Compiled()
    end).

%% Answers what is left to do. The hold keeps the statements' code.
install(Text, Options) ->
    try
        beamtalk_live_compiler:with_code(Text, Options, fun(#{module := Module} = Manifest) ->
            ok = beamtalk_commit:commit([{define, Manifest, loaded}]),
            Hold = beamtalk_code:hold(Module),
            fun() -> {statements(Manifest), Hold} end
        end)
    catch
        Class:Reason:Stack -> fun() -> erlang:raise(Class, Reason, Stack) end
    end.

statements(#{statements := {function, Function}, module := Module}) -> Module:Function(#{});
statements(#{}) -> nothing_to_run.
