%% @doc The editor's end of the Debug Adapter Protocol. It has the standard streams, and hands the requests to an
%% adapter, which it starts on this node for a launch and on the other node for an attach.
-module(beamtalk_dap).

-export([serve/0]).

-record(front, {
    wire :: pid(),
    stderr :: pid(),
    sequence = 1 :: pos_integer(),
    adapter = none :: pid() | none,
    client = #{} :: map(),
    %% The requests that came before there was an adapter, newest first. Those that were answered have lost their `seq'.
    early = [] :: [map()]
}).

%% How long, in milliseconds, an early request waits for the launch, which an editor may send only once it is answered.
-define(LAUNCH_WAIT, 300).

-spec serve() -> beamtalk_cli_command:status().
serve() ->
    process_flag(trap_exit, true),
    Front = self(),
    Wire = beamtalk_dap_output:capture(Front),
    beamtalk_cli_system:start(),
    ok = beamtalk_framing:open(Wire),
    _ = spawn_link(fun() -> read(Wire, Front) end),
    loop(#front{wire = Wire, stderr = whereis(standard_error)}).

read(Wire, Front) ->
    case beamtalk_framing:read(Wire) of
        {ok, Message} ->
            Front ! {received, Message},
            read(Wire, Front);
        End ->
            Front ! {closed, End}
    end.

loop(#front{adapter = Adapter} = Front) ->
    receive
        {received, #{<<"command">> := Command} = Request} when Command =:= <<"disconnect">> ->
            _ = respond(Request, {ok, #{}}, Front),
            0;
        {received, #{<<"type">> := <<"request">>, <<"command">> := Command} = Request} ->
            loop(request(Command, Request#{<<"arguments">> => arguments(Request)}, Front));
        {received, _NoRequest} ->
            loop(Front);
        {response, Request, Outcome} ->
            loop(respond(Request, Outcome, Front));
        {event, Name, Body} ->
            loop(event(Name, Body, Front));
        answer_early ->
            loop(answer_early(Front));
        {closed, eof} ->
            0;
        {closed, {error, Why}} ->
            io:put_chars(Front#front.stderr, ["Error: ", Why, "\n"]),
            1;
        {'EXIT', Adapter, Reason} ->
            Text = io_lib:format("The debugged node is lost: ~0tP~n", [Reason, 30]),
            Told = event(output, #{category => stderr, output => unicode:characters_to_binary(Text)}, Front),
            loop(event(terminated, #{}, Told#front{adapter = none}));
        {'EXIT', _Other, _} ->
            loop(Front)
    end.

arguments(#{<<"arguments">> := #{} = Arguments}) -> Arguments;
arguments(#{}) -> #{}.

request(<<"initialize">>, #{<<"arguments">> := Client} = Request, Front) ->
    Capabilities = maps:from_keys(
        [
            supportsConfigurationDoneRequest, supportsConditionalBreakpoints, supportsLogPoints, supportsStepBack,
            supportsRestartFrame, supportsSetVariable, supportsEvaluateForHovers, supportsExceptionInfoRequest,
            supportsDelayedStackTraceLoading
        ],
        true
    ),
    event(initialized, #{}, respond(Request, {ok, Capabilities}, Front#front{client = Client}));
request(Command, Request, #front{adapter = none} = Front) when Command =:= <<"launch">>; Command =:= <<"attach">> ->
    case beamtalk_build_diagnostic:catching(fun() -> {ok, node_for(Command, Request, Front)} end) of
        {ok, Node} ->
            Adapter = spawn_link(Node, beamtalk_dap_adapter, serve, [self(), Front#front.client]),
            _ = [Adapter ! {request, Each} || Each <- [Request | lists:reverse(Front#front.early)]],
            Front#front{adapter = Adapter, early = []};
        {error, Diagnostics} ->
            respond(Request, {error, lists:join("\n", [Message || #{message := Message} <- Diagnostics])}, Front)
    end;
request(_Command, Request, #front{adapter = none, early = Early} = Front) ->
    erlang:send_after(?LAUNCH_WAIT, self(), answer_early),
    Front#front{early = [Request | Early]};
request(_Command, Request, #front{adapter = Adapter} = Front) ->
    Adapter ! {request, Request},
    Front.

node_for(<<"launch">>, _Request, #front{stderr = Stderr}) ->
    case whereis(standard_error) of
        Stderr ->
            true = unregister(standard_error),
            true = register(standard_error, beamtalk_dap_output:start(self(), stderr));
        _Captured ->
            true
    end,
    node();
node_for(<<"attach">>, #{<<"arguments">> := #{<<"node">> := Name} = Arguments}, _Front) when is_binary(Name) ->
    Options = maps:from_list([{cookie, binary_to_list(Cookie)} || #{<<"cookie">> := <<Cookie/binary>>} <- [Arguments]]),
    Node = beamtalk_cli_node:connect(binary_to_list(Name), Options),
    is_pid(rpc:call(Node, erlang, whereis, [beamtalk_debugger])) orelse
        beamtalk_build_diagnostic:stop([Name, " has no Beamtalk workspace"]),
    Node;
node_for(<<"attach">>, _Request, _Front) ->
    beamtalk_build_diagnostic:stop("An attach needs the name of a `node`").

answer_early(#front{early = Early} = Front) ->
    Answered = lists:foldr(fun(Request, Next) -> respond(Request, early(Request), Next) end, Front, Early),
    Answered#front{early = [maps:remove(<<"seq">>, Request) || Request <- Early, element(1, early(Request)) =:= ok]}.

early(#{<<"command">> := <<"setBreakpoints">>, <<"arguments">> := Arguments}) ->
    {ok, #{breakpoints => beamtalk_dap_breakpoints:pending(Arguments)}};
early(#{<<"command">> := <<"threads">>}) ->
    {ok, #{threads => []}};
early(#{<<"command">> := Command}) when
    Command =:= <<"configurationDone">>; Command =:= <<"setExceptionBreakpoints">>
->
    {ok, #{}};
early(_Request) ->
    {error, "Nothing has been launched or attached to"}.

respond(#{<<"seq">> := Sequence, <<"command">> := Command}, Outcome, Front) ->
    Result =
        case Outcome of
            {ok, Body} -> #{success => true, body => Body};
            {error, Why} -> #{success => false, message => unicode:characters_to_binary(Why)}
        end,
    send(Result#{type => response, request_seq => Sequence, command => Command}, Front);
%% The editor was told early that these would be set, and now learns where they are.
respond(#{<<"command">> := <<"setBreakpoints">>}, {ok, #{breakpoints := Breakpoints}}, Front) ->
    lists:foldl(
        fun(Each, Next) -> event(breakpoint, #{reason => changed, breakpoint => Each}, Next) end, Front, Breakpoints
    );
respond(_Answered, _Outcome, Front) ->
    Front.

event(Name, Body, Front) -> send(#{type => event, event => Name, body => Body}, Front).

send(Message, #front{wire = Wire, sequence = Sequence} = Front) ->
    ok = beamtalk_framing:write(Wire, beamtalk_json:generate(Message#{seq => Sequence})),
    Front#front{sequence = Sequence + 1}.
