%% @doc The command `fmt'. Its layout rules are tested with the formatter's crate.
-module(beamtalk_fmt_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_command, [run/2, run/3, write/2]).
-import(beamtalk_test_package, [contains/2]).

-define(LOOSE, <<"A >> a=>  \"é\""/utf8>>).
-define(TIDY, <<"A >> a => \"é\"\n"/utf8>>).
-define(BROKEN, <<"A >> a =>  (1">>).

fmt_test_() ->
    beamtalk_test_package:tests(
        [fun checks_and_then_rewrites_a_folder/1, fun formats_stdin/1, fun refuses_a_missing_path/1]
    ).

checks_and_then_rewrites_a_folder(Root) ->
    Spared = ["_build/c.bt", ".hidden/d.bt", "e.btscript"],
    write(Root, [{"apps/x/src/a.bt", ?LOOSE}, {"b.bt", ?BROKEN} | [{File, ?LOOSE} || File <- Spared]]),
    ok = file:make_symlink(Root, filename:join(Root, "circle")),
    Read = fun(File) -> beamtalk_build_files:read(filename:join(Root, File)) end,
    {1, Diff, _} = run(["fmt", "--check"], Root),
    Header = "--- a/apps/x/src/a.bt\n+++ b/apps/x/src/a.bt\n@@ -1 +1 @@\n-",
    ?assertEqual(iolist_to_binary([Header, ?LOOSE, "\n\\ No newline at end of file\n+", ?TIDY]), Diff),
    ?assertEqual(?LOOSE, Read("apps/x/src/a.bt")),
    {1, <<>>, Errors} = run(["fmt", ".", "e.btscript"], Root),
    ?assert(contains(Errors, ["--> b.bt:1:12", "Formatted apps/x/src/a.bt"])),
    ?assertEqual([?TIDY, ?BROKEN, ?LOOSE, ?LOOSE, ?LOOSE], lists:map(Read, ["apps/x/src/a.bt", "b.bt" | Spared])),
    ?assertEqual({0, <<>>, <<>>}, run(["fmt-check", "apps"], Root)).

formats_stdin(Root) ->
    Windows = fun(Text) -> <<16#FEFF/utf8, (string:trim(Text))/binary, "\r\n">> end,
    ?assertEqual({0, Windows(?TIDY), <<>>}, run(["fmt", "-"], Root, #{input => Windows(?LOOSE)})),
    ?assertMatch(
        {1, <<>>, <<"error: The text is not UTF-8", _/binary>>}, run(["fmt", "-"], Root, #{input => <<"a ", 255>>})
    ).

refuses_a_missing_path(Root) ->
    write(Root, [{"a.bt", ?LOOSE}]),
    ?assertMatch({2, <<>>, _}, run(["fmt", "a.bt", "nowhere"], Root)),
    ?assertEqual({ok, ?LOOSE}, file:read_file(filename:join(Root, "a.bt"))).
