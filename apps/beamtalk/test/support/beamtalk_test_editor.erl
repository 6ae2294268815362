%% @doc An editor's side of `beamtalk dap'. Texts in what it answers are binaries.
-module(beamtalk_test_editor).

-export([with/2, request/3, ask/3, event/2, output/1, kill/1]).

-define(PATIENCE_MS, 120000).

with(Env, Use) ->
    Options = [{args, ["dap"]}, {env, beamtalk_test_command:environment() ++ Env}, binary, exit_status],
    Editor = open_port({spawn_executable, beamtalk_test_command:launcher()}, Options),
    put({Editor, unread}, {<<>>, []}),
    try
        #{<<"supportsStepBack">> := true} = ask(Editor, initialize, #{adapterID => beamtalk}),
        _ = event(Editor, initialized),
        Use(Editor)
    after
        erlang:port_info(Editor) =:= undefined orelse port_close(Editor)
    end.

kill(Editor) ->
    {os_pid, Pid} = erlang:port_info(Editor, os_pid),
    _ = os:cmd("kill -9 " ++ integer_to_list(Pid)),
    receive {Editor, {exit_status, _}} -> ok end.

%% @doc The body of a response that must be a success.
ask(Editor, Command, Arguments) ->
    #{<<"success">> := true, <<"body">> := Body} = request(Editor, Command, Arguments),
    Body.

request(Editor, Command, Arguments) ->
    {ok, _} = application:ensure_all_started(beamtalk),
    Sequence = erlang:unique_integer([positive, monotonic]),
    Json = beamtalk_json:generate(#{seq => Sequence, type => request, command => Command, arguments => Arguments}),
    true = port_command(Editor, ["Content-Length: ", integer_to_list(byte_size(Json)), "\r\n\r\n", Json]),
    take(Editor, <<"request_seq">>, Sequence).

event(Editor, Name) -> map_get(<<"body">>, take(Editor, <<"event">>, atom_to_binary(Name))).

%% @doc All that is printed until the program has ended.
output(Editor) ->
    _ = event(Editor, terminated),
    {_, Messages} = get({Editor, unread}),
    iolist_to_binary([Text || #{<<"body">> := #{<<"output">> := Text}} <- Messages]).

take(Editor, Key, Value) ->
    {Bytes, Messages} = get({Editor, unread}),
    case [Message || #{Key := Same} = Message <- Messages, Same =:= Value] of
        [Found | _] ->
            put({Editor, unread}, {Bytes, lists:delete(Found, Messages)}),
            Found;
        [] ->
            receive
                {Editor, {data, More}} -> put({Editor, unread}, parse(<<Bytes/binary, More/binary>>, Messages));
                {Editor, {exit_status, Status}} -> error({ended, Status, Messages})
            after ?PATIENCE_MS -> error({never_came, Value, Messages})
            end,
            take(Editor, Key, Value)
    end.

parse(Bytes, Messages) ->
    case binary:split(Bytes, <<"\r\n\r\n">>) of
        [<<"Content-Length: ", Digits/binary>>, Rest] ->
            Length = binary_to_integer(Digits),
            case Rest of
                <<Json:Length/binary, Later/binary>> ->
                    parse(Later, Messages ++ [element(2, beamtalk_runtime_nif:json_parse(Json))]);
                _ -> {Bytes, Messages}
            end;
        [_Unfinished] ->
            {Bytes, Messages}
    end.
