%% @doc Sources, scripts and manifests give one result however an editor saved them, and wherever.
-module(beamtalk_saved_forms_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/2, says/3]).
-import(beamtalk_test_command, [write/2]).

files() ->
    [
        {"beamtalk.toml", manifest("shop", "description = \"\"\"\n  Café\n\"\"\"\n[dependencies]\n")},
        {"src/Señal 日本.bt",
            "/// Déjà vu.\nObject subclass: Sign\n  class text =>\n    lines := \"é\nb\"\n    lines\n      ++ \"!\"\n"},
        {"test/Prüfung.bt",
            "TestCase subclass: SignTest\n"
            "  testText => self assert: Sign text byteSize equals: 5\n"
            "  testPackage => self assert: (Package named: \"shop\") source trimLeft byteSize equals: 6\n"
            "  testLine =>\n    self fail: \"here\"\n"},
        {"é.btscript", "// @load src/Señal 日本.bt\n\nSign text byteSize\n// => 5\n\n\"é\"\n// => é\n"}
    ].

forms() ->
    [
        {"CRLF", fun(Text) -> string:replace(Text, "\n", "\r\n", all) end},
        {"BOM", fun(Text) -> [16#FEFF, Text] end},
        {"tabs and no last newline", fun(Text) -> string:replace(string:trim(Text, trailing), "  ", "\t", all) end}
    ].

saved_forms_test_() ->
    [
        {Name, {timeout, 300, fun() ->
            Files = [{"ü b; 'c'/" ++ File, Save(Text)} || {File, Text} <- files()],
            beamtalk_test_package:with_files(Files, fun(Folder) ->
                Report = ["(test/Prüfung.bt:5)", "2 passed, 1 failed"],
                says(["test", "ü b; 'c'"], Folder, #{status => 1, out_has => Report, lacks => ["warning"]}),
                says(["test-script", "ü b; 'c'/é.btscript"], Folder, #{out_has => ["2 passed, 0 failed"]})
            end)
        end}}
     || {Name, Save} <- forms()
    ].

other_encodings_test_() ->
    beamtalk_test_package:tests([
        fun other_encodings_are_refused_as_such/1,
        fun carriage_returns_alone_hide_nothing/1,
        fun names_in_other_encodings_are_refused/1,
        fun pasted_spaces_and_habits_get_their_hints_together/1
    ]).

names_in_other_encodings_are_refused(Folder) ->
    Shell = fun(Script) ->
        Latin = "name=$(printf 'caf\\351'); trap 'rm -r \"$made\"' EXIT; ",
        beamtalk_test_command:program(["sh", "-c", Latin ++ Script, beamtalk_test_command:launcher()], Folder, #{})
    end,
    write(Folder, [{"beamtalk.toml", manifest("shop", "")}, {"src/A.bt", "Object subclass: A\n"}]),
    {1, <<"[{", _/binary>> = Json, _} = Shell("made=src/$name.bt; : >$made; \"$0\" check --json"),
    ?assert(beamtalk_test_package:contains(Json, [".bt is not UTF-8"])),
    ?assertMatch({0, <<"[]\n">>, _}, Shell("made=src/$name.txt; : >$made; \"$0\" check --json")),
    {1, <<>>, Refusal} = Shell("made=$name; mkdir $made; (cd $made; \"$0\" eval 1)"),
    ?assertMatch(<<"beamtalk: the name of this folder is not UTF-8", _/binary>>, Refusal).

pasted_spaces_and_habits_get_their_hints_together(Folder) ->
    write(Folder, [{"a.bt", "Object subclass: A\n  a => 7 // 2\n  b => 1\x{a0}+ 2\n"}]),
    says(["check", "a.bt"], Folder, #{status => 1, err_has => ["does not divide", "an ordinary space"]}).

carriage_returns_alone_hide_nothing(Folder) ->
    write(Folder, [{"a.bt", "// note\rObject subclass: A\r"}, {"a.btscript", "// note\r1\r// => 2\r"}]),
    says(["check", "a.bt"], Folder, #{status => 1, err_has => ["CR alone"]}),
    says(["test-script", "a.btscript"], Folder, #{status => 1, out_has => ["0 passed, 1 failed"]}).

other_encodings_are_refused_as_such(Folder) ->
    Encode = fun
        (latin1, Text) -> unicode:characters_to_binary(Text, unicode, latin1);
        (utf16, Text) -> unicode:characters_to_binary([16#FEFF, Text], unicode, {utf16, little})
    end,
    [
        begin
            write(Folder, [{File, Encode(Encoding, Text)}]),
            {1, Out, Err} = beamtalk_test_command:run(Arguments, Folder),
            ?assert(beamtalk_test_package:contains(<<Out/binary, Err/binary>>, ["UTF-8", filename:basename(File)]))
        end
     || Encoding <- [latin1, utf16],
        {File, Text, Arguments} <- [
            {"a.bt", "Object subclass: A // é\n", ["check", "a.bt"]},
            {"a.btscript", "\"é\"\n// => é\n", ["test-script", "a.btscript"]},
            {"p/beamtalk.toml", manifest("shop", "# é\n"), ["build", "p"]}
        ]
    ].
