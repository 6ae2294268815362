%% @doc A process in its pause: it answers questions, moves through the record, and at last is told how to go on.
-module(beamtalk_debug_pause).

-include("beamtalk_debug.hrl").

-export([pause/1]).
-export_type([command/0, question/0, why/0]).

-type command() ::
    resume | into | over | out | back | retry | abort
    | {restart, beamtalk_debug_view:key() | innermost}
    | {return, term()}.
%% An evaluation may bring what to do with its value, which can then look at the actors of the chain.
-type question() ::
    frames
    | has_earlier_step
    | {fields, term()}
    | {details, beamtalk_debug_view:key()}
    | {evaluate, beamtalk_debug_view:key(), binary()}
    | {evaluate, beamtalk_debug_view:key(), binary(), Then :: fun((term()) -> term())}
    | {check, command()}.
%% An error is noticed `in' the send that raised it, or only where it leaves its frame or a protected block.
-type why() :: #{reason := breakpoint | halt | step | error, error => term(), in => send | frame, owner => pid()}.
-type decision() :: go | retry | {value, term()} | {error | throw, term(), []}.

-record(pause, {
    why :: why(),
    run :: #run{},
    frames :: [#frame{}],
    place :: beamtalk_debug_record:place(),
    %% The step that is shown.
    shown = now :: now | {Number :: non_neg_integer(), beamtalk_debug_record:place(), #frame{}},
    alias :: reference(),
    debugger :: reference()
}).

-spec pause(why()) -> decision().
pause(Why) ->
    case {get(?RUN), Why} of
        {undefined, #{owner := Owner}} -> beamtalk_debug_run:open(Owner);
        _ -> ok
    end,
    Run = beamtalk_debug_process:run(),
    Frames =
        case Why of
            #{reason := halt} -> beamtalk_debug_natives:on_top(beamtalk_debug_process:frames());
            #{} -> beamtalk_debug_process:frames()
        end,
    Place = beamtalk_debug_record:suspend(at_least_one(Frames, Run), Run),
    Debugger = monitor(process, beamtalk_debugger),
    Pause = #pause{why = Why, run = Run, frames = Frames, place = Place, alias = alias(), debugger = Debugger},
    beamtalk_debug_holds:pausing(),
    {Mode, Decision} = beamtalk_debug_process:muted(self(), fun() -> announce(Pause) end),
    beamtalk_debug_holds:going_on(),
    unalias(Pause#pause.alias),
    demonitor(Debugger, [flush]),
    Errors = [Error || #{error := Error} <- [Why]] ++ Run#run.errors,
    put(?RUN, beamtalk_debug_record:resume(Place, Run#run{mode = Mode, errors = Errors})),
    carry_out(Decision, Frames).

%% An input that was not compiled for the debugger may send `halt'.
at_least_one([], #run{base = []}) ->
    Activation = #activation{id = erlang:unique_integer(), origin = #origin{}, receiver = nil},
    [#frame{kind = native, activation = Activation, level = ?LOWEST_LEVEL}];
at_least_one(Frames, _Run) ->
    Frames.

carry_out(abort, Frames) ->
    case [Frame || #frame{kind = Kind} = Frame <- Frames, Kind =:= method orelse Kind =:= block] of
        [] -> carry_out(beamtalk_debug_run:aborted(), Frames);
        _ -> {throw, ?UNWIND(abort), []}
    end;
%% With no frame to end it, a session that no message ends is over.
carry_out(Decision, []) ->
    beamtalk_debug_run:left_frames({ok, nil}),
    Decision;
carry_out(Decision, _Frames) ->
    Decision.

announce(#pause{run = #run{session = Session}, alias = Alias} = Pause) ->
    Why =
        case Pause of
            #pause{shown = now} -> maps:with([reason, error], Pause#pause.why);
            #pause{shown = {Number, _, _}} -> #{reason => step, back => max(1, Pause#pause.run#run.count - Number)}
        end,
    beamtalk_debugger:paused(Session, Alias, Why),
    serve(Pause).

serve(#pause{alias = Alias, debugger = Debugger} = Pause) ->
    receive
        {Alias, {ask, Owner, Question, Asker, Tag}} ->
            Outcome = beamtalk_call:attempt(
                fun() -> beamtalk_debug_process:muted(Owner, fun() -> answer(Question, Pause) end) end
            ),
            Asker ! {Tag, without_paused_frames(Outcome)},
            serve(Pause);
        {Alias, {command, Command}} ->
            case beamtalk_call:attempt(fun() -> decide(Command, Pause) end) of
                {ok, #pause{} = Moved} -> announce(Moved);
                {ok, Decided} -> Decided;
                _Refused -> announce(Pause)
            end;
        {Alias, detach} ->
            {detached, go};
        {'DOWN', Debugger, process, _, _} ->
            {detached, go}
    end.

without_paused_frames({'$beamtalk_raise', Class, Reason, Stack}) ->
    {'$beamtalk_raise', Class, Reason, lists:takewhile(fun(Frame) -> element(1, Frame) =/= ?MODULE end, Stack)};
without_paused_frames(Answer) ->
    Answer.

answer(frames, Pause) ->
    beamtalk_debug_view:frames(view(Pause));
answer(has_earlier_step, Pause) ->
    earlier(Pause) =/= error;
answer({fields, Object}, _Pause) ->
    beamtalk_debug_variables:fields(Object, now);
answer({details, Key}, Pause) ->
    beamtalk_debug_view:details(view(Pause), Key);
answer({evaluate, Key, Source}, Pause) ->
    beamtalk_debug_view:evaluate(view(Pause), Key, Source);
answer({evaluate, Key, Source, Then}, Pause) ->
    Then(answer({evaluate, Key, Source}, Pause));
answer({check, Command}, _Pause) when is_atom(Command), Command =/= retry ->
    ok;
answer({check, Command}, Pause) ->
    _ = decide(Command, Pause),
    ok.

view(#pause{run = Run, shown = now, place = Place}) -> beamtalk_debug_view:new(Run, Place, now);
view(#pause{run = Run, shown = {_, Place, _}}) -> beamtalk_debug_view:new(Run, Place, past).

%%% Commands. Each answers the pause as it is to be shown now, or the mode and the decision to go on with.

decide(back, Pause) ->
    case earlier(Pause) of
        {ok, Shown} -> Pause#pause{shown = Shown};
        error -> Pause
    end;
decide({restart, Key}, Pause) ->
    Live = view(Pause#pause{shown = now}),
    case beamtalk_debug_view:to_restart(view(Pause), Live, Key) of
        {ok, Activation} -> {unwinding, {throw, ?UNWIND({restart, Activation}), []}};
        {error, Why} -> refuse(["It cannot be restarted: ", Why], undefined)
    end;
decide(abort, _Pause) ->
    {unwinding, abort};
decide(Command, #pause{shown = {_, _, _}}) when Command =:= retry; element(1, Command) =:= return ->
    refuse("This step is past", "Step forward to the present first, or restart the frame.");
decide(retry, #pause{why = #{in := send}}) ->
    {run, retry};
decide(retry, _Pause) ->
    refuse("No send has failed here, so there is none to retry", "Restart runs the whole method again.");
decide({return, Value}, #pause{why = #{in := send}}) ->
    {run, {value, Value}};
decide({return, Value}, #pause{frames = [#frame{kind = Kind} | _]}) when Kind =:= method; Kind =:= block ->
    {run, {throw, ?UNWIND({return, Value}), []}};
decide({return, _Value}, _Pause) ->
    refuse("A frame that was entered before debugging began cannot be made to answer", undefined);
decide(resume, _Pause) ->
    {run, go};
decide(Step, #pause{shown = {Number, _, Top}} = Pause) ->
    forward(beamtalk_debug_run:mode_for(Step, Top), Number + 1, Pause);
decide(Step, #pause{frames = [#frame{kind = Kind} = Top | _]}) when Kind =/= caller ->
    {beamtalk_debug_run:mode_for(Step, Top), go};
decide(_Step, _NoFrame) ->
    {into, go}.

%% The last step is left out where it is the statement that is shown already.
earlier(#pause{shown = {Number, _, _}} = Pause) ->
    at_or_before(Number - 1, Pause);
earlier(#pause{run = #run{count = Count}} = Pause) ->
    case at_or_before(Count, Pause) of
        {ok, {Count, _, Top}} = Last ->
            case is_present(Top, Pause) of
                true -> at_or_before(Count - 1, Pause);
                false -> Last
            end;
        Earlier ->
            Earlier
    end.

%% It passes over the steps of an actor that has ended, or is busy.
at_or_before(Number, #pause{run = #run{count = Count}} = Pause) ->
    case Number > 0 andalso Number >= Count - beamtalk_debug_record:depth() andalso step(Number, Pause) of
        {ok, Shown} -> {ok, Shown};
        {lost, Before, _After} -> at_or_before(Before, Pause);
        false -> error
    end.

is_present(#frame{site = Site, activation = #activation{id = Id}}, #pause{frames = [#frame{site = Site} = Top | _]}) ->
    Top#frame.activation#activation.id =:= Id;
is_present(_Frame, _Pause) ->
    false.

step(Number, #pause{run = #run{session = Session}, place = {Peer, _}}) ->
    case beamtalk_debug_record:locate(Session, Peer, Number) of
        {ok, Place, Top} -> {ok, {Number, Place, Top}};
        Lost -> Lost
    end.

%% An error or a halt stops it again, as it did the first time.
forward(Mode, Number, #pause{run = #run{count = Count}, why = #{reason := Reason}} = Pause) when Number > Count ->
    case Reason of
        _ when Reason =:= error; Reason =:= halt -> Pause#pause{shown = now};
        _ -> {Mode, go}
    end;
forward(Mode, Number, #pause{run = #run{count = Count}} = Pause) ->
    case step(Number, Pause) of
        {ok, {_, _, Top} = Shown} ->
            case {beamtalk_debug_run:stops(Mode, Top), Number =:= Count andalso is_present(Top, Pause)} of
                {true, true} -> Pause#pause{shown = now};
                {true, false} -> Pause#pause{shown = Shown};
                {false, _} -> forward(Mode, Number + 1, Pause)
            end;
        {lost, _Before, After} ->
            forward(Mode, After, Pause)
    end.

-spec refuse(iodata(), beamtalk_error:hint()) -> no_return().
refuse(Message, Hint) -> beamtalk_workspace_error:raise(runtime_error, Message, Hint).
