%% @doc Packages in temporary folders, and assertions on what `bin/beamtalk' makes of them.
-module(beamtalk_test_package).

-export([manifest/1, manifest/2, with_files/2, tests/1, says/3, says/4, contains/2]).

-define(TIME_LIMIT_S, 300).

manifest(Name) -> manifest(Name, "").

manifest(Name, More) -> ["[package]\nname = \"", Name, "\"\nversion = \"1.2.3\"\n", More].

with_files(Files, Use) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        beamtalk_test_command:write(Folder, Files),
        Use(Folder)
    end).

%% @doc Each function gets an empty folder, and is a test under its own name.
tests(Functions) ->
    [
        {timeout, ?TIME_LIMIT_S, {{Module, Name, 1}, fun() -> with_files([], Function) end}}
     || Function <- Functions, {Module, Name, _} <- [erlang:fun_info_mfa(Function)]
    ].

%% @doc Runs a command, and checks its `status', its whole `out', and the parts in `out_has' and `err_has'.
says(Arguments, Folder, Expected) -> says(Arguments, Folder, #{}, Expected).

says(Arguments, Folder, Options, Expected) ->
    {Status, Out, Err} = Outcome = beamtalk_test_command:run(Arguments, Folder, Options),
    Holds = fun
        ({status, Wanted}) -> Status =:= Wanted;
        ({out, Wanted}) -> Out =:= unicode:characters_to_binary(Wanted);
        ({out_has, Parts}) -> contains(Out, Parts);
        ({err_has, Parts}) -> contains(Err, Parts);
        ({lacks, Parts}) -> not lists:any(fun(Part) -> contains(<<Out/binary, Err/binary>>, [Part]) end, Parts)
    end,
    case lists:filter(fun(Check) -> not Holds(Check) end, maps:to_list(maps:merge(#{status => 0}, Expected))) of
        [] ->
            Outcome;
        Failed ->
            io:format("status ~b~nstdout:~n~ts~nstderr:~n~ts~n", [Status, Out, Err]),
            error({unexpected, Arguments, Failed})
    end.

contains(Text, Parts) ->
    lists:all(fun(Part) -> binary:match(Text, unicode:characters_to_binary(Part)) =/= nomatch end, Parts).
