%% @doc Walks valid UTF-8 by extended grapheme clusters. Runs of ASCII, the usual case, bypass OTP's tables.
-module(beamtalk_graphemes).

-export([next/1, count/1, to_list/1, split/2, index_of/2, is_scalar/1, scalar/3]).

%% No rule joins two ASCII characters, except CR LF.
-define(ARE_APART(A, B), A < 128, B < 128, A =/= $\r).

-spec next(binary()) -> {Grapheme :: binary(), Rest :: binary()} | done.
next(<<>>) -> done;
next(Text) -> split_binary(Text, first_size(Text)).

first_size(<<A, B, _/binary>>) when ?ARE_APART(A, B) ->
    1;
first_size(<<_>>) ->
    1;
first_size(Text) ->
    case string:next_grapheme(Text) of
        [CodePoint | _] when is_integer(CodePoint) -> byte_size(<<CodePoint/utf8>>);
        [Cluster | _] -> byte_size(unicode:characters_to_binary(Cluster))
    end.

-spec count(binary()) -> non_neg_integer().
count(Text) ->
    case is_plain(Text) of
        true -> byte_size(Text);
        false -> element(2, advance(Text, 0, 0, byte_size(Text)))
    end.

is_plain(<<C, Rest/binary>>) when C < 128, C =/= $\r -> is_plain(Rest);
is_plain(<<>>) -> true;
is_plain(<<_/binary>>) -> false.

-spec to_list(binary()) -> [binary()].
to_list(Text) -> to_list(next(Text), []).

to_list(done, Reversed) -> lists:reverse(Reversed);
to_list({Grapheme, Rest}, Reversed) -> to_list(next(Rest), [Grapheme | Reversed]).

%% @doc The first `Count' graphemes, or all if there are fewer, and what follows them.
-spec split(binary(), integer()) -> {binary(), binary()}.
split(Text, Count) -> split_binary(Text, offset_after(Text, 0, Count)).

offset_after(Text, Offset, Count) when Count =< 0; Offset =:= byte_size(Text) -> Offset;
offset_after(Text, Offset, Count) -> offset_after(Text, boundary_after(Text, Offset), Count - 1).

boundary_after(Text, Offset) ->
    case Text of
        <<_:Offset/binary, A, B, _/binary>> when ?ARE_APART(A, B) -> Offset + 1;
        <<_:Offset/binary, Rest/binary>> -> Offset + first_size(Rest)
    end.

%% @doc The index of the first occurrence of `Part' that both starts and ends between graphemes.
-spec index_of(binary(), binary()) -> pos_integer() | nil.
index_of(_Text, <<>>) -> nil;
index_of(Text, Part) -> index_of(Text, binary:compile_pattern(Part), 0, 1).

index_of(Text, Pattern, Offset, Index) ->
    case binary:match(Text, Pattern, [{scope, {Offset, byte_size(Text) - Offset}}]) of
        nomatch ->
            nil;
        {Start, Size} ->
            case advance(Text, Offset, Index, Start) of
                {Start, Found} ->
                    case advance(Text, Start, Found, Start + Size) of
                        {End, _} when End =:= Start + Size -> Found;
                        _ -> index_of(Text, Pattern, boundary_after(Text, Start), Found + 1)
                    end;
                {Beyond, Next} ->
                    index_of(Text, Pattern, Beyond, Next)
            end
    end.

advance(_Text, Offset, Index, Target) when Offset >= Target -> {Offset, Index};
advance(Text, Offset, Index, Target) -> advance(Text, boundary_after(Text, Offset), Index + 1, Target).

%% @doc Whether a term is a code point that UTF-8 can hold.
-spec is_scalar(term()) -> boolean().
is_scalar(C) -> is_integer(C) andalso ((C >= 0 andalso C < 16#D800) orelse (C > 16#DFFF andalso C =< 16#10FFFF)).

%% @doc The term if it is such a code point; otherwise a type error of `Class>>Selector'.
-spec scalar(term(), atom(), atom()) -> char().
scalar(C, Class, Selector) ->
    is_scalar(C) orelse
        beamtalk_error:raise_type_error(Class, Selector, [beamtalk_print:excerpt(C), " is no Unicode scalar value."]),
    C.
