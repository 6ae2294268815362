%% @doc The type checker from the command line. The crate's own tests have its rules.
-module(beamtalk_types_tests).

-include_lib("eunit/include/eunit.hrl").

-import(beamtalk_test_package, [manifest/1, manifest/2, says/3, says/4]).
-import(beamtalk_test_command, [write/2]).

-define(CASES, "apps/beamtalk_build/test/types").
-define(TILL, {"src/Till.bt", "Actor subclass: Till\n  takings => 5\n"}).
-define(AUDIT, {"src/Audit.bt", "Value subclass: Audit\n  gap: till :: Till => till takings - 1\n  shown: till :: Till => till takings printString\n"}).
-define(CHANGED_TILL, {"src/Till.bt", "Actor subclass: Till\n  takings => \"none\"\n"}).

the_cases_draw_what_they_say_test_() ->
    {timeout, 120, fun() ->
        Marked = [
            {list_to_binary(File), Number, Code}
         || File <- filelib:wildcard("src/**/*.bt", ?CASES),
            {Number, Line} <- lists:enumerate(
                binary:split(beamtalk_build_files:read(filename:join(?CASES, File)), <<"\n">>, [global])
            ),
            [_, Codes] <- [binary:split(Line, <<"// finds: ">>)],
            Code <- binary:split(Codes, <<", ">>, [global])
        ],
        ?assert(length(Marked) >= 165),
        ?assertEqual(lists:sort(Marked), lists:sort(findings(?CASES, #{})))
    end}.

our_own_packages_draw_no_warning_test_() ->
    Roots = [
        filename:dirname(Path)
     || Path <- filelib:wildcard("{bench,examples}/*/beamtalk.toml") ++ filelib:wildcard("test/*/*/beamtalk.toml")
    ],
    [
        {Root, {timeout, 120, fun() ->
            Tests = beamtalk_build_files:sources(filename:absname(Root), ["test"]),
            ?assertEqual(
                [], [Each || {_, _, Code} = Each <- findings(Root, #{extra => Tests}), Code =/= <<"maybe-nil">>]
            )
        end}}
     || Root <- Roots
    ].

findings(Given, Options) ->
    Root = filename:absname(Given),
    Check =
        fun(Out) ->
            beamtalk_package_code:borrow_path(
                Root,
                fun() -> beamtalk_project:build(Root, Options#{mode => check, out => Out, native_tests => true}) end
            )
        end,
    {ok, #{diagnostics := Diagnostics}} = beamtalk_build_files:with_temporary(Check),
    [{File, Line, Code} || #{file := File, line := Line, code := <<_/binary>> = Code} <- Diagnostics].

commands_test_() ->
    beamtalk_test_package:tests([
        fun a_build_finds_what_a_change_does_to_other_files/1,
        fun the_manifest_gives_a_code_or_a_category_its_level/1,
        fun a_dependency_lends_its_types_and_keeps_its_findings/1,
        fun a_changed_spec_is_read_again/1,
        fun the_prompt_checks_the_senders_of_a_patch/1,
        fun coverage_counts_what_is_not_dynamic/1
    ]).

a_build_finds_what_a_change_does_to_other_files(Root) ->
    write(Root, [{"beamtalk.toml", manifest("shop")}, ?TILL, ?AUDIT]),
    says(["build"], Root, #{lacks => ["warning"]}),
    write(Root, [?CHANGED_TILL]),
    Finding = ["warning[unknown-selector]: String does not understand '-'", "src/Audit.bt:2", "src/Till.bt:2"],
    says(["build"], Root, #{err_has => Finding}),
    says(["build", "--warnings-as-errors"], Root, #{status => 1, err_has => Finding}).

the_manifest_gives_a_code_or_a_category_its_level(Root) ->
    Near = {"src/Near.bt", "Value subclass: Near\n  of: thing => thing printStrng\n"},
    write(
        Root,
        [
            {"beamtalk.toml", manifest("shop", "[diagnostics]\ndnu = \"error\"\nnear-miss = \"off\"\n")},
            ?CHANGED_TILL,
            ?AUDIT,
            Near
        ]
    ),
    says(["build"], Root, #{status => 1, err_has => ["error[unknown-selector]"], lacks => ["near-miss"]}).

a_dependency_lends_its_types_and_keeps_its_findings(Root) ->
    write(Root, [
        {"tills/beamtalk.toml", manifest("tills")},
        {"tills/src/Till.bt", "Actor subclass: Till\n  takings => \"none\"\n  broken => 1 fly\n"},
        {"beamtalk.toml", manifest("shop", "[dependencies]\ntills = { path = \"tills\" }\n")},
        ?AUDIT
    ]),
    says(["check"], Root, #{err_has => ["String does not understand '-'"], lacks => ["'fly'"]}).

a_changed_spec_is_read_again(Root) ->
    Native =
        fun(Type, Value) ->
            {
                "native/scale.erl",
                ["-module(scale).\n-export([read/0]).\n-spec read() -> ", Type, ".\nread() -> ", Value, ".\n"]
            }
        end,
    write(
        Root,
        [
            {"beamtalk.toml", manifest("shop")},
            Native("integer()", "1"),
            {"src/A.bt", "Value subclass: A\n  a => Erlang scale read isEven\n"}
        ]
    ),
    says(["build"], Root, #{lacks => ["warning"]}),
    write(Root, [Native("float()", "1.0")]),
    says(["build"], Root, #{err_has => ["Float does not understand 'isEven'"]}).

the_prompt_checks_the_senders_of_a_patch(Root) ->
    write(Root, [{"beamtalk.toml", manifest("shop")}, ?TILL, ?AUDIT]),
    Input = [
        "(Till precheckCompile: #takings source: \"#none\") at: #stale\n",
        "Till >> takings => 6\n",
        "Till >> takings => \"none\"\n",
        "Till >> takings => \"still none\"\n",
        "[Till spawn takings isEven] arity\n",
        "Till >> takings => 7\n",
        ":recheck image\n"
    ],
    {_, _, Err} =
        says(["repl"], Root, #{input => Input}, #{out_has => ["\n1\n", "3 methods checked, 0 with findings"]}),
    ?assertMatch(
        [
            <<"Till>>takings changed: 2 senders checked, 1 affected">>,
            <<"warning[unknown-selector]: String does not understand '-' (Audit>>gap:, src/Audit.bt:2)">>,
            <<"warning[unknown-selector]: String does not understand 'isEven'">>
        ],
        [
            Line
         || Line <- binary:split(Err, <<"\n">>, [global, trim_all]), binary:match(Line, <<"Compiling">>) =:= nomatch
        ]
    ).

coverage_counts_what_is_not_dynamic(Root) ->
    write(
        Root, [{"beamtalk.toml", manifest("shop")}, ?TILL, {"src/A.bt", "Value subclass: A\n  a: x => x size + 1\n"}]
    ),
    says(
        ["type-coverage", "--detail", "--at-least", "41"],
        Root,
        #{status => 1, out_has => ["40.0%", "src/A.bt:2:11: x (a parameter"]}
    ),
    {_, Json, _} = says(["type-coverage", "--json", "--class", "Till", "--at-least", "100"], Root, #{}),
    ?assertEqual(
        <<"{\"classes\":[{\"file\":\"src/Till.bt\",\"name\":\"Till\",\"percent\":100.0,\"total\":1,\"typed\":1}],\"percent\":100.0,\"total\":1,\"typed\":1}\n">>,
        Json
    ).
