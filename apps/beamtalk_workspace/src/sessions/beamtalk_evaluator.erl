%% @doc The process in which a session's inputs run. A job that fails leaves the variables as they were.
-module(beamtalk_evaluator).

-export([start_link/3, begin_job/3, perform/1]).
-export_type([job/0]).

-type job() :: {eval, unicode:chardata()} | {run, fun(() -> term())}.

%% @doc Called by the session. `Predecessors' are its earlier evaluators, each with what is left of its dictionary.
-spec start_link(SessionId :: binary(), beamtalk_variables:snapshot(), Predecessors :: [{pid(), list()}]) -> pid().
start_link(Id, Variables, Predecessors) ->
    Session = self(),
    spawn_link(fun() ->
        beamtalk_role:declare({evaluator, Session}),
        lists:foreach(fun({Pid, Dictionary}) -> beamtalk_cell:adopt(Pid, Dictionary) end, Predecessors),
        beamtalk_variables:restore(Variables),
        serve(Session, Id, Variables)
    end).

%% @doc The session is answered with `{finished, Evaluator, Outcome, Changes}'.
-spec begin_job(pid(), job(), GroupLeader :: pid()) -> ok.
begin_job(Evaluator, Job, Leader) ->
    Evaluator ! {?MODULE, Job, Leader},
    ok.

%% Exits are trapped, again after each job, so that a process which an input linked to cannot end the session.
serve(Session, Id, Before) ->
    process_flag(trap_exit, true),
    receive
        {?MODULE, Job, Leader} ->
            group_leader(Leader, self()),
            Outcome = perform(Job),
            {Assigned, After} = beamtalk_variables:finish_input(Before),
            Changes = {maps:with(Assigned, After), maps:keys(maps:without(maps:keys(After), Before))},
            announce(Id, beamtalk_variables:values(element(1, Changes))),
            Session ! {finished, self(), Outcome, Changes},
            serve(Session, Id, After);
        {'EXIT', Session, _} ->
            ok;
        {'EXIT', _Linked, _} ->
            serve(Session, Id, Before)
    end.

announce(Id, Values) ->
    Publish = fun(Name, Value) ->
        beamtalk_system_events:publish('BindingChanged', #{name => Name, value => Value, sessionId => Id})
    end,
    maps:foreach(Publish, maps:remove('_error', Values)).

%% @doc Runs a job in the calling process, which is an evaluator.
-spec perform(job()) -> beamtalk_session:outcome().
perform(Job) ->
    Saved = beamtalk_variables:snapshot(),
    {Outcome, Warnings} = beamtalk_warnings:collect(fun() -> attempt(Job) end),
    case {Job, Outcome} of
        {_, #{result := {ok, _}}} ->
            ok;
        {{eval, _}, #{result := {error, Exception}, raw := _}} ->
            beamtalk_variables:restore(Saved),
            beamtalk_variables:set('_error', Exception);
        _ ->
            beamtalk_variables:restore(Saved)
    end,
    Outcome#{warnings => Warnings}.

attempt({run, Fun}) ->
    run(statements, Fun);
attempt({eval, Source}) ->
    try
        beamtalk_input:evaluate(Source, fun run/2)
    catch
        Class:Reason:Stack -> maps:remove(raw, failure(statements, Class, Reason, Stack))
    end.

run(Kind, Fun) ->
    try
        #{input => Kind, result => {ok, Fun()}}
    catch
        Class:Reason:Stack -> failure(Kind, Class, Reason, Stack)
    end.

failure(Kind, Class, Reason, Stack) ->
    Exception = beamtalk_exception:classify(Class, Reason, Stack),
    #{input => Kind, result => {error, Exception}, raw => {Class, Reason, Stack}}.
