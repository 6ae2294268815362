%% @doc Runs tests under the debugger, so that one which fails pauses where it does.
-module(beamtalk_test_debug).

-export([at_prompt/1, debugged/3]).

%% @doc Opens the prompt at the first pause. Once that is left, the other tests run as usual.
-spec at_prompt(RunTests :: fun(() -> Result)) -> Result.
at_prompt(RunTests) ->
    Self = self(),
    Owner = spawn_link(fun() -> receive done -> ok end end),
    ok = beamtalk_debugger:listen(Owner, Self),
    ok = beamtalk_debugger:attend(Owner),
    Run = fun() -> debugged(Owner, fun() -> run end, RunTests) end,
    Job = spawn_link(fun() -> Self ! {self(), beamtalk_call:attempt(Run)} end),
    await(Job, Owner).

await(Job, Owner) ->
    receive
        {Job, Outcome} ->
            Owner ! done,
            beamtalk_call:result(Outcome);
        {beamtalk_debugger, {paused, Session}} ->
            _ = beamtalk_repl:run(#{debugging => {Job, Owner, Session}}),
            Owner ! done,
            receive {Job, Outcome} -> beamtalk_call:result(Outcome) end;
        {beamtalk_debugger, _OpenedOrEnded} ->
            await(Job, Owner)
    end.

%% @doc Each test and each hook that `RunTests' starts is a session of `Owner', for as long as that lives.
-spec debugged(Owner :: pid(), Mode :: fun(() -> run | into), RunTests :: fun(() -> Result)) -> Result.
debugged(Owner, Mode, RunTests) ->
    beamtalk_test_process:wrap_steps(fun(Step) ->
        case is_process_alive(Owner) of
            true -> beamtalk_debug_session:run_here(Owner, Mode(), fun() -> {Step(), beamtalk_debug_run:errors()} end);
            false -> {Step(), []}
        end
    end),
    RunTests().
