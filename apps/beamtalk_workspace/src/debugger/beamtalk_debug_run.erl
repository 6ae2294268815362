%% @doc A debugged run, as the process that has it sees it: its beginning, its modes, and its end.
-module(beamtalk_debug_run).

-include("beamtalk_debug.hrl").

-export([root/4, open/1, refresh/2, set_mode/1, mode_for/2, stops/2, let_go/1, errors/0, aborted/0]).
-export([left_frames/1, handled/1, swap/1]).
-export_type([mode/0]).

%% Nothing pauses a run that is `unwinding', or one that is `detached' since its owner has ended.
-type mode() ::
    run | into | {over | out_of_block, Level :: integer(), Activation :: integer()} | {out, Level :: integer()}
    | unwinding | detached.

%%% Beginning and ending

%% @doc Runs `Fun' here as the whole of a session, and answers or raises what it does. `Report' is told before the
%% session ends, and gives what goes with its result.
-spec root(beamtalk_debugger:session(), run | into, fun(() -> Result), Report :: fun(() -> map())) -> Result.
root(Session, Mode, Fun, Report) ->
    Outer = swap({new(Session, Mode, root), undefined, undefined}),
    Outcome = beamtalk_call:attempt(Fun),
    _ = swap(Outer),
    forget(Session),
    beamtalk_debugger:ended(Session, result(Outcome), Report()),
    beamtalk_call:result(Outcome).

%% @doc Begins a session in a process that has come to a pause on its own.
-spec open(Owner :: pid()) -> ok.
open(Owner) ->
    EndsWith =
        case beamtalk_debug_peer:is_server() andalso beamtalk_state:owner() =/= undefined of
            true -> message;
            false -> frame
        end,
    Run = new(beamtalk_debugger:open(Owner, self()), run, EndsWith),
    {Frames, Base} = beamtalk_debug_natives:around(beamtalk_debug_process:frames()),
    Natives = Base ++ beamtalk_debug_natives:of_callers(),
    Begun = Run#run{base = Natives, assumed = beamtalk_debug_natives:filters(Frames ++ Natives)},
    case Frames of
        [#frame{kind = Kind, site = #site{} = Site, values = Values} | _] when Kind =/= native ->
            Moment = beamtalk_debug_record:moment(Frames),
            put(?FRAMES, #step{
                frames = Frames, site = Site, values = Values, moment = Moment, taken = 1, earlier = none
            }),
            put(?RUN, Begun);
        _ ->
            put(?RUN, Begun)
    end,
    ok.

new(Session, Mode, EndsWith) -> #run{session = Session, mode = Mode, ends_with = EndsWith}.

-spec left_frames({ok, term()} | {raised, tuple()}) -> ok.
left_frames(Outcome) ->
    case get(?RUN) of
        #run{ends_with = frame} = Run -> finish(Run, Outcome);
        _ -> ok
    end.

-spec handled(Reply :: term()) -> ok.
handled(Reply) ->
    case get(?RUN) of
        #run{ends_with = message} = Run -> finish(Run, Reply);
        _ -> ok
    end.

finish(#run{session = Session}, Outcome) ->
    erase(?RUN),
    forget(Session),
    beamtalk_debugger:ended(Session, result(Outcome), #{}).

forget(Session) ->
    erase(?AMENDMENTS),
    beamtalk_debug_record:forget(Session).

result({ok, Value}) -> {ok, Value};
result({error, Exception}) -> {error, Exception};
result({raised, {Class, Reason, Stack}}) -> result({'$beamtalk_raise', Class, Reason, Stack});
result({'$beamtalk_raise', throw, {'$beamtalk_return', _, Value}, _}) -> {ok, Value};
result({'$beamtalk_raise', Class, Reason, Stack}) -> {error, beamtalk_exception:classify(Class, Reason, Stack)}.

%% @doc Gives the process another run, with its frames and handlers, and answers what it had.
-spec swap(Context) -> Context when
    Context :: {#run{} | {muted, pid()} | undefined, #step{} | #between{} | undefined, [term()] | undefined}.
swap({Run, Frames, Handlers}) -> {set(?RUN, Run), set(?FRAMES, Frames), set(?HANDLERS, Handlers)}.

set(Key, undefined) -> erase(Key);
set(Key, Value) -> put(Key, Value).

%%% Modes

%% @doc Takes in what has changed in the debugger, whose signal is now at this value.
-spec refresh(#run{}, integer()) -> #run{}.
refresh(#run{session = Session, mode = Mode} = Run, Signalled) ->
    Next =
        case beamtalk_debugger:orders(Session) of
            gone -> detached;
            pause when Mode =/= unwinding -> into;
            _ -> Mode
        end,
    Run#run{mode = Next, signalled = Signalled, armed = beamtalk_breakpoint_table:methods(), code = #{}}.

-spec set_mode(mode()) -> ok.
set_mode(Mode) ->
    case get(?RUN) of
        #run{mode = Old} = Run when Old =/= detached -> put(?RUN, Run#run{mode = Mode});
        _ -> ok
    end,
    ok.

%% @doc The mode that carries out a command from this frame.
-spec mode_for(resume | into | over | out, #frame{}) -> mode().
mode_for(resume, _Frame) -> run;
mode_for(into, _Frame) -> into;
mode_for(over, #frame{level = Level, activation = #activation{id = Id}}) -> {over, Level, Id};
mode_for(out, #frame{kind = block, level = Level, activation = #activation{id = Id}}) -> {out_of_block, Level, Id};
mode_for(out, #frame{level = Level}) -> {out, Level}.

%% @doc Whether a step in this frame ends the command.
-spec stops(mode(), #frame{}) -> boolean() | never.
stops(run, _Frame) -> false;
stops(into, _Frame) -> true;
stops({over, From, Id}, #frame{level = Level, activation = Activation}) ->
    Level =< From orelse Activation#activation.id =:= Id;
stops({out, From}, #frame{level = Level}) -> Level < From;
stops({out_of_block, _, Id}, #frame{kind = block, activation = #activation{id = Id}}) -> false;
stops({out_of_block, From, _}, #frame{level = Level}) -> Level =< From;
stops(_UnwindingOrDetached, _Frame) -> never.

%% @doc Notes that this error is on its way out, and has had its pause.
-spec let_go(Reason :: term()) -> ok.
let_go(Reason) ->
    case beamtalk_debug_process:run() of
        #run{count = Count} = Run -> put(?RUN, Run#run{passed = {Count, Reason}});
        _ -> ok
    end,
    ok.

-spec errors() -> [beamtalk_exception:exception()].
errors() -> (get(?RUN))#run.errors.

%% @doc The error of an abort, to be raised now.
-spec aborted() -> {error, beamtalk_exception:exception(), []}.
aborted() ->
    Error = beamtalk_error:with_message(
        beamtalk_error:new(aborted, 'stdlib@DebugSession'), <<"It was aborted in the debugger">>
    ),
    Exception = beamtalk_exception:wrap(Error),
    set_mode(run),
    let_go(Exception),
    {error, Exception, []}.
