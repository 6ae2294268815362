%% @doc `beamtalk lsp', through its standard input and output.
-module(beamtalk_lsp_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_lsp_client, [open/2, open/3, change/3, ask/4, ask/5, request/3, notify/3, places/2, apply_edit/2]).
-import(beamtalk_test_package, [manifest/1, manifest/2, contains/2]).

-define(SHELF, "src/Shelf.bt").
-define(DRAFT, "src/Draft.bt").
-define(CAPABLE, #{
    workspace => #{workspaceEdit => #{documentChanges => true}},
    textDocument => #{
        completion => #{completionItem => #{snippetSupport => true}},
        documentSymbol => #{hierarchicalDocumentSymbolSupport => true}
    }
}).

files() ->
    [
        {
            "beamtalk.toml",
            manifest(
                "shop", "[dependencies]\nlabels = { path = \"labels\" }\n[diagnostics]\nneedless_period = \"off\"\n"
            )
        },
        {"labels/beamtalk.toml", manifest("labels")},
        {"labels/src/Label.bt", "Object subclass: Label\n  class stick: text => text\n"},
        {"src/Store.bt", "abstract Actor subclass: Store\n  room -> Integer => self subclassResponsibility\n"},
        {"src/Item.bt", "\x{FEFF}Value subclass: Item\r\n  field: title = \"\"\r\n  field: cents :: Integer = 0\r\n"},
        {"src/Queue.bt", "/// Ours.\nObject subclass: Queue\n  class waiting => 0\n"},
        {?SHELF,
            "/// Holds items.\n"
            "/// Of any kind.\n"
            "Store subclass: Shelf\n"
            "  state: count = 0\n"
            "  classState: made = 0\n"
            "  room -> Integer => 9 - count\n"
            "  /// Moves one.\n"
            "  move: item :: Item to: place =>\n"
            "    next := self.count + item cents\n"
            "    self.count := next\n"
            "    \"😀{place}\" ++ (Label stick: item title)\n"
            "  tidy => self move: (Item title: \"é😀\" cents: 1) to: #top!\n"
            "  class tally => self.made + Queue waiting\n"},
        {"test/ShelfTest.bt",
            "TestCase subclass: ShelfTest\n"
            "  testMove =>\n"
            "    shelf := Shelf spawnWith: #{#count => 1}\n"
            "    shelf move: (Item new withCents: 2) to: 1; tidy\n"
            "    self assert: (shelf respondsTo: #move:to:)\n"
            "    self assert: \"😀{shelf move: Item new to: 2}\" size equals: 3\n"}
    ].

%% One server serves them all, since starting it takes longer than they do.
package_test_() ->
    Checks = [
        fun diagnostics/1, fun navigation/1, fun hover/1, fun completion/1, fun signatures/1, fun half_typed_code/1,
        fun refused_renames/1, fun namesakes/1, fun actions/1, fun range_formatting/1, fun hierarchies/1,
        fun presentation/1, fun erlang_specs/1, fun bad_requests/1, fun renames/1
    ],
    Run = fun(Root) ->
        Editor = beamtalk_lsp_client:start(Root, true, #{capabilities => ?CAPABLE}),
        ?assertEqual([], open(Editor, ?SHELF)),
        ?assertEqual([], open(Editor, ?DRAFT, "")),
        Failures = lists:append(
            [try Check(Editor), [] catch error:Reason:Stack -> [{Check, Reason, hd(Stack)}] end || Check <- Checks]
        ),
        [io:format("~tp~n", [Failure]) || Failure <- Failures],
        beamtalk_lsp_client:stop(Editor),
        ?assertEqual([], [Check || {Check, _, _} <- Failures])
    end,
    {timeout, 300, fun() -> beamtalk_test_package:with_files(files(), Run) end}.

other_test_() -> beamtalk_test_package:tests([fun other_projects_and_a_plain_editor/1, fun typing_makes_no_atoms/1]).

all(Key, Objects) -> [maps:get(atom_to_binary(Key), Object) || Object <- Objects].

draft(Editor, Body) ->
    change(Editor, ?DRAFT, ["Shelf subclass: Draft\n  try: thing =>\n    ", Body, "\n  last => 1\n"]).

diagnostics(Editor) ->
    [#{<<"code">> := <<"undefined_variable">>, <<"message">> := Message} = Undefined] =
        draft(Editor, "\"😀\" ++ thing ++ thin"),
    ?assert(contains(Message, ["did you mean `thing`"])),
    ?assertEqual(
        [{"Draft.bt", 3, "thin"}],
        places(Editor, [Undefined#{<<"uri">> => map_get(uri, beamtalk_lsp_client:document(Editor, ?DRAFT))}])
    ),
    ?assertEqual([<<"final_return">>, <<"unknown-selector">>], all(code, draft(Editor, "^thing + 3 sise."))),
    ?assertEqual([], draft(Editor, "thing + Shelf tally")),
    Shelf = beamtalk_lsp_client:text(Editor, ?SHELF),
    change(Editor, ?SHELF, string:replace(Shelf, "tally", "total")),
    ?assertEqual([<<"unknown-selector">>], all(code, beamtalk_lsp_client:diagnostics(Editor, ?DRAFT))),
    change(Editor, ?SHELF, Shelf),
    ?assertEqual([], beamtalk_lsp_client:diagnostics(Editor, ?DRAFT)).

found(Editor, Method, File, Place) ->
    {ok, Locations} = ask(Editor, Method, File, Place, #{context => #{includeDeclaration => false}}),
    places(Editor, Locations).

navigation(Editor) ->
    Definition = fun(Place) -> found(Editor, definition, ?SHELF, Place) end,
    ?assertEqual([{"Shelf.bt", 8, "move:"}], Definition("to: #top")),
    ?assertEqual([{"Shelf.bt", 4, "count"}], Definition("9 - c¦ount")),
    ?assertEqual([{"Shelf.bt", 4, "count"}], Definition("self.count")),
    ?assertEqual([{"Shelf.bt", 9, "next"}], Definition(":= ¦next")),
    ?assertEqual([{"Item.bt", 1, "Item"}], Definition("Item to:")),
    ?assertEqual([{"Item.bt", 3, "cents"}], Definition("cents: 1")),
    ?assertEqual([{"Label.bt", 2, "stick:"}], Definition("stick:")),
    ?assertEqual([{"Queue.bt", 2, "Queue"}], Definition("Queue")),
    ?assertMatch([{"Integer.bt", _, "Integer"}], Definition("Integer")),
    Senders = [{"Shelf.bt", 12, "move:"} | [{"ShelfTest.bt", Line, "move:"} || Line <- [4, 5, 6]]],
    ?assertEqual(Senders, found(Editor, references, ?SHELF, "to: place")),
    Cents = [{"Shelf.bt", 9, "cents"}, {"Shelf.bt", 12, "cents:"}, {"ShelfTest.bt", 4, "withCents:"}],
    ?assertEqual(Cents, lists:sort(found(Editor, references, "src/Item.bt", "cents"))),
    ?assertEqual(
        [{"Shelf.bt", 6, "room"}, {"Store.bt", 2, "room"}], found(Editor, implementation, "src/Store.bt", "room")
    ),
    {ok, [#{<<"children">> := Members}]} = ask(Editor, documentSymbol, ?SHELF, "Store"),
    ?assertEqual([<<"count">>, <<"made">>, <<"room">>, <<"move:to:">>, <<"tidy">>, <<"tally">>], all(name, Members)),
    ?assertMatch(
        {ok, [#{<<"name">> := <<"ShelfTest">>} | _]}, request(Editor, 'workspace/symbol', #{query => shlftst})
    ).

hover(Editor) ->
    Says = fun(Place, Parts) ->
        {ok, #{<<"contents">> := #{<<"value">> := Text}}} = ask(Editor, hover, ?SHELF, Place),
        ?assertEqual({Text, true}, {Text, contains(Text, Parts)})
    end,
    Says("to: #top", ["move: item :: Item to: place", "Shelf", "Moves one."]),
    Says("Queue", ["Object subclass: Queue", "Ours."]),
    Says("self.¦count :=", ["state: count = 0"]),
    Says("item cents", ["item :: Item"]).

completion(Editor) ->
    Offers = fun(Marked) ->
        draft(Editor, string:replace(Marked, "¦", "")),
        {ok, Items} = ask(Editor, completion, ?DRAFT, Marked),
        maps:from_list(lists:zip(all(label, Items), all(insertText, Items)))
    end,
    ?assertMatch(#{<<"at:put:">> := <<"at: ${1:key} put: ${2:value}">>}, Offers("d := #{}. d ¦")),
    Rest = Offers("d := #{}. #(1) do: [:e | d at: 1 ¦"),
    ?assertMatch(#{<<"put:">> := <<"put: ${1:value}">>, <<"abs">> := _}, Rest),
    ?assertEqual(#{}, maps:with([<<"max:">>, <<"at:put:">>, <<"keys">>], Rest)),
    ?assertEqual([<<"count">>], maps:keys(Offers("self.¦"))),
    ?assertMatch(#{<<"move:to:">> := _}, Offers("thing mo¦")),
    ?assertMatch(#{<<"title:cents:">> := _, <<"new">> := _}, Offers("(Item ¦")),
    ?assertEqual([<<"withCents:">>], maps:keys(Offers("Item new withCe¦"))),
    ?assertMatch(#{<<"thing">> := _, <<"each">> := _, <<"Label">> := _}, Offers("#(1) do: [:each | 1 + ¦")),
    ?assertMatch(#{<<"to:">> := _}, Offers("self\n      move: thing\n      t¦")),
    ?assertMatch(#{<<"tidy">> := _}, Offers("\"open\n  next => self ti¦")),
    ?assertMatch(#{<<"show:">> := _}, Offers("Transcript sh¦")),
    ?assertMatch(#{<<"seq:with:">> := _}, Offers("Erlang lists se¦")),
    ?assertMatch(#{<<"state:">> := _, <<"move:to:">> := _}, Offers("thing\n  ¦\n  next => 1")).

signatures(Editor) ->
    Help = fun(Marked) ->
        draft(Editor, string:replace(Marked, "¦", "")),
        {ok, #{<<"signatures">> := All, <<"activeSignature">> := Active, <<"activeParameter">> := Parameter}} =
            ask(Editor, signatureHelp, ?DRAFT, Marked),
        lists:nth(Parameter + 1, all(label, map_get(<<"parameters">>, lists:nth(Active + 1, All))))
    end,
    ?assertEqual(<<"move: item :: Item">>, Help("self move: ¦")),
    ?assertEqual(<<"to: place">>, Help("self move: (Item title: 1 cents: 2) to: ¦")),
    ?assertEqual(<<"cents: cents :: Integer">>, Help("self move: (Item title: 1 cents: 2¦) to: 3")).

half_typed_code(Editor) ->
    Survives = fun(Body) ->
        ?assertMatch([_ | _], draft(Editor, Body)),
        {ok, [#{<<"children">> := Members}]} = ask(Editor, documentSymbol, ?DRAFT, "Draft"),
        ?assertEqual([<<"try:">>, <<"last">>], all(name, Members)),
        ?assertEqual([{"Shelf.bt", 3, "Shelf"}], found(Editor, definition, ?DRAFT, "Shelf"))
    end,
    lists:foreach(Survives, ["thing do: [:x | (x", "\"open", "self move: thing to:", "thing +", "thing abs;"]),
    change(Editor, ?DRAFT, "Shelf subclass: Draft\n  sta\n  last => 1\n"),
    {ok, [#{<<"children">> := Kept}]} = ask(Editor, documentSymbol, ?DRAFT, "Draft"),
    ?assertEqual([<<"last">>], all(name, Kept)),
    ?assertEqual({ok, []}, ask(Editor, formatting, ?DRAFT, "Draft")),
    draft(Editor, "thing").

refused_renames(Editor) ->
    Refuses = fun({Place, Name, Reason}) ->
        {error, _Code, Message} = ask(Editor, rename, ?SHELF, Place, #{newName => Name}),
        ?assertEqual({Message, true}, {Message, contains(Message, [Reason])})
    end,
    lists:foreach(Refuses, [
        {"move: item", 'move:', "number of arguments"},
        {"tidy", room, "clash"},
        {"next", place, "clash"},
        {"Shelf", 'Item', "clash"},
        {"item ¦cents", title, "clash"},
        {"next", 'two words', "not a name"},
        {"stick:", 'glue:', "dependency labels"},
        {"Integer", 'Whole', "library"}
    ]).

%% The library has `increment', `size' and `terminate:' too.
namesakes(Editor) ->
    Source = fun(Name, Last) ->
        ["Actor subclass: Draft\n  ", Name, " => (AtomicCounter new: #a) increment\n",
            "  size => Draft spawn ", Name, "\n  terminate: it => it", Last]
    end,
    Rename = fun(Place, Name) -> ask(Editor, rename, ?DRAFT, Place, #{newName => Name}) end,
    change(Editor, ?DRAFT, Source("increment", "")),
    {ok, Edit} = Rename("increment", bump),
    ?assertEqual([iolist_to_binary(Source("bump", ""))], [Text || {_Path, Text} <- apply_edit(Editor, Edit)]),
    change(Editor, ?DRAFT, Source("increment", " increment")),
    Refused = [
        {") ¦increment", bump, "library"}, {"size", bulk, "library"}, {"terminate:", 'end:', "library"},
        {"increment", bump, "annotate"}
    ],
    [?assert(contains(element(3, Rename(Place, Name)), [Reason])) || {Place, Name, Reason} <- Refused].

range_formatting(Editor) ->
    change(Editor, ?DRAFT, "Object subclass: Draft\n  a=>1\n  b=>2\n  c=>3\n"),
    #{uri := Uri} = Document = beamtalk_lsp_client:document(Editor, ?DRAFT),
    Range = #{start => #{line => 2, character => 0}, 'end' => #{line => 3, character => 0}},
    {ok, Edits} = request(Editor, 'textDocument/rangeFormatting', #{textDocument => Document, range => Range}),
    [{_Path, Text}] = apply_edit(Editor, #{<<"changes">> => #{Uri => Edits}}),
    ?assertEqual(<<"Object subclass: Draft\n  a=>1\n  b => 2\n\n  c=>3\n">>, Text).

erlang_specs(#{root := Root} = Editor) ->
    Codes = fun(Spec) ->
        Module = ["-module(scales).\n-export([weigh/1]).\n", Spec, "weigh(X) -> X.\n"],
        beamtalk_test_command:write(Root, [{"native/scales.erl", Module}]),
        notify(Editor, 'workspace/didChangeWatchedFiles', #{changes => []}),
        all(code, draft(Editor, "thing + (Erlang scales weigh: #heavy)"))
    end,
    ?assertEqual([<<"erlang-argument">>], Codes("-spec weigh(integer()) -> integer().\n")),
    ?assertEqual([], Codes("")).

renames(#{root := Root} = Editor) ->
    ?assertMatch({ok, #{<<"placeholder">> := <<"move:to:">>}}, ask(Editor, prepareRename, ?SHELF, "to: #top")),
    Rename = fun({Place, Name}) ->
        {ok, #{<<"documentChanges">> := _} = Edit} = ask(Editor, rename, ?SHELF, Place, #{newName => Name}),
        [{ok = file:write_file(Path, Text), open(Editor, Path, Text)} || {Path, Text} <- apply_edit(Editor, Edit)]
    end,
    lists:foreach(
        Rename,
        [
            {"to: #top", 'put:onto:'},
            {"count", held},
            {"item ¦cents", price},
            {"next", sum},
            {"Item", 'Good'},
            {"Queue", 'Line'}
        ]
    ),
    Texts = [beamtalk_lsp_client:text(Editor, File) || File <- [?SHELF, "test/ShelfTest.bt"]],
    ?assertEqual(nomatch, re:run(Texts, "move:|\\bto:|count|[cC]ents|next|Item|Queue")),
    beamtalk_test_package:says(["test"], Root, #{out_has => ["1 passed, 0 failed"]}).

actions(Editor) ->
    Act = fun(Place, Title) ->
        {ok, Actions} = ask(Editor, codeAction, ?DRAFT, Place),
        [Edit] = [Edit || #{<<"title">> := Own, <<"edit">> := Edit} <- Actions, contains(Own, [Title])],
        [{_Path, Text}] = apply_edit(Editor, Edit),
        {Text, change(Editor, ?DRAFT, Text)}
    end,
    Repairs = fun({Body, Place, Title, Expected}) ->
        draft(Editor, Body),
        {Text, Left} = Act(Place, Title),
        ?assertEqual({Text, true, []}, {Text, contains(Text, [Expected]), Left})
    end,
    lists:foreach(Repairs, [
        {"(thing) + 1", "(thing", "parentheses", "    thing + 1\n"},
        {"thing + thin", "+ ¦thin", "Write thing", "thing + thing"},
        {"thing + Itme new", "Itme", "Write Item", "Item new"},
        {"x := 1. x := thing", "x := 1", "_x", "_x := 1. _x := thing"},
        {"self paint: thing with: 1", "with:", "Create the method", "\n\n  paint: _paint with: _with =>"},
        {"self.colour := thing", "colour", "Create the field", "Draft\n  state: colour = nil\n"},
        {"self move: Item new too: thing", "too:", "Send", "new to: thing"},
        {"thing + 3 sise", "sise", "@expect", "    @expect dnu\n    thing"}
    ]),
    change(Editor, ?DRAFT, "Store subclass: Draft"),
    ?assertEqual(
        {<<"Store subclass: Draft\n\n  room -> Integer => self notImplemented">>, []},
        Act("Draft", "subclassResponsibility")
    ),
    change(Editor, ?DRAFT, "Object subclass: Draft\r\n  a=>1"),
    {ok, Edits} =
        request(Editor, 'textDocument/formatting', #{textDocument => beamtalk_lsp_client:document(Editor, ?DRAFT)}),
    #{uri := Uri} = beamtalk_lsp_client:document(Editor, ?DRAFT),
    ?assertMatch(
        [{_, <<"Object subclass: Draft\r\n\r\n  a => 1\r\n">>}], apply_edit(Editor, #{<<"changes">> => #{Uri => Edits}})
    ).

hierarchies(Editor) ->
    Follow = fun(Method, Item) -> element(2, request(Editor, Method, #{item => Item})) end,
    {ok, [Tidy]} = ask(Editor, prepareCallHierarchy, ?SHELF, "tidy"),
    ?assertEqual([<<"testMove">>], all(name, all(from, Follow('callHierarchy/incomingCalls', Tidy)))),
    ?assertEqual([<<"move:to:">>, <<"title:cents:">>], all(name, all(to, Follow('callHierarchy/outgoingCalls', Tidy)))),
    {ok, [Shelf]} = ask(Editor, prepareTypeHierarchy, ?SHELF, "Shelf"),
    [#{<<"name">> := <<"Store">>} = Store] = Follow('typeHierarchy/supertypes', Shelf),
    ?assertEqual([Shelf], Follow('typeHierarchy/subtypes', Store)).

presentation(Editor) ->
    Whole = fun(Method, File) -> element(2, ask(Editor, Method, File, "subclass", #{range => nil})) end,
    #{<<"data">> := Numbers} = Whole('semanticTokens/full', ?SHELF),
    Tokens = fun Tokens([_, _, _, Type, Flags | Rest]) -> [{Type, Flags band 2} | Tokens(Rest)]; Tokens([]) -> [] end,
    ?assertEqual([{0, 0}, {1, 0}, {2, 0}, {2, 2}, {3, 0}, {6, 0}], lists:usort(Tokens(Numbers))),
    ?assertMatch({ok, [_, _]}, ask(Editor, documentHighlight, ?SHELF, "to: #top")),
    Folds = Whole(foldingRange, ?SHELF),
    ?assertEqual([{0, 1}, {2, 12}, {7, 10}], lists:zip(all(startLine, Folds), all(endLine, Folds))),
    {ok, [Innermost]} = ask(
        Editor,
        selectionRange,
        ?SHELF,
        "Shelf",
        #{positions => [beamtalk_lsp_client:position(Editor, ?SHELF, "item ce¦nts")]}
    ),
    #{uri := Uri} = beamtalk_lsp_client:document(Editor, ?SHELF),
    ?assertMatch(
        [{_, _, "cents"}, {_, _, "item cents"}],
        places(Editor, [Each#{<<"uri">> => Uri} || Each <- [Innermost, map_get(<<"parent">>, Innermost)]])
    ),
    ?assert(lists:member(<<":: Shelf">>, all(label, Whole(inlayHint, "test/ShelfTest.bt")))),
    ?assertEqual(
        [<<"0 senders">>, <<"4 senders">>, <<"1 sender">>, <<"0 senders">>],
        all(title, all(command, Whole(codeLens, ?SHELF)))
    ),
    Tests = all(command, Whole(codeLens, "test/ShelfTest.bt")),
    ?assertEqual([<<"run tests">>, <<"run test">>], all(title, Tests)),
    ?assertMatch([_, [#{<<"command">> := [_, <<"test">>, _, <<"--only">>, <<"testMove">>]}]], all(arguments, Tests)).

bad_requests(Editor) ->
    beamtalk_lsp_client:send(Editor, "{not json"),
    ?assertMatch({error, -32700, _}, beamtalk_lsp_client:response(Editor, nil)),
    beamtalk_lsp_client:send(Editor, "{\"id\": \"\\ud83d\\ude00\\ud83d\\\\ud83d\", \"method\": \"no/such\"}"),
    ?assertMatch({error, -32601, _}, beamtalk_lsp_client:response(Editor, <<"😀\x{FFFD}\\ud83d"/utf8>>)),
    ?assertMatch({error, -32602, _}, request(Editor, 'textDocument/hover', [])),
    ?assertMatch({error, -32602, _}, ask(Editor, hover, ?SHELF, "Shelf", #{position => #{line => -1}})),
    ?assertEqual({ok, nil}, ask(Editor, hover, ?SHELF, "Shelf", #{position => #{line => 999, character => 999}})),
    ?assertEqual({ok, nil}, ask(Editor, hover, ?SHELF, "Shelf", #{textDocument => #{uri => <<"file:///no/such.bt">>}})),
    ?assertMatch(
        {error, _, <<"No node", _/binary>>},
        request(Editor, 'workspace/executeCommand', #{command => 'beamtalk.evaluate', arguments => [<<"1">>]})
    ),
    ?assertEqual([<<"syntax">>], all(code, draft(Editor, lists:duplicate(5000, $()))),
    ?assertMatch(
        [#{<<"message">> := <<"The source is too large", _/binary>>}], draft(Editor, binary:copy(<<"x">>, 17 bsl 20))
    ),
    ?assertEqual([], draft(Editor, "thing")).

other_projects_and_a_plain_editor(Root) ->
    Application = fun(Name, Uses) -> ["{application, ", Name, ", [{applications, [beamtalk", Uses, "]}]}.\n"] end,
    beamtalk_test_command:write(Root, [
        {"umbrella/rebar.config", "{deps, [beamtalk]}.\n"},
        {"umbrella/apps/till/src/till.app.src", Application("till", ", prices")},
        {
            "umbrella/apps/till/src/Till.bt",
            "Object subclass: Till\n  class total => Prices quote: Erlang till_io read\n"
        },
        {"umbrella/apps/till/src/till_io.erl", "-module(till_io).\n-export([read/0]).\nread() -> 1.\n"},
        {"umbrella/apps/till/test/TillTest.bt", "TestCase subclass: TillTest\n"},
        {"umbrella/apps/prices/src/prices.app.src", Application("prices", "")},
        {"umbrella/apps/prices/src/Prices.bt", "Object subclass: Prices\n  class quote: n => ^n\n"},
        {"broken/beamtalk.toml", "[package\n"},
        {"broken/src/A.bt", "Object subclass: A\n  class a => B new\n"},
        {"broken/src/B.bt", "Value subclass: B\n"}
    ]),
    Editor = beamtalk_lsp_client:start(Root, false, #{}),
    ?assertMatch({error, -32002, _}, request(Editor, shutdown, nil)),
    {ok, _} = request(Editor, initialize, #{capabilities => #{}}),
    Till = "umbrella/apps/till/src/Till.bt",
    ?assertEqual([], open(Editor, Till)),
    ?assertEqual([{"Prices.bt", 2, "quote:"}], found(Editor, definition, Till, "quote:")),
    ?assertMatch({ok, [#{<<"insertText">> := <<"quote:">>}]}, ask(Editor, completion, Till, "quot¦e:")),
    ?assertMatch({ok, #{<<"changes">> := _}}, ask(Editor, rename, Till, "quote:", #{newName => 'for:'})),
    ?assertMatch({ok, [#{<<"location">> := _}, _]}, ask(Editor, documentSymbol, Till, "Till")),
    {ok, [#{<<"command">> := Lens}]} = ask(Editor, codeLens, "umbrella/apps/till/test/TillTest.bt", "Till"),
    [#{<<"command">> := Words, <<"env">> := Env}] = map_get(<<"arguments">>, Lens),
    ?assertMatch({[<<"rebar3">>, _, _, <<"till_bt_tests">>], #{<<"BEAMTALK_ONLY">> := <<"TillTest">>}}, {Words, Env}),
    notify(
        Editor,
        'textDocument/didOpen',
        #{
            textDocument => (beamtalk_lsp_client:document(Editor, "broken/src/A.bt"))#{
                text => beamtalk_lsp_client:text(Editor, "broken/src/A.bt")
            }
        }
    ),
    ?assertMatch([#{<<"severity">> := 1}], beamtalk_lsp_client:diagnostics(Editor, "broken/beamtalk.toml")),
    ?assertEqual([], beamtalk_lsp_client:diagnostics(Editor, "broken/src/A.bt")),
    ?assertEqual([<<"unresolved_class">>], all(code, open(Editor, "a lone é.bt", "Object subclass: C\n  c => Till\n"))),
    Edit = #{range => #{start => #{line => 1, character => 7}, 'end' => #{line => 1, character => 11}}, text => 'C'},
    notify(
        Editor,
        'textDocument/didChange',
        #{textDocument => beamtalk_lsp_client:document(Editor, "a lone é.bt"), contentChanges => [Edit]}
    ),
    ?assertEqual([], beamtalk_lsp_client:diagnostics(Editor, "a lone é.bt")),
    notify(Editor, exit, nil),
    ?assertEqual(1, beamtalk_lsp_client:await_exit(Editor)),
    Umbrella = filename:join(Root, "umbrella"),
    beamtalk_test_package:says(["check", "--json"], Umbrella, #{out => "[]\n"}),
    beamtalk_test_package:says(
        ["lint"], Umbrella, #{status => 1, err_has => ["apps/prices/src/Prices.bt:2", "Failed with 1 finding"]}
    ),
    ?assertNot(filelib:is_dir(filename:join(Umbrella, "_build"))),
    beamtalk_test_package:says(["doc"], Umbrella, #{}),
    ?assertEqual(["Prices.html", "Till.html"], filelib:wildcard("*", filename:join(Umbrella, "_build/doc/classes"))).

typing_makes_no_atoms(Root) ->
    beamtalk_test_command:write(Root, [{"beamtalk.toml", manifest("shop")}]),
    Path = beamtalk_build_files:text(filename:join(Root, ?DRAFT)),
    Text = <<"Object subclass: Unheard1\n  unheard2 => unheard3@Unheard4 unheard5: (Erlang unheard6 unheard7) + self.unheard8">>,
    Opened = beamtalk_lsp_documents:open(beamtalk_file_uri:of_path(Path), <<>>, 1, beamtalk_lsp_documents:new(".")),
    Index = beamtalk_lsp_documents:index(Path, beamtalk_lsp_documents:change(Path, Text, 2, Opened)),
    Client = maps:from_keys([snippets, document_changes, nested_symbols, markdown], false),
    {ok, Diagnostics} = beamtalk_editor_index:ask(Index, Client, <<"beamtalk/diagnostics">>, Path, <<"{}">>),
    ?assert(contains(Diagnostics, ["unheard3", "unheard6"])),
    [
        ?assertError(badarg, binary_to_existing_atom(Word))
     || {match, Words} <- [re:run(Text, "\\w*@?.nheard\\d", [global, {capture, all, binary}])],
        [Spaced] <- Words,
        Word <- [string:trim(Spaced, leading, " .")]
    ].
