%% @doc Neither the passes nor the form in which Core Erlang leaves the NIF may change what a program does.
-module(beamtalk_other_routes_tests).

-include_lib("eunit/include/eunit.hrl").

-define(TIME_LIMIT_S, 600).

the_language_scripts_pass_without_the_passes_test_() ->
    scripts_pass(without_passes, language_scripts() ++ ["test/conformance/threading/actor.btscript"]).

the_language_scripts_pass_through_printed_core_test_() -> scripts_pass(text, language_scripts()).

language_scripts() -> ["test/conformance/language.btscript" | filelib:wildcard("test/language/*.btscript")].

scripts_pass(Route, Scripts) ->
    Libraries = filelib:wildcard(filename:join(filename:dirname(code:lib_dir(beamtalk)), "beamtalk*/ebin")),
    Paths = [filename:dirname(code:which(?MODULE)) | Libraries],
    Erl = ["erl", "+fnu", "-noshell", "-pa" | Paths] ++ ["-s", "beamtalk_other_route", "main", "-extra"],
    {timeout, ?TIME_LIMIT_S, fun() ->
        {Status, Out, Err} = beamtalk_test_command:program(Erl ++ [atom_to_list(Route) | Scripts], ".", #{}),
        Status =:= 0 orelse io:put_chars(user, [Out, Err]),
        ?assertEqual(0, Status)
    end}.

printed_constants_read_back_the_same_test() ->
    Source = <<
        "#(#'naïve λ', #'it''s \\\\ a\tb', #at:put:, \"é😀\", \"\", -1, 123456789012345678901234567890,"
        " 1.0e100, 1.5e-7, -2.5, $λ, #{#'ключ' => #()}, x)"/utf8
    >>,
    {ok, _} = application:ensure_all_started(beamtalk),
    Options = #{module => beamtalk_printed_constants, input => repl, variables => [x]},
    Expected = answer(beamtalk_compiler:to_core(Source, Options)),
    Printed = answer(beamtalk_other_route:to_core(text, fun beamtalk_compiler:to_core/2, Source, Options)),
    ?assertMatch(['naïve λ' | _], Expected),
    ?assertEqual(Expected, Printed).

answer(Compiled) ->
    {ok, Module, Beam} = checked(Compiled),
    {module, Module} = code:load_binary(Module, "", Beam),
    element(1, Module:statements(#{x => 1})).

emitted_trees_pass_the_checks_of_otp_test_() ->
    {timeout, ?TIME_LIMIT_S, fun() ->
        {ok, _} = application:ensure_all_started(beamtalk),
        Options = #{world => beamtalk_live_world:current(), primitives => true},
        [assert_checked(File, Options#{package => <<"stdlib">>}) || File <- sources("stdlib")],
        [assert_checked(File, Options) || File <- sources("bench/programs/src") ++ sources("test/language")]
    end}.

sources(Folder) -> [_ | _] = filelib:wildcard(filename:join(Folder, "**/*.bt")).

assert_checked(File, Options) ->
    {ok, Source} = file:read_file(File),
    ?assertMatch({_, {ok, _, _}}, {File, checked(beamtalk_compiler:to_core(Source, Options))}).

checked({ok, {Tree, _Manifest}, _Warnings}) ->
    compile:noenv_forms(Tree, [from_core, binary, return_errors, clint0, clint, ssalint]).
