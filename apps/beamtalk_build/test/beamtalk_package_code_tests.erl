%% @doc A package among the other code of its VM.
-module(beamtalk_package_code_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/1, manifest/2, says/3]).
-import(beamtalk_test_command, [write/2]).

-define(USES_MONEY, "[dependencies]\nmoney = { path = \"../money\" }\n").

code_test_() -> beamtalk_test_package:tests([fun each_package_has_its_priv/1, fun a_module_name_is_not_taken_twice/1]).

each_package_has_its_priv(Folder) ->
    write(Folder, [
        {"money/beamtalk.toml", manifest("money")},
        {"money/priv/name", "euro"},
        {"shop/beamtalk.toml", manifest("shop", ?USES_MONEY)},
        {"shop/priv/name", "corner"}
    ]),
    Read = "#(#shop, #money) collect: [:each | (File readAll: (Erlang code priv_dir: each) ++ \"/name\") unwrap]",
    says(["eval", Read], filename:join(Folder, "shop"), #{out => "#(corner, euro)\n"}).

a_module_name_is_not_taken_twice(Folder) ->
    Module = fun(Package, Name) -> {[Package, "/native/", Name, ".erl"], ["-module(", Name, ").\n% ", Package]} end,
    Taken = ["queue", "init", "beamtalk_json", "rates"],
    write(Folder, [
        {"money/beamtalk.toml", manifest("money")},
        {"shop/beamtalk.toml", manifest("shop", ?USES_MONEY)},
        Module("money", "rates"),
        Module("shop", "prices")
        | [Module("shop", Name) || Name <- Taken]
    ]),
    Refusals = [["There is already a module ", Name] || Name <- Taken],
    [
        says([Command], filename:join(Folder, "shop"), #{status => 1, err_has => ["4 errors" | Refusals]})
     || Command <- ["build", "build", "check"]
    ].
