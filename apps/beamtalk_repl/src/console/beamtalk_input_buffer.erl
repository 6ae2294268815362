%% @doc Answers the read requests of Erlang's I/O protocol from the bytes that have arrived so far.
-module(beamtalk_input_buffer).

-export([take/4]).
-export_type([read/0, options/0]).

-type read() :: line | {line, Start :: iodata()} | {characters, non_neg_integer()} | {until, fun(), SoFar :: term()}.
-type options() :: #{binary := boolean(), encoding := latin1 | unicode}.

-spec take(read(), Unread :: binary(), HasEnded :: boolean(), options()) ->
    {done, Reply :: term(), Unread :: binary()} | {more, read(), Unread :: binary()}.
take(line, Unread, HasEnded, Options) ->
    take({line, []}, Unread, HasEnded, Options);
take({line, Start}, Unread, HasEnded, Options) ->
    case binary:split(Unread, <<"\n">>) of
        [End, Rest] -> {done, text(with_line_feed(iolist_to_binary([Start, End])), Options), Rest};
        [_] when HasEnded -> {done, text(iolist_to_binary([Start, Unread]), Options), <<>>};
        [_] -> {more, {line, [Start, Unread]}, <<>>}
    end;
take({characters, 0}, Unread, _HasEnded, #{binary := IsBinary}) ->
    {done, if IsBinary -> <<>>; true -> "" end, Unread};
take({characters, Count} = Read, Unread, HasEnded, #{encoding := Encoding} = Options) ->
    case skip(Count, Unread, Encoding) of
        short when HasEnded -> {done, text(Unread, Options), <<>>};
        short -> {more, Read, Unread};
        Rest -> {done, text(binary:part(Unread, 0, byte_size(Unread) - byte_size(Rest)), Options), Rest}
    end;
take({until, Collect, SoFar} = Read, Unread, HasEnded, #{encoding := Encoding} = Options) ->
    case take(line, Unread, HasEnded, Options#{binary := false}) of
        {more, _, _} ->
            {more, Read, Unread};
        {done, Line, Rest} ->
            try Collect(SoFar, Line) of
                {done, Reply, Left} when is_list(Left) ->
                    {done, Reply, <<(unicode:characters_to_binary(Left, unicode, Encoding))/binary, Rest/binary>>};
                {done, Reply, _Eof} -> {done, Reply, Rest};
                {more, _} when Line =:= eof -> {done, eof, Rest};
                {more, More} -> take({until, Collect, More}, Rest, HasEnded, Options)
            catch
                _:_ -> {done, {error, get_until}, Rest}
            end
    end.

with_line_feed(Line) ->
    Size = byte_size(Line) - 1,
    case Line of
        <<Text:Size/binary, "\r">> -> <<Text/binary, "\n">>;
        _ -> <<Line/binary, "\n">>
    end.

%% A byte that cannot start a character counts as one.
skip(0, Rest, _Encoding) -> Rest;
skip(Count, Bytes, latin1) when byte_size(Bytes) < Count -> short;
skip(Count, Bytes, latin1) -> binary:part(Bytes, Count, byte_size(Bytes) - Count);
skip(Count, <<_/utf8, Rest/binary>>, unicode) -> skip(Count - 1, Rest, unicode);
skip(_Count, Start, unicode) when byte_size(Start) < 4 -> short;
skip(Count, <<_, Rest/binary>>, unicode) -> skip(Count - 1, Rest, unicode).

%% Bytes that are not text stay a binary.
text(<<>>, _Options) ->
    eof;
text(Bytes, #{binary := true}) ->
    Bytes;
text(Bytes, #{encoding := Encoding}) ->
    case unicode:characters_to_list(Bytes, Encoding) of
        Characters when is_list(Characters) -> Characters;
        _ -> Bytes
    end.
