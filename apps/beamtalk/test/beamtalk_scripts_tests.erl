%% @doc Runs every script under `test/'.
-module(beamtalk_scripts_tests).

-include_lib("eunit/include/eunit.hrl").

-define(FILE_TIME_LIMIT_S, 900).
-define(OPTIONS, #{warnings => hide}).

scripts_test_() ->
    Scripts = beamtalk_script_runner:scripts("test"),
    ?assertNotEqual([], Scripts),
    in_scratch_workspace([test(File, fun() -> beamtalk_script_run:file(File, ?OPTIONS) end) || File <- Scripts]).

in_scratch_workspace(Tests) ->
    Open = fun() ->
        {ok, _} = application:ensure_all_started(beamtalk),
        {beamtalk_class:all(), beamtalk_script_run:open_scratch_workspace()}
    end,
    Close = fun({Classes, Scratch}) ->
        beamtalk_test_workspace:remove_classes_except(Classes),
        beamtalk_script_run:close_scratch_workspace(Scratch),
        beamtalk_workspace:close()
    end,
    beamtalk_test_log:quietly({setup, Open, Close, Tests}).

test(File, Run) -> {File, {timeout, ?FILE_TIME_LIMIT_S, fun() -> assert_passed(Run()) end}}.

%% EUnit shortens the reason of a failure, so the report goes to the terminal.
assert_passed(#{failures := []}) ->
    ok;
assert_passed(#{file := File, failures := Failures} = Result) ->
    io:put_chars(user, beamtalk_script_runner:format_failures(Result)),
    error({failed_lines, File, [Line || #{line := Line} <- Failures]}).
