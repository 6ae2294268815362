%% @doc The protocol's messages on a device: a `Content-Length' header, an empty line, and so many bytes of JSON.
-module(beamtalk_dap_wire).

-export([open/1, read/1, write/2]).

-define(MAX_BYTES, (16 bsl 20)).

-spec open(Device :: pid()) -> ok.
open(Device) -> ok = io:setopts(Device, [binary, {encoding, latin1}]).

%% @doc After an `error' the stream is out of step.
-spec read(Device :: pid()) -> {ok, map()} | eof | {error, Why :: iodata()}.
read(Device) -> headers(Device, none).

headers(Device, Length) ->
    case file:read_line(Device) of
        {ok, Line} ->
            case {re:run(Line, "^\\s*$"), re:run(Line, "^content-length:\\s*(\\d+)\\s*$", [caseless, {capture, [1], binary}])} of
                {{match, _}, _} -> body(Device, Length);
                {_, {match, [Digits]}} -> headers(Device, binary_to_integer(Digits));
                _ -> headers(Device, Length)
            end;
        _EofOrError ->
            eof
    end.

body(_Device, none) ->
    {error, "A message has no Content-Length"};
body(_Device, Length) when Length > ?MAX_BYTES ->
    {error, "A message is larger than 16 MB"};
body(Device, Length) ->
    case file:read(Device, Length) of
        {ok, Bytes} ->
            case beamtalk_runtime_nif:json_parse(iolist_to_binary(Bytes)) of
                {ok, #{} = Message} -> {ok, Message};
                {ok, _} -> {error, "A message is no JSON object"};
                {error, Problem} -> {error, ["A message is not JSON: ", Problem]}
            end;
        _EofOrError ->
            eof
    end.

-spec write(Device :: pid(), map()) -> ok.
write(Device, Message) ->
    Json = beamtalk_json:generate(Message),
    _ = file:write(Device, ["Content-Length: ", integer_to_binary(byte_size(Json)), "\r\n\r\n", Json]),
    ok.
