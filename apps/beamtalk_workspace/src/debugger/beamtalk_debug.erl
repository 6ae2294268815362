%% @doc What code of the debug tier calls. It keeps the process's frames, and decides where to pause.
-module(beamtalk_debug).

-include("beamtalk_debug.hrl").
-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([activation/0, block_activation/3, step/2, amended/3, assigned/2, failed/1]).
-export([enter_block/1, leave_block/2, block_failed/2, is_deep/0, protect/1, unprotect/3]).
-export([enter/3, in_frame/2, handlers/0, halt/0]).

-compile({no_auto_import, [halt/0]}).
-compile({inline, [push/3, move/2, call/2, top/0, plain_moment/1, is_plain/2]}).

%% Above so many frames, a last send takes the place of the frame that makes it, as it always does in other code.
-define(DEEP, 10000).
%% A run is given its steps so many at a time, and the record drops them so.
-define(BATCH, 500).

-type raised() :: {error | exit | throw, term(), beamtalk_exception:stack()}.

-include("beamtalk_debug_frames.hrl").

%%% Frames

%% Gives the process other frames, with no step.
move(#step{} = Step, Frames) -> put(?FRAMES, #between{frames = Frames, steps = Step});
move(#between{steps = Step}, Frames) -> put(?FRAMES, #between{frames = Frames, steps = Step});
move(undefined, Frames) -> put(?FRAMES, #between{frames = Frames}).

%% Answers the frames below the new one.
push(Kind, Activation, Own) ->
    Here = get(?FRAMES),
    Below = frames(Here),
    Frame =
        case Below of
            [#frame{level = Level, depth = Depth, site = Site, to_cells = Further} | _] ->
                ToCells =
                    case Site of
                        #site{has_cells = true} -> 1;
                        _ when is_integer(Further), Further + 1 < ?FRAMES_READ -> Further + 1;
                        _ -> none
                    end,
                Its = if Own > Level -> Own; true -> Level end,
                #frame{kind = Kind, activation = Activation, level = Its, depth = Depth + 1, to_cells = ToCells};
            [] ->
                #frame{kind = Kind, activation = Activation, level = Own}
        end,
    move(Here, [Frame | Below]),
    Below.

%% @doc Runs the debug tier of the method that was compiled to this function.
-spec enter(module(), atom(), [term()]) -> term().
enter(Module, Function, Arguments) ->
    case get(?RUN) of
        #run{code = #{Module := #{Function := Code}}} ->
            enter(Code, Module, Function, Arguments);
        #run{} ->
            Code = beamtalk_debug_code:find(Module, Function),
            #run{code = Known} = Run = get(?RUN),
            put(?RUN, Run#run{code = Known#{Module => (maps:get(Module, Known, #{}))#{Function => Code}}}),
            enter(Code, Module, Function, Arguments);
        undefined ->
            enter(beamtalk_debug_code:find(Module, Function), Module, Function, Arguments);
        {muted, _} ->
            apply(Module, Function, Arguments)
    end.

enter({Origin, Entry, Arity, _IsStateful, _Holds} = Code, _Module, _Function, [Self | _] = Arguments) when
    length(Arguments) =:= Arity
->
    Id = erlang:unique_integer([positive, monotonic]),
    run_frame(#activation{id = Id, origin = Origin, receiver = Self}, Id, Entry, Arguments, Code);
enter(_NoneThatFits, Module, Function, Arguments) ->
    apply(Module, Function, Arguments).

%% @doc Runs code that is in no method, in a frame of its own.
-spec in_frame(#origin{}, fun(() -> Result)) -> Result.
in_frame(Origin, Fun) ->
    run_frame(#activation{id = erlang:unique_integer(), origin = Origin, receiver = nil}, ?LOWEST_LEVEL, Fun, [], none).

%% `beamtalk_debug_natives' knows this function by its name.
run_frame(Activation, Level, Entry, Arguments, Code) ->
    Below = push(method, Activation, Level),
    Slot = beamtalk_state:slot(),
    try call(Entry, Arguments) of
        Answer when Below =:= [] ->
            leave(Below, {ok, value_of(Answer, Code)}),
            Answer;
        Answer ->
            move(get(?FRAMES), Below),
            finish(Answer)
    catch
        Class:Reason:Stack ->
            #activation{id = Id, origin = Origin} = Activation,
            case judge({Class, Reason, Stack}, frame) of
                {throw, ?UNWIND({return, Value}), _} ->
                    leave(Below, {ok, Value}),
                    answer(Value, Code);
                {throw, ?UNWIND({restart, Id}), _} ->
                    undo(Slot, Arguments, Code),
                    move(get(?FRAMES), Below),
                    beamtalk_debug_run:set_mode(into),
                    restart(Origin, Entry, Arguments, Code);
                {throw, ?UNWIND(_), _} = Unwinding ->
                    undo(Slot, Arguments, Code),
                    pass(Below, Unwinding);
                Raised ->
                    pass(Below, Raised)
            end
    end.

call(Entry, [Self]) -> Entry(Self);
call(Entry, [Self, First]) -> Entry(Self, First);
call(Entry, [Self, First, Second]) -> Entry(Self, First, Second);
call(Entry, Arguments) -> apply(Entry, Arguments).

%% @doc Whether a frame is to leave its last send to `finish/1'.
-spec is_deep() -> boolean().
is_deep() -> (top())#frame.depth >= ?DEEP.

finish({'$beamtalk_tail', value, block, [Block | Args]}) -> apply(Block, Args);
finish({'$beamtalk_tail', Selector, From, [Self | Args]}) -> beamtalk_lookup:send(Self, Selector, Args, From);
finish({{'$beamtalk_tail', Selector, From, [Self | Args]}, State}) ->
    beamtalk_lookup:self_send(Self, Selector, Args, State, From);
finish(Answer) -> Answer.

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
    _ = beamtalk_debug_process:run(),
    erase(?FRAMES),
    beamtalk_debug_run:left_frames(Outcome);
leave(Below, _Outcome) ->
    move(get(?FRAMES), Below),
    ok.

-spec activation() -> #activation{}.
activation() -> (top())#frame.activation.

top() ->
    case get(?FRAMES) of
        #between{frames = [Top | _]} -> Top;
        #step{frames = [Top | _]} -> Top
    end.

%% @doc For the literal block of a `Debugger run:'.
-spec block_activation(binary(), pos_integer(), binary()) -> #activation{}.
block_activation(File, Line, Source) ->
    #activation{
        id = erlang:unique_integer(), origin = #origin{file = File, line = Line, source = Source}, receiver = nil
    }.

-spec enter_block(#activation{}) -> Below :: [#frame{}].
enter_block(Activation) -> push(block, Activation, ?LOWEST_LEVEL).

-spec leave_block([#frame{}], term()) -> term().
leave_block([], Value) ->
    leave([], {ok, Value}),
    Value;
leave_block(Below, Value) ->
    move(get(?FRAMES), Below),
    finish(Value).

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
    case get(?FRAMES) of
        #step{frames = Frames, taken = Taken} = Last -> step(Site, Values, Frames, Taken, Last);
        #between{frames = Frames, steps = #step{taken = Taken} = Last} -> step(Site, Values, Frames, Taken, Last);
        #between{frames = Frames} -> step(Site, Values, Frames, 0, none)
    end.

step(Site, Values, [Top | Below] = Frames, Taken, Last) ->
    case get(?RUN) of
        #run{signalled = Signalled, mode = Mode, armed = Armed} ->
            Moment =
                case is_plain(Site, Top) of
                    true -> plain_moment(beamtalk_state:owner());
                    false -> beamtalk_debug_record:moment([Top#frame{site = Site, values = Values} | Below])
                end,
            put(?FRAMES, #step{
                frames = Frames, site = Site, values = Values, moment = Moment, taken = Taken + 1, earlier = Last
            }),
            case persistent_term:get(?SIGNAL) of
                Signalled when Taken < ?BATCH, Mode =:= run, map_size(Armed) =:= 0 -> ok;
                Signalled when Taken < ?BATCH -> stepped(Mode, Armed, Top);
                Now ->
                    Taken < ?BATCH orelse beamtalk_debug_record:make_room(),
                    catch_up(beamtalk_debug_process:run(), Now, Top)
            end;
        Unfollowed ->
            Stepped = [Top#frame{site = Site, values = Values} | Below],
            put(?FRAMES, #between{frames = Stepped, steps = Last}),
            if Unfollowed =:= undefined -> meet_breakpoints(Stepped); true -> ok end
    end.

%% Whether the versions of the locals tell all about them.
is_plain(#site{has_cells = false}, #frame{to_cells = none}) -> get(?AMENDMENTS) =:= undefined;
is_plain(_Site, _Frame) -> false.

plain_moment(undefined) -> {undefined, undefined, undefined};
plain_moment(Owner) -> {Owner, beamtalk_state:slot(), undefined}.

catch_up(#run{signalled = Signalled, mode = Mode, armed = Armed}, Signalled, Top) ->
    stepped(Mode, Armed, Top);
catch_up(Before, Signalled, Top) ->
    Run = beamtalk_debug_run:refresh(Before, Signalled),
    put(?RUN, Run),
    catch_up(Run, Signalled, Top).

stepped(Mode, Armed, #frame{activation = #activation{origin = #origin{method = Method}}} = Frame) ->
    case Mode =/= run andalso beamtalk_debug_run:stops(Mode, Frame) of
        true -> go_on(beamtalk_debug_pause:pause(#{reason => step}));
        false when is_map_key(Method, Armed) -> meet_breakpoints(frames(get(?FRAMES)));
        _NotHereOrNever -> ok
    end.

meet_breakpoints([Top | _] = Frames) ->
    Here = beamtalk_breakpoint_table:at(Top),
    case Here =/= [] andalso beamtalk_breakpoints:met(Here, Frames) of
        {pause, Owner} -> go_on(beamtalk_debug_pause:pause(#{reason => breakpoint, owner => Owner}));
        _NoneOrPassed -> ok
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
    case beamtalk_debug_process:run() of
        #run{mode = Mode} when Mode =:= detached; Mode =:= unwinding ->
            Raised;
        #run{count = Count, passed = {When, What}} when When =:= Count; What =:= Reason ->
            let_go(Raised);
        #run{assumed = Assumed} ->
            case is_handled(Raised, handlers() ++ Assumed) of
                true -> Raised;
                false -> unhandled(beamtalk_exception:classify(Class, Reason, Stack), Raised, Where)
            end;
        _NotFollowed ->
            Raised
    end.

is_handled(Raised, Filters) ->
    lists:any(fun(Filter) -> beamtalk_exception:match(Raised, Filter) =/= false end, Filters).

unhandled(Exception, Raised, Where) ->
    IsSkip = (beamtalk_exception:error_of(Exception))#beamtalk_error.kind =:= bunit_skip,
    case IsSkip orelse is_handled(Raised, beamtalk_debug_natives:filters_of_blocks()) of
        true -> Raised;
        false -> after_error(beamtalk_debug_pause:pause(#{reason => error, error => Exception, in => Where}), Raised)
    end.

after_error(go, Raised) -> let_go(Raised);
after_error(Decision, _Raised) -> Decision.

let_go({_, Reason, _} = Raised) ->
    beamtalk_debug_run:let_go(Reason),
    Raised.
