%% @doc The texts that the REPL's commands print.
-module(beamtalk_repl_reports).

-export([commands/1, patch/1, listing/2, sync/1, history/3, undo/1, unflushed/1, recovery/1, discarded/1]).
-export([count/2]).

-define(SYNOPSIS_WIDTH, 36).

-spec commands([{atom(), [string()], string(), string()}]) -> binary().
commands(Commands) ->
    lines(
        ["Commands:"] ++ lists:map(fun command/1, Commands) ++
            [
                "",
                "Anything else is Beamtalk: statements, a class, or a patch such as  Counter >> bump => self.n + 1",
                "An empty line ends an indented definition. Tab completes a name, and Ctrl-C stops an evaluation.",
                "For Erlang's own functions: :help Erlang module [function]"
            ]
    ).

command({Name, Others, Arguments, Summary}) ->
    Names = lists:join(", ", [[":", Each] || Each <- [atom_to_list(Name) | Others]]),
    Synopsis = string:trim([Names, " ", Arguments]),
    case string:length(Synopsis) < ?SYNOPSIS_WIDTH of
        true -> ["  ", string:pad(Synopsis, ?SYNOPSIS_WIDTH), Summary];
        false -> ["  ", Synopsis, "\n  ", string:pad("", ?SYNOPSIS_WIDTH), Summary]
    end.

%% @doc One item on a line, or `Empty' if there are none.
%% @doc The prompt adds the last line break.
-spec patch(binary()) -> binary().
patch(<<>>) -> <<"Nothing to flush.">>;
patch(Text) -> binary:part(Text, 0, byte_size(Text) - 1).

-spec listing([iodata()], Empty :: iodata()) -> binary().
listing([], Empty) -> iolist_to_binary(Empty);
listing(Items, _Empty) -> lines(Items).

-spec sync(#{summary := binary(), classes := [binary()], errors := [binary()], _ => _}) -> binary().
sync(#{summary := Summary, classes := Classes, errors := Errors}) ->
    lines([Summary] ++ [["Classes: ", lists:join(", ", Classes)] || Classes =/= []] ++ Errors).

-spec history(Class :: atom(), instance | class, Selector :: atom()) -> binary().
history(Class, Side, Selector) ->
    case beamtalk_history:versions(Class, Side, Selector) of
        [] ->
            Owner = beamtalk_class:key(Class, Side),
            Error = beamtalk_error:new(selector_not_found, Owner, Selector),
            Message = io_lib:format("~ts does not define #~ts", [beamtalk_class_name:text(Owner), Selector]),
            beamtalk_error:raise(beamtalk_error:with_message(Error, Message));
        Versions ->
            lines([version(Number, Version) || {Number, Version} <- lists:enumerate(Versions)])
    end.

version(Number, #{source := Source, time := Time, current := Current}) ->
    [integer_to_binary(Number), ". ", made_at(Time), [" (current)" || Current], "\n", indented(Source)].

made_at(none) ->
    "as defined";
made_at(Seconds) ->
    {{Year, Month, Day}, {Hour, Minute, Second}} = calendar:system_time_to_local_time(Seconds, second),
    io_lib:format("~b-~2..0b-~2..0b ~2..0b:~2..0b:~2..0b", [Year, Month, Day, Hour, Minute, Second]).

indented(removed) -> indented(<<"(removed)">>);
indented(Text) -> re:replace(Text, "^(?=.)", "    ", [global, multiline]).

-spec undo({ok, binary()} | nothing) -> binary().
undo({ok, Change}) -> <<"Undid the change to ", Change/binary>>;
undo(nothing) -> <<"Nothing to undo.">>.

%% @doc What a new REPL says about the changes that an earlier run left in the log.
-spec unflushed([binary(), ...]) -> binary().
unflushed(Changes) ->
    lines(
        [["An earlier run made ", count(length(Changes), "change"), " and did not flush:"]] ++
            [["  ", Change] || Change <- Changes] ++
            ["Type :recover to apply again, or :recover discard to forget."]
    ).

-spec recovery(#{applied := [binary()], failed := [{binary(), beamtalk_exception:exception()}]}) -> binary().
recovery(#{applied := Applied, failed := Failed}) ->
    Failures = [
        ["Could not apply ", Change, ":\n", indented(beamtalk_error_report:format(Exception))]
     || {Change, Exception} <- Failed
    ],
    listing([["Applied ", Change] || Change <- Applied] ++ Failures, "Nothing to recover.").

-spec discarded([binary()]) -> binary().
discarded(Changes) -> iolist_to_binary(["Discarded ", count(length(Changes), "change"), "."]).

-spec count(non_neg_integer(), Noun :: string()) -> unicode:chardata().
count(1, Noun) -> ["1 ", Noun];
count(Count, Noun) -> [integer_to_binary(Count), " ", Noun, "s"].

lines(Lines) -> iolist_to_binary(lists:join("\n", Lines)).
