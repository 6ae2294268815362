%% @doc The class Uuid: sixteen bytes, laid out as in RFC 9562.
-module(beamtalk_uuid).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([v4/0, v7/0, fromString/1, isValid/1, asString/1, asBinary/1, version/1, compare/3]).

-define(VARIANT, 2#10:2).

-type uuid() :: #{?TAG := 'Uuid', bytes := <<_:128>>}.

-spec v4() -> uuid().
v4() -> stamped(4, crypto:strong_rand_bytes(16)).

-spec v7() -> uuid().
v7() -> stamped(7, <<(erlang:system_time(millisecond)):48, (crypto:strong_rand_bytes(10))/binary>>).

stamped(Version, <<High:48, _:4, Middle:12, _:2, Low:62>>) -> new(<<High:48, Version:4, Middle:12, ?VARIANT, Low:62>>).

-spec fromString(term()) -> beamtalk_result:result().
fromString(Text) ->
    Place = {'Uuid', 'fromString:'},
    case bytes(beamtalk_argument:check(string, Text, Place)) of
        error -> beamtalk_result:failure(beamtalk_argument:error(parse_error, Place, "Expected 8-4-4-4-12 hex digits"));
        Bytes -> beamtalk_result:ok(new(Bytes))
    end.

-spec isValid(term()) -> boolean().
isValid(Text) -> bytes(beamtalk_argument:check(string, Text, {'Uuid', 'isValid:'})) =/= error.

bytes(<<A:8/binary, $-, B:4/binary, $-, C:4/binary, $-, D:4/binary, $-, E:12/binary>>) ->
    try
        binary:decode_hex(iolist_to_binary([A, B, C, D, E]))
    catch
        error:badarg -> error
    end;
bytes(_Text) ->
    error.

-spec asString(uuid()) -> binary().
asString(#{bytes := <<A:32, B:16, C:16, D:16, E:48>>}) ->
    iolist_to_binary(io_lib:format("~8.16.0b-~4.16.0b-~4.16.0b-~4.16.0b-~12.16.0b", [A, B, C, D, E])).

-spec asBinary(uuid()) -> <<_:128>>.
asBinary(#{bytes := Bytes}) -> Bytes.

-spec version(uuid()) -> 0..15.
version(#{bytes := <<_:48, Version:4, _:76>>}) -> Version.

%% @doc Negative, zero or positive as the receiver comes before, with or after `Other'.
-spec compare(uuid(), term(), atom()) -> integer().
compare(#{bytes := <<Own:128>>}, Other, Selector) ->
    #{bytes := <<Others:128>>} = beamtalk_argument:check({instance, 'Uuid'}, Other, {'Uuid', Selector}),
    Own - Others.

new(Bytes) -> #{?TAG => 'Uuid', bytes => Bytes}.
