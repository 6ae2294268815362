%% @doc Stands between the prompt and its engine, and gives the prompt back when an input comes to a pause.
%%
%% An input runs as a *job*, in a process of its own, and so does whatever else may take long. The prompt's process only
%% waits: for those, for the debugger's events, and for Ctrl-C.
-module(beamtalk_debug_prompt).

-export([start/3, stop/1, read/1, submit/2, is_paused/1, adopt/3]).
-export_type([prompt/0]).

-record(prompt, {
    console :: beamtalk_repl_console:console(),
    engine :: beamtalk_repl_engine:engine(),
    %% For patches and commands while the session of the first is busy with the job.
    spare = none :: beamtalk_repl_engine:engine() | none,
    options :: beamtalk_repl_engine:options(),
    %% The prompt ends with a job that it has `adopted'.
    job = none :: none | {reference(), Input :: binary()} | {adopted, Monitor :: reference()},
    %% The session that is shown or was last told to go on, and its selected frame.
    session = none :: beamtalk_debugger:session() | none,
    frame = 1 :: pos_integer(),
    is_interrupted = false :: boolean(),
    %% The sessions that no program drives.
    unattended = #{} :: #{beamtalk_debugger:session() => true},
    failed = none :: binary() | none
}).

-opaque prompt() :: #prompt{}.
-type reply() :: beamtalk_repl_engine:reply().

%% How often, in milliseconds, to look whether the job has come to wait for a process that was paused before.
-define(LOOK, 100).
%% How many of those `:paused' waits for a process that a cast has only just sent on its way.
-define(LOOKS_FOR_PAUSE, 10).

-spec start(beamtalk_repl_console:console(), beamtalk_repl_engine:engine(), beamtalk_repl_engine:options()) -> prompt().
start(Console, Engine, Options) ->
    ok = beamtalk_debugger:listen(beamtalk_repl_engine:session(Engine), self()),
    ok = beamtalk_repl_console:send_interrupts_here(Console),
    #prompt{console = Console, engine = Engine, options = Options}.

-spec stop(prompt()) -> ok.
stop(#prompt{spare = none}) -> ok;
stop(#prompt{spare = Spare}) -> beamtalk_repl_engine:stop(Spare).

%% @doc Takes a process that runs elsewhere as the job, and shows its pause. The caller gets its sessions' events.
-spec adopt(Job :: pid(), beamtalk_debugger:session(), prompt()) -> {reply(), prompt()}.
adopt(Job, Session, Prompt) -> select(Session, Prompt#prompt{job = {adopted, monitor(process, Job)}}).

-spec is_paused(prompt()) -> boolean().
is_paused(#prompt{session = Session, job = Job}) -> Session =/= none orelse Job =/= none.

owner(#prompt{engine = Engine}) -> beamtalk_repl_engine:session(Engine).

%%% Reading

-spec read(prompt()) -> {{ok, binary()} | eof | interrupted, prompt()}.
read(#prompt{console = Console, session = Session} = Prompt) ->
    Text = if Session =:= none -> <<"> ">>; true -> <<"debug> ">> end,
    {_, Tag} = begin_task(fun() -> beamtalk_repl_input:read(Console, Text) end),
    await_line(Tag, Prompt).

await_line(Tag, Prompt) ->
    receive
        {Tag, Outcome} -> {beamtalk_call:result(Outcome), Prompt};
        {beamtalk_debugger, Event} -> await_line(Tag, note(Event, Prompt));
        interrupt -> await_line(Tag, Prompt)
    end.

begin_task(Task) ->
    {Prompt, Tag} = {self(), make_ref()},
    {spawn_link(fun() -> Prompt ! {Tag, beamtalk_call:attempt(Task)} end), Tag}.

note({opened, Session, Root}, #prompt{unattended = Unattended} = Prompt) when is_pid(Root) ->
    Prompt#prompt{unattended = Unattended#{Session => true}};
note({ended, Session}, #prompt{unattended = Unattended} = Prompt) ->
    Prompt#prompt{unattended = maps:remove(Session, Unattended)};
note({paused, Session}, #prompt{unattended = Unattended, session = Shown} = Prompt) when
    is_map_key(Session, Unattended), Session =/= Shown
->
    _ = [
        print(Text, Prompt)
     || {ok, Text} <- [beamtalk_call:attempt(fun() -> beamtalk_debug_report:announcement(Session) end)]
    ],
    Prompt;
note(_Event, Prompt) ->
    Prompt.

print(Text, #prompt{console = Console}) -> beamtalk_repl_console:print(Console, stdout, Text).

%%% Inputs

-spec submit(binary(), prompt()) -> {reply(), prompt()}.
submit(Input, Before) ->
    Prompt = still_paused(Before),
    try
        carry_out(classify(Input), Input, Prompt)
    catch
        error:Reason:Stack -> {reply({error, beamtalk_exception:classify(error, Reason, Stack)}), Prompt}
    end.

%% Another tool may have resumed it.
still_paused(#prompt{session = none} = Prompt) ->
    Prompt;
still_paused(#prompt{session = Session} = Prompt) ->
    case beamtalk_debugger:status(Session) of
        {paused, _} -> Prompt;
        _ -> Prompt#prompt{session = none}
    end.

classify(<<":", _/binary>> = Line) ->
    case unicode:characters_to_binary(Line) =:= Line andalso beamtalk_repl_commands:parse(string:trim(Line)) of
        {Name, Argument} -> {lists:keymember(Name, 1, beamtalk_debug_commands:all()), Name, Argument};
        false -> {false, none, <<>>}
    end;
classify(Source) ->
    case lists:member(beamtalk_syntax:opening(Source), [class, protocol, patch]) of
        true -> definition;
        false -> statements
    end.

carry_out({true, Name, Argument}, _Input, Prompt) ->
    ok = beamtalk_debugger:attend(owner(Prompt)),
    command(Name, Argument, Prompt);
carry_out({false, exit, <<>>}, _Input, Prompt) ->
    {reply(exit), Prompt};
carry_out({false, inspect, <<_, _/binary>> = Source}, _Input, #prompt{session = Shown} = Prompt) when Shown =/= none ->
    in_frame(Source, fun beamtalk_object_report:tree/1, fun(Tree) -> answer(Tree, Prompt) end, Prompt);
carry_out(statements, Input, #prompt{session = Session} = Prompt) when Session =/= none ->
    in_frame(Input, fun(Value) -> {reply({ok, shown(Value)}), Prompt} end, Prompt);
carry_out(_Other, Input, #prompt{job = none, engine = Engine} = Prompt) ->
    begin_job(Input, fun() -> beamtalk_repl_engine:submit(Input, Engine) end, Prompt);
carry_out(statements, _Input, Prompt) ->
    print("The last input has not ended, so this one was not run.", Prompt),
    follow(Prompt);
carry_out(Other, Input, #prompt{spare = none, options = Options} = Prompt) ->
    carry_out(Other, Input, Prompt#prompt{spare = beamtalk_repl_engine:start(Options)});
carry_out(_Other, Input, #prompt{spare = Spare} = Prompt) ->
    {_, Tag} = begin_task(fun() -> beamtalk_repl_engine:submit(Input, Spare) end),
    {Reply, Next} = await_task(Tag, fun() -> beamtalk_session:interrupt(beamtalk_repl_engine:session(Spare)) end),
    {Reply, Prompt#prompt{spare = Next}}.

await_task(Tag, Interrupt) ->
    receive
        {Tag, Outcome} ->
            beamtalk_call:result(Outcome);
        interrupt ->
            _ = Interrupt(),
            await_task(Tag, Interrupt)
    end.

in_frame(Source, Use, Prompt) -> in_frame(Source, fun(Value) -> Value end, Use, Prompt).

in_frame(Source, There, Use, #prompt{session = Session} = Prompt) ->
    #{key := Key, process := Process} = selected(Prompt),
    Ask = fun() -> beamtalk_debug_session:ask(Session, {evaluate, Key, Source, There}) end,
    {_, Tag} = begin_task(fun() -> beamtalk_debug_process:muted(owner(Prompt), Ask) end),
    case await_evaluation(Tag, Process, Prompt) of
        {ok, Value} -> Use(Value);
        stopped -> follow(Prompt)
    end.

%% The VM stops code only with its process, which may be an actor. So the first Ctrl-C just says that.
await_evaluation(Tag, Process, Prompt) ->
    receive
        {Tag, Outcome} ->
            {ok, beamtalk_call:result(Outcome)};
        interrupt ->
            print(["It can be stopped only with ", loss(Process, Prompt), ". Press Ctrl-C again to do that."], Prompt),
            receive
                {Tag, Outcome} -> {ok, beamtalk_call:result(Outcome)};
                interrupt -> stop_evaluation(Tag, Process, Prompt)
            end
    end.

loss(Process, Prompt) ->
    case evaluator(Prompt) of
        Process -> "the paused input";
        _ -> "the frame's process, and an actor's state ends with that"
    end.

%% If the frame is a caller's, the paused process may be at work on the value still.
stop_evaluation(Tag, Process, #prompt{session = Session} = Prompt) ->
    case evaluator(Prompt) of
        Process -> beamtalk_session:interrupt(owner(Prompt));
        _ -> beamtalk_runaway:kill(Process)
    end,
    receive
        {Tag, _Outcome} ->
            stopped;
        interrupt ->
            stop_evaluation(Tag, proplists:get_value(Session, beamtalk_debugger:paused(), Process), Prompt)
    end.

shown(Value) -> beamtalk_watch:unwatched(fun() -> beamtalk_display:brief(Value) end).

reply(Result) -> #{result => Result, warnings => []}.

answer(Text, Prompt) -> {reply({ok, unicode:characters_to_binary(Text)}), Prompt}.

%%% Waiting for a job or a session

begin_job(Input, Job, Prompt) ->
    {_, Tag} = begin_task(Job),
    follow(Prompt#prompt{job = {Tag, Input}}).

%% Waits until there is something to show: a pause, or the end of the job or, without one, of the session.
follow(#prompt{job = Job, session = Session} = Prompt) ->
    {Tag, Detail} = if Job =:= none -> {none, none}; true -> Job end,
    receive
        {Tag, Outcome} when is_reference(Tag) ->
            {Reply, Engine} = beamtalk_call:result(Outcome),
            Idle = still_paused(Prompt#prompt{engine = Engine, job = none, is_interrupted = false}),
            {Reply, with_failure(Reply, Detail, Idle)};
        {'DOWN', Detail, process, _, _} ->
            {reply(exit), Prompt#prompt{job = none}};
        {beamtalk_debugger, {paused, Paused} = Event} ->
            case Paused =:= Session orelse Tag =:= adopted orelse holding(Prompt) =:= [Paused] of
                true -> select(Paused, Prompt);
                false -> follow(note(Event, Prompt))
            end;
        {beamtalk_debugger, {ended, Session} = Event} when Job =:= none ->
            answer(beamtalk_debug_report:ending(Session), note(Event, Prompt#prompt{session = none}));
        {beamtalk_debugger, {ended, Session} = Event} ->
            follow(note(Event, Prompt#prompt{session = none}));
        {beamtalk_debugger, {opened, Opened, Root} = Event} when Session =:= none, is_pid(Root) ->
            IsJobs = Tag =:= adopted orelse Job =/= none andalso Root =:= evaluator(Prompt),
            follow(note(Event, if IsJobs -> Prompt#prompt{session = Opened}; true -> Prompt end));
        {beamtalk_debugger, Event} ->
            follow(note(Event, Prompt));
        interrupt ->
            follow(interrupt(Prompt))
    after ?LOOK ->
        look(Prompt)
    end.

%% The session may be another owner's, whose events go elsewhere.
look(#prompt{job = none, session = Session} = Prompt) ->
    case beamtalk_debugger:status(Session) of
        running -> follow(Prompt);
        {paused, _} -> select(Session, Prompt);
        _Over -> answer(beamtalk_debug_report:ending(Session), Prompt#prompt{session = none})
    end;
look(Prompt) ->
    case holding(Prompt) of
        [Session | _] -> select(Session, Prompt);
        [] -> follow(Prompt)
    end.

holding(#prompt{job = none}) ->
    [];
holding(#prompt{job = {adopted, _}, unattended = Unattended}) ->
    [Session || {Session, _} <- beamtalk_debugger:paused(), is_map_key(Session, Unattended)];
%% Behind somebody else's pause the input just waits.
holding(Prompt) ->
    [
        Session
     || {Session, Process} <- beamtalk_debugger:paused(owner(Prompt)),
        lists:member(Process, beamtalk_debug_holds:awaited(evaluator(Prompt)))
    ].

evaluator(Prompt) -> beamtalk_session:evaluator(owner(Prompt)).

%% A run that is in no statement of the program's cannot pause, so a second Ctrl-C stops the input.
interrupt(#prompt{session = Session, is_interrupted = WasInterrupted} = Prompt) ->
    case Session =/= none andalso not WasInterrupted andalso beamtalk_debugger:status(Session) =:= running of
        true ->
            ok = beamtalk_debugger:interrupt(Session),
            Prompt#prompt{is_interrupted = true};
        false ->
            ok = beamtalk_session:interrupt(owner(Prompt)),
            Prompt#prompt{is_interrupted = false}
    end.

with_failure(#{result := {error, _}, raw := _}, <<First, _/binary>> = Input, Prompt) when First =/= $: ->
    Prompt#prompt{failed = Input};
with_failure(_Reply, _Input, Prompt) -> Prompt.

%% The event of this pause may be waiting still, and must not pass for that of the next.
select(Session, Prompt) ->
    Status = beamtalk_debugger:status(Session),
    forget_pauses(Session),
    case Status of
        {paused, _} ->
            answer(beamtalk_debug_report:pause(Session), Prompt#prompt{
                session = Session, frame = 1, is_interrupted = false
            });
        _ -> follow(Prompt#prompt{session = Session})
    end.

forget_pauses(Session) ->
    receive
        {beamtalk_debugger, {paused, Session}} -> forget_pauses(Session)
    after 0 -> ok
    end.

%%% Commands

command(debug, _Source, #prompt{job = Job} = Prompt) when Job =/= none ->
    refuse("The last input has not ended", "Type :continue or :abort first.", Prompt);
command(debug, <<>>, #prompt{failed = none} = Prompt) ->
    refuse("No input has failed", "Type :debug and an input to step through that.", Prompt);
command(debug, <<>>, #prompt{failed = Source} = Prompt) ->
    debug(run, Source, Prompt);
command(debug, Source, Prompt) ->
    debug(into, Source, Prompt);
command(break, Place, Prompt) ->
    answer(beamtalk_debug_commands:break(Place, owner(Prompt)), Prompt);
command(unbreak, Which, Prompt) ->
    answer(beamtalk_debug_commands:unbreak(Which), Prompt);
command(paused, Which, Prompt) ->
    choose(string:to_integer(Which), Which, paused(?LOOKS_FOR_PAUSE), Prompt);
command(_Name, _Argument, #prompt{session = none} = Prompt) ->
    refuse("No paused process is selected", "Type :paused to choose one, or :debug and an input.", Prompt);
command(where, _, #prompt{session = Session, frame = Frame} = Prompt) ->
    answer(beamtalk_debug_report:stack(Session, Frame), Prompt);
command(up, _, #prompt{frame = Frame} = Prompt) ->
    move(Frame + 1, "outermost", Prompt);
command(down, _, #prompt{frame = Frame} = Prompt) ->
    move(Frame - 1, "innermost", Prompt);
command(back, _, #prompt{session = Session} = Prompt) ->
    case beamtalk_debug_session:ask(Session, has_earlier_step) of
        true -> go(back, Prompt);
        false -> answer("There is no earlier step in the record.", Prompt)
    end;
command(restart, _, Prompt) ->
    go({restart, map_get(key, selected(Prompt))}, Prompt);
command(return, <<>>, Prompt) ->
    go({return, nil}, Prompt);
command(return, Source, Prompt) ->
    in_frame(Source, fun(Value) -> go({return, Value}, Prompt) end, Prompt);
command(Name, _, Prompt) ->
    go(maps:get(Name, #{step => into, next => over, continue => resume}, Name), Prompt).

debug(Mode, Source, #prompt{engine = Engine} = Prompt) ->
    Owner = owner(Prompt),
    Run = {run, fun() -> beamtalk_debug_session:input(Owner, Mode, Source) end},
    begin_job(<<":debug">>, fun() -> beamtalk_repl_engine:perform(Run, Engine) end, Prompt#prompt{session = none}).

paused(Looks) ->
    case beamtalk_debugger:paused() of
        [] when Looks > 0 ->
            case beamtalk_breakpoint_table:all() of
                [] -> [];
                _ -> timer:sleep(?LOOK), paused(Looks - 1)
            end;
        Paused ->
            [Session || {Session, _Process} <- Paused]
    end.

choose(_Number, <<>>, [Only], #prompt{session = none} = Prompt) ->
    print(beamtalk_debug_report:sessions([Only], Only), Prompt),
    select(Only, Prompt);
choose(_Number, <<>>, Sessions, #prompt{session = Selected} = Prompt) ->
    answer(beamtalk_debug_report:sessions(Sessions, Selected), Prompt);
choose({Number, <<>>}, _Text, Sessions, Prompt) when Number >= 1, Number =< length(Sessions) ->
    select(lists:nth(Number, Sessions), Prompt);
choose(_Number, Text, _Sessions, Prompt) ->
    refuse(["No paused process has the number ", Text], "Type :paused for the list.", Prompt).

move(Index, Edge, #prompt{session = Session} = Prompt) ->
    case beamtalk_debug_session:ask(Session, frames) of
        Frames when Index >= 1, Index =< length(Frames) ->
            answer(beamtalk_debug_report:frame(Session, lists:nth(Index, Frames)), Prompt#prompt{frame = Index});
        _ ->
            answer(["This is the ", Edge, " frame."], Prompt)
    end.

selected(#prompt{session = Session, frame = Index}) ->
    Frames = beamtalk_debug_session:ask(Session, frames),
    lists:nth(min(Index, length(Frames)), Frames).

go(Command, #prompt{session = Session} = Prompt) ->
    _ = beamtalk_debugger:command(Session, Command),
    follow(Prompt).

refuse(Message, Hint, Prompt) ->
    Error = beamtalk_error:with_message(beamtalk_error:new(runtime_error, undefined, undefined, Hint), Message),
    {reply({error, beamtalk_exception:wrap(Error)}), Prompt}.
