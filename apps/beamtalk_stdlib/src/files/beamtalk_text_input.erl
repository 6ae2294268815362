%% @doc Text as it comes from outside: it may begin with a byte order mark, and its lines can be read only once.
-module(beamtalk_text_input).

-export([without_mark/1, decode/4, lines/2]).

-spec without_mark(binary()) -> binary().
without_mark(<<16#feff/utf8, Text/binary>>) -> Text;
without_mark(Text) -> Text.

%% @doc The String in bytes that begin at line `Line' of `Source'.
-spec decode(binary(), Source :: binary(), Line :: pos_integer(), beamtalk_argument:place()) ->
    {ok, binary()} | {error, beamtalk_error:error()}.
decode(Bytes, Source, Line, Place) ->
    case unicode:characters_to_binary(Bytes) of
        Text when is_binary(Text), Line =:= 1 ->
            {ok, without_mark(Text)};
        Text when is_binary(Text) ->
            {ok, Text};
        {_Invalid, Before, _Rest} ->
            At = integer_to_list(Line + length(binary:matches(Before, <<"\n">>))),
            Name = beamtalk_print:display(Source),
            Error = beamtalk_argument:error(invalid_utf8, Place, "Save it as UTF-8, or use File readBinary:."),
            {error, beamtalk_error:with_message(Error, ["Line ", At, " of ", Name, " is not UTF-8"])}
    end.

%% @doc A Stream's generator over `Read', which is given the number of the line. Once it has come to the end it
%% raises, since starting again would pass for a source without lines.
-spec lines(fun((pos_integer()) -> binary() | done), beamtalk_argument:place()) -> beamtalk_stream:generator().
lines(Read, Place) -> from(1, Read, atomics:new(1, []), Place).

from(Number, Read, Ended, Place) ->
    fun() ->
        case atomics:get(Ended, 1) =:= 0 andalso Read(Number) of
            false ->
                Error = beamtalk_argument:error(io_error, Place, "Keep its asList to use the lines again."),
                beamtalk_error:raise(beamtalk_error:with_message(Error, "This Stream of lines has been read already"));
            done ->
                atomics:put(Ended, 1, 1),
                done;
            Line ->
                {Line, from(Number + 1, Read, Ended, Place)}
        end
    end.
