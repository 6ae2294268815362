%% @doc The messages of editors' protocols on a device: a `Content-Length' header, an empty line, and that much JSON.
-module(beamtalk_framing).

-export([open/1, read/1, write/2]).

-type device() :: pid() | atom().

%% A source has at most 16 MB, and JSON may take six bytes for one.
-define(LARGEST_MESSAGE, (128 bsl 20)).
-define(CHUNK_BYTES, 65536).

-spec open(device()) -> ok.
open(Device) -> ok = io:setopts(Device, [binary, {encoding, latin1}]).

%% @doc Any process may write.
-spec write(device(), Json :: iodata()) -> ok.
write(Device, Json) ->
    Header = ["Content-Length: ", integer_to_binary(iolist_size(Json)), "\r\n\r\n"],
    _ = file:write(Device, iolist_to_binary([Header, Json])),
    ok.

%% @doc After an error, reading goes on at the next header.
-spec read(device()) -> {ok, term()} | eof | {error, Why :: iodata()}.
read(Device) -> headers(Device, none).

%% The length is looked for anywhere in a line, so that a body whose own header was wrong does not hide the next.
headers(Device, Length) ->
    case file:read_line(Device) of
        {ok, Blank} when Blank =:= <<"\n">>; Blank =:= <<"\r\n">> ->
            body(Device, Length);
        {ok, Line} ->
            case re:run(Line, "content-length:\\s*(\\d{1,18})\\s*$", [caseless, {capture, [1], binary}]) of
                {match, [Digits]} -> headers(Device, binary_to_integer(Digits));
                nomatch -> headers(Device, Length)
            end;
        _EndOrFailure ->
            eof
    end.

body(_Device, Length) when Length =:= none; Length =:= 0 ->
    {error, "A message has no Content-Length"};
body(Device, Length) when Length > ?LARGEST_MESSAGE ->
    skip(Device, Length);
body(Device, Length) ->
    case file:read(Device, Length) of
        {ok, <<Json:Length/binary>>} ->
            case beamtalk_runtime_nif:json_parse(without_half_characters(Json)) of
                {ok, Message} -> {ok, Message};
                {error, Problem} -> {error, ["A message is not JSON: ", Problem]}
            end;
        _EndOrFailure ->
            eof
    end.

%% An editor's text is UTF-16, and may hold half of a pair. U+FFFD takes its place, and so keeps the columns right.
without_half_characters(Json) ->
    Half = "(?:\\\\\\\\|\\\\ud[89ab]..\\\\ud[c-f]..)(*SKIP)(*FAIL)|\\\\ud[89a-f]..",
    case binary:match(Json, [<<"\\ud">>, <<"\\uD">>]) of
        nomatch -> Json;
        _ -> re:replace(Json, Half, "\\\\ufffd", [global, caseless, {return, binary}])
    end.

skip(_Device, 0) ->
    {error, "A message is larger than 128 MB"};
skip(Device, Length) ->
    case file:read(Device, min(Length, ?CHUNK_BYTES)) of
        {ok, Chunk} -> skip(Device, Length - byte_size(Chunk));
        _EndOrFailure -> eof
    end.
