%% @doc Carries out an editor's requests, on the node that is debugged. It owns the editor's breakpoints and sessions,
%% and ends with its connection, so that what it paused goes on. Each session is a thread.
-module(beamtalk_dap_adapter).

-export([serve/2]).

%% Its watcher ends only by exiting.
-dialyzer({no_return, serve/2}).

-type session() :: beamtalk_debugger:session().
-type handle() ::
    {frame, beamtalk_debug_view:frame()}
    | {variables | fields, beamtalk_debug_view:key()}
    | {value, term()}
    | {source, binary()}.

-record(adapter, {
    front :: pid(),
    %% What the editor's line numbers lack.
    shift :: 0..1,
    program = none :: pid() | none,
    is_configured = false :: boolean(),
    stops_on_entry = false :: boolean(),
    breakpoints = #{} :: #{Path :: binary() => [beamtalk_breakpoints:breakpoint()]},
    threads = #{} :: #{pos_integer() => session()},
    %% What the next step of a session was asked for.
    awaited = #{} :: #{session() => pause | restart | reverse},
    %% The editor's numbers for what it was shown. They last until their session goes on.
    handles = #{} :: #{pos_integer() => {session(), handle()}},
    next_handle = 1 :: pos_integer()
}).

-define(STEPS, #{
    <<"continue">> => resume, <<"next">> => over, <<"stepIn">> => into, <<"stepOut">> => out, <<"stepBack">> => back
}).

-spec serve(Front :: pid(), Client :: map()) -> no_return().
serve(Front, Client) ->
    ok = beamtalk_debugger:listen(self(), self()),
    ok = beamtalk_debugger:attend(self()),
    Adapter = self(),
    _ = spawn_link(fun() -> end_with(Front, Adapter) end),
    loop(#adapter{front = Front, shift = case Client of #{<<"linesStartAt1">> := false} -> 1; #{} -> 0 end}).

%% The adapter may be waiting for an evaluation that never ends.
end_with(Front, Adapter) ->
    Monitor = monitor(process, Front),
    receive {'DOWN', Monitor, process, _, _} -> exit(Adapter, shutdown) end.

loop(Adapter) ->
    receive
        {request, Request} -> loop(handle(Request, Adapter));
        {beamtalk_debugger, Event} -> loop(notice(Event, Adapter));
        {launch, {entry_mode, Asker}} ->
            Asker ! {entry_mode, if Adapter#adapter.stops_on_entry -> into; true -> run end},
            loop(Adapter);
        {launch, {exited, Status}} ->
            event(exited, #{exitCode => Status}, Adapter),
            event(terminated, #{}, Adapter),
            loop(Adapter);
        _Other ->
            loop(Adapter)
    end.

handle(#{<<"command">> := Command, <<"arguments">> := Arguments} = Request, #adapter{front = Front} = Adapter) ->
    try request(Command, Arguments, Adapter) of
        {Body, Next} ->
            Front ! {response, Request, {ok, Body}},
            Next
    catch
        Class:Reason:Stack ->
            Front ! {response, Request, {error, beamtalk_exception:describe(Class, Reason, Stack)}},
            Adapter
    end.

event(Name, Body, #adapter{front = Front}) ->
    Front ! {event, Name, Body},
    ok.

%%% Events

notice({opened, Session, _Root}, #adapter{threads = Threads} = Adapter) ->
    Thread = hd([Free || Free <- lists:seq(1, map_size(Threads) + 1), not is_map_key(Free, Threads)]),
    event(thread, #{reason => started, threadId => Thread}, Adapter),
    Adapter#adapter{threads = Threads#{Thread => Session}};
notice({ended, Session}, #adapter{threads = Threads, awaited = Awaited} = Adapter) ->
    Thread = thread(Session, Adapter),
    event(thread, #{reason => exited, threadId => Thread}, Adapter),
    without_handles(Session, Adapter#adapter{
        threads = maps:remove(Thread, Threads), awaited = maps:remove(Session, Awaited)
    });
notice({paused, Session}, #adapter{awaited = Awaited} = Adapter) ->
    Purpose = maps:get(Session, Awaited, if Adapter#adapter.stops_on_entry -> entry; true -> step end),
    case Purpose =:= reverse andalso goes_further_back(Session, Adapter) orelse beamtalk_debugger:status(Session) of
        true ->
            Adapter;
        {paused, Why} ->
            event(
                stopped,
                (stop(Why, Purpose))#{threadId => thread(Session, Adapter), allThreadsStopped => false},
                Adapter
            ),
            Adapter#adapter{awaited = maps:remove(Session, Awaited), stops_on_entry = false};
        _GoneOn ->
            Adapter
    end;
notice({log, Text}, Adapter) ->
    event(output, #{category => console, output => <<Text/binary, "\n">>}, Adapter),
    Adapter.

stop(#{error := Exception}, _Purpose) -> #{reason => exception, text => beamtalk_exception:format(Exception)};
stop(#{reason := halt}, _Purpose) -> #{reason => breakpoint, description => <<"Paused at a halt">>};
stop(#{reason := breakpoint}, _Purpose) -> #{reason => breakpoint};
stop(#{}, reverse) -> #{reason => step};
stop(#{}, Purpose) -> #{reason => Purpose}.

goes_further_back(Session, #adapter{breakpoints = Breakpoints}) ->
    try
        [#{method := Method, line := Line} | _] = beamtalk_debug_session:ask(Session, frames),
        Lines = [
            beamtalk_breakpoints:line(Each)
         || #{method := Its} = Each <- lists:append(maps:values(Breakpoints)), Its =:= Method
        ],
        not lists:member(Line, Lines) andalso beamtalk_debug_session:ask(Session, has_earlier_step) andalso
            beamtalk_debugger:command(Session, back) =:= ok
    catch
        error:_GoneOn -> false
    end.

thread(Session, #adapter{threads = Threads}) ->
    hd([Thread || {Thread, Same} <- maps:to_list(Threads), Same =:= Session]).

session(#{<<"threadId">> := Thread}, #adapter{threads = Threads}) when is_map_key(Thread, Threads) ->
    map_get(Thread, Threads);
session(_Arguments, _Adapter) -> refuse("There is no such thread").

%%% Requests. Each answers the body of its response.

request(<<"launch">>, Arguments, #adapter{program = none} = Adapter) ->
    Program = beamtalk_dap_launch:start(Arguments),
    receive
        {launch, loaded} ->
            Stops = maps:get(<<"stopOnEntry">>, Arguments, false) =:= true,
            {#{}, go(Adapter#adapter{program = Program, stops_on_entry = Stops})};
        {launch, {refused, Why}} -> refuse(Why)
    end;
request(Command, _Arguments, Adapter) when Command =:= <<"attach">>; Command =:= <<"setExceptionBreakpoints">> ->
    {#{}, Adapter};
request(<<"configurationDone">>, _Arguments, Adapter) ->
    {#{}, go(Adapter#adapter{is_configured = true})};
request(<<"setBreakpoints">>, Arguments, #adapter{breakpoints = Breakpoints, shift = Shift} = Adapter) ->
    Path = beamtalk_dap_breakpoints:path(Arguments),
    {Set, Reports} = beamtalk_dap_breakpoints:set(Arguments, Shift),
    ok = beamtalk_debugger:remove(maps:get(Path, Breakpoints, [])),
    {#{breakpoints => Reports}, Adapter#adapter{breakpoints = Breakpoints#{Path => Set}}};
request(<<"threads">>, _Arguments, #adapter{threads = Threads} = Adapter) ->
    Described = [
        #{id => Id, name => <<"Chain ", (integer_to_binary(Id))/binary>>}
     || Id <- lists:sort(maps:keys(Threads))
    ],
    {#{threads => Described}, Adapter};
request(<<"pause">>, Arguments, #adapter{awaited = Awaited} = Adapter) ->
    Session = session(Arguments, Adapter),
    ok = beamtalk_debugger:interrupt(Session),
    {#{}, Adapter#adapter{awaited = Awaited#{Session => pause}}};
request(<<"reverseContinue">>, Arguments, Adapter) ->
    {#{}, command(session(Arguments, Adapter), back, [reverse], Adapter)};
request(<<"restartFrame">>, Arguments, Adapter) ->
    {Session, {frame, #{key := Key}}} = find(<<"frameId">>, Arguments, Adapter),
    ok = beamtalk_dap_launch:load_changed(),
    {#{}, command(Session, {restart, Key}, [restart], Adapter)};
request(Command, Arguments, Adapter) when is_map_key(Command, ?STEPS) ->
    {#{allThreadsContinued => false}, command(session(Arguments, Adapter), map_get(Command, ?STEPS), [], Adapter)};
request(<<"stackTrace">>, Arguments, Adapter) ->
    Session = session(Arguments, Adapter),
    All = beamtalk_debug_view:of_methods(beamtalk_debug_session:ask(Session, frames)),
    Levels = case maps:get(<<"levels">>, Arguments, 0) of 0 -> length(All); Count -> Count end,
    Page = lists:sublist(All, min(maps:get(<<"startFrame">>, Arguments, 0), length(All)) + 1, Levels),
    {Frames, Next} = lists:mapfoldl(fun(Frame, Each) -> frame(Session, Frame, Each) end, Adapter, Page),
    {#{stackFrames => Frames, totalFrames => length(All)}, Next};
request(<<"source">>, Arguments, Adapter) ->
    {_Session, {source, Text}} = find(<<"sourceReference">>, Arguments, Adapter),
    {#{content => Text}, Adapter};
request(<<"scopes">>, Arguments, Adapter) ->
    {Session, {frame, #{key := Key}}} = find(<<"frameId">>, Arguments, Adapter),
    Scope = fun({Name, Part}, Before) ->
        {Handle, After} = keep(Session, {Part, Key}, Before),
        {#{name => Name, variablesReference => Handle, expensive => false}, After}
    end,
    {Scopes, Next} = lists:mapfoldl(Scope, Adapter, [{<<"Locals">>, variables}, {<<"Fields">>, fields}]),
    {#{scopes => Scopes}, Next};
request(<<"variables">>, Arguments, Adapter) ->
    {Session, Handle} = find(<<"variablesReference">>, Arguments, Adapter),
    Parts =
        case Handle of
            {value, Whole} -> beamtalk_dap_values:parts(Whole, Session, Arguments);
            {Scope, Key} ->
                beamtalk_dap_values:named(map_get(Scope, beamtalk_debug_session:ask(Session, {details, Key})))
        end,
    Variable = fun({Name, Value}, Before) ->
        {Described, After} = value(value, Session, Value, Before),
        {Described#{name => Name}, After}
    end,
    {Variables, Next} = lists:mapfoldl(Variable, Adapter, Parts),
    {#{variables => Variables}, Next};
request(<<"setVariable">>, #{<<"name">> := Name, <<"value">> := Source} = Arguments, Adapter) ->
    case find(<<"variablesReference">>, Arguments, Adapter) of
        {Session, {Scope, Key}} when Scope =:= variables; Scope =:= fields ->
            Known = beamtalk_dap_values:named(map_get(Scope, beamtalk_debug_session:ask(Session, {details, Key}))),
            lists:keymember(Name, 1, Known) orelse refuse(["There is no variable ", Name]),
            Assignment = iolist_to_binary([["self." || Scope =:= fields], Name, " := ", Source]),
            value(value, Session, beamtalk_debug_session:ask(Session, {evaluate, Key, Assignment}), Adapter);
        _ ->
            refuse("A part of a value cannot be assigned. Assign the variable a changed copy.")
    end;
request(<<"evaluate">>, #{<<"expression">> := Source, <<"frameId">> := _} = Arguments, Adapter) ->
    {Session, {frame, #{key := Key}}} = find(<<"frameId">>, Arguments, Adapter),
    case lists:member(beamtalk_syntax:opening(Source), [class, protocol, patch]) of
        true -> request(<<"evaluate">>, maps:remove(<<"frameId">>, Arguments), Adapter);
        false -> value(result, Session, beamtalk_debug_session:ask(Session, {evaluate, Key, Source}), Adapter)
    end;
request(<<"evaluate">>, #{<<"expression">> := Source}, Adapter) ->
    Value = beamtalk_watch:unwatched(fun() -> beamtalk_input:evaluate(Source, fun(_Kind, Run) -> Run() end) end),
    {#{result => beamtalk_debug_report:value(Value), variablesReference => 0}, Adapter};
request(<<"exceptionInfo">>, Arguments, Adapter) ->
    case beamtalk_debugger:status(session(Arguments, Adapter)) of
        {paused, #{error := Exception}} ->
            Class = beamtalk_class_name:text(beamtalk_object:class_name(Exception)),
            {
                #{exceptionId => Class, description => beamtalk_exception:format(Exception), breakMode => unhandled},
                Adapter
            };
        _ ->
            refuse("The thread is not paused at an error")
    end;
request(Command, _Arguments, _Adapter) ->
    refuse(["The request ", beamtalk_term_text:excerpt(Command), " is not supported, or lacks an argument"]).

go(#adapter{program = Program, is_configured = IsConfigured} = Adapter) ->
    _ = [beamtalk_dap_launch:go(Program) || Program =/= none, IsConfigured],
    Adapter.

command(Session, Command, Purposes, #adapter{awaited = Awaited} = Adapter) ->
    beamtalk_debugger:command(Session, Command) =:= ok orelse refuse("The thread is not paused"),
    Now = maps:merge(maps:remove(Session, Awaited), maps:from_list([{Session, Purpose} || Purpose <- Purposes])),
    without_handles(Session, Adapter#adapter{awaited = Now}).

frame(Session, #{line := Line, kind := Kind} = Frame, #adapter{shift = Shift} = Adapter) ->
    {Id, Kept} = keep(Session, {frame, Frame}, Adapter),
    Name = beamtalk_debug_report:name(Frame),
    {Source, Next} =
        case Frame of
            #{file := <<File/binary>>, method := {_, _, _}} ->
                {#{name => filename:basename(File), path => beamtalk_paths:absolute(File)}, Kept};
            #{source := Text, first_line := First} ->
                {Reference, With} =
                    keep(Session, {source, <<(binary:copy(<<"\n">>, First - 1))/binary, Text/binary>>}, Kept),
                {#{name => Name, sourceReference => Reference}, With}
        end,
    Hint = if Kind =:= native -> subtle; true -> normal end,
    {#{id => Id, name => Name, source => Source, line => Line - Shift, column => 1, presentationHint => Hint}, Next}.

value(Key, Session, Value, Adapter) ->
    Type = beamtalk_class_name:text(beamtalk_object:class_name(Value)),
    Described = #{Key => beamtalk_debug_report:value(Value), type => Type, variablesReference => 0},
    case beamtalk_dap_values:shape(Value) of
        plain ->
            {Described, Adapter};
        Shape ->
            {Handle, Next} = keep(Session, {value, Value}, Adapter),
            Counts = maps:from_list([{indexedVariables, Count} || {indexed, Count} <- [Shape]]),
            {maps:merge(Described#{variablesReference := Handle}, Counts), Next}
    end.

keep(Session, Handle, #adapter{handles = Handles, next_handle = Number} = Adapter) ->
    {Number, Adapter#adapter{handles = Handles#{Number => {Session, Handle}}, next_handle = Number + 1}}.

find(Name, Arguments, #adapter{handles = Handles}) ->
    case maps:find(maps:get(Name, Arguments, none), Handles) of
        {ok, Found} -> Found;
        error -> refuse(["The ", Name, " is of no thread that is paused"])
    end.

without_handles(Session, #adapter{handles = Handles} = Adapter) ->
    Adapter#adapter{handles = maps:filter(fun(_, {Its, _}) -> Its =/= Session end, Handles)}.

-spec refuse(unicode:chardata()) -> no_return().
refuse(Why) -> beamtalk_workspace_error:raise(runtime_error, Why).
