%% @doc The `beamtalk.toml' and `beamtalk.lock' that a release accepted and wrote are read whole.
-module(beamtalk_stored_package_tests).

-include_lib("eunit/include/eunit.hrl").

-define(ROOT, filename:absname("apps/beamtalk_build/test/fixtures/package-0.5.0")).
-define(MONEY, {<<"money">>, {git, <<"../money">>, {tag, <<"v1">>}}}).
-define(POST, {<<"post">>, {git, <<"../post">>, {rev, <<"366545452c7ae3ce17d555ee51a474c9ad1832a8">>}}}).
-define(TAX, {<<"tax">>, {git, <<"../tax">>, {branch, <<"main">>}}}).

manifest_test() ->
    #{dependencies := Dependencies, levels := Levels} = Manifest = beamtalk_package_manifest:read(?ROOT, ?ROOT),
    ?assertMatch(
        #{
            name := <<"shop">>,
            version := <<"0.1.0">>,
            description := <<"A café"/utf8>>,
            licenses := [<<"MIT">>],
            strict := true,
            supervisor := <<"ShopAppSup">>,
            warnings := []
        },
        Manifest
    ),
    [{<<"local">>, {path, Local}} | Fetched] = lists:sort(Dependencies),
    ?assertEqual("local", filename:basename(Local)),
    ?assertEqual([?MONEY, ?POST, ?TAX], Fetched),
    ?assertEqual(#{<<"unresolved_class">> => error}, Levels).

lock_test() ->
    ?assertEqual(
        #{
            ?MONEY => <<"10cf4f57fc933495c493000a379a157ed42d4d05">>,
            ?POST => <<"366545452c7ae3ce17d555ee51a474c9ad1832a8">>,
            ?TAX => <<"3aae008bae0db5bd1550c01e57f44337c912a247">>
        },
        beamtalk_lock:read(?ROOT)
    ).
