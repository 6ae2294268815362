%% @doc Gives each "run test" lens the command that its kind of project needs. The editor runs it.
-module(beamtalk_lsp_test_lens).

-export([complete/2]).

%% @doc The argument of such a lens becomes `{command, cwd, env}'.
-spec complete([map()] | nil, Path :: binary()) -> [map()] | nil.
complete(nil, _Path) ->
    nil;
complete(Lenses, Path) ->
    IsTest = fun(#{<<"command">> := #{<<"command">> := Name}}) -> Name =:= <<"beamtalk.runTest">> end,
    {Tests, Others} = lists:partition(IsTest, Lenses),
    Others ++ [
        Lens#{<<"command">> := Command#{<<"arguments">> := [run(Tree, Path, Test)]}}
     || Tests =/= [], beamtalk_file_uri:is_file(Path),
        Tree <- [beamtalk_source_tree:find(Path)],
        #{<<"command">> := #{<<"arguments">> := [Test]} = Command} = Lens <- Tests
    ].

run({rebar3, Root}, _Path, #{<<"package">> := <<Name/binary>>, <<"class">> := Class, <<"selector">> := Selector}) ->
    #{
        command => [<<"rebar3">>, <<"eunit">>, <<"--module">>, <<Name/binary, "_bt_tests">>],
        cwd => beamtalk_build_files:text(Root),
        env => #{<<"BEAMTALK_ONLY">> => iolist_to_binary([Class | [[$\s, Selector] || Selector =/= nil]])}
    };
run(Tree, Path, #{<<"selector">> := Selector}) ->
    {ok, [[Home]]} = init:get_argument(beamtalk_root),
    Program = beamtalk_build_files:text(filename:join(Home, "bin/beamtalk")),
    #{
        command => [Program, <<"test">>, Path | [Word || Selector =/= nil, Word <- [<<"--only">>, Selector]]],
        cwd => case Tree of {_Sort, Root} -> beamtalk_build_files:text(Root); none -> filename:dirname(Path) end
    }.
