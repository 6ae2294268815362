%% @doc Walks and indexes valid UTF-8 by extended grapheme clusters.
-module(beamtalk_graphemes).

-export([first/1, next/1, to_list/1, split/2, part/4, is_scalar/1, scalar/3]).

%% No rule joins two ASCII characters, except CR LF.
-define(ARE_APART(A, B), A < 128, B < 128, A =/= $\r).
%% Walking this far is quicker than finding the index.
-define(NEAR, 8).
%% So many bytes nearly always hold a grapheme and the start of the next.
-define(PEEK, 16).

-spec next(binary()) -> {Grapheme :: binary(), Rest :: binary()} | done.
next(<<>>) -> done;
next(Text) -> split_binary(Text, first_size(Text)).

%% @doc Of a text that is not empty. Matching it would end appending in place, so a copy of its start is read.
-spec first(binary()) -> binary().
first(Text) ->
    case byte_size(Text) > 1 andalso {binary:at(Text, 0), binary:at(Text, 1)} of
        {A, B} when ?ARE_APART(A, B) -> <<A>>;
        _ -> first(Text, ?PEEK)
    end.

first(Text, Size) when Size >= byte_size(Text) ->
    binary_part(Text, 0, first_size(Text));
first(Text, Size) ->
    IsInsideACharacter = binary:at(Text, Size) bsr 6 =:= 2#10,
    case IsInsideACharacter orelse first_size(binary:copy(binary_part(Text, 0, Size))) of
        true -> first(Text, Size + 1);
        Size -> first(Text, Size * 2);
        Less -> binary:copy(binary_part(Text, 0, Less))
    end.

first_size(<<A, B, _/binary>>) when ?ARE_APART(A, B) -> 1;
first_size(<<_>>) -> 1;
first_size(Text) -> beamtalk_runtime_nif:first_grapheme_size(Text).

-spec to_list(binary()) -> [binary()].
to_list(Text) ->
    case beamtalk_text:kind(Text) of
        plain -> [<<Byte>> || <<Byte>> <= Text];
        _ -> pieces(beamtalk_runtime_nif:examine(grapheme_starts, Text), Text)
    end.

pieces(<<Start:32, Rest/binary>>, Text) ->
    case Rest of
        <<End:32, _/binary>> -> [binary_part(Text, Start, End - Start) | pieces(Rest, Text)];
        <<>> -> [binary_part(Text, Start, byte_size(Text) - Start)]
    end;
pieces(<<>>, _Text) ->
    [].

%% @doc The first `Count' graphemes, or all if there are fewer, and what follows them.
-spec split(binary(), integer()) -> {binary(), binary()}.
split(Text, Count) when Count =< ?NEAR -> split_binary(Text, walk(Text, 0, Count));
split(Text, Count) -> split_binary(Text, offset(Text, beamtalk_text:graphemes(Text), Count)).

walk(Text, Offset, Count) when Count =< 0; Offset =:= byte_size(Text) -> Offset;
walk(Text, Offset, Count) ->
    <<_:Offset/binary, Rest/binary>> = Text,
    walk(Text, Offset + first_size(Rest), Count - 1).

%% @doc The graphemes after the first `Skipped', up to and including number `Last', as far as the text goes.
-spec part(binary(), beamtalk_text:graphemes(), Skipped :: non_neg_integer(), Last :: non_neg_integer()) -> binary().
part(Text, Graphemes, Skipped, Last) ->
    Start = offset(Text, Graphemes, Skipped),
    binary_part(Text, Start, offset(Text, Graphemes, Last) - Start).

offset(Text, plain, Count) when Count < byte_size(Text) ->
    Count;
offset(Text, {Starts, Before, Offset}, Count) when (Before + Count) * 4 < byte_size(Starts) ->
    <<_:(Before + Count)/binary-unit:32, Start:32, _/binary>> = Starts,
    min(Start - Offset, byte_size(Text));
offset(Text, _Graphemes, _Count) ->
    byte_size(Text).

%% @doc Whether a term is a code point that UTF-8 can hold.
-spec is_scalar(term()) -> boolean().
is_scalar(C) -> is_integer(C) andalso ((C >= 0 andalso C < 16#D800) orelse (C > 16#DFFF andalso C =< 16#10FFFF)).

%% @doc The term if it is such a code point; otherwise a type error of `Class>>Selector'.
-spec scalar(term(), atom(), atom()) -> char().
scalar(C, Class, Selector) ->
    is_scalar(C) orelse
        beamtalk_error:raise_type_error(
            Class, Selector, [beamtalk_term_text:excerpt(C), " is no Unicode scalar value."]
        ),
    C.
