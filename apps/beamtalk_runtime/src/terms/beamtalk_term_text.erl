%% @doc Any term as Erlang writes it, on one line. It sends no message, so it is safe in an error's text.
-module(beamtalk_term_text).

-export([whole/1, abridged/1, excerpt/1, cut/2, bytes/1]).

-spec whole(term()) -> binary().
whole(Term) -> formatted(Term, []).

%% @doc Whole, unless it is too long to read.
-spec abridged(term()) -> binary().
abridged(Term) -> formatted(Term, [{chars_limit, 2000}]).

%% @doc Shortened to fit a hint.
-spec excerpt(term()) -> binary().
excerpt(Term) -> formatted(Term, [{chars_limit, 200}]).

formatted(Term, Options) -> <<_/binary>> = unicode:characters_to_binary(io_lib:format("~0tp", [Term], Options)).

%% @doc At most so many bytes of a text, and then `...'.
-spec cut(binary(), non_neg_integer()) -> binary().
cut(Text, Bytes) when byte_size(Text) =< Bytes -> Text;
cut(Text, Bytes) -> <<(binary:part(Text, 0, character_start(Text, Bytes)))/binary, "...">>.

character_start(Text, Offset) ->
    case binary:at(Text, Offset) band 16#C0 of
        16#80 when Offset > 0 -> character_start(Text, Offset - 1);
        _ -> Offset
    end.

%% @doc An amount of memory.
-spec bytes(pos_integer()) -> binary().
bytes(Bytes) when Bytes rem (1 bsl 30) =:= 0 -> <<(integer_to_binary(Bytes bsr 30))/binary, " GiB">>;
bytes(Bytes) -> <<(integer_to_binary(Bytes bsr 20))/binary, " MiB">>.
