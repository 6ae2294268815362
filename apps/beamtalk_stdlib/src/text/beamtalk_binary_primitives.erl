%% @doc The primitives of Binary, most of which String inherits.
-module(beamtalk_binary_primitives).

-export(['class fromBytes:'/2, 'class fromIolist:'/2]).
-export(['class serialize:'/2, 'class deserialize:'/2, 'class deserializeTrusted:'/2, 'class deserializeWithUsed:'/2]).
-export(['class fromHex:'/2, 'class fromBase64:'/2, 'class fromBase64Url:'/2]).
-export([byteSize/1, 'at:'/2, 'byteAt:'/2, 'part:size:'/3, '++'/2, 'concat:'/2, toBytes/1, 'do:'/2]).
-export(['<'/2, '>'/2, '<='/2, '>='/2]).
-export([asHex/1, asBase64/1, asBase64Url/1, asString/1, printString/1]).

%%% Making binaries

-spec 'class fromBytes:'(tuple(), term()) -> binary().
'class fromBytes:'(_Class, Bytes) ->
    read(fun list_to_binary/1, Bytes, 'fromBytes:', "a List of Integers from 0 to 255").

-spec 'class fromIolist:'(tuple(), term()) -> binary().
'class fromIolist:'(_Class, Iolist) ->
    read(fun beamtalk_capacity:joined/1, Iolist, 'fromIolist:', "a binary, or a nested List of bytes and binaries").

-spec 'class serialize:'(tuple(), term()) -> binary().
'class serialize:'(_Class, Value) -> beamtalk_serialized:write(Value).

-spec 'class deserialize:'(tuple(), term()) -> term().
'class deserialize:'(_Class, Bytes) -> element(1, deserialize(Bytes, untrusted, 'deserialize:')).

-spec 'class deserializeTrusted:'(tuple(), term()) -> term().
'class deserializeTrusted:'(_Class, Bytes) -> element(1, deserialize(Bytes, trusted, 'deserializeTrusted:')).

-spec 'class deserializeWithUsed:'(tuple(), term()) -> {term(), pos_integer()}.
'class deserializeWithUsed:'(_Class, Bytes) -> deserialize(Bytes, untrusted, 'deserializeWithUsed:').

deserialize(Bytes, Trust, Selector) -> beamtalk_serialized:read(Bytes, Trust, {'Binary', Selector}).

read(Convert, Input, Selector, Expected) ->
    try
        Convert(Input)
    catch
        error:badarg -> beamtalk_argument:refuse(Expected, Input, {'Binary', Selector})
    end.

%%% Text encodings

-spec 'class fromHex:'(tuple(), term()) -> beamtalk_result:result().
'class fromHex:'(_Class, Text) ->
    decode(fun binary:decode_hex/1, Text, 'fromHex:', "Hex takes two digits, 0 to 9 or a to f, for each byte.").

-spec 'class fromBase64:'(tuple(), term()) -> beamtalk_result:result().
'class fromBase64:'(_Class, Text) ->
    decode(fun base64:decode/1, Text, 'fromBase64:', "Base64 takes A-Z, a-z, 0-9, + and /, padded with =.").

-spec 'class fromBase64Url:'(tuple(), term()) -> beamtalk_result:result().
'class fromBase64Url:'(_Class, Text) ->
    decode(fun decode_base64_url/1, Text, 'fromBase64Url:', "Base64 for URLs takes A-Z, a-z, 0-9, - and _.").

decode(Decode, Text, Selector, Hint) ->
    beamtalk_object:class_name(Text) =:= 'String' orelse
        beamtalk_argument:refuse(string, Text, {'Binary', Selector}),
    try
        beamtalk_result:ok(Decode(Text))
    catch
        error:_ -> beamtalk_result:failure(beamtalk_error:new(parse_error, 'Binary', Selector, Hint))
    end.

decode_base64_url(Text) ->
    Digits = <<<<(other_alphabet(C))>> || <<C>> <= Text, not lists:member(C, " \t\r\n")>>,
    base64:decode(<<Digits/binary, (binary:copy(<<"=">>, -byte_size(Digits) band 3))/binary>>).

other_alphabet($+) -> $-;
other_alphabet($-) -> $+;
other_alphabet($/) -> $_;
other_alphabet($_) -> $/;
other_alphabet(C) -> C.

-spec asHex(binary()) -> unicode:chardata().
asHex(Bytes) -> string:lowercase(binary:encode_hex(Bytes)).

-spec asBase64(binary()) -> binary().
asBase64(Bytes) -> base64:encode(Bytes).

-spec asBase64Url(binary()) -> binary().
asBase64Url(Bytes) -> <<<<(other_alphabet(C))>> || <<C>> <= base64:encode(Bytes)>>.

%% String overrides this, so the receiver is never text.
-spec asString(binary()) -> beamtalk_result:result().
asString(Bytes) ->
    {_, Valid, _} = unicode:characters_to_binary(Bytes),
    Hint = io_lib:format("The bytes from offset ~b on are not UTF-8.", [iolist_size(Valid)]),
    beamtalk_result:failure(beamtalk_error:new(invalid_utf8, 'Binary', asString, Hint)).

-spec printString(binary()) -> binary().
printString(Bytes) ->
    iolist_to_binary(["<<", lists:join($\s, [Pair || <<Pair:2/binary>> <= binary:encode_hex(Bytes)]), ">>"]).

%%% Bytes

-spec byteSize(binary()) -> non_neg_integer().
byteSize(Bytes) -> byte_size(Bytes).

-spec 'at:'(binary(), term()) -> byte().
'at:'(Bytes, Index) when is_integer(Index), Index >= 1, Index =< byte_size(Bytes) -> binary:at(Bytes, Index - 1);
'at:'(Bytes, Index) -> beamtalk_refusal:index('Binary', 'at:', Index, byte_size(Bytes)).

-spec 'byteAt:'(binary(), term()) -> byte().
'byteAt:'(Bytes, Offset) when is_integer(Offset), Offset >= 0, Offset < byte_size(Bytes) -> binary:at(Bytes, Offset);
'byteAt:'(Bytes, Offset) -> outside(Bytes, 'byteAt:', Offset, 1).

-spec 'part:size:'(binary(), term(), term()) -> binary().
'part:size:'(Bytes, Offset, Size) ->
    case Bytes of
        <<_:Offset/binary, Part:Size/binary, _/binary>> -> Part;
        _ -> outside(Bytes, 'part:size:', Offset, Size)
    end.

-spec outside(binary(), atom(), term(), term()) -> no_return().
outside(Bytes, Selector, Offset, Size) when is_integer(Offset), is_integer(Size) ->
    Hint = io_lib:format("Offsets count from 0; wanted ~b of ~b bytes at ~b.", [Size, byte_size(Bytes), Offset]),
    beamtalk_error:raise(index_out_of_bounds, 'Binary', Selector, Hint);
outside(_Bytes, Selector, Offset, Size) when is_integer(Offset) ->
    beamtalk_argument:refuse(integer, Size, {'Binary', Selector});
outside(_Bytes, Selector, Offset, _Size) ->
    beamtalk_argument:refuse(integer, Offset, {'Binary', Selector}).

-spec '++'(binary(), binary()) -> binary().
'++'(Left, Right) -> beamtalk_text:append(Left, Right).

-spec 'concat:'(binary(), term()) -> binary().
'concat:'(Left, Right) when is_binary(Right) -> '++'(Left, Right);
'concat:'(_Left, Other) -> beamtalk_argument:refuse("a Binary or a String", Other, {'Binary', 'concat:'}).

-spec toBytes(binary()) -> [byte()].
toBytes(Bytes) -> binary_to_list(Bytes).

-spec 'do:'(binary(), fun((byte()) -> term())) -> nil.
'do:'(<<Byte, Rest/binary>>, Block) ->
    Block(Byte),
    'do:'(Rest, Block);
'do:'(<<>>, _Block) ->
    nil.

%%% Order

-spec '<'(binary(), term()) -> boolean().
'<'(A, B) -> beamtalk_term_order:'<'(A, B).

-spec '>'(binary(), term()) -> boolean().
'>'(A, B) -> beamtalk_term_order:'>'(A, B).

-spec '<='(binary(), term()) -> boolean().
'<='(A, B) -> beamtalk_term_order:'<='(A, B).

-spec '>='(binary(), term()) -> boolean().
'>='(A, B) -> beamtalk_term_order:'>='(A, B).
