%% @doc The command `emit'.
-module(beamtalk_cli_emit).
-behaviour(beamtalk_cli_command).

-export([describe/0, run/2]).

-spec describe() -> beamtalk_cli_command:description().
describe() ->
    #{
        usage => "core|ir FILE",
        operands => {2, 2},
        summary => "Print a file's Core Erlang or its intermediate form",
        details => "A file in a package is compiled as part of it.",
        options => [beamtalk_cli_command:option(primitives)]
    }.

-spec run([string()], beamtalk_cli_command:options()) -> beamtalk_cli_command:status().
run([Form, Given], Options) when Form =:= "core"; Form =:= "ir" ->
    Path = beamtalk_cli_target:path(Given),
    filelib:is_regular(Path) orelse beamtalk_build_diagnostic:stop([Given, " is not a source file"]),
    Emit = fun(Text, Own) -> beamtalk_compiler:emit(list_to_atom(Form), Text, Own) end,
    Run = fun(Out) ->
        Settings = (maps:with([primitives], Options))#{out => Out, only_into => none},
        beamtalk_project:with_options(Path, Settings, Emit)
    end,
    case beamtalk_build_files:with_temporary(Run) of
        {ok, Text} ->
            io:put_chars([string:trim(Text, trailing), $\n]),
            0;
        {error, Diagnostics} ->
            beamtalk_cli_report:print(Diagnostics, Options)
    end;
run([Form, _Path], _Options) ->
    beamtalk_cli_command:wrong_usage("emit", ["'", Form, "' is neither core nor ir"]).
