%% @doc Runs the `console' blocks of a page in an empty folder, with the files that the page shows.
-module(beamtalk_manual_console).

-export([steps/1, run/2]).

steps({[_Language, <<"file=", Path/binary>>], _First, Lines}) -> [{file, Path, [[Line, $\n] || Line <- Lines]}];
steps({[<<"console">>], First, Lines}) -> commands(lists:zip(lists:seq(First, First + length(Lines) - 1), Lines));
steps(_Other) -> [].

commands([{Number, <<"$ ", Command/binary>>} | Rest]) ->
    {Own, Others} = lists:splitwith(fun({_, Line}) -> string:prefix(Line, "$ ") =:= nomatch end, Rest),
    Typed = [[Input, $\n] || {_, Line} <- Own, {typed, Input} <- [kind(Line)]],
    [{command, Number, Command, Typed, [Line || {_, Line} <- Own, kind(Line) =:= printed]} | commands(Others)];
commands([]) ->
    [].

kind(<<"> ", Input/binary>>) -> {typed, Input};
kind(<<"..> ", Input/binary>>) -> {typed, Input};
kind(<<"..>">>) -> {typed, <<>>};
kind(_Line) -> printed.

%% @doc Answers a report of the first step that fails, or `[]'.
run(Page, Steps) -> beamtalk_build_files:with_temporary(fun(Folder) -> run(Steps, Page, Folder) end).

run([], _Page, _Folder) ->
    [];
run([{file, Path, Text} | Steps], Page, Folder) ->
    beamtalk_test_command:write(Folder, [{Path, Text}]),
    run(Steps, Page, Folder);
run([{command, _Number, <<"cd ", Path/binary>>, [], []} | Steps], Page, Folder) ->
    run(Steps, Page, filename:join(Folder, binary_to_list(Path)));
run([{command, Number, Command, Input, Expected} | Steps], Page, Folder) ->
    Path = filename:dirname(beamtalk_test_command:launcher()) ++ ":" ++ os:getenv("PATH"),
    Options = #{input => Input, env => [{"PATH", Path}]},
    {Status, Output, <<>>} = beamtalk_test_command:program(["sh", "-c", ["exec 2>&1; ", Command]], Folder, Options),
    MustFail = re:run(Command, "# fails$") =/= nomatch,
    case {(Status =/= 0) =:= MustFail, unprinted(Expected, Output)} of
        {true, []} -> run(Steps, Page, Folder);
        {_, Missing} ->
            Lacks = [["It did not print: ", Line, $\n] || Line <- lists:sublist(Missing, 1)],
            io_lib:format("~ts:~b: `~ts` ended with ~b~n~ts~ts", [Page, Number, Command, Status, Lacks, Output])
    end.

unprinted([], _Output) ->
    [];
unprinted([<<>> | Lines], Output) ->
    unprinted(Lines, Output);
unprinted([Line | Lines] = All, Output) ->
    Pattern = ["\\Q", string:replace(string:trim(Line), "...", "\\E.*\\Q", all), "\\E"],
    case re:split(Output, [Pattern, " *$"], [multiline, {parts, 2}]) of
        [_Before, After] -> unprinted(Lines, After);
        _NotFound -> All
    end.
