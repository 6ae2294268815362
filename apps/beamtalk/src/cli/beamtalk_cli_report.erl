%% @doc How a command reports diagnostics, and the status that they make.
-module(beamtalk_cli_report).

-export([print/2]).

%% @doc Follows the options `json', `no_warnings' and `warnings_as_errors'. With `lints', only a hint is no failure.
-spec print([beamtalk_build_diagnostic:t()], beamtalk_cli_command:options()) -> 0 | 1.
print(Diagnostics, #{json := true} = Options) ->
    io:put_chars(
        [beamtalk_json:generate(lists:map(fun beamtalk_diagnostic:to_json/1, shown(Diagnostics, Options))), $\n]
    ),
    status(Diagnostics, Options);
print(Diagnostics, Options) ->
    beamtalk_cli_output:diagnostics(shown(Diagnostics, Options)),
    {Errors, Others} = lists:partition(fun beamtalk_build_diagnostic:is_error/1, Diagnostics),
    {Findings, Warnings} = lists:partition(fun(#{severity := Severity}) -> Severity =:= lint end, Others),
    Status = status(Diagnostics, Options),
    Kinds = [{Errors, "error"}, {Warnings, "warning"}, {Findings, "finding"}],
    Counts = [beamtalk_repl_reports:count(length(Found), Noun) || {[_ | _] = Found, Noun} <- Kinds],
    Status =:= 1 andalso beamtalk_cli_output:line(["Failed with ", lists:join(" and ", Counts)]),
    Status.

shown(All, #{warnings_as_errors := true}) -> All;
shown(All, #{no_warnings := true}) -> lists:filter(fun beamtalk_build_diagnostic:is_error/1, All);
shown(All, #{}) -> All.

status([_ | _], #{warnings_as_errors := true}) ->
    1;
status(Diagnostics, #{lints := true}) ->
    lists:max([0 | [1 || #{severity := Severity} <- Diagnostics, Severity =/= hint]]);
status(Diagnostics, #{}) ->
    case beamtalk_build_diagnostic:has_errors(Diagnostics) of
        true -> 1;
        false -> 0
    end.
