%% @doc JSON messages on standard input and output, each after a `Content-Length' header, as editors' protocols have them.
-module(beamtalk_framing).

-export([open/0, write/1]).
-export_type([event/0]).

-type event() :: {message, term()} | {malformed, Why :: binary()} | input_ended.

%% A source has at most 16 MB, and JSON may take six bytes for one.
-define(LARGEST_MESSAGE, (128 bsl 20)).
-define(CHUNK_BYTES, 65536).

%% @doc The caller is sent `{beamtalk_framing, event()}'. What it and its processes print goes to stderr from now on.
-spec open() -> ok.
open() ->
    ok = io:setopts(user, [binary, {encoding, latin1}]),
    true = group_leader(whereis(standard_error), self()),
    Owner = self(),
    _ = spawn_link(fun() -> read(Owner) end),
    ok.

%% @doc Any process may write.
-spec write(Json :: iodata()) -> ok.
write(Json) ->
    _ = file:write(user, iolist_to_binary(["Content-Length: ", integer_to_binary(iolist_size(Json)), "\r\n\r\n", Json])),
    ok.

read(Owner) ->
    Event = headers(none),
    Owner ! {?MODULE, Event},
    case Event of
        input_ended -> ok;
        _ -> read(Owner)
    end.

%% The length is looked for anywhere in a line, so that a body whose own header was wrong does not hide the next.
headers(Length) ->
    case file:read_line(user) of
        {ok, Line} ->
            case {re:run(Line, "content-length:\\s*(\\d{1,18})\\s*$", [caseless, {capture, [1], binary}]), Line, Length} of
                {{match, [Digits]}, _, _} -> headers(binary_to_integer(Digits));
                {nomatch, Blank, none} when Blank =:= <<"\n">>; Blank =:= <<"\r\n">> -> {malformed, <<"A message has no Content-Length">>};
                {nomatch, Blank, _} when Blank =:= <<"\n">>; Blank =:= <<"\r\n">> -> body(Length);
                {nomatch, _, _} -> headers(Length)
            end;
        _EndOrFailure ->
            input_ended
    end.

body(0) ->
    {malformed, <<"A message is empty">>};
body(Length) when Length > ?LARGEST_MESSAGE ->
    skip(Length);
body(Length) ->
    case file:read(user, Length) of
        {ok, <<Json:Length/binary>>} ->
            case beamtalk_runtime_nif:json_parse(Json) of
                {ok, Message} -> {message, Message};
                {error, Why} -> {malformed, Why}
            end;
        _EndOrFailure ->
            input_ended
    end.

skip(0) ->
    {malformed, <<"A message is over 128 MB">>};
skip(Length) ->
    case file:read(user, min(Length, ?CHUNK_BYTES)) of
        {ok, Chunk} -> skip(Length - byte_size(Chunk));
        _EndOrFailure -> input_ended
    end.
