%% @doc The language server's link to a running node that the user has named. It connects when it is first needed.
%%
%% It is a process, so that code which runs for long holds up nothing else. It answers its requests by itself, and
%% is the device that puts their output in the editor's log.
-module(beamtalk_lsp_node).

-export([attach/2, commands/0, action/1, offers/1, perform/3, cancel/2]).
-export_type([t/0, settings/0]).

%% With the options of `repl'.
-type settings() :: #{remsh => string(), cookie => string(), atom() => term()}.
-type t() :: {pid(), settings()} | none.

-record(link, {
    settings :: settings(),
    session = none :: pid() | none,
    %% The requests that it has not answered, the oldest first.
    waiting = [] :: [beamtalk_json_rpc:id()]
}).

%% Each command, what it does with which part of a document, and its title.
table() ->
    [
        {<<"beamtalk.evaluate">>, evaluate, selection, "Evaluate in "},
        {<<"beamtalk.inspect">>, inspect, selection, "Inspect in "},
        {<<"beamtalk.patchMethod">>, patch, method, "Patch this method in "}
    ].

%% @doc Leaves the old node, unless the settings are the same.
-spec attach(settings(), Old :: t()) -> t().
attach(Settings, {_Pid, Settings} = Same) ->
    Same;
attach(Settings, {Pid, _Other}) ->
    Pid ! leave,
    attach(Settings, none);
attach(#{remsh := _} = Settings, none) ->
    {spawn(fun() -> loop(#link{settings = Settings}) end), Settings};
attach(#{}, none) ->
    none.

-spec commands() -> [binary()].
commands() -> [Command || {Command, _, _, _} <- table()].

-spec action(binary()) -> {ok, evaluate | inspect | patch, selection | method} | error.
action(Command) ->
    case lists:keyfind(Command, 1, table()) of
        {_, Action, Part, _} -> {ok, Action, Part};
        false -> error
    end.

%% @doc As code actions, without their arguments.
-spec offers({pid(), settings()}) -> [map()].
offers({_Pid, #{remsh := Name}}) ->
    [#{command => Command, title => unicode:characters_to_binary([Title, Name])} || {Command, _, _, Title} <- table()].

-spec perform(beamtalk_json_rpc:id(), beamtalk_editor_session:request(), t()) -> later | beamtalk_json_rpc:outcome().
perform(_Id, _Request, none) ->
    {error, request_failed, "No node is attached: name one with the command beamtalk.attach, or the setting 'node'"};
perform(Id, Request, {Pid, _Settings}) ->
    Pid ! {perform, Id, Request},
    later.

-spec cancel(beamtalk_json_rpc:id(), t()) -> ok.
cancel(_Id, none) ->
    ok;
cancel(Id, {Pid, _Settings}) ->
    Pid ! {cancel, Id},
    ok.

loop(#link{settings = #{remsh := Name}, session = Session, waiting = Waiting} = Link) ->
    receive
        {perform, Id, Request} ->
            loop(send(Id, Request, Link#link{waiting = Waiting ++ [Id]}));
        {cancel, Id} ->
            _ = [Session ! {cancel, Id} || lists:member(Id, Waiting)],
            loop(Link);
        {answer, Id, Outcome} ->
            answer(Id, Outcome),
            loop(Link#link{waiting = Waiting -- [Id]});
        {io_request, From, Tag, Request} ->
            From ! {io_reply, Tag, print(Request)},
            loop(Link);
        {'DOWN', _, process, Session, {undef, [{beamtalk_editor_session, _, _, _} | _]}} ->
            loop(give_up([Name, " has no Beamtalk workspace"], Link));
        {'DOWN', _, process, Session, _Reason} ->
            loop(give_up(["The connection to ", Name, " is lost"], Link));
        leave ->
            give_up(["The editor has left ", Name], Link)
    end.

send(Id, Request, #link{session = none, settings = #{remsh := Name} = Settings} = Link) ->
    try beamtalk_build_diagnostic:catching(fun() -> beamtalk_cli_node:connect(Name, Settings) end) of
        {error, [#{message := Why}]} ->
            give_up(Why, Link);
        Node ->
            {Session, _Monitor} = spawn_monitor(Node, beamtalk_editor_session, serve, [self()]),
            send(Id, Request, Link#link{session = Session})
    catch
        error:_ -> give_up(["Cannot connect to ", Name], Link)
    end;
send(Id, Request, #link{session = Session} = Link) ->
    Session ! {perform, Id, Request},
    Link.

give_up(Why, #link{waiting = Waiting} = Link) ->
    [answer(Id, {error, request_failed, Why}) || Id <- Waiting],
    Link#link{session = none, waiting = []}.

%% Most editors drop what a command answers.
answer(Id, {ok, Text} = Outcome) ->
    beamtalk_json_rpc:show(info, Text),
    beamtalk_json_rpc:respond(Id, Outcome);
answer(Id, Failure) ->
    beamtalk_json_rpc:respond(Id, Failure).

print(Request) ->
    {Output, Outcome, _Options} = beamtalk_io_protocol:decode(Request, beamtalk_io_protocol:default_options()),
    [beamtalk_json_rpc:show(log, Line) || Line <- binary:split(Output, <<"\n">>, [global, trim])],
    case Outcome of
        {reply, Reply} -> Reply;
        {read, _Prompt, _Read} -> eof
    end.
