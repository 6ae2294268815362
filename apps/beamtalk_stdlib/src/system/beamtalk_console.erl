%% @doc The class Console: the standard streams. One that has closed swallows writes and is at its end for reads.
-module(beamtalk_console).

-export([print/1, printLine/1, error/1, errorLine/1, readLine/0]).

-compile({no_auto_import, [error/1]}).

-spec print(term()) -> nil.
print(Value) -> write(standard_io, text(Value), 'print:').

-spec printLine(term()) -> nil.
printLine(Value) -> write(standard_io, [text(Value), $\n], 'printLine:').

-spec error(term()) -> nil.
error(Value) -> write(standard_error, text(Value), 'error:').

-spec errorLine(term()) -> nil.
errorLine(Value) -> write(standard_error, [text(Value), $\n], 'errorLine:').

-spec readLine() -> binary() | nil.
readLine() ->
    case io:get_line(standard_io, "") of
        eof -> nil;
        {error, Reason} -> failed(Reason, readLine);
        Line when is_binary(Line) -> without_ending(Line);
        Line -> without_ending(unicode:characters_to_binary(Line))
    end.

without_ending(Line) ->
    case binary:split(beamtalk_text_input:without_mark(Line), <<"\n">>) of
        [Text, _] when binary_part(Text, byte_size(Text), -1) =:= <<"\r">> -> binary:part(Text, 0, byte_size(Text) - 1);
        [Text | _] -> Text
    end.

text(List) when length(List) >= 0 -> ["#(", lists:join(", ", [text(Element) || Element <- List]), ")"];
text(Value) -> beamtalk_print:display(Value).

write(Device, Text, Selector) ->
    case io:request(Device, {put_chars, unicode, iolist_to_binary(Text)}) of
        ok -> nil;
        {error, Reason} -> failed(Reason, Selector)
    end.

%% `arguments' is the answer for a device name that is no longer registered.
failed(Reason, _Selector) when Reason =:= terminated; Reason =:= arguments; Reason =:= epipe; Reason =:= ebadf -> nil;
failed(Reason, Selector) -> beamtalk_error:raise(io_error, 'Console', Selector, beamtalk_term_text:excerpt(Reason)).
