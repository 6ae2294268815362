%% @doc What the debugger has in this process: its frames, and its run or the owner that it works for.
-module(beamtalk_debug_process).

-export([frames/0, run/0, muted/2, owner/0]).

-include("beamtalk_debug.hrl").
-include("beamtalk_debug_frames.hrl").

-spec frames() -> [#frame{}].
frames() -> frames(get(?FRAMES)).

%% @doc What the process has under the key of its run, once that has been given all the steps so far.
-spec run() -> #run{} | {muted, pid()} | undefined.
run() ->
    case {get(?FRAMES), get(?RUN)} of
        {#step{} = Step, #run{} = Run} -> hand_over(frames(Step), Step, Run);
        {#between{frames = Frames, steps = #step{} = Step}, #run{} = Run} -> hand_over(Frames, Step, Run);
        {_, Run} -> Run
    end.

hand_over(Frames, Step, Before) ->
    Run = beamtalk_debug_record:add(Step, Before),
    put(?FRAMES, #between{frames = Frames}),
    put(?RUN, Run),
    Run.

%% @doc Runs code for `Owner' that is no part of any run.
-spec muted(Owner :: pid(), fun(() -> Answer)) -> Answer.
muted(Owner, Fun) ->
    Outer = put(?RUN, {muted, Owner}),
    try
        Fun()
    after
        if Outer =:= undefined -> erase(?RUN); true -> put(?RUN, Outer) end
    end.

%% @doc Who owns the breakpoints and sessions that this process makes.
-spec owner() -> pid().
owner() ->
    case get(?RUN) of
        {muted, Owner} -> Owner;
        _ -> beamtalk_role:home()
    end.
