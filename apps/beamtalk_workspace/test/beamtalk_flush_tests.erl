%% @doc What a flush writes, and what it refuses to.
-module(beamtalk_flush_tests).

-include_lib("eunit/include/eunit.hrl").
-include_lib("kernel/include/file.hrl").

-import(beamtalk_test_workspace, [eval/1, error_kind/1, warnings/1, path/1, read/1, write/2]).

-define(GAUGE, "src/Gauge.bt").

gauge() ->
    <<
        "// Licence\n"
        "Actor subclass: Gauge\n"
        "  state: level = 0\n"
        "\n"
        "  // About rise\n"
        "  /// Goes up.\n"
        "  rise =>\n"
        "    self.level := self.level + 1\n"
        "\n"
        "  level => self.level  // as it is\n"
        "\n"
        "  class unit => #bar\n"
    >>.

dial() -> <<"Value subclass: Dial\n  field: at = 0\n  next => self.at + 1\n">>.

with_gauge(Test) -> with_gauge(gauge(), Test).

with_gauge(Text, Test) -> beamtalk_test_workspace:in_package([{?GAUGE, Text}, {"src/Dial.bt", dial()}], Test).

replaced(Text, Old, New) -> binary:replace(Text, list_to_binary(Old), list_to_binary(New), [global]).

flush() -> eval("Workspace flush").

changed_method_takes_the_old_ones_lines_test_() ->
    with_gauge(fun() ->
        eval("Gauge >> rise => self.level := 9"),
        ?assertMatch(#{flushed := 1, conflicts := [], files := [_]}, flush()),
        Old = "/// Goes up.\n  rise =>\n    self.level := self.level + 1",
        ?assertEqual(replaced(gauge(), Old, "rise => self.level := 9"), read(?GAUGE)),
        ?assertEqual([0, 1], eval("#(Workspace changes size, Workspace changes allEntries size)"))
    end).

class_side_stays_on_the_class_side_test_() ->
    with_gauge(fun() ->
        eval("Gauge class >> unit => #psi"),
        eval("Gauge class compile: #range source: \"range => 10\""),
        flush(),
        ?assertEqual(<<(replaced(gauge(), "#bar", "#psi"))/binary, "\n  class range => 10\n">>, read(?GAUGE)),
        ?assertEqual([psi, 10, false], eval("Gauge reload. #(Gauge unit, Gauge range, Gauge includesSelector: #range)"))
    end).

removed_method_is_cut_out_test_() ->
    with_gauge(fun() ->
        eval("Gauge removeSelector: #rise"),
        flush(),
        Lines = "  /// Goes up.\n  rise =>\n    self.level := self.level + 1\n",
        ?assertEqual(replaced(gauge(), Lines, ""), read(?GAUGE))
    end).

file_keeps_its_form_test_() ->
    Forms = [
        {"CRLF", fun(Text) -> replaced(Text, "\n", "\r\n") end},
        {"BOM", fun(Text) -> <<16#FEFF/utf8, Text/binary>> end},
        {"tabs", fun(Text) -> replaced(replaced(Text, "\n    ", "\n\t\t"), "\n  ", "\n\t") end},
        {"no last newline", fun(Text) -> string:trim(Text, trailing) end}
    ],
    Added = "\n  /// Goes down.\n  fall =>\n    old := self.level\n    self.level := old - 1\n",
    Expected = <<(replaced(gauge(), "level => self.level", "level => 0"))/binary, (list_to_binary(Added))/binary>>,
    [
        {Name,
            with_gauge(Form(gauge()), fun() ->
                eval("Gauge >> level => 0"),
                eval("/// Goes down.\nGauge >> fall =>\n  old := self.level\n  self.level := old - 1"),
                ?assertMatch(#{flushed := 2}, flush()),
                ?assertEqual(Form(Expected), read(?GAUGE))
            end)}
     || {Name, Form} <- Forms
    ].

string_over_several_lines_keeps_its_value_test_() ->
    with_gauge(fun() ->
        eval("Gauge class >> unit =>\n  \"a\n b\nc\""),
        flush(),
        ?assertEqual(<<"a\n b\nc">>, eval("Gauge reload. Gauge unit"))
    end).

every_form_of_header_is_written_test_() ->
    with_gauge(fun() ->
        Patches = [
            "Gauge >> half :: -> Integer => 1",
            "Gauge >> + n => 2",
            "Gauge >> sealed a: x b: y =>\n#(x,\ny)",
            "Gauge class >> sealed c => 3"
        ],
        lists:foreach(fun beamtalk_test_workspace:eval/1, Patches),
        ?assertMatch(#{flushed := 4}, flush()),
        ?assertEqual([1, 2, [4, 5], 3], eval("g := Gauge reload spawn. #(g half, g + 0, g a: 4 b: 5, Gauge c)"))
    end).

permissions_and_links_stay_test_() ->
    with_gauge(fun() ->
        ok = file:rename(path(?GAUGE), path("kept.txt")),
        ok = file:make_symlink("../kept.txt", path(?GAUGE)),
        ok = file:change_mode(path("kept.txt"), 8#640),
        eval("Gauge >> level => 0"),
        flush(),
        ?assertEqual({ok, "../kept.txt"}, file:read_link(path(?GAUGE))),
        {ok, #file_info{mode = Mode}} = file:read_file_info(path(?GAUGE)),
        ?assertEqual(8#640, Mode band 8#777),
        ?assertEqual(replaced(gauge(), "level => self.level", "level => 0"), read("kept.txt"))
    end).

reader_of_the_old_file_sees_it_whole_test_() ->
    with_gauge(fun() ->
        {ok, Open} = file:open(path(?GAUGE), [read, binary]),
        eval("Gauge >> level => 0"),
        flush(),
        ?assertEqual({ok, gauge()}, file:read(Open, 10000)),
        ok = file:close(Open),
        ?assertEqual(["Dial.bt", "Gauge.bt"], lists:sort(element(2, file:list_dir(path("src")))))
    end).

edit_elsewhere_in_the_file_is_kept_test_() ->
    with_gauge(fun() ->
        eval("Gauge >> level => 0"),
        Edited = replaced(gauge(), "  state: level = 0\n", "  state: level = 0\n  extra => 1\n"),
        write(?GAUGE, Edited),
        ?assertMatch(#{flushed := 1}, flush()),
        ?assertEqual(replaced(Edited, "level => self.level", "level => 0"), read(?GAUGE))
    end).

edit_to_the_method_stops_every_file_test_() ->
    with_gauge(fun() ->
        eval("Dial >> next => 2"),
        eval("Gauge >> level => 0"),
        Edited = replaced(gauge(), "level => self.level", "level => self.level * 2"),
        write(?GAUGE, Edited),
        ?assertMatch(#{flushed := 0, files := [], conflicts := [#{reason := <<"external_edit">>}]}, flush()),
        ?assertEqual({Edited, dial(), 2}, {read(?GAUGE), read("src/Dial.bt"), eval("Workspace changes size")}),
        ?assertMatch(#{flushed := 1}, eval("Workspace flush: Dial")),
        eval("Gauge >> level => 0"),
        ?assertMatch(#{flushed := 1}, flush())
    end).

missing_or_shortened_file_is_a_conflict_test_() ->
    with_gauge(fun() ->
        eval("Gauge class >> unit => #psi"),
        write(?GAUGE, "Actor subclass: Gauge\n"),
        ?assertMatch(#{conflicts := [#{reason := <<"span_out_of_range">>}]}, flush()),
        ok = file:delete(path(?GAUGE)),
        ?assertMatch(#{conflicts := [#{reason := <<"source_file_unreadable">>}]}, flush())
    end).

only_the_latest_durable_version_is_written_test_() ->
    with_gauge(fun() ->
        eval("Gauge >> level => 1"),
        eval("Gauge >> level => 2"),
        eval("Gauge tryCompile: #level source: \"3\""),
        ?assertMatch(#{flushed := 1}, flush()),
        ?assertEqual(replaced(gauge(), "level => self.level", "level => 2"), read(?GAUGE))
    end).

autoflush_writes_at_once_and_keeps_a_change_in_conflict_test_() ->
    with_gauge(fun() ->
        ?assertEqual(true, eval("Workspace autoflush: true")),
        eval("Gauge >> level => 0"),
        ?assertEqual(replaced(gauge(), "level => self.level", "level => 0"), read(?GAUGE)),
        write(?GAUGE, "Actor subclass: ("),
        ?assertMatch([<<"Gauge>>level was not flushed", _/binary>>], warnings("Gauge >> level => 7")),
        ?assertEqual([7, 1], eval("#(Gauge spawn level, Workspace changes size)"))
    end).

new_class_is_written_with_its_patches_test_() ->
    with_gauge(fun() ->
        Source = "Object subclass: BigHand\n  class a => 1\n",
        Add = fun(File) -> ["Workspace newClass: \"", Source, "\" at: \"", File, "\""] end,
        ?assertEqual(target_exists, error_kind(Add(path(?GAUGE)))),
        ?assertEqual(target_outside_project, error_kind(Add(path("../BigHand.bt")))),
        ?assertEqual(class_name_mismatch, error_kind(Add(path("src/Hand.bt")))),
        eval(Add(path("src/new/big_hand.bt"))),
        ?assertEqual(class_already_loaded, error_kind(Add(path("src/BigHand.bt")))),
        eval("BigHand class >> a => 2"),
        ?assertMatch(#{flushed := 2, newClasses := 1}, flush()),
        ?assertEqual(<<"Object subclass: BigHand\n  class a => 2\n">>, read("src/new/big_hand.bt"))
    end).

file_of_a_removed_class_goes_only_when_confirmed_test_() ->
    with_gauge(fun() ->
        eval("Gauge removeFromSystem"),
        ?assertMatch(#{flushed := 0, skipped := [#{class := <<"Gauge">>, reason := <<"destructive">>}]}, flush()),
        ?assertEqual(gauge(), read(?GAUGE)),
        ?assertMatch(#{removedClasses := 1}, eval("Workspace flushIncludingDestructive")),
        ?assertNot(filelib:is_file(path(?GAUGE)))
    end).

class_that_was_loaded_again_keeps_its_file_test_() ->
    with_gauge(fun() ->
        eval("Gauge removeFromSystem"),
        {ok, _} = beamtalk:load(path(?GAUGE)),
        ?assertMatch(#{flushed := 0}, eval("Workspace flushIncludingDestructive")),
        ?assertEqual(gauge(), read(?GAUGE))
    end).

filters_choose_entries_test_() ->
    with_gauge(fun() ->
        [eval(Patch) || Patch <- ["Gauge >> a => 1", "Gauge class >> b => 1", "Dial >> c => 1"]],
        eval("Gauge removeSelector: #rise"),
        ?assertEqual(type_error, error_kind("Workspace flush: 3")),
        ?assertEqual(type_error, error_kind("Workspace changes flushKinds: #(#nonsense)")),
        ?assertMatch(#{flushed := 0}, eval("Workspace changes flushKinds: #(#class, #agent)")),
        Flushes = [
            "Workspace flush: #a", "Workspace flush: #'remove-method'",
            "Workspace changes flushKinds: #(#class, #human)",
            ["Workspace flush: #{#file => \"", path("src/Dial.bt"), "\"}"]
        ],
        ?assertEqual([1, 1, 1, 1], [map_get(flushed, eval(Flush)) || Flush <- Flushes])
    end).

edit_that_came_before_the_patch_is_a_conflict_until_it_has_been_reported_test_() ->
    with_gauge(fun() ->
        Edited = replaced(gauge(), "#bar", "#theirs"),
        write(?GAUGE, Edited),
        [eval(["Gauge class >> unit => #", Unit]) || Unit <- ["psi", "torr"]],
        ?assertMatch({#{conflicts := [#{reason := <<"external_edit">>}]}, Edited}, {flush(), read(?GAUGE)}),
        eval("Gauge class >> unit => #mine"),
        ?assertMatch(#{flushed := 1}, flush()),
        ?assertNotEqual(nomatch, string:find(beamtalk_test_workspace:shown(":history Gauge class >> unit"), "#theirs"))
    end).

file_that_was_edited_before_its_class_was_removed_is_kept_test_() ->
    with_gauge(fun() ->
        write(?GAUGE, replaced(gauge(), "#bar", "#theirs")),
        ?assertMatch(#{conflicts := [_]}, eval("Gauge removeFromSystem. Workspace flushIncludingDestructive")),
        ?assert(filelib:is_file(path(?GAUGE)))
    end).

change_that_would_break_the_build_is_a_conflict_test_() ->
    with_gauge(fun() ->
        eval("Dial >> twice => self.at * 2"),
        Renamed = replaced(dial(), "at", "to"),
        write("src/Dial.bt", Renamed),
        ?assertMatch(#{conflicts := [#{detail := <<"Dial>>twice uses at, which", _/binary>>}]}, flush()),
        write(?GAUGE, "Actor subclass: Gauge\n  classState: made = 0\n"),
        eval("Gauge reload class compile: #made source: \"self.made\""),
        write(?GAUGE, "Actor subclass: Gauge\n  classState: built = 0\n"),
        ?assertMatch(#{conflicts := [#{detail := <<"With the changes", _/binary>>}]}, eval("Workspace flush: Gauge")),
        ?assertEqual(Renamed, read("src/Dial.bt"))
    end).

class_is_moved_whole_or_not_at_all_test_() ->
    with_gauge(fun() ->
        eval("Dial removeFromSystem"),
        eval(["Workspace newClass: \"Object subclass: Dial\" at: \"", path("src/a/Dial.bt"), "\""]),
        ?assertMatch([<<"Dial was not flushed", _/binary>>], warnings("Workspace flush")),
        Files = fun() -> [filelib:is_file(path(File)) || File <- ["src/Dial.bt", "src/a/Dial.bt"]] end,
        ?assertEqual({[true, false], 2}, {Files(), eval("Workspace changes size")}),
        eval("Workspace flushIncludingDestructive"),
        ?assertEqual({[false, true], 0}, {Files(), eval("Workspace changes size")})
    end).

hard_links_stay_one_file_test_() ->
    with_gauge(fun() ->
        ok = file:make_link(path(?GAUGE), path("kept.txt")),
        eval("Gauge >> level => 0"),
        flush(),
        ?assertEqual(replaced(gauge(), "level => self.level", "level => 0"), read("kept.txt"))
    end).
