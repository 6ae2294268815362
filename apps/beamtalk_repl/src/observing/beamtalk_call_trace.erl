%% @doc `:trace': prints the calls of one method, whatever code it has, for a limited number of them.
%%
%% A trace is a process that ends with the session that began it. The method only counts, and sends it what to print.
-module(beamtalk_call_trace).

-export([start/3, stop/3, stop_all/1, traced/0]).

-define(MOST_CALLS, 100).
-define(LONGEST_TEXT, 200).

%% @doc Traces the method that a send would reach. Its lines go to the caller's group leader.
-spec start(Class :: atom(), beamtalk_class:side(), Selector :: atom()) -> binary().
start(Class, Side, Selector) ->
    Method = reached(Class, Side, Selector),
    [end_trace(Pid) || {Each, Pid, _} <- running(), Each =:= Method],
    Session = beamtalk_session:current(),
    ok = proc_lib:start(erlang, apply, [fun() -> init(Method, Session) end, []]),
    iolist_to_binary(io_lib:format("Tracing ~ts for ~b calls. :untrace ends it.", [name(Method), ?MOST_CALLS])).

-spec stop(Class :: atom(), beamtalk_class:side(), Selector :: atom()) -> binary().
stop(Class, Side, Selector) ->
    Method = reached(Class, Side, Selector),
    ended([Trace || {Each, _, _} = Trace <- running(), Each =:= Method]).

-spec stop_all(Session :: pid()) -> binary().
stop_all(Session) -> ended([Trace || {_, _, Owner} = Trace <- running(), Owner =:= Session]).

ended(Traces) ->
    lists:foreach(fun({_, Pid, _}) -> end_trace(Pid) end, Traces),
    beamtalk_repl_reports:listing(
        [["No longer tracing ", name(Method)] || {Method, _, _} <- Traces], "Nothing is traced."
    ).

-spec traced() -> binary().
traced() -> beamtalk_repl_reports:listing([name(Method) || {Method, _, _} <- running()], "Nothing is traced.").

reached(Class, Side, Selector) ->
    case beamtalk_method:find(Class, Side, Selector) of
        none ->
            beamtalk_error:raise(beamtalk_error:does_not_understand(beamtalk_class:key(Class, Side), Selector));
        #{inlined := true} = Method ->
            refuse(Method, " is compiled in place, so its sends cannot be traced");
        #{origin := generated, side := class} = Method ->
            refuse(Method, " is made from the class's fields, and has no code to trace");
        #{impl := delegate} = Method ->
            refuse(Method, " runs in a process written in Erlang. Tracing records its messages");
        Method ->
            beamtalk_method_id:from(Method)
    end.

-spec refuse(map(), string()) -> no_return().
refuse(Method, Why) -> beamtalk_workspace_error:raise(runtime_error, [name(beamtalk_method_id:from(Method)), Why]).

name(Method) -> beamtalk_method_id:describe(Method).

running() -> beamtalk_method_table:wrappers().

end_trace(Pid) ->
    Monitor = monitor(process, Pid),
    Pid ! stop,
    receive {'DOWN', Monitor, process, _, _} -> ok end.

init({Class, Side, Selector} = Method, Session) ->
    Place = {beamtalk_class:key(Class, Side), Selector},
    {Trace, Left} = {self(), atomics:new(1, [])},
    atomics:put(Left, 1, ?MOST_CALLS),
    _ = monitor(process, Session),
    beamtalk_class_registry:wrap(Place, {
        {Method, Trace, Session}, fun(Impl) -> wrapper(Impl, Selector, Trace, Left) end
    }),
    proc_lib:init_ack(ok),
    try
        print(Method, ?MOST_CALLS)
    after
        beamtalk_class_registry:wrap(Place, none)
    end.

print(Method, 0) ->
    io:format("The trace of ~ts has ended after ~b calls.~n", [name(Method), ?MOST_CALLS]);
print(Method, Left) ->
    receive
        {called, Text, Caller} ->
            io:format("~ts~ts~n", [name(Method), Text]),
            Caller ! {Caller, printed},
            print(Method, Left - 1);
        _StopOrEndOfSession ->
            ok
    end.

%%% In the caller

wrapper(delegate, _Selector, _Trace, _Left) ->
    delegate;
wrapper(Impl, Selector, Trace, Left) ->
    Convention = convention(element(1, Impl)),
    Run = fun(All) ->
        observe(fun() -> beamtalk_lookup:invoke(Impl, Selector, All) end, {Convention, All}, Trace, Left)
    end,
    {Convention, Run}.

convention(Own) when Own =:= stateful; Own =:= in_sender -> Own;
convention(_PlainOrGenerated) -> plain.

observe(Run, Given, Trace, Left) ->
    case atomics:sub_get(Left, 1, 1) >= 0 of
        true ->
            Began = erlang:monotonic_time(microsecond),
            Outcome = beamtalk_call:attempt(Run),
            report(Trace, line(Given, Outcome, erlang:monotonic_time(microsecond) - Began)),
            finish(Outcome);
        false ->
            Run()
    end.

finish({ok, Answer}) -> Answer;
finish({'$beamtalk_raise', Class, Reason, Stack}) -> erlang:raise(Class, Reason, Stack).

%% Waiting keeps the line before whatever the caller prints next. A prompt that is stuck holds nobody up for long.
report(Trace, Text) ->
    Alias = monitor(process, Trace, [{alias, demonitor}]),
    Trace ! {called, Text, Alias},
    receive
        {Alias, printed} -> ok;
        {'DOWN', Alias, process, _, _} -> ok
    after 50 -> ok
    end,
    demonitor(Alias, [flush]),
    receive {Alias, printed} -> ok after 0 -> ok end.

line({stateful, All}, {ok, {Answer, _State}}, Microseconds) ->
    line({plain, lists:droplast(All)}, {ok, Answer}, Microseconds);
line({stateful, All}, Raised, Microseconds) -> line({plain, lists:droplast(All)}, Raised, Microseconds);
line({_Convention, [Receiver | Args]}, Outcome, Microseconds) ->
    Arguments = [[" with ", lists:join(", ", lists:map(fun shown/1, Args))] || Args =/= []],
    Time = io_lib:format("  (~.3f ms)", [Microseconds / 1000]),
    unicode:characters_to_binary([" on ", shown(Receiver), Arguments, ending(Outcome), Time]).

ending({ok, Answer}) -> [" => ", shown(Answer)];
ending({_, throw, {'$beamtalk_return', _, Value}, _}) -> [" was left by ^", shown(Value)];
ending({_, Class, Reason, Stack}) ->
    [" raised ", hd(string:split(beamtalk_exception:describe(Class, Reason, Stack), "\n"))].

%% No method of the program runs for this, since that could change what the program does, or be the traced one.
shown(Value) -> beamtalk_quiet_print:text(Value, ?LONGEST_TEXT).
