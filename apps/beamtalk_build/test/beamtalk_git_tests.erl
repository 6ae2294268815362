%% @doc Git dependencies, whatever the user's settings and whatever has become of the repository.
-module(beamtalk_git_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/1, manifest/2, says/4]).
-import(beamtalk_test_command, [write/2]).

git_test_() ->
    beamtalk_test_package:tests([
        fun the_pin_outlasts_a_force_push/1,
        fun the_users_settings_change_nothing/1,
        fun a_reference_is_only_a_name/1
    ]).

the_pin_outlasts_a_force_push(Folder) ->
    Root = shop(Folder, "tag = \"v1\""),
    says(["build"], Root, #{}, #{}),
    write(Folder, [{"money/src/Rate.bt", rate("2")}]),
    git(Folder, ["commit", "--all", "--amend", "-m", "two"]),
    git(Folder, ["tag", "--force", "v1"]),
    ok = file:del_dir_r(filename:join(Root, "_build")),
    says(["eval", "Rate now"], Root, #{}, #{out => "1\n"}).

the_users_settings_change_nothing(Folder) ->
    Root = shop(Folder, "branch = \"main\""),
    Objects = filename:join(Folder, "objects"),
    ok = file:make_dir(Objects),
    Env = [
        {"GIT_CONFIG_COUNT", "1"},
        {"GIT_CONFIG_KEY_0", "clone.defaultRemoteName"},
        {"GIT_CONFIG_VALUE_0", "upstream"},
        {"GIT_DEFAULT_REF_FORMAT", "reftable"},
        {"GIT_TRACE", "1"},
        {"GIT_OBJECT_DIRECTORY", Objects}
    ],
    says(["build"], Root, #{env => Env}, #{err_has => ["Fetching"]}),
    ?assertEqual({ok, []}, file:list_dir(Objects)),
    says(["build"], Root, #{env => Env}, #{lacks => ["Fetching"]}).

a_reference_is_only_a_name(Folder) ->
    Root = shop(Folder, ""),
    [
        begin
            depend(Folder, Reference),
            {error, [#{message := Message}]} = beamtalk_project:build(Root, #{}),
            ?assertNotEqual({Reference, nomatch}, {Reference, string:find(Message, Part)})
        end
     || {Reference, Part} <- [
            {"branch = \"main~0\"", "no branch 'main~0'"},
            {"tag = \"v1^0\"", "no tag 'v1^0'"},
            {"rev = \"--all\"", "no rev '--all'"},
            {"tag = \"v1\\u0000x\"", "NUL"}
        ]
    ].

shop(Folder, Reference) ->
    write(Folder, [{"money/beamtalk.toml", manifest("money")}, {"money/src/Rate.bt", rate("1")}]),
    Steps = [["init", "--initial-branch=main"], ["add", "."], ["commit", "-m", "one"], ["tag", "v1"]],
    lists:foreach(fun(Step) -> git(Folder, Step) end, Steps),
    depend(Folder, Reference),
    filename:join(Folder, "shop").

%% With a URL, git clones only what it must.
depend(Folder, Reference) ->
    Line = ["[dependencies]\nmoney = { git = \"file://", Folder, "/money\", ", Reference, " }\n"],
    write(Folder, [{"shop/beamtalk.toml", manifest("shop", Line)}]).

rate(Rate) -> ["Object subclass: Rate\n  class now => ", Rate, "\n"].

git(Folder, Arguments) ->
    Git = ["git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "-c", "commit.gpgsign=false"],
    {0, _, _} = beamtalk_test_command:program(Git ++ Arguments, filename:join(Folder, "money"), #{}).
