%% @doc Runs generated programs on the real system, the way a user would: as classes, patches and REPL input.
-module(beamtalk_fuzz_product).

-export([start/0, stop/0, run/1, debugging/1]).
-export([note/1, peer/0]).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-define(TRACE, beamtalk_fuzz_trace).
-define(TIME_LIMIT_MS, 20000).
-define(PROBE,
    "Object subclass: FuzzProbe\n"
    "  class note: value =>\n"
    "    Erlang beamtalk_fuzz_product note: value\n"
    "    value\n"
    "  class peer => Erlang beamtalk_fuzz_product peer\n"
).

%% @doc Defines the classes that programs rely on. The caller must live until `stop/0'.
start() ->
    {ok, _} = application:ensure_all_started(beamtalk),
    %% Each redefinition would list the hundreds of patches that it replaces.
    ok = logger:add_primary_filter(?MODULE, {fun logger_filters:level/2, {stop, eq, warning}}),
    ?TRACE = ets:new(?TRACE, [named_table, public, ordered_set]),
    ok = define([?PROBE | [base_class(Context) || Context <- [value, class, actor]]]),
    ok = define([subject_class(Context, patched, []) || Context <- [value, class, actor]]).

stop() ->
    ok = logger:remove_primary_filter(?MODULE),
    ets:delete(?TRACE).

%% @doc The programs must have different selectors: those of one context are compiled as one class.
-spec run([beamtalk_fuzz_tree:program()]) -> [beamtalk_fuzz:observation() | {refused, binary()}].
run(Programs) ->
    Groups = maps:groups_from_list(fun(Program) -> maps:with([context, install], Program) end, Programs),
    Results = maps:from_list(lists:flatmap(fun run_group/1, maps:values(Groups))),
    [map_get(Program, Results) || Program <- Programs].

run_group(Programs) ->
    case {define(sources(Programs)), Programs} of
        {ok, _} ->
            [{Program, observe(Program)} || Program <- Programs];
        {Refusal, [Program]} ->
            [{Program, Refusal}];
        {_, _} ->
            {Front, Back} = lists:split(length(Programs) div 2, Programs),
            run_group(Front) ++ run_group(Back)
    end.

%% @doc Meanwhile programs run in the debug tier, where they are stepped and restarted at random.
debugging(Fuzz) ->
    persistent_term:put(?MODULE, debugged),
    try Fuzz() after persistent_term:erase(?MODULE) end.

is_debugged() -> persistent_term:get(?MODULE, plain) =:= debugged.

%%% Defining

sources([#{context := top} | _]) ->
    [];
sources([#{context := Context, install := Install} | _] = Programs) ->
    Methods = [Method || #{methods := Own} <- Programs, Method <- Own],
    case Install of
        compiled -> [subject_class(Context, compiled, Methods)];
        patched -> [beamtalk_fuzz_source:patch(class_name(Context, patched), Context, Method) || Method <- Methods]
    end.

base_class(Context) ->
    Header = maps:get(Context, #{actor => "Actor subclass:", class => "Object subclass:", value => "Value subclass:"}),
    Fields = [{field, Name, Default} || {Name, Default} <- beamtalk_fuzz_base:fields()],
    Members = Fields ++ beamtalk_fuzz_base:inherited(Context),
    beamtalk_fuzz_source:class(Header, class_name(Context, base), Context, Members).

subject_class(Context, Install, Methods) ->
    Header = [atom_to_list(class_name(Context, base)), " subclass:"],
    Members = beamtalk_fuzz_base:overriding(Context) ++ Methods,
    beamtalk_fuzz_source:class(Header, class_name(Context, Install), Context, Members).

class_name(Context, Role) ->
    list_to_atom(lists:concat(["Fuzz" | [string:titlecase(atom_to_list(W)) || W <- [Context, Role]]])).

define([]) ->
    ok;
define([Source | Rest]) ->
    case beamtalk:eval(Source) of
        {ok, _} -> define(Rest);
        {error, Error} -> {refused, beamtalk:format_error(Error)}
    end.

%%% Running

%% Each program gets a process, a peer and a session of its own, which end with it.
observe(Program) ->
    {Pid, Monitor} = spawn_monitor(fun() -> exit({shutdown, observation(Program)}) end),
    receive
        {'DOWN', Monitor, process, _, {shutdown, Observation}} -> Observation;
        {'DOWN', Monitor, process, _, Crash} -> {crashed, Crash}
    after ?TIME_LIMIT_MS ->
        demonitor(Monitor, [flush]),
        exit(Pid, kill),
        {crashed, timeout}
    end.

observation(#{context := Context, install := Install, methods := [{Main, {block, [], Body}} | _], runs := Runs}) ->
    Peer = instance(actor, base),
    ets:delete_all_objects(?TRACE),
    ets:insert(?TRACE, {peer, Peer}),
    Subject = Context =/= top andalso instance(Context, Install),
    Stateful = [Subject || Context =:= actor orelse Context =:= class] ++ [Peer, instance(class, base)],
    _ = [beamtalk:send(Each, reset, []) || Each <- Stateful],
    Answers =
        case Context of
            top -> [inputs(Body)];
            _ -> [main(Subject, Main, Stateful) || _ <- lists:seq(1, Runs)]
        end,
    States = [send(Each, report) || Each <- Stateful],
    _ = [beamtalk:send(Actor, stop, []) || Actor <- [Peer | [Subject || Context =:= actor]]],
    Trace = [Value || {Time, Value} <- ets:tab2list(?TRACE), is_integer(Time)],
    #{answers => Answers, states => States, trace => Trace}.

instance(Context, Role) ->
    Class = beamtalk:class(class_name(Context, Role)),
    case Context of
        actor -> beamtalk:send(Class, spawn, []);
        value -> beamtalk:send(Class, new, []);
        class -> Class
    end.

main(Subject, Main, Stateful) ->
    case is_debugged() of
        true -> outcome(fun() -> stepped(Subject, Main, [process(Each) || Each <- Stateful, Each =/= Subject]) end);
        false -> send(Subject, Main)
    end.

%% The debugger undoes the subject's writes. What the others have done, and the notes, are undone here.
stepped(Subject, Main, Others) ->
    {States, Notes} = {[{Pid, sys:get_state(Pid)} || Pid <- Others], ets:tab2list(?TRACE)},
    Undo = fun(_Subject) ->
        _ = [sys:replace_state(Pid, fun(_) -> State end) || {Pid, State} <- States],
        ets:delete_all_objects(?TRACE),
        ets:insert(?TRACE, Notes)
    end,
    Start =
        fun(Owner) -> beamtalk_debug_session:run_here(Owner, into, fun() -> beamtalk:send(Subject, Main, []) end) end,
    beamtalk_test_stepper:run(erlang:phash2(Main), Start, Undo).

process(Object) ->
    case beamtalk_actor:is_actor(Object) of
        true -> beamtalk_actor:pid(Object);
        false -> beamtalk_class_process:pid(beamtalk_class:name(Object))
    end.

send(Receiver, Selector) -> outcome(fun() -> beamtalk:send(Receiver, Selector, []) end).

outcome(Send) ->
    try
        {ok, Send()}
    catch
        error:Exception -> failed(Exception)
    end.

%% Two inputs, so that some variables come from an earlier one.
inputs(Statements) ->
    {ok, Session} = beamtalk_session:start(),
    Eval =
        fun(Part) ->
            map_get(result, input(Session, unicode:characters_to_binary(beamtalk_fuzz_source:statements(Part))))
        end,
    {First, Second} = lists:split(length(Statements) div 2, Statements),
    Result =
        case First =/= [] andalso Eval(First) of
            {error, _} = Failure -> Failure;
            _ -> Eval(Second)
        end,
    case Result of
        {ok, Value} -> {ok, Value};
        {error, Exception} -> failed(Exception)
    end.

input(Session, Source) ->
    Start =
        fun(Owner) -> beamtalk_session:run(Session, fun() -> beamtalk_debug_session:input(Owner, into, Source) end) end,
    case is_debugged() of
        true -> beamtalk_test_stepper:run(erlang:phash2(Source), Start, none);
        false -> beamtalk_session:eval(Session, Source)
    end.

failed(Exception) ->
    case beamtalk_exception:error_of(Exception) of
        #beamtalk_error{kind = compile_error} -> {refused, beamtalk:format_error(Exception)};
        #beamtalk_error{kind = Kind} -> {error, Kind}
    end.

%%% Called by FuzzProbe

note(Value) -> ets:insert(?TRACE, {erlang:unique_integer([monotonic]), Value}).

peer() -> ets:lookup_element(?TRACE, peer, 2).
