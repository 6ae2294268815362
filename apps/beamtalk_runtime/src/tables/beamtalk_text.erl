%% @doc Whether a binary is text, and where its graphemes start, in amortised constant time.
%%
%% Both take a pass over the bytes, so each process remembers them for the last few long binaries that it asked about.
%% The answer carries over to any part of such a text, and to what is made by appending to it.
-module(beamtalk_text).

-include("beamtalk_terms.hrl").

-export([is_text/1, kind/1, graphemes/1, count/1, last/1, append/2, extended/2, forget/0]).
-export_type([kind/0, graphemes/0]).

-define(MEMO, '$beamtalk_texts').
%% The part of a plain text that was last asked about: a scan asks about each remainder several times.
-define(PART, '$beamtalk_text_part').
-define(SLOTS, 4).
-define(ACTOR_MEMORY_MS, 1000).
%% Reading this many bytes again costs no more than remembering them.
-define(SHORT, 256).
%% Reading this many in Erlang costs less than calling the NIF.
-define(TINY, 24).
%% The VM keeps a binary up to this size on the heap. It appends to a longer one in place, by reserving spare room.
-define(ON_HEAP, 64).

%% In `plain' text each byte is a grapheme.
-type kind() :: plain | text | bytes.
%% 32-bit offsets into a text that holds this one, how many of them lie before it, and its own offset.
-type graphemes() :: plain | {Starts :: binary(), Before :: non_neg_integer(), Offset :: non_neg_integer()}.

-record(known, {
    text :: binary(),
    kind :: kind(),
    %% Those of the first `indexed' bytes. A text that was only asked its size has a count instead.
    starts = none :: none | non_neg_integer() | binary(),
    indexed = 0 :: non_neg_integer(),
    %% Showing a binary to a NIF ends appending in place, so one that grows is recognised only as the same term.
    is_growing = false :: boolean(),
    %% The least is dropped first. It is the text's size more than that of the one which it displaced, so a long text
    %% stays until reading others has cost as much as reading it again would.
    worth :: non_neg_integer()
}).

%% @doc Whether the bytes are valid UTF-8.
-spec is_text(binary()) -> boolean().
is_text(Bytes) when byte_size(Bytes) =< ?SHORT ->
    (byte_size(Bytes) =< ?TINY andalso is_ascii_without_cr(Bytes)) orelse
        is_binary(unicode:characters_to_binary(Bytes, unicode));
is_text(Bytes) ->
    kind(Bytes) =/= bytes.

-spec kind(binary()) -> kind().
kind(Bytes) when byte_size(Bytes) =< ?SHORT ->
    read_kind(Bytes);
kind(Bytes) ->
    {#known{kind = Kind}, _Offset} = known(Bytes),
    Kind.

read_kind(Bytes) ->
    case byte_size(Bytes) =< ?TINY andalso is_ascii_without_cr(Bytes) of
        true -> plain;
        false -> beamtalk_runtime_nif:examine(kind, Bytes)
    end.

%% Four bytes at a time while all are from 16 to 127: adding 112 to such a byte sets its top bit, and carries nothing.
is_ascii_without_cr(<<Four:32, Rest/binary>>) when
    (Four + 16#70707070) band bnot Four band 16#80808080 =:= 16#80808080
->
    is_ascii_without_cr(Rest);
is_ascii_without_cr(<<Byte, Rest/binary>>) when Byte < 128, Byte =/= $\r -> is_ascii_without_cr(Rest);
is_ascii_without_cr(<<>>) -> true;
is_ascii_without_cr(<<_/binary>>) -> false.

-spec graphemes(binary()) -> graphemes().
graphemes(Text) when byte_size(Text) =< ?SHORT ->
    case kind(Text) of
        plain -> plain;
        _ -> {beamtalk_runtime_nif:examine(grapheme_starts, Text), 0, 0}
    end;
graphemes(Text) ->
    case known(Text) of
        {#known{kind = plain}, _} -> plain;
        {Known, 0} -> {starts(Known), 0, 0};
        {Known, Offset} -> graphemes_at(Offset, starts(Known), Text)
    end.

graphemes_at(Offset, Starts, Text) ->
    Before = beamtalk_runtime_nif:starts_before(Starts, Offset),
    case Starts of
        <<_:Before/binary-unit:32, Offset:32, _/binary>> -> {Starts, Before, Offset};
        _InsideAGrapheme -> {starts(remember(Text, text)), 0, 0}
    end.

%% @doc The number of graphemes.
-spec count(binary()) -> non_neg_integer().
count(Text) when byte_size(Text) =< ?SHORT ->
    case kind(Text) of
        plain -> byte_size(Text);
        _ -> beamtalk_runtime_nif:examine(grapheme_count, Text)
    end;
count(Text) ->
    case known(Text) of
        {#known{kind = plain}, _} ->
            byte_size(Text);
        {#known{text = Whole} = Known, _} when byte_size(Whole) =:= byte_size(Text) ->
            whole_count(Known);
        _Part ->
            {Starts, Before, Offset} = graphemes(Text),
            beamtalk_runtime_nif:starts_before(Starts, Offset + byte_size(Text)) - Before
    end.

%% @doc The last grapheme of a text that is not empty.
-spec last(binary()) -> binary().
last(Text) ->
    case graphemes(Text) of
        plain ->
            tail(Text, byte_size(Text) - 1);
        {Starts, Before, Offset} ->
            <<Start:32>> = binary:copy(binary_part(Starts, (Before + count(Text) - 1) * 4, 4)),
            tail(Text, Start - Offset)
    end.

whole_count(#known{text = Text, starts = none} = Known) ->
    Count = beamtalk_runtime_nif:examine(grapheme_count, Text),
    replace(Text, Known#known{starts = Count}),
    Count;
whole_count(#known{starts = Count}) when is_integer(Count) ->
    Count;
whole_count(Known) ->
    byte_size(starts(Known)) div 4.

starts(#known{text = Text, starts = Starts, indexed = Indexed}) when Indexed =:= byte_size(Text) ->
    Starts;
starts(#known{text = Text, starts = Earlier, indexed = Indexed} = Known) ->
    Starts =
        case Indexed of
            0 -> beamtalk_runtime_nif:examine(grapheme_starts, Text);
            _ -> with_later_starts(Earlier, Text)
        end,
    replace(Text, Known#known{starts = Starts, indexed = byte_size(Text)}),
    Starts.

%% What was appended may continue the last grapheme.
with_later_starts(Starts, Text) ->
    <<Last:32>> = tail(Starts, byte_size(Starts) - 4),
    <<0:32, Later/binary>> = beamtalk_runtime_nif:examine(grapheme_starts, tail(Text, Last)),
    <<Starts/binary, <<<<(Last + Start):32>> || <<Start:32>> <= Later>>/binary>>.

%% A copy, since matching even a part of a binary ends appending in place.
tail(Bytes, Offset) -> binary:copy(binary_part(Bytes, Offset, byte_size(Bytes) - Offset)).

%%% Appending

-spec append(binary(), binary()) -> binary().
append(Left, Right) when byte_size(Left) < ?ON_HEAP -> <<Left:(byte_size(Left))/binary, Right/binary>>;
append(Left, Right) ->
    beamtalk_capacity:check_bytes(byte_size(Left) + byte_size(Right)),
    extended(Left, <<Left/binary, Right/binary>>).

%% @doc Answers `Joined', which starts with `Left', and passes on to it what is known of that.
-spec extended(binary(), binary()) -> binary().
extended(Left, Joined) when byte_size(Left) =< ?SHORT ->
    Joined;
extended(Left, Joined) ->
    beamtalk_capacity:check_bytes(byte_size(Joined)),
    case same(Left, memo()) of
        #known{kind = Kind, starts = Starts, worth = Worth} = Known when Kind =/= bytes ->
            replace(Left, Known#known{
                text = Joined,
                kind = joined_kind(Kind, Joined, byte_size(Left)),
                starts = if is_binary(Starts) -> Starts; true -> <<>> end,
                is_growing = true,
                worth = Worth + byte_size(Joined) - byte_size(Left)
            });
        _ ->
            ok
    end,
    Joined.

%% The last plain byte is read again, since it may be the CR of a CR LF.
joined_kind(plain, Joined, Seam) ->
    read_kind(tail(Joined, Seam - 1));
joined_kind(text, Joined, Seam) ->
    case read_kind(tail(Joined, Seam)) of
        bytes -> bytes;
        _ -> text
    end.

%%% The memo

%% @doc Lets go of the texts that this process remembers.
-spec forget() -> ok.
forget() ->
    erase(?MEMO),
    erase(?PART),
    ok.

%% The entry for these bytes or for a text that holds them, and their offset in it.
known(Bytes) ->
    case get(?PART) of
        {Part, Found} ->
            case erts_debug:same(Part, Bytes) of
                true -> Found;
                false -> known(Bytes, memo())
            end;
        undefined ->
            known(Bytes, memo())
    end.

known(Bytes, Memo) ->
    case same(Bytes, Memo) of
        none -> holder(Bytes, Memo);
        Known -> {Known, 0}
    end.

%% Comparing the bytes would take a pass over them.
same(Bytes, [#known{text = Text} = Known | Memo]) ->
    case erts_debug:same(Text, Bytes) of
        true -> Known;
        false -> same(Bytes, Memo)
    end;
same(_Bytes, []) ->
    none.

holder(Bytes, [#known{text = Text, kind = Kind, is_growing = false} = Known | Memo]) when
    byte_size(Text) >= byte_size(Bytes), Kind =/= bytes
->
    case beamtalk_runtime_nif:offset_in_text(Bytes, Text) of
        nil -> holder(Bytes, Memo);
        Offset ->
            Kind =:= plain andalso put(?PART, {Bytes, {Known, Offset}}),
            {Known, Offset}
    end;
holder(Bytes, [_ | Memo]) ->
    holder(Bytes, Memo);
holder(Bytes, []) ->
    %% Most binaries that are not text show it at once, and are not worth remembering.
    case unicode:characters_to_binary(binary_part(Bytes, 0, ?ON_HEAP)) of
        {error, _, _} -> {#known{text = Bytes, kind = bytes, worth = 0}, 0};
        _ -> {remember(Bytes, beamtalk_runtime_nif:examine(kind, Bytes)), 0}
    end.

remember(Bytes, Kind) ->
    Memo = memo(),
    arrange_to_forget(Memo, beamtalk_actors:current()),
    {Floor, Kept} =
        case lists:keysort(#known.worth, Memo) of
            [#known{worth = Least} | Others] when length(Others) + 1 =:= ?SLOTS -> {Least, Others};
            Few -> {0, Few}
        end,
    Known = #known{text = Bytes, kind = Kind, worth = Floor + byte_size(Bytes)},
    put(?MEMO, [Known | Kept]),
    erase(?PART),
    Known.

%% An actor may live for ever, and must not keep a text alive for as long.
arrange_to_forget([], ?ACTOR(_, _)) ->
    _ = erlang:send_after(?ACTOR_MEMORY_MS, self(), {'$gen_cast', '$beamtalk_forget_texts'}),
    ok;
arrange_to_forget(_Memo, _Self) ->
    ok.

replace(Text, Known) ->
    put(?MEMO, [Known | [Other || #known{text = Its} = Other <- memo(), not erts_debug:same(Its, Text)]]),
    ok.

memo() ->
    case get(?MEMO) of
        undefined -> [];
        Memo -> Memo
    end.
