%% @doc A client of `beamtalk lsp'. A place in a file is the text that starts there, with `¦' if it is further in.
-module(beamtalk_lsp_client).

-export([start/3, stop/1, request/3, begin_request/3, response/2, notify/3, send/2, await/2, await_exit/1]).
-export([open/2, open/3, change/3, diagnostics/2, ask/4, ask/5]).
-export([document/2, position/3, text/2, places/2, apply_edit/2]).

-define(PATIENCE_MS, 120000).

%% @doc The options are `capabilities', `arguments' and `env'.
start(Root, Initialize, Options) ->
    Port = open_port({spawn_executable, beamtalk_test_command:launcher()}, [
        {args, ["lsp" | maps:get(arguments, Options, [])]},
        {env, beamtalk_test_command:environment() ++ maps:get(env, Options, [])},
        binary,
        exit_status
    ]),
    put({Port, unread}, <<>>),
    Editor = #{port => Port, root => beamtalk_build_files:text(Root)},
    Params = #{rootUri => uri(Editor, "."), capabilities => maps:get(capabilities, Options, #{})},
    [{ok, #{<<"capabilities">> := _}} = request(Editor, initialize, Params) || Initialize],
    Editor.

stop(Editor) ->
    {ok, nil} = request(Editor, shutdown, nil),
    notify(Editor, exit, nil),
    0 = await_exit(Editor).

await_exit(#{port := Port}) ->
    receive
        {Port, {exit_status, Status}} -> Status
    after ?PATIENCE_MS -> error(no_exit)
    end.

request(Editor, Method, Params) -> response(Editor, begin_request(Editor, Method, Params)).

begin_request(Editor, Method, Params) ->
    Id = erlang:unique_integer([positive]),
    send(Editor, beamtalk_json:generate(#{jsonrpc => '2.0', id => Id, method => Method, params => Params})),
    Id.

response(Editor, Id) ->
    case await(Editor, fun(Message) -> maps:get(<<"id">>, Message, none) =:= Id end) of
        #{<<"result">> := Result} -> {ok, Result};
        #{<<"error">> := #{<<"code">> := Code, <<"message">> := Message}} -> {error, Code, Message}
    end.

notify(Editor, Method, Params) ->
    send(Editor, beamtalk_json:generate(#{jsonrpc => '2.0', method => Method, params => Params})).

send(#{port := Port}, Body) ->
    port_command(Port, ["Content-Length: ", integer_to_list(iolist_size(Body)), "\r\n\r\n", Body]).

%% @doc The next message that passes the test. Those before it are dropped.
await(#{port := Port} = Editor, IsWanted) ->
    case frame(get({Port, unread})) of
        {Body, Rest} ->
            put({Port, unread}, Rest),
            {ok, Message} = beamtalk_runtime_nif:json_parse(Body),
            case IsWanted(Message) of
                true -> Message;
                false -> await(Editor, IsWanted)
            end;
        more ->
            receive
                {Port, {data, More}} -> put({Port, unread}, <<(get({Port, unread}))/binary, More/binary>>);
                {Port, {exit_status, Status}} -> error({exited, Status})
            after ?PATIENCE_MS -> error(no_message)
            end,
            await(Editor, IsWanted)
    end.

frame(Unread) ->
    case binary:split(Unread, <<"\r\n\r\n">>) of
        [<<"Content-Length: ", Digits/binary>>, After] ->
            Length = binary_to_integer(Digits),
            case After of <<Body:Length/binary, Rest/binary>> -> {Body, Rest}; _ -> more end;
        [_] ->
            more
    end.

open(Editor, File) -> open(Editor, File, text(Editor, File)).

%% @doc Answers its diagnostics, as `change/3' does.
open(Editor, File, Text) ->
    notify(
        Editor,
        'textDocument/didOpen',
        #{textDocument => (document(Editor, File))#{version => 1, text => keep(Editor, File, Text)}}
    ),
    diagnostics(Editor, File).

change(Editor, File, Text) ->
    Changes = [#{text => keep(Editor, File, Text)}],
    notify(
        Editor,
        'textDocument/didChange',
        #{textDocument => (document(Editor, File))#{version => 2}, contentChanges => Changes}
    ),
    diagnostics(Editor, File).

keep(Editor, File, Text) ->
    put({text, path(Editor, File)}, unicode:characters_to_binary(Text)),
    text(Editor, File).

diagnostics(Editor, File) ->
    Uri = uri(Editor, File),
    IsIt = fun(#{<<"params">> := #{<<"uri">> := Own, <<"diagnostics">> := _}}) -> Own =:= Uri; (_) -> false end,
    #{<<"params">> := #{<<"diagnostics">> := Diagnostics}} = await(Editor, IsIt),
    Diagnostics.

ask(Editor, Method, File, Place) -> ask(Editor, Method, File, Place, #{}).

ask(Editor, Method, File, Place, More) ->
    At = position(Editor, File, Place),
    Params = #{textDocument => document(Editor, File), position => At, range => #{start => At, 'end' => At}},
    request(Editor, <<"textDocument/", (atom_to_binary(Method))/binary>>, maps:merge(Params, More)).

document(Editor, File) -> #{uri => uri(Editor, File)}.

uri(Editor, File) -> beamtalk_file_uri:of_path(path(Editor, File)).

path(#{root := Root}, File) -> beamtalk_build_files:text(beamtalk_build_files:absolute(filename:join(Root, File))).

text(Editor, File) ->
    case get({text, path(Editor, File)}) of
        undefined -> beamtalk_text_input:without_mark(element(2, file:read_file(path(Editor, File))));
        Open -> Open
    end.

position(Editor, File, Place) ->
    [Lead | _] = Parts = case string:split(Place, "¦") of [Whole] -> ["", Whole]; Both -> Both end,
    [Before, _] = binary:split(text(Editor, File), unicode:characters_to_binary(Parts)),
    Lines = binary:split(unicode:characters_to_binary([Before, Lead]), <<"\n">>, [global]),
    #{line => length(Lines) - 1, character => byte_size(utf16(lists:last(Lines))) div 2}.

utf16(Text) -> unicode:characters_to_binary(Text, utf8, utf16).

offset(Text, #{<<"line">> := Line, <<"character">> := Units}) ->
    {Above, [Own | _]} = lists:split(Line, binary:split(Text, <<"\n">>, [global])),
    iolist_size(Above) + Line + byte_size(
        unicode:characters_to_binary(binary:part(utf16(Own), 0, 2 * Units), utf16, utf8)
    ).

%% @doc Each location as its file's name, its line from 1, and its text.
places(Editor, Locations) ->
    [
        {
            binary_to_list(filename:basename(Path)),
            Line + 1,
            binary_to_list(binary:part(Text, First, offset(Text, End) - First))
        }
     || #{<<"uri">> := Uri, <<"range">> := #{<<"start">> := #{<<"line">> := Line} = Start, <<"end">> := End}} <- Locations,
        Path <- [beamtalk_file_uri:to_path(Uri)],
        Text <- [text(Editor, Path)],
        First <- [offset(Text, Start)]
    ].

%% @doc The new text of each file, by its path.
apply_edit(Editor, #{<<"documentChanges">> := Changes}) ->
    apply_edit(
        Editor,
        #{
            <<"changes">> => maps:from_list(
                [{Uri, Edits} || #{<<"textDocument">> := #{<<"uri">> := Uri}, <<"edits">> := Edits} <- Changes]
            )
        }
    );
apply_edit(Editor, #{<<"changes">> := Changes}) ->
    [
        {Path, edited(text(Editor, Path), Edits)}
     || {Uri, Edits} <- maps:to_list(Changes), Path <- [beamtalk_file_uri:to_path(Uri)]
    ].

edited(Old, Edits) ->
    Spans = [
        {offset(Old, Start), offset(Old, End), New}
     || #{<<"range">> := #{<<"start">> := Start, <<"end">> := End}, <<"newText">> := New} <- Edits
    ],
    Replace =
        fun({From, To, New}, Text) ->
            <<Before:From/binary, _:(To - From)/binary, After/binary>> =
                Text, <<Before/binary, New/binary, After/binary>>
        end,
    lists:foldr(Replace, Old, lists:sort(Spans)).
