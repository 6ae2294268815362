%% @doc The part of Erlang's I/O protocol that the REPL's console serves: writing, and reading by the line.
-module(beamtalk_io_request).

-export([decode/1, line_reply/1]).

-spec decode(term()) -> {write, binary()} | {read_line, Prompt :: binary()} | {reply, term()}.
decode({put_chars, Encoding, Characters}) ->
    write(fun() -> unicode:characters_to_binary(Characters, Encoding) end);
decode({put_chars, Encoding, Module, Function, Args}) ->
    write(fun() -> unicode:characters_to_binary(apply(Module, Function, Args), Encoding) end);
decode({get_line, _Encoding, Prompt}) ->
    {read_line, unicode:characters_to_binary(io_lib:format_prompt(Prompt, unicode))};
decode(getopts) ->
    {reply, [{binary, false}, {encoding, unicode}]};
decode({setopts, _}) ->
    {reply, {error, enotsup}};
decode({get_geometry, _}) ->
    {reply, {error, enotsup}};
decode(_Other) ->
    {reply, {error, request}}.

write(Make) ->
    try Make() of
        Text when is_binary(Text) -> {write, Text};
        _NotText -> {reply, {error, put_chars}}
    catch
        error:_ -> {reply, {error, put_chars}}
    end.

-spec line_reply(beamtalk_repl_console:line()) -> string() | eof | {error, term()}.
line_reply(eof) ->
    eof;
line_reply(Line) when is_binary(Line) ->
    case unicode:characters_to_list(<<Line/binary, "\n">>) of
        Characters when is_list(Characters) -> Characters;
        _ -> {error, invalid_unicode}
    end;
line_reply(_Interrupted) ->
    {error, interrupted}.
