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
    Name = beamtalk_build_files:text(File),
    beamtalk_cli_system:start(),
    Options = with_transcript(beamtalk_typed_input:options(Text), Text),
    beamtalk_cli_program:run(File, Words, fun() ->
        Install = fun() -> install(Text, Options#{input := script, file := Name}) end,
        {Compiled, Warnings} = beamtalk_warnings:collect(Install),
        beamtalk_cli_output:diagnostics(Warnings),
        Compiled()
    end).

%% A script has no workspace to keep a transcript, so that name means the Console.
with_transcript(#{class_names := Names} = Options, Text) ->
    case lists:keymember(<<"Transcript">>, 1, map_get(declared, beamtalk_syntax:survey(Text))) of
        true -> Options;
        false -> Options#{class_names := Names#{<<"Transcript">> => 'Console'}}
    end.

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
