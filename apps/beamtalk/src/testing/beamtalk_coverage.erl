%% @doc Reports which lines of a package its tests have run, as a table and as lcov.
-module(beamtalk_coverage).

-export([report/2]).

-spec report(Manifests :: [binary()], Root :: string()) -> ok.
report(Manifests, Root) ->
    Counts = beamtalk_counts:by_line(),
    Files = lists:sort([
        {File, [{Line, maps:get({File, Line}, Counts, 0)} || Line <- Lines]}
     || #{file := File, counted_lines := Lines} <- lists:map(fun binary_to_term/1, Manifests), Lines =/= []
    ]),
    _ = beamtalk_build_files:write(filename:join(Root, "_build/cover/lcov.info"), lcov(Files)),
    Width = lists:max([5 | [string:length(File) || {File, _} <- Files]]),
    Total = row("Total", lists:append([Lines || {_, Lines} <- Files]), Width),
    io:put_chars(["\n", [[row(File, Lines, Width), missed(Lines), "\n"] || {File, Lines} <- Files], Total, "\n"]),
    io:put_chars("Wrote _build/cover/lcov.info\n").

%% Rounded down, so that only the whole is 100.
row(Name, Lines, Width) ->
    Percent = case Lines of [] -> 100; _ -> 100 * reached(Lines) div length(Lines) end,
    [string:pad(Name, Width), io_lib:format(" ~5b of ~5b lines ~3b%", [reached(Lines), length(Lines), Percent])].

reached(Lines) -> length([Line || {Line, Count} <- Lines, Count > 0]).

missed(Lines) ->
    case ranges(Lines) of
        [] -> [];
        Ranges -> ["  not run: " | lists:join(", ", Ranges)]
    end.

ranges([]) ->
    [];
ranges([{First, 0} | _] = Lines) ->
    {Missed, Rest} = lists:splitwith(fun({_, Count}) -> Count =:= 0 end, Lines),
    {Last, 0} = lists:last(Missed),
    [[integer_to_list(First) | [["-", integer_to_list(Last)] || Last > First]] | ranges(Rest)];
ranges([_Reached | Rest]) ->
    ranges(Rest).

lcov(Files) ->
    iolist_to_binary([
        [
            ["SF:", File, "\n"],
            [io_lib:format("DA:~b,~b~n", [Line, Count]) || {Line, Count} <- Lines],
            io_lib:format("LF:~b~nLH:~b~nend_of_record~n", [length(Lines), reached(Lines)])
        ]
     || {File, Lines} <- Files
    ]).
