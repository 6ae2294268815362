%% @doc Gathers the console's lines into one input.
%%
%% Unindented lines make an input as soon as they are complete. Indentation means what it means in a file: an indented
%% definition goes on until an unindented line or an empty one. A line that is already waiting, as in a paste or a pipe,
%% can also carry a definition past an empty line, or a statement on to an indented keyword or operator.
-module(beamtalk_repl_input).

-export([read/2, extend/2]).

-define(MORE, <<"..> ">>).

%% `margin' is the indentation of the first line, and `indented' says that the last line of code is deeper than that.
-record(input, {text :: binary(), margin :: non_neg_integer(), indented = false :: boolean()}).

-spec read(beamtalk_repl_console:console(), Prompt :: binary()) -> {ok, binary()} | eof | interrupted.
read(Console, Prompt) -> begin_input(<<>>, Prompt, Console).

%% @doc Adds a line. A protocol's signatures may be typed without the indentation that a file needs.
-spec extend(binary(), binary()) -> binary().
extend(Text, Line) ->
    Indentation = ["  " || indentation(Line) =:= 0, beamtalk_syntax:opening(Text) =:= protocol],
    iolist_to_binary([Text, "\n", Indentation, Line]).

%% `Doc' is the doc comment that waits for its definition.
begin_input(Doc, Prompt, Console) ->
    Line = beamtalk_repl_console:read(Console, prompt(Doc, Prompt)),
    case kind(Line) of
        eof -> eof;
        interrupted -> interrupted;
        command -> {ok, unindented(Line)};
        doc -> begin_input(<<Doc/binary, Line/binary, "\n">>, Prompt, Console);
        code -> continue(#input{text = <<Doc/binary, Line/binary>>, margin = indentation(Line)}, Console);
        _EmptyOrComment -> begin_input(<<>>, Prompt, Console)
    end.

prompt(<<>>, Prompt) -> Prompt;
prompt(_Doc, _Prompt) -> ?MORE.

continue(#input{text = Text, indented = Indented} = Input, Console) ->
    case {beamtalk_compiler:is_incomplete(Text), Indented andalso is_definition(Input)} of
        {open, _} -> take_any_line(Input, Console);
        {false, false} -> take_waiting_lines(Input, Console);
        _ -> ask_for_more(Input, Console)
    end.

take_any_line(Input, Console) ->
    case beamtalk_repl_console:read(Console, ?MORE) of
        interrupted -> interrupted;
        eof -> end_before(eof, Input, Console);
        end_of_paste -> take_any_line(Input, Console);
        Line -> continue(add(Line, Input), Console)
    end.

ask_for_more(#input{indented = Indented} = Input, Console) ->
    Line = beamtalk_repl_console:read(Console, ?MORE),
    case kind(Line) of
        interrupted -> interrupted;
        end_of_paste -> done(Input);
        empty -> take_waiting_lines(add(Line, Input), Console);
        comment -> continue(add(Line, Input), Console);
        Kind when Kind =:= eof; Kind =:= command -> end_before(Line, Input, Console);
        _ -> take_if(not Indented orelse continues(Line, Input), Line, Input, Console)
    end.

take_if(true, Line, Input, Console) -> continue(add(Line, Input), Console);
take_if(false, Line, Input, Console) -> end_before(Line, Input, Console).

%% A prompt that shows too early is a price worth paying for a definition, but not for every statement.
take_waiting_lines(Input, Console) ->
    case is_definition(Input) orelse beamtalk_repl_console:can_peek_unseen(Console) of
        true -> take_waiting_line(beamtalk_repl_console:peek(Console), Input, Console);
        false -> done(Input)
    end.

take_waiting_line(Line, Input, Console) ->
    Take = fun() -> add(beamtalk_repl_console:read(Console, ?MORE), Input) end,
    case {kind(Line), is_definition(Input)} of
        {Kind, true} when Kind =:= empty; Kind =:= comment ->
            take_waiting_lines(Take(), Console);
        {Kind, _} when Kind =:= code; Kind =:= doc ->
            case continues(Line, Input) of
                true -> continue(Take(), Console);
                false -> done(Input)
            end;
        _ ->
            done(Input)
    end.

end_before(Line, Input, Console) ->
    beamtalk_repl_console:unread(Console, Line),
    done(Input).

done(#input{text = Text}) -> {ok, re:replace(Text, "(\\n[ \\t]*)+$", "", [{return, binary}])}.

add(Line, #input{text = Text, margin = Margin} = Input) ->
    case kind(Line) of
        Kind when Kind =:= empty; Kind =:= comment -> Input#input{text = <<Text/binary, "\n", Line/binary>>};
        _ -> Input#input{text = extend(Text, Line), indented = indentation(Line) > Margin}
    end.

continues(Line, #input{margin = Margin} = Input) ->
    case is_definition(Input) of
        true -> indentation(Line) > Margin orelse cannot_start_input(Line);
        false -> indentation(Line) > Margin andalso cannot_start_input(Line)
    end.

cannot_start_input(Line) -> lists:member(beamtalk_syntax:opening(Line), [continuation, method]).

is_definition(#input{text = Text}) -> lists:member(beamtalk_syntax:opening(Text), [class, protocol, patch]).

kind(Line) when is_binary(Line) ->
    case {unindented(Line), beamtalk_syntax:opening(Line)} of
        {<<":", Next, _/binary>>, _} when Next =:= $=; Next =:= $: -> code;
        {<<":", _/binary>>, _} -> command;
        {_, NoCode} when NoCode =:= empty; NoCode =:= comment; NoCode =:= doc -> NoCode;
        _ -> code
    end;
kind(Event) ->
    Event.

indentation(Line) -> byte_size(Line) - byte_size(unindented(Line)).

unindented(<<Space, Rest/binary>>) when Space =:= $\s; Space =:= $\t -> unindented(Rest);
unindented(Line) -> Line.
