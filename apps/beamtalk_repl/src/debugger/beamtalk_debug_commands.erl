%% @doc The debugger's `:commands', and those of them that set and remove breakpoints.
-module(beamtalk_debug_commands).

-export([all/0, break/2, unbreak/1]).

%% @doc Each with its other names, its arguments and its line in `:help'.
-spec all() -> [{atom(), [string()], string(), string()}].
all() ->
    [
        {debug, [], "[input]", "step through an input, or run the last one that failed up to its error"},
        {break, [], "[Class [class] >> selector | file:line] [when condition]", "set a breakpoint, or list them"},
        {unbreak, [], "[number | place]", "remove that breakpoint, or all"},
        {paused, [], "[number]", "list the paused processes, or select one"},
        {where, [], "", "in a pause, list the frames"},
        {up, [], "", "select the caller's frame"},
        {down, [], "", "select the callee's frame"},
        {step, [], "", "go to the next statement, wherever it is"},
        {next, [], "", "go to the next statement, past the methods that this one calls"},
        {out, [], "", "go to the next statement of a caller"},
        {back, [], "", "show the previous step"},
        {continue, [], "", "run on"},
        {restart, [], "", "run the selected frame's method again, in its newest code"},
        {retry, [], "", "repeat the send that failed"},
        {return, [], "expression", "make that send, or else the innermost frame, answer a value"},
        {abort, [], "", "fail the paused message"}
    ].

-spec break(Argument :: binary(), Owner :: pid()) -> unicode:chardata().
break(<<>>, _Owner) ->
    Lines = [
        ["  ", integer_to_binary(Number), "  ", beamtalk_breakpoints:describe(Each)]
     || {Number, Each} <- numbered()
    ],
    beamtalk_repl_reports:listing(Lines, "No breakpoints.");
break(Argument, Owner) ->
    [Place | Condition] = re:split(Argument, "\\s+when\\s+", [{parts, 2}, unicode]),
    Breakpoint = at(Place, maps:from_list([{owner, Owner} | [{condition, Source} || Source <- Condition]])),
    ok = beamtalk_debugger:add(Breakpoint),
    ["Breakpoint ", integer_to_binary(length(numbered())), " at ", beamtalk_breakpoints:describe(Breakpoint)].

-spec unbreak(Argument :: binary()) -> unicode:chardata().
unbreak(Argument) ->
    Chosen =
        case {Argument, string:to_integer(Argument)} of
            {<<>>, _} ->
                beamtalk_breakpoint_table:all();
            {_, {Number, <<>>}} ->
                [Each || {Same, Each} <- numbered(), Same =:= Number];
            _ ->
                Place = maps:with([method, offset], at(Argument, #{})),
                [Each || Each <- beamtalk_breakpoint_table:all(), maps:with([method, offset], Each) =:= Place]
        end,
    Chosen =:= [] andalso Argument =/= <<>> andalso
        beamtalk_workspace_error:raise(not_found, ["There is no breakpoint ", Argument], "Type :break for the list."),
    Lines = [["Removed the breakpoint at ", beamtalk_breakpoints:describe(Each)] || Each <- Chosen],
    ok = beamtalk_debugger:remove(Chosen),
    beamtalk_repl_reports:listing(Lines, "No breakpoints.").

numbered() -> lists:enumerate(beamtalk_breakpoint_table:all()).

at(Place, Options) ->
    Capture = fun(Pattern) -> re:run(Place, Pattern, [unicode, {capture, [1, 2, 3], binary}]) end,
    case {Capture("^([\\w@]+)(\\s+class)?\\s*>>\\s*#?(\\S+)$"), Capture("^\"?(.+?)\"?:([1-9]\\d*)$")} of
        {{match, [Class, Side, Selector]}, _} ->
            Key = beamtalk_class:key(
                beamtalk_vocabulary:fetch_class(Class), if Side =:= <<>> -> instance; true -> class end
            ),
            beamtalk_breakpoints:at_entry(Key, binary_to_atom(Selector), Options);
        {_, {match, [File, Line, _]}} ->
            beamtalk_breakpoints:in_file(File, binary_to_integer(Line), Options);
        _ ->
            beamtalk_workspace_error:raise(
                argument_error, [Place, " is no place"], "Write Class >> selector, or file:line."
            )
    end.
