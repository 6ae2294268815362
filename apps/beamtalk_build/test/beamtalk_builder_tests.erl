%% @doc Building packages: manifests, what is compiled again, Erlang modules and dependencies.
-module(beamtalk_builder_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/1, manifest/2, contains/2, says/3]).
-import(beamtalk_test_command, [write/2]).

bad_manifests_test_() ->
    Dependency = fun(Line) -> manifest("shop", ["[dependencies]\n", Line]) end,
    [
        {Part, fun() ->
            beamtalk_test_package:with_files([{"beamtalk.toml", Text}], fun(Root) ->
                {error, [#{line := Found} = Error]} = beamtalk_project:build(Root, #{}),
                Rendered = rendered(Error),
                ?assertEqual({Line, true}, {Found, contains(Rendered, [Part, "beamtalk.toml:"])})
            end)
        end}
     || {Text, Line, Part} <- [
            {"", 1, "package.name is missing"},
            {"[package]\nname = \"shop\"\n", 1, "package.version is missing"},
            {"[package]\nname = shop\n", 2, "error"},
            {manifest("Shop"), 2, "Invalid package name"},
            {manifest("ssl"), 2, "reserved"},
            {manifest(lists:duplicate(65, $a)), 2, "1 to 64"},
            {"[package]\nname = \"shop\"\nversion = \"1.2\"\n", 3, "major.minor.patch"},
            {manifest("shop", "licenses = \"MIT\"\n"), 4, "an array of strings"},
            {manifest("shop", "[application]\n"), 4, "application.supervisor is missing"},
            {manifest("shop", "[diagnostics]\nunused = \"loud\"\n"), 5, "diagnostics.unused"},
            {manifest("shop", "[registry]\nurl = \"x\"\n"), 4, "registry is not supported"},
            {manifest("shop", "[native.dependencies]\ngun = \"~> 2.1\"\n"), 5, "hex dependencies are not supported"},
            {Dependency("x = \"1.2.3\"\n"), 5, "registry is not supported"},
            {Dependency("x = { git = \"u\" }\n"), 5, "exactly one of"},
            {Dependency("x = { git = \"u\", tag = \"a\", rev = \"b\" }\n"), 5, "exactly one of"},
            {Dependency("x = { path = \"none\" }\n"), 5, "has no beamtalk.toml"},
            {Dependency("shop = { path = \".\" }\n"), 5, "cycle"},
            {Dependency("x = { path = \".\" }\n"), 5, "calls itself 'shop'"},
            {Dependency("x = { git = \"./none\", tag = \"v1\" }\n"), 5, "cannot be fetched"}
        ]
    ].

an_alias_in_two_files_is_an_error_test() ->
    Files = [
        {"beamtalk.toml", manifest("shop")}, {"src/A.bt", "type Money = Integer"}, {"src/B.bt", "\ntype Money = Float"}
    ],
    beamtalk_test_package:with_files(Files, fun(Root) ->
        {ok, #{diagnostics := Found}} = beamtalk_project:build(Root, #{}),
        ?assertMatch([#{severity := error, message := <<"'Money' is already defined in src/A.bt">>, line := 2}], Found)
    end).

builds_test_() ->
    beamtalk_test_package:tests([
        fun the_application/1,
        fun only_what_is_affected_is_compiled/1,
        fun damage_is_repaired/1,
        fun erlang_modules/1,
        fun diagnostic_levels/1,
        fun names_across_packages/1,
        fun indirect_dependencies/1,
        fun git_dependencies/1
    ]).

the_application(Root) ->
    write(Root, [
        {"beamtalk.toml", manifest("shop", "description = \"Caf\\u00e9\"\n[application]\nsupervisor = \"Top\"\n")},
        {"src/util/HTTPPriceList.bt", "Object subclass: Prices\n"},
        {"src/folder.bt/notes.txt", ""},
        {"src/.#Top.bt", "an editor's lock"}
    ]),
    ?assert(reports(Root, error, ["there is no class 'Top'"])),
    write(Root, [{"src/zz.bt", "Supervisor subclass: Top\n  class children => #()\n"}]),
    ?assertEqual([], diagnostics(Root)),
    {ok, [{application, shop, Keys}]} = file:consult(filename:join(Root, "_build/dev/ebin/shop.app")),
    ?assertMatch(
        #{vsn := "1.2.3", description := "Café", modules := ['bt@shop', 'bt@shop@util@httpprice_list', 'bt@shop@zz']},
        maps:from_list(Keys)
    ).

only_what_is_affected_is_compiled(Root) ->
    Base = fun(More) -> {"src/Base.bt", ["Value subclass: Base\n", More]} end,
    write(Root, [
        {"beamtalk.toml", manifest("shop")},
        Base("  size => 1\n"),
        {"src/Child.bt", "Base subclass: Child\n  size => 2\n"},
        {"src/Other.bt", "Object subclass: Other\n"}
    ]),
    ?assertEqual(["Base", "Child", "Other"], compiled(Root)),
    ok = file:change_time(filename:join(Root, "src/Base.bt"), {{2037, 1, 1}, {0, 0, 0}}),
    ?assertEqual([], compiled(Root)),
    write(Root, [Base("\n  size => 3\n")]),
    ?assertEqual(["Base"], compiled(Root)),
    write(Root, [Base("  sealed size => 3\n")]),
    ?assert(reports(Root, error, ["src/Child.bt", "sealed"])),
    ?assert(reports(Root, error, ["src/Child.bt", "sealed"])),
    write(Root, [Base("  field: n = 0\n")]),
    ?assertEqual(["Base", "Child"], compiled(Root)),
    ok = file:delete(filename:join(Root, "src/Other.bt")),
    ?assertEqual([], compiled(Root)),
    ?assertEqual([], filelib:wildcard("_build/**/*other*", Root)).

damage_is_repaired(Root) ->
    write(Root, [{"beamtalk.toml", manifest("shop")}, {"src/A.bt", "Object subclass: A\n"}]),
    ["A"] = compiled(Root),
    [
        ?assertEqual(["A"], begin write(Root, [{File, "torn"}]), compiled(Root) end)
     || File <- ["_build/dev/ebin/bt@shop@a.beam", "_build/dev/beamtalk.cache"]
    ].

erlang_modules(Root) ->
    Exports = "-compile([export_all, nowarn_export_all]).\n",
    Tax = fun(Text) -> {"native/shop_tax.erl", ["-module(shop_tax).\n", Exports, Text]} end,
    write(Root, [{"beamtalk.toml", manifest("shop")}]),
    write(Root, [{"src/A.bt", "Object subclass: A\n  a => Erlang shop_tax on: 1\n"}]),
    ?assert(reports(Root, warning, ["src/A.bt", "shop_tax"])),
    write(Root, [Tax("on(X) -> X +.\n")]),
    ?assert(reports(Root, error, ["native/shop_tax.erl:3:"])),
    write(Root, [Tax("on(X) -> X.\n")]),
    ?assertEqual([], diagnostics(Root)),
    write(Root, [Tax("on(X, _) -> X.\n")]),
    ?assert(reports(Root, warning, ["src/A.bt", "on/2"])),
    write(Root, [Tax("on(Unused) -> 1.\n")]),
    [?assert(reports(Root, warning, ["Unused"])) || _Build <- [first, unchanged]].

diagnostic_levels(Root) ->
    write(Root, [{"beamtalk.toml", manifest("shop")}, {"src/A.bt", "Object subclass: A\n  a => Dictionery new\n"}]),
    ?assert(reports(Root, warning, ["Dictionary"])),
    Severities = fun(Level) ->
        write(Root, [{"beamtalk.toml", manifest("shop", ["[diagnostics]\nunresolved-class = \"", Level, "\"\n"])}]),
        [Severity || #{severity := Severity} <- diagnostics(Root)]
    end,
    Levels = ["off", "lint", "hint", "warn", "error"],
    ?assertEqual([[], [lint], [hint], [warning], [error]], lists:map(Severities, Levels)),
    write(Root, [{"src/A.bt", "Object subclass: A\n  a => undefined\n"}]),
    ?assertEqual([error], Severities("off")).

names_across_packages(Folder) ->
    Parser = fun(Name) ->
        [
            {Name ++ "/beamtalk.toml", manifest(Name)},
            {Name ++ "/src/Parser.bt", ["Value subclass: Parser\n  class who => #", Name, "\n  own => Parser who\n"]}
        ]
    end,
    Root = filename:join(Folder, "shop"),
    write(Folder, Parser("json") ++ Parser("xml")),
    write(Folder, [
        {"json/src/Hidden.bt", "internal Object subclass: Hidden\n"},
        {"shop/beamtalk.toml", manifest("shop", "[dependencies]\njson.path = \"../json\"\nxml.path = \"../xml\"\n")},
        {"shop/src/Main.bt",
            "json@Parser subclass: Main\n"
            "  class run =>\n"
            "    Console print: #(self who, xml@Parser new own, xml@Parser new extra, stdlib@Integer name)\n"},
        {"shop/src/extra.bt", "xml@Parser >> extra => 5\n"}
    ]),
    says(["run", "Main", "run"], Root, #{out => "#(json, xml, 5, Integer)"}),
    [
        ?assert(begin write(Root, [{"src/Bad.bt", Text}]), reports(Root, error, ["src/Bad.bt", Part]) end)
     || {Text, Part} <- [
            {"Object subclass: Bad\n  a => Parser who\n", "ambiguous"},
            {"Object subclass: Bad\n  a => Hidden name\n", "internal"},
            {"Object subclass: Bad\n  a => yaml@Parser\n", "Unknown package 'yaml'"}
        ]
    ].

indirect_dependencies(Folder) ->
    Near = "[dependencies]\nnear.path = \"../near\"\n",
    Shop = fun(More) -> {"shop/beamtalk.toml", manifest("shop", [More, Near])} end,
    write(Folder, [
        {"far/beamtalk.toml", manifest("far")},
        {"far/src/Far.bt", "Object subclass: Far\n  a => Nowhere new\n"},
        {"near/beamtalk.toml", manifest("near", "[dependencies]\nfar.path = \"../far\"\n")},
        {"shop/src/A.bt", "Object subclass: A\n  a => Far name\n"},
        Shop("")
    ]),
    Root = filename:join(Folder, "shop"),
    ?assert(reports(Root, warning, ["indirect"])),
    write(Folder, [Shop("strict-deps = true\n")]),
    ?assert(reports(Root, error, ["indirect"])).

git_dependencies(Folder) ->
    Source = filename:join(Folder, "the money; repo"),
    Git = fun(Arguments) ->
        Command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "-c", "commit.gpgsign=false"],
        {0, Out, _} = beamtalk_test_command:program(Command ++ Arguments, Source, #{}),
        string:trim(Out)
    end,
    Commit = fun(Rate) ->
        write(Source, [{"src/Rate.bt", ["Object subclass: Rate\n  class now => ", Rate, "\n"]}]),
        Git(["add", "."]),
        Git(["commit", "-m", Rate]),
        Git(["rev-parse", "HEAD"])
    end,
    write(Source, [{"beamtalk.toml", manifest("money")}]),
    Git(["init", "--initial-branch=main"]),
    First = Commit("1"),
    Git(["tag", "v1"]),
    Root = filename:join(Folder, "shop"),
    Use = fun(Reference) ->
        Line = ["[dependencies]\nmoney = { git = \"", Source, "\", ", Reference, " }\n"],
        write(Root, [{"beamtalk.toml", manifest("shop", Line)}])
    end,
    IsAt = fun(Rate, Sha) ->
        diagnostics(Root) =:= [] andalso contains(read(Root, "beamtalk.lock"), [Sha]) andalso
            contains(read(Root, "_build/deps/money/src/Rate.bt"), ["=> " ++ Rate])
    end,
    Use("branch = \"main\""),
    ?assert(IsAt("1", First)),
    Second = Commit("2"),
    ok = file:del_dir_r(filename:join(Root, "_build")),
    says(["eval", "Rate now"], Root, #{out => "1\n", err_has => ["Fetching money"]}),
    ok = file:delete(filename:join(Root, "beamtalk.lock")),
    ?assert(IsAt("2", Second)),
    Use("tag = \"v1\""),
    ?assert(IsAt("1", First)),
    Use("tag = \"v9\""),
    ?assert(reports(Root, error, ["no tag 'v9'"])),
    Use(["rev = \"", binary:part(Second, 0, 10), "\""]),
    ?assert(IsAt("2", Second)),
    ok = file:del_dir_r(Source),
    ?assert(IsAt("2", Second)).

%% A build puts its folders on the code path, and these are about to go.
build(Root) ->
    Path = code:get_path(),
    try beamtalk_project:build(Root, #{}) after [code:del_path(Added) || Added <- code:get_path() -- Path] end.

compiled(Root) ->
    {ok, #{units := Units, diagnostics := []}} = build(Root),
    [binary_to_list(filename:basename(File, ".bt")) || #{compiled := Files} <- Units, File <- Files].

diagnostics(Root) ->
    case build(Root) of
        {ok, #{diagnostics := Diagnostics}} -> Diagnostics;
        {error, Diagnostics} -> Diagnostics
    end.

%% Whether a build has this one diagnostic and no other.
reports(Root, Severity, Parts) ->
    Diagnostics = diagnostics(Root),
    [io:format("~ts~n", [rendered(Each)]) || Each <- Diagnostics],
    [{Severity, true}] =:= [{Own, contains(rendered(Each), Parts)} || #{severity := Own} = Each <- Diagnostics].

rendered(Diagnostic) -> beamtalk_diagnostic:render(Diagnostic, full).

read(Root, File) -> beamtalk_build_files:read(filename:join(Root, File)).
