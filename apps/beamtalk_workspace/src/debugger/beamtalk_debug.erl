%% @doc What code of the debug tier calls. It keeps the process's frames, and decides where to pause.
-module(beamtalk_debug).

-include("beamtalk_debug.hrl").
-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([activation/0, block_activation/3, step/2, amended/3, assigned/2, failed/1]).
-export([enter_block/1, leave_block/2, block_failed/2, protect/1, unprotect/3]).
-export([enter/3, in_frame/2, frames/0, handlers/0, halt/0]).

-compile({no_auto_import, [halt/0]}).
-compile({inline, [frames/0, level/1]}).

-type raised() :: {error | exit | throw, term(), beamtalk_exception:stack()}.

%%% Frames

-spec frames() -> [#frame{}].
frames() ->
    case get(?FRAMES) of
        undefined -> [];
        Frames -> Frames
    end.

level([#frame{level = Level} | _]) -> Level;
level([]) -> ?LOWEST_LEVEL.

%% @doc Runs the debug tier of the method that was compiled to this function.
-spec enter(module(), atom(), [term()]) -> term().
enter(Module, Function, Arguments) ->
    Key = {Module, Function},
    case get(?RUN) of
        #run{code = #{Key := Code}, count = Count} ->
            enter(Code, Key, Arguments, Count);
        #run{count = Count} ->
            Code = beamtalk_debug_code:find(Module, Function),
            #run{code = Known} = Run = get(?RUN),
            put(?RUN, Run#run{code = Known#{Key => Code}}),
            enter(Code, Key, Arguments, Count);
        undefined ->
            enter(beamtalk_debug_code:find(Module, Function), Key, Arguments, level(frames()) + 1);
        {muted, _} ->
            apply(Module, Function, Arguments)
    end.

enter({Origin, Entry, Arity, _IsStateful, _Holds} = Code, _Key, [Self | _] = Arguments, Level) when
    length(Arguments) =:= Arity
->
    Activation = #activation{id = erlang:unique_integer(), origin = Origin, receiver = Self},
    run_frame(#frame{kind = method, activation = Activation, level = Level}, Entry, Arguments, Code);
enter(_NoneThatFits, {Module, Function}, Arguments, _Level) ->
    apply(Module, Function, Arguments).

%% @doc Runs code that is in no method, in a frame of its own.
-spec in_frame(#origin{}, fun(() -> Result)) -> Result.
in_frame(Origin, Fun) ->
    Activation = #activation{id = erlang:unique_integer(), origin = Origin, receiver = nil},
    run_frame(#frame{kind = method, activation = Activation, level = level(frames())}, Fun, [], none).

%% `beamtalk_debug_natives' knows this function by its name.
run_frame(Frame, Entry, Arguments, Code) ->
    Below = frames(),
    Slot = beamtalk_state:slot(),
    put(?FRAMES, [Frame | Below]),
    try apply(Entry, Arguments) of
        Answer when Below =:= [] ->
            leave(Below, {ok, value_of(Answer, Code)}),
            Answer;
        Answer ->
            put(?FRAMES, Below),
            Answer
    catch
        Class:Reason:Stack ->
            #frame{activation = #activation{id = Id, origin = Origin}} = Frame,
            case judge({Class, Reason, Stack}, frame) of
                {throw, ?UNWIND({return, Value}), _} ->
                    leave(Below, {ok, Value}),
                    answer(Value, Code);
                {throw, ?UNWIND({restart, Id}), _} ->
                    undo(Slot, Arguments, Code),
                    put(?FRAMES, Below),
                    beamtalk_debug_run:set_mode(into),
                    restart(Origin, Entry, Arguments, Code);
                {throw, ?UNWIND(_), _} = Unwinding ->
                    undo(Slot, Arguments, Code),
                    pass(Below, Unwinding);
                Raised ->
                    pass(Below, Raised)
            end
    end.

value_of({Value, _State}, {_, _, _, true, _}) -> Value;
value_of(Value, _Plain) -> Value.

answer(Value, {_, _, _, true, _}) -> {Value, beamtalk_state:published()};
answer(Value, _Plain) -> Value.

%% An unwinding leaves the state in the slot, and a frame that it ends leaves it as it was at its entry.
undo(_Slot, [Self | _] = Arguments, {_, _, _, true, _}) -> beamtalk_state:publish(lists:last(Arguments), Self);
undo(Slot, _Arguments, _Plain) -> beamtalk_state:restore_slot(Slot).

restart(Origin, Entry, [], none) ->
    in_frame(Origin, Entry);
restart(#origin{method = {Class, Side, Selector}}, _Entry, [Self | Rest], {_, _, _, IsStateful, _}) ->
    From = {at, beamtalk_class:key(Class, Side)},
    case IsStateful of
        true -> beamtalk_lookup:self_send(Self, Selector, lists:droplast(Rest), lists:last(Rest), From);
        false -> beamtalk_lookup:send(Self, Selector, Rest, From)
    end.

%% An abort becomes an error where no handler of this message is left to catch it.
-spec pass([#frame{}], raised()) -> no_return().
pass(Below, {Class, Reason, Stack} = Raised) ->
    case Reason =:= ?UNWIND(abort) andalso lists:all(fun is_foreign/1, Below) of
        true ->
            pass(Below, beamtalk_debug_run:aborted());
        false ->
            leave(Below, {raised, Raised}),
            erlang:raise(Class, Reason, Stack)
    end.

is_foreign(#frame{kind = Kind}) -> Kind =:= caller orelse Kind =:= native.

leave([], Outcome) ->
    erase(?FRAMES),
    beamtalk_debug_run:left_frames(Outcome);
leave(Below, _Outcome) ->
    put(?FRAMES, Below),
    ok.

-spec activation() -> #activation{}.
activation() -> (hd(get(?FRAMES)))#frame.activation.

%% @doc For the literal block of a `Debugger run:'.
-spec block_activation(binary(), pos_integer(), binary()) -> #activation{}.
block_activation(File, Line, Source) ->
    #activation{id = erlang:unique_integer(), origin = #origin{file = File, line = Line, source = Source}, receiver = nil}.

-spec enter_block(#activation{}) -> Below :: [#frame{}].
enter_block(Activation) ->
    Below = frames(),
    put(?FRAMES, [#frame{kind = block, activation = Activation, level = level(Below)} | Below]),
    Below.

-spec leave_block([#frame{}], Value) -> Value.
leave_block(Below, Value) ->
    leave(Below, {ok, Value}),
    Value.

%% @doc Raises, unless the debugger makes the block answer.
-spec block_failed([#frame{}], raised()) -> term().
block_failed(Below, Raised) ->
    case judge(Raised, frame) of
        {throw, ?UNWIND({return, Value}), _} -> Value;
        Passing -> pass(Below, Passing)
    end.

%%% Steps

-spec step(#site{}, Values :: tuple()) -> ok.
step(Site, Values) ->
    [Top | Below] = get(?FRAMES),
    Frame = Top#frame{site = Site, values = Values},
    Frames = [Frame | Below],
    put(?FRAMES, Frames),
    case get(?RUN) of
        #run{signal = Signal, signalled = Signalled} = Run ->
            case atomics:get(Signal, 1) of
                Signalled -> stepped(beamtalk_debug_record:step(Frames, Run), Frame, Frames);
                Now -> stepped(beamtalk_debug_record:step(Frames, beamtalk_debug_run:refresh(Run, Now)), Frame, Frames)
            end;
        undefined ->
            meet_breakpoints(Frames);
        {muted, _} ->
            ok
    end.

stepped(#run{mode = run, armed = Armed} = Run, _Frame, _Frames) when map_size(Armed) =:= 0 ->
    put(?RUN, Run),
    ok;
stepped(#run{mode = Mode, armed = Armed} = Run, #frame{activation = Activation} = Frame, Frames) ->
    put(?RUN, Run),
    case beamtalk_debug_run:stops(Mode, Frame) of
        true -> go_on(beamtalk_debug_pause:pause(#{reason => step}));
        false when is_map_key(Activation#activation.origin#origin.method, Armed) -> meet_breakpoints(Frames);
        _NotHereOrNever -> ok
    end.

meet_breakpoints(Frames) ->
    case beamtalk_breakpoints:met(Frames) of
        {pause, Owner} -> go_on(beamtalk_debug_pause:pause(#{reason => breakpoint, owner => Owner}));
        none -> ok
    end.

go_on(go) -> ok;
go_on({Class, Reason, Stack}) -> erlang:raise(Class, Reason, Stack).

-spec halt() -> boolean().
halt() ->
    case get(?RUN) of
        #run{mode = detached} -> false;
        #run{mode = unwinding} -> true;
        #run{} -> go_on(beamtalk_debug_pause:pause(#{reason => halt})) =:= ok;
        undefined -> halt_for(beamtalk_debugger:user());
        {muted, _} -> true
    end.

halt_for(none) -> false;
halt_for(Owner) -> go_on(beamtalk_debug_pause:pause(#{reason => halt, owner => Owner})) =:= ok.

%%% Locals

-spec amended(#activation{}, Local :: non_neg_integer(), Version :: term()) -> term().
amended(Activation, Local, Version) ->
    case get(?AMENDMENTS) of
        undefined -> Version;
        Amendments -> beamtalk_debug_variables:amended(Activation, Local, Version, Amendments)
    end.

-spec assigned(#activation{}, Local :: non_neg_integer()) -> term().
assigned(Activation, Local) ->
    case get(?AMENDMENTS) of
        undefined -> ok;
        Amendments -> put(?AMENDMENTS, maps:remove({Activation#activation.id, Local}, Amendments))
    end.

%%% Errors

-spec handlers() -> [Filter :: term()].
handlers() ->
    case get(?HANDLERS) of
        undefined -> [];
        Filters -> Filters
    end.

-spec protect(Filters :: [term()]) -> Outer :: [term()].
protect(Filters) ->
    Outer = handlers(),
    put(?HANDLERS, Filters ++ Outer),
    Outer.

%% @doc Answers the value of a protected block's outcome, which for a raise may now be an unwinding.
-spec unprotect(Outer :: [term()], done | return | raised, term()) -> term().
unprotect(Outer, Tag, Value) ->
    Judged =
        case Tag of
            raised -> judge(Value, frame);
            _ -> Value
        end,
    put(?HANDLERS, Outer),
    Judged.

%% @doc A send has raised. Raises too, unless the debugger has it repeated or answers for it.
-spec failed(raised()) -> '$beamtalk_retry' | term().
failed(Raised) ->
    case judge(Raised, send) of
        retry -> '$beamtalk_retry';
        {value, Value} -> Value;
        {Class, Reason, Stack} -> erlang:raise(Class, Reason, Stack)
    end.

%% An error pauses once, at the first of these places that it comes to. No step lies between those but an `ensure:'.
judge({throw, {'$beamtalk_return', _, _}, _} = Return, _Where) ->
    Return;
judge({throw, {beamtalk_program_exit, _}, _} = Exit, _Where) ->
    Exit;
judge({Class, Reason, Stack} = Raised, Where) ->
    case get(?RUN) of
        #run{mode = Mode} when Mode =:= detached; Mode =:= unwinding ->
            Raised;
        #run{count = Count, passed = {When, What}} when When =:= Count; What =:= Reason ->
            let_go(Raised);
        #run{assumed = Assumed} ->
            Exception = beamtalk_exception:classify(Class, Reason, Stack),
            IsHandled = lists:any(fun(Filter) -> beamtalk_exception:match(Raised, Filter) =/= false end, handlers() ++ Assumed),
            case IsHandled orelse (beamtalk_exception:error_of(Exception))#beamtalk_error.kind =:= bunit_skip of
                true -> Raised;
                false -> after_error(beamtalk_debug_pause:pause(#{reason => error, error => Exception, in => Where}), Raised)
            end;
        _NotFollowed ->
            Raised
    end.

after_error(go, Raised) -> let_go(Raised);
after_error(Decision, _Raised) -> Decision.

let_go({_, Reason, _} = Raised) ->
    beamtalk_debug_run:let_go(Reason),
    Raised.
