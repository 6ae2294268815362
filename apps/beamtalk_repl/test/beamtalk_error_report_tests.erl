%% @doc What `beamtalk:format_error/1', and so the prompt, says about an uncaught error.
-module(beamtalk_error_report_tests).

-include_lib("eunit/include/eunit.hrl").

-define(SHARE,
    "Value subclass: ReportShare\n"
    "  field: parts = 0\n"
    "  of: sums =>\n"
    "    sums collect: [:sum |\n"
    "      sum / self.parts]\n"
    "  class by: clerk => clerk divide: self new\n"
).
-define(CLERK,
    "Actor subclass: ReportClerk\n"
    "  state: served = 0\n"
    "  divide: share =>\n"
    "    self.served := self.served + 1\n"
    "    share of: #(10)\n"
    "  misspelt => self.sevred\n"
    "  outer => self inner\n"
    "  inner => self nothing\n"
    "  ping: n => n > 0 ifTrue: [self pong: n] ifFalse: [self stack]\n"
    "  stack => Erlang erlang process_info: Erlang erlang self of: #stack_size\n"
    "  pong: n => self ping: n - 1\n"
).

any_reason_can_be_formatted_test() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    ?assertMatch(<<"Error: invalid argument", _/binary>>, beamtalk:format_error(badarg)),
    ?assertEqual(<<"Error: jammed">>, beamtalk:format_error({error, jammed})).

report_test_() ->
    {setup, fun load/0, fun unload/1, [
        fun frames_cross_blocks_and_actors/0,
        fun frames_name_patches_and_extensions/0,
        fun last_self_send_keeps_its_frame_unless_it_recurs/0,
        fun compile_error_marks_the_source/0,
        suggestions()
    ]}.

frames_cross_blocks_and_actors() ->
    ?assertEqual(
        ["ReportShare>>of: (Share.bt:5)", "ReportClerk>>divide: (Clerk.bt:5)", "ReportShare class>>by: (Share.bt:6)"],
        frames("ReportShare by: ReportClerk spawn")
    ).

frames_name_patches_and_extensions() ->
    {ok, _} = beamtalk:eval("Integer >> reportFault => nil nothing"),
    {ok, _} = beamtalk:eval("ReportClerk >> patched =>\n  self.served := 1\n  self.served reportFault"),
    Frames = frames("ReportClerk spawn patched"),
    {ok, _} = beamtalk:eval("Integer removeSelector: #reportFault"),
    ?assertEqual(["Integer>>reportFault (repl:1)", "ReportClerk>>patched (repl:3)"], Frames).

last_self_send_keeps_its_frame_unless_it_recurs() ->
    Frames = frames("ReportClerk spawn outer"),
    ?assertEqual(["ReportClerk>>inner (Clerk.bt:8)", "ReportClerk>>outer (Clerk.bt:7)"], Frames),
    {ok, _} = beamtalk:eval("ReportShare >> patched => self nothing"),
    ?assertEqual(["ReportShare>>patched (repl:1)"], frames("ReportShare new patched")),
    {ok, _} = beamtalk:eval("ReportClerk >> pong: n => self ping: n - 1"),
    {ok, {stack_size, Words}} = beamtalk:eval("ReportClerk spawn ping: 100000"),
    ?assert(Words < 1000).

compile_error_marks_the_source() ->
    ?assertMatch(
        ["Error: Undefined variable: amuont", " --> repl:1:14", "1 | amount := 1. amuont", _Marks, "Hint: " ++ _],
        report("amount := 1. amuont")
    ).

suggestions() ->
    Cases = [
        {"\"a\" upercase", "Did you mean 'uppercase'?"},
        {"ReportClerk spwan", "Did you mean 'spawn'?"},
        {"ReportShare new withPart: 1", "Did you mean 'withParts:'?"},
        {"ReportClrek spawn", "Did you mean 'ReportClerk'?"},
        {"ReportClerk spawn misspelt", "Did you mean 'served'?"},
        {"ReportClerk removeSelector: #mispelt", "Did you mean 'misspelt'?"},
        {"#(1) inject: 0", "Did you mean 'inject:into:'?"},
        {"#{} at: 1 ifAbsnet: [2]", "Did you mean 'at:ifAbsent:'?"},
        {"#(1) length", "Did you mean 'size'?"},
        {"OrderedCollection new", "Did you mean 'List'?"},
        {"Erlang lists revers: #()", "Did you mean 'reverse'?"},
        {"Erlang lsits reverse: #()", "Did you mean 'lists'?"},
        {"ReportClerk misspelt", "Send it to an instance of ReportClerk, such as `ReportClerk spawn`."},
        {"ReportShare new by: 1", "It is a class method: send it to ReportShare itself."},
        {"Console printLine: #(1) at: 1", "Keywords in a row make one message."},
        {"ReportShare new parts: 1", "Did you mean 'withParts:'?"},
        {"ReportClerk spawn served", "Only the class's own methods see 'served'."},
        {"#[2, 1] sorted", "A List understands 'sort': send 'asList' first."},
        {"Integer name ++ \"s\"", "A String understands '++': send 'asString' first."},
        {"3 printNl", "To print a value"}
    ],
    Suggests = fun(Source, Start) -> [Line || Line <- report(Source), lists:prefix(Start, Line)] =/= [] end,
    [
        {"nothing is near", ?_assertNot(Suggests("3 frobnicate", "Did you mean"))}
        | [{Source, ?_assert(Suggests(Source, Start))} || {Source, Start} <- Cases]
    ].

frames(Source) -> [re:replace(Frame, "\\(/.*/", "(", [{return, list}]) || "  at " ++ Frame <- report(Source)].

report(Source) ->
    {error, Error} = beamtalk:eval(Source),
    string:split(unicode:characters_to_list(beamtalk:format_error(Error)), "\n", all).

load() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    beamtalk_build_files:with_temporary(fun(Folder) ->
        beamtalk_test_command:write(Folder, [{"Share.bt", ?SHARE}, {"Clerk.bt", ?CLERK}]),
        {ok, Classes} = beamtalk:load(Folder),
        Classes
    end).

unload(Classes) ->
    [beamtalk:send(Class, removeFromSystem, []) || Class <- Classes],
    beamtalk_session:stop(beamtalk_session:of_node()),
    beamtalk_workspace:close().
