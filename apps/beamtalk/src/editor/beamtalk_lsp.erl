%% @doc The language server: its life, and where each message goes. It answers requests one at a time, in order, and
%% makes diagnostics whenever no message is waiting.
-module(beamtalk_lsp).

-export([serve/1]).

-import(beamtalk_json_rpc, [respond/2, notify/2, show/2]).

-define(WATCHED, <<"**/{*.bt,*.erl,*.app.src,beamtalk.toml,beamtalk.lock,rebar.config,rebar.lock}">>).
%% An answer to these that rests on an old text of a closed file would do harm, and not every editor watches files.
-define(NEEDS_THE_DISK(Method), (Method =:= <<"textDocument/rename">> orelse Method =:= <<"textDocument/references">>)).

-record(server, {
    phase = starting :: starting | running | stopping,
    capabilities = #{} :: term(),
    client :: beamtalk_editor_index:client() | undefined,
    folders = [] :: [binary()],
    documents :: beamtalk_lsp_documents:t(),
    %% The open files whose diagnostics may be out of date, the most urgent first.
    stale = [] :: [binary()],
    published = #{} :: #{binary() => binary()},
    problems = #{} :: #{binary() => [beamtalk_diagnostic:t()]},
    node :: beamtalk_lsp_node:t()
}).

%% @doc Takes over standard input and output, and answers the exit status.
-spec serve(beamtalk_lsp_node:settings()) -> 0 | 1.
serve(Settings) ->
    beamtalk_framing:open(user),
    true = group_leader(whereis(standard_error), self()),
    Server = self(),
    _ = spawn_link(fun() -> read(Server) end),
    {ok, [[Root]]} = init:get_argument(beamtalk_root),
    loop(#server{documents = beamtalk_lsp_documents:new(Root), node = beamtalk_lsp_node:attach(Settings, none)}).

read(Server) ->
    case beamtalk_framing:read(user) of
        eof -> Server ! {input, eof};
        Input -> Server ! {input, Input}, read(Server)
    end.

loop(#server{phase = Phase, stale = Stale} = Server) ->
    receive
        {input, {ok, #{<<"method">> := <<"exit">>}}} when Phase =:= stopping -> 0;
        {input, {ok, #{<<"method">> := <<"exit">>}}} -> 1;
        {input, eof} -> 0;
        {input, {ok, Message}} -> loop(report_problems(handle(Message, Server)));
        {input, {error, Why}} ->
            respond(nil, {error, parse_error, Why}),
            loop(Server)
    after case Stale of [] -> infinity; _ -> 0 end ->
        Rest = Server#server{stale = tl(Stale)},
        loop(surviving(fun() -> publish(hd(Stale), Rest) end, log, Rest))
    end.

handle(#{<<"method">> := Method, <<"id">> := Id} = Message, Before) when is_binary(Method) ->
    Server = surviving(fun() -> with_document(Method, params(Message), Before) end, log, Before),
    Answer = fun() ->
        {Outcome, Next} = request(Method, params(Message), Id, Server),
        case Outcome of
            later -> ok;
            _ -> respond(Id, Outcome)
        end,
        Next
    end,
    surviving(Answer, {request, Id}, Server);
handle(#{<<"method">> := Method} = Message, #server{phase = running} = Server) when is_binary(Method) ->
    surviving(fun() -> notification(Method, params(Message), Server) end, log, Server);
handle(#{<<"method">> := Method}, Server) when is_binary(Method) ->
    Server;
handle(Response, Server) when is_map_key(<<"result">>, Response); is_map_key(<<"error">>, Response) ->
    Server;
handle(Other, Server) ->
    respond(at([<<"id">>], Other), {error, invalid_request, "A request is an object with a method"}),
    Server.

params(Message) -> case Message of #{<<"params">> := #{} = Params} -> Params; #{} -> #{} end.

surviving(Work, To, Server) ->
    try beamtalk_build_diagnostic:catching(Work) of
        {error, [#{message := Message}]} -> fail(To, request_failed, Message, Server);
        Next -> Next
    catch
        throw:{refused, Kind, Message} -> fail(To, Kind, Message, Server);
        Class:Reason:Stack ->
            fail(To, internal_error, string:slice(erl_error:format_exception(Class, Reason, Stack), 0, 2000), Server)
    end.

fail({request, Id}, Kind, Message, Server) ->
    respond(Id, {error, Kind, Message}),
    Server;
fail(log, _Kind, Message, Server) ->
    show(error, Message),
    Server.

%%% Requests

request(<<"initialize">>, Params, _Id, #server{phase = starting} = Server) ->
    {{ok, description()}, initialize(Params, Server)};
request(_Method, _Params, _Id, #server{phase = starting}) ->
    refuse(not_initialized, "The first request is 'initialize'");
request(Method, _Params, _Id, #server{phase = Phase}) when Phase =:= stopping; Method =:= <<"initialize">> ->
    refuse(invalid_request, ["'", Method, "' comes too late"]);
request(<<"shutdown">>, _Params, _Id, Server) ->
    {{ok, nil}, Server#server{phase = stopping, stale = []}};
request(<<"workspace/symbol">> = Method, Params, _Id, #server{folders = Folders, documents = Before} = Server) ->
    Documents = beamtalk_lsp_documents:with_folders(Folders, Before),
    Found = [decode(ask(Index, Method, <<>>, Params, Server)) || Index <- beamtalk_lsp_documents:indexes(Documents)],
    {{ok, lists:uniq(lists:append(Found))}, Server#server{documents = Documents}};
request(<<"workspace/executeCommand">>, Params, Id, Server) ->
    Arguments = case at([<<"arguments">>], Params) of Given when is_list(Given) -> Given; _ -> [] end,
    command(text([<<"command">>], Params), Arguments, Id, Server);
request(<<"textDocument/codeAction">> = Method, Params, _Id, #server{node = Node} = Server) when Node =/= none ->
    Json = ask_about(Method, Params, Server),
    Place = #{uri => uri(Params), range => at([<<"range">>], Params)},
    Live = [
        Command#{arguments => [Place]}
     || at([<<"context">>, <<"only">>], Params) =:= nil, Command <- beamtalk_lsp_node:offers(Node)
    ],
    {{ok, [Action || Actions <- [decode(Json)], Actions =/= nil, Action <- Actions] ++ Live}, Server};
request(<<"textDocument/codeLens">> = Method, Params, _Id, Server) ->
    Lenses = decode(ask_about(Method, Params, Server)),
    {{ok, beamtalk_lsp_test_lens:complete(Lenses, beamtalk_file_uri:to_path(uri(Params)))}, Server};
request(Method, Params, _Id, Server) ->
    {{ok, {json, ask_about(Method, Params, Server)}}, Server}.

initialize(Params, #server{node = Node} = Server) ->
    Capabilities = at([<<"capabilities">>], Params),
    Has = fun(Keys) -> at(binary:split(Keys, <<".">>, [global]), Capabilities) =:= true end,
    Formats = at([<<"textDocument">>, <<"hover">>, <<"contentFormat">>], Capabilities),
    Client = #{
        snippets => Has(<<"textDocument.completion.completionItem.snippetSupport">>),
        document_changes => Has(<<"workspace.workspaceEdit.documentChanges">>),
        nested_symbols => Has(<<"textDocument.documentSymbol.hierarchicalDocumentSymbolSupport">>),
        markdown => is_list(Formats) andalso lists:member(<<"markdown">>, Formats)
    },
    Folders = lists:usort(
        folders([#{<<"uri">> => at([<<"rootUri">>], Params)}]) ++ folders(at([<<"workspaceFolders">>], Params))
    ),
    Live = configured(at([<<"initializationOptions">>], Params), Node),
    Server#server{phase = running, capabilities = Capabilities, client = Client, folders = Folders, node = Live}.

folders(Folders) when is_list(Folders) ->
    [beamtalk_file_uri:to_path(Uri) || #{<<"uri">> := <<"file:", _/binary>> = Uri} <- Folders];
folders(_None) -> [].

description() ->
    _ = application:load(beamtalk),
    {ok, Version} = application:get_key(beamtalk, vsn),
    Capabilities = (decode(beamtalk_editor_index:capabilities()))#{
        executeCommandProvider => #{
            commands => [<<"beamtalk.attach">>, <<"beamtalk.detach">> | beamtalk_lsp_node:commands()]
        },
        workspace => #{workspaceFolders => #{supported => true, changeNotifications => true}}
    },
    #{capabilities => Capabilities, serverInfo => #{name => beamtalk, version => list_to_binary(Version)}}.

configured(#{<<"node">> := <<_, _/binary>> = Name} = Settings, Node) ->
    Cookie = [{cookie, unicode:characters_to_list(Given)} || #{<<"cookie">> := <<_, _/binary>> = Given} <- [Settings]],
    beamtalk_lsp_node:attach(maps:from_list([{remsh, unicode:characters_to_list(Name)} | Cookie]), Node);
configured(_Settings, Node) ->
    Node.

command(<<"beamtalk.attach">>, [<<_, _/binary>> = Name | Rest], Id, #server{node = Old} = Server) ->
    Node = configured(maps:from_list([{<<"node">>, Name} | [{<<"cookie">>, Cookie} || Cookie <- Rest]]), Old),
    {beamtalk_lsp_node:perform(Id, greet, Node), Server#server{node = Node}};
command(<<"beamtalk.detach">>, _Arguments, _Id, #server{node = Node} = Server) ->
    {{ok, nil}, Server#server{node = beamtalk_lsp_node:attach(#{}, Node)}};
command(Command, Arguments, Id, #server{node = Node} = Server) ->
    Subject =
        case {beamtalk_lsp_node:action(Command), Arguments} of
            {{ok, Action, selection}, [Source]} when is_binary(Source) ->
                {Action, Source};
            {{ok, Action, Part}, [#{<<"uri">> := Uri, <<"range">> := #{} = Range}]} ->
                Params = #{<<"textDocument">> => #{<<"uri">> => Uri}, <<"range">> => Range},
                {Action, decode(ask_about(<<"beamtalk/", (atom_to_binary(Part))/binary>>, Params, Server))};
            _ ->
                refuse(invalid_params, ["There is no command '", Command, "' with such arguments"])
        end,
    {beamtalk_lsp_node:perform(Id, Subject, Node), Server}.

%% An index changes in place, so this is a step of its own, which a request that is then refused does not undo.
with_document(Method, Params, #server{phase = running, documents = Before} = Server) ->
    case uri(Params) of
        Uri when is_binary(Uri), ?NEEDS_THE_DISK(Method) ->
            changed([], beamtalk_lsp_documents:refresh(beamtalk_file_uri:to_path(Uri), Before), Server);
        Uri when is_binary(Uri) ->
            Server#server{documents = beamtalk_lsp_documents:include(beamtalk_file_uri:to_path(Uri), Before)};
        _ ->
            Server
    end;
with_document(_Method, _Params, Server) ->
    Server.

ask_about(Method, Params, #server{documents = Documents} = Server) ->
    case uri(Params) of
        Uri when is_binary(Uri) ->
            Path = beamtalk_file_uri:to_path(Uri),
            ask(beamtalk_lsp_documents:index(Path, Documents), Method, Path, Params, Server);
        _ ->
            %% An unknown method is the first thing wrong.
            _ = ask(hd(beamtalk_lsp_documents:indexes(Documents)), Method, <<>>, Params, Server),
            refuse(invalid_params, "The request names no document")
    end.

uri(#{<<"arguments">> := [Place]}) -> at([<<"uri">>], Place);
uri(#{<<"item">> := Item}) -> at([<<"uri">>], Item);
uri(Params) -> at([<<"textDocument">>, <<"uri">>], Params).

ask(Index, Method, Path, Params, #server{client = Client}) ->
    unless_refused(beamtalk_editor_index:ask(Index, Client, Method, Path, beamtalk_json:generate(Params))).

%%% Notifications

notification(<<"initialized">>, _Params, #server{capabilities = Capabilities} = Server) ->
    Watch = #{
        id => files,
        method => <<"workspace/didChangeWatchedFiles">>,
        registerOptions => #{watchers => [#{globPattern => ?WATCHED}]}
    },
    case at([<<"workspace">>, <<"didChangeWatchedFiles">>, <<"dynamicRegistration">>], Capabilities) of
        true -> beamtalk_json_rpc:request(<<"watch">>, <<"client/registerCapability">>, #{registrations => [Watch]});
        _ -> ok
    end,
    Server;
notification(<<"textDocument/didOpen">>, #{<<"textDocument">> := Document}, #server{documents = Documents} = Server) ->
    Uri = text([<<"uri">>], Document),
    Opened = beamtalk_lsp_documents:open(Uri, text([<<"text">>], Document), at([<<"version">>], Document), Documents),
    changed([beamtalk_file_uri:to_path(Uri)], Opened, Server);
notification(
    <<"textDocument/didChange">>, #{<<"textDocument">> := Document} = Params, #server{documents = Documents} = Server
) ->
    {Path, #{text := Old}} = buffer(Document, Server),
    Text = unless_refused(
        beamtalk_editor_index:changed_text(Old, beamtalk_json:generate(at([<<"contentChanges">>], Params)))
    ),
    changed([Path], beamtalk_lsp_documents:change(Path, Text, at([<<"version">>], Document), Documents), Server);
notification(<<"textDocument/didClose">>, #{<<"textDocument">> := Document}, #server{published = Published} = Server) ->
    {Path, #{given_uri := Uri}} = buffer(Document, Server),
    notify(<<"textDocument/publishDiagnostics">>, [{uri, Uri}, {diagnostics, []}]),
    changed(
        [],
        beamtalk_lsp_documents:close(Path, Server#server.documents),
        Server#server{published = maps:remove(Path, Published)}
    );
notification(Method, _Params, Server) when
    Method =:= <<"textDocument/didSave">>; Method =:= <<"workspace/didChangeWatchedFiles">>
->
    changed([], beamtalk_lsp_documents:refresh(Server#server.documents), Server);
notification(<<"workspace/didChangeWorkspaceFolders">>, #{<<"event">> := Event}, #server{folders = Folders} = Server) ->
    Server#server{folders = (Folders -- folders(at([<<"removed">>], Event))) ++ folders(at([<<"added">>], Event))};
notification(<<"workspace/didChangeConfiguration">>, Params, #server{node = Node} = Server) ->
    Server#server{node = configured(at([<<"settings">>, <<"beamtalk">>], Params), Node)};
notification(<<"$/cancelRequest">>, #{<<"id">> := Id}, #server{node = Node} = Server) ->
    beamtalk_lsp_node:cancel(Id, Node),
    Server;
notification(_Unknown, _Params, Server) ->
    Server.

buffer(Document, #server{documents = Documents}) ->
    Path = beamtalk_file_uri:to_path(text([<<"uri">>], Document)),
    case beamtalk_lsp_documents:buffers(Documents) of
        #{Path := Buffer} -> {Path, Buffer};
        #{} -> refuse(invalid_params, [Path, " is not open"])
    end.

%%% Diagnostics

%% Those of an edited file are sent in any case, and those of the others if they have changed.
changed(Edited, Documents, #server{stale = Stale, published = Published} = Server) ->
    Open = beamtalk_lsp_documents:buffers(Documents),
    Waiting = [Path || Path <- lists:uniq(Edited ++ Stale ++ maps:keys(Open)), is_map_key(Path, Open)],
    Server#server{documents = Documents, stale = Waiting, published = maps:without(Edited, Published)}.

publish(Path, #server{documents = Documents, published = Published} = Server) ->
    #{Path := #{given_uri := Uri, version := Version}} = beamtalk_lsp_documents:buffers(Documents),
    Json =
        case filename:extension(Path) of
            %% A script has commands, and errors that it expects.
            <<".btscript">> -> <<"[]">>;
            _ -> ask_about(<<"beamtalk/diagnostics">>, #{<<"textDocument">> => #{<<"uri">> => Uri}}, Server)
        end,
    case Published of
        #{Path := Json} -> ok;
        #{} ->
            notify(
                <<"textDocument/publishDiagnostics">>,
                [{uri, Uri}, {diagnostics, {json, Json}} | [{version, Version} || is_integer(Version)]]
            )
    end,
    Server#server{published = Published#{Path => Json}}.

report_problems(#server{documents = Documents, problems = Before} = Server) ->
    Now = beamtalk_lsp_documents:problems(Documents),
    Report = fun(Path) ->
        Problems = maps:get(Path, Now, []),
        [show(error, beamtalk_diagnostic:render(Each, brief)) || #{severity := error} = Each <- Problems],
        Params =
            [{uri, beamtalk_file_uri:of_path(Path)}, {diagnostics, lists:map(fun manifest_diagnostic/1, Problems)}],
        notify(<<"textDocument/publishDiagnostics">>, Params)
    end,
    lists:foreach(
        Report, [Path || Path <- maps:keys(maps:merge(Before, Now)), maps:find(Path, Before) =/= maps:find(Path, Now)]
    ),
    Server#server{problems = Now}.

manifest_diagnostic(#{severity := Severity, message := Message, line := Line}) ->
    First = case Line of nil -> 0; _ -> Line - 1 end,
    Range = #{start => #{line => First, character => 0}, 'end' => #{line => First + 1, character => 0}},
    #{range => Range, severity => case Severity of error -> 1; _ -> 2 end, source => beamtalk, message => Message}.

%%% Parameters

at([], Value) -> Value;
at([Key | Keys], Object) -> case Object of #{Key := Value} -> at(Keys, Value); _ -> nil end.

text(Keys, Object) ->
    case at(Keys, Object) of
        Text when is_binary(Text) -> Text;
        _ -> refuse(invalid_params, ["'", lists:last(Keys), "' must be a string"])
    end.

decode(Json) ->
    {ok, Value} = beamtalk_runtime_nif:json_parse(Json),
    Value.

unless_refused({ok, Answer}) -> Answer;
unless_refused({error, Kind, Message}) -> refuse(Kind, Message).

-spec refuse(atom(), unicode:chardata()) -> no_return().
refuse(Kind, Message) -> throw({refused, Kind, Message}).
