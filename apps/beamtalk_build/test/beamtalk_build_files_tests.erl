%% @doc Finding the files under a folder.
-module(beamtalk_build_files_tests).

-include_lib("eunit/include/eunit.hrl").

patterns_test() ->
    Files = ["a.bt", "a.btscript", "x/b.bt", "x/y.bt/c.bt", ".hidden/d.bt", "x/.#e.bt", "x/bt@f.beam", "[g]/h.bt"],
    beamtalk_test_package:with_files([{File, ""} || File <- Files], fun(Root) ->
        ?assertEqual(["[g]/h.bt", "a.bt", "x/b.bt", "x/y.bt/c.bt"], found(Root, ".", "**/*.bt")),
        ?assertEqual(["a.bt"], found(Root, ".", "*.bt")),
        ?assertEqual(["x/bt@f.beam"], found(Root, "x", "bt@*.beam")),
        ?assertEqual(["x/b.bt"], found(Root, ".", "**/b.bt")),
        ?assertEqual([], found(Root, "missing", "**/*.bt"))
    end).

links_test() ->
    Files = ["src/z/a.bt", "test/b.bt", "shared/c.bt"],
    Links = [
        {"src/loop", "."}, {"src/up", ".."}, {"src/again", "z"}, {"src/shared", "../shared"}, {"shared/back", "../src"}
    ],
    beamtalk_test_package:with_files([{File, ""} || File <- Files], fun(Root) ->
        [ok = file:make_symlink(Target, filename:join(Root, Link)) || {Link, Target} <- Links],
        ?assertEqual(["src/shared/c.bt", "src/z/a.bt"], found(Root, "src", "**/*.bt"))
    end).

found(Root, Folder, Pattern) ->
    Paths = beamtalk_build_files:find(beamtalk_build_files:absolute(filename:join(Root, Folder)), Pattern),
    [beamtalk_build_files:relative(Path, Root) || Path <- Paths].
