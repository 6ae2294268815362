%% @doc The white space of Unicode at which a line may break, so not the no-break spaces.
-module(beamtalk_white_space).

-export([trim_left/1, trim_right/1, words/1]).

-define(IS_BLANK(C),
    (C =:= $\s orelse (C >= $\t andalso C =< $\r) orelse
        (C >= 16#85 andalso
            (C =:= 16#85 orelse C =:= 16#1680 orelse (C >= 16#2000 andalso C =< 16#200A andalso C =/= 16#2007) orelse
                C =:= 16#2028 orelse C =:= 16#2029 orelse C =:= 16#205F orelse C =:= 16#3000)))
).

%% @doc A space that carries a combining mark is no longer white.
-spec trim_left(binary()) -> binary().
trim_left(Text) ->
    %% Matching the text would end appending in place, and a loop may ask whether what it builds is blank.
    case byte_size(Text) > 0 andalso binary:first(Text) of
        Byte when is_integer(Byte), Byte > $\s, Byte < 128 -> Text;
        _ -> from_ink(Text)
    end.

from_ink(<<C/utf8, Rest/binary>> = Text) when ?IS_BLANK(C) ->
    case Rest < <<128>> orelse element(1, beamtalk_graphemes:next(Text)) =:= <<C/utf8>> of
        true -> from_ink(Rest);
        false -> Text
    end;
from_ink(Text) ->
    Text.

-spec trim_right(binary()) -> binary().
trim_right(Text) -> binary_part(Text, 0, end_of_ink(Text, byte_size(Text), 1)).

%% `Width' is the guess at the size of the character before `End'.
end_of_ink(Text, End, Width) ->
    case Text of
        <<_:(End - Width)/binary, C/utf8, _/binary>> when ?IS_BLANK(C) -> end_of_ink(Text, End - Width, 1);
        <<_:(End - Width)/binary, 2#10:2, _/bits>> -> end_of_ink(Text, End, Width + 1);
        _ -> End
    end.

-spec words(binary()) -> [binary()].
words(Text) -> words(Text, Text, 0, 0).

words(<<C, Rest/binary>>, Text, Start, End) when C > $\s, C < 128 ->
    words(Rest, Text, Start, End + 1);
words(<<C/utf8, Rest/binary>>, Text, Start, End) when ?IS_BLANK(C) ->
    Next = End + width(C),
    case End > Start of
        true -> [binary_part(Text, Start, End - Start) | words(Rest, Text, Next, Next)];
        false -> words(Rest, Text, Next, Next)
    end;
words(<<C/utf8, Rest/binary>>, Text, Start, End) ->
    words(Rest, Text, Start, End + width(C));
words(<<>>, Text, Start, End) ->
    [binary_part(Text, Start, End - Start) || End > Start].

width(C) when C < 16#80 -> 1;
width(C) when C < 16#800 -> 2;
width(C) when C < 16#10000 -> 3;
width(_C) -> 4.
