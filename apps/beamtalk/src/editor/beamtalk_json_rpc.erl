%% @doc The messages that the language server sends. `{json, Text}' stands for a value that is JSON already.
-module(beamtalk_json_rpc).

-export([respond/2, notify/2, request/3, show/2]).
-export_type([id/0, outcome/0]).

-type id() :: integer() | binary() | nil.
-type outcome() :: {ok, term()} | {error, atom(), unicode:chardata()}.

-spec respond(id(), outcome()) -> ok.
respond(Id, {ok, Result}) -> write([{id, Id}, {result, Result}]);
respond(Id, {error, Kind, Message}) -> write([{id, Id}, {error, #{code => code(Kind), message => text(Message)}}]).

-spec notify(binary(), [{atom(), term()}]) -> ok.
notify(Method, Params) -> write([{method, Method}, {params, {json, object(Params)}}]).

-spec request(id(), binary(), map()) -> ok.
request(Id, Method, Params) -> write([{id, Id}, {method, Method}, {params, Params}]).

%% @doc Shows the user a message, or puts it in the editor's `log'.
-spec show(error | warning | info | log, unicode:chardata()) -> ok.
show(log, Text) -> notify(<<"window/logMessage">>, [{type, 4}, {message, text(Text)}]);
show(Level, Text) ->
    notify(
        <<"window/showMessage">>,
        [{type, map_get(Level, #{error => 1, warning => 2, info => 3})}, {message, text(Text)}]
    ).

write(Members) -> beamtalk_framing:write(user, object([{jsonrpc, <<"2.0">>} | Members])).

object(Members) -> [${, lists:join($,, [[json(Key), $:, json(Value)] || {Key, Value} <- Members]), $}].

json({json, Text}) -> Text;
json(Value) -> beamtalk_json:generate(Value).

text(Characters) ->
    case unicode:characters_to_binary(Characters) of
        {_Failure, Valid, _Rest} -> Valid;
        Text -> Text
    end.

code(parse_error) -> -32700;
code(invalid_request) -> -32600;
code(method_not_found) -> -32601;
code(invalid_params) -> -32602;
code(internal_error) -> -32603;
code(not_initialized) -> -32002;
code(cancelled) -> -32800;
code(request_failed) -> -32803.
