%% @doc The class Http, over `httpc'. `inets' and `ssl' start with the first request, to keep them out of every
%% start-up.
-module(beamtalk_http).

-export([request/5]).

-define(PLACE, {'stdlib@Http', 'request:url:headers:body:timeout:'}).

-spec request(term(), term(), term(), term(), term()) -> map().
request(Method, Url, Headers, Body, Time) ->
    beamtalk_argument:one_of([get, head, post, put, patch, delete, options], Method, ?PLACE),
    Address = binary_to_list(beamtalk_argument:check(string, Url, ?PLACE)),
    Fields = lists:map(fun field/1, maps:to_list(beamtalk_argument:check(dictionary, Headers, ?PLACE))),
    Request = with_body(Method, Address, Fields, Body),
    Timeout = beamtalk_argument:milliseconds(Time, 1, ?PLACE),
    lists:foreach(fun start/1, [inets, ssl]),
    Options = [{timeout, Timeout}, {autoredirect, Fields =:= [] andalso not lists:member($@, Address)}, {ssl, tls()}],
    case exchange(Method, Request, Options, Timeout) of
        {{_Version, Status, _Phrase}, Answered, Content} ->
            Response = #{status => Status, headers => headers(Answered), body => Content},
            beamtalk_result:ok(beamtalk_instance:new('stdlib@HttpResponse', new, Response));
        {error, Reason} ->
            beamtalk_network_result:from({error, cause(Reason)}, ["get an answer from ", server(Address)], ?PLACE)
    end.

%% The time limit of `httpc' begins anew for connecting, for each redirect and each time that it follows a Retry-After.
exchange(Method, Request, Options, Timeout) ->
    Alias = alias([reply]),
    Receiver = fun({_Id, Answer}) -> Alias ! {Alias, Answer} end,
    case httpc:request(Method, Request, Options, [{sync, false}, {receiver, Receiver}], profile()) of
        {ok, Id} ->
            receive
                {Alias, Answer} -> Answer
            after Timeout ->
                unalias(Alias),
                ok = httpc:cancel_request(Id, profile()),
                receive {Alias, JustInTime} -> JustInTime after 0 -> {error, timeout} end
            end;
        {error, _} = Refusal ->
            unalias(Alias),
            Refusal
    end.

cause({failed_connect, Details}) -> hd([Why || {_Family, _, Why} <- Details] ++ [Details]);
cause(Reason) -> Reason.

%% The rest of a URL may be secret, and errors are logged.
server(Address) ->
    case lists:all(fun(Byte) -> Byte < 128 end, Address) andalso uri_string:parse(Address) of
        #{host := Host, port := Port} when is_integer(Port) -> [Host, ":", integer_to_list(Port)];
        #{host := Host} -> Host;
        _ -> "the address"
    end.

%% A line break would let a value write headers of its own.
field({Name, Value} = Pair) ->
    case
        is_binary(Name) andalso is_binary(Value) andalso
            binary:match(<<Name/binary, Value/binary>>, [<<"\r">>, <<"\n">>])
    of
        nomatch -> {string:lowercase(binary_to_list(Name)), binary_to_list(Value)};
        _ -> beamtalk_argument:refuse("a header's name and value as Strings of one line", Pair, ?PLACE)
    end.

with_body(Method, Address, Fields, <<>>) when Method =/= post, Method =/= put, Method =/= patch ->
    {Address, Fields};
with_body(_Method, Address, Fields, Body) when is_binary(Body) ->
    Type = proplists:get_value("content-type", Fields, "application/octet-stream"),
    {Address, proplists:delete("content-type", Fields), Type, Body};
with_body(_Method, _Address, _Fields, Other) ->
    beamtalk_argument:refuse("a Binary", Other, ?PLACE).

start(Application) ->
    case application:ensure_all_started(Application) of
        {ok, _} -> ok;
        {error, _} -> beamtalk_argument:reject(?PLACE, "Add the applications inets and ssl to the release.")
    end.

%% The default profile would share connections that others have opened without verifying them.
profile() ->
    _StartedOrRunning = inets:start(httpc, [{profile, beamtalk}]),
    beamtalk.

%% On a system without authorities plain HTTP still works, and no certificate is accepted.
tls() ->
    Authorities = try public_key:cacerts_get() catch error:_ -> [] end,
    Names = [{match_fun, public_key:pkix_verify_hostname_match_fun(https)}],
    [{verify, verify_peer}, {cacerts, Authorities}, {depth, 10}, {customize_hostname_check, Names}, {log_level, none}].

headers(Fields) ->
    Groups = maps:groups_from_list(fun({Name, _}) -> list_to_binary(Name) end, fun({_, Value}) -> Value end, Fields),
    maps:map(fun(_Name, Values) -> iolist_to_binary(lists:join(", ", Values)) end, Groups).
