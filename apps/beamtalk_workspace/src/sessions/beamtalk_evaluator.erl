%% @doc The process in which a session's inputs run. A job that fails leaves the variables as they were.
-module(beamtalk_evaluator).

-export([start_link/2, begin_job/3, perform/1]).
-export([apply_changes/2]).
-export_type([job/0, backup/0]).

-type job() :: {eval, unicode:chardata()} | {run, fun(() -> term())}.

%% All that an evaluator needs to go on where another left off: the variables, and the cells that blocks share.
-type backup() :: #{variables := beamtalk_variables:snapshot(), cells := #{term() => term()}}.
-type changes() :: #{variables | cells => {Changed :: map(), Removed :: [term()]}}.

%% @doc Called by the session.
-spec start_link(SessionId :: binary(), backup()) -> pid().
start_link(Id, Backup) ->
    Session = self(),
    beamtalk_sharing:keeping(Backup, fun(Kept) -> spawn_link(fun() -> take_over(Session, Id, Kept) end) end).

take_over(Session, Id, #{variables := Variables, cells := Cells} = Backup) ->
    beamtalk_role:declare({evaluator, Session}),
    beamtalk_capacity:limit_heap(),
    maps:foreach(fun erlang:put/2, Cells),
    beamtalk_variables:restore(Variables),
    serve(Session, Id, Backup).

-spec apply_changes(changes(), backup()) -> backup().
apply_changes(Changes, Backup) ->
    Apply = fun(_Part, {Changed, Removed}, Old) -> maps:merge(maps:without(Removed, Old), Changed) end,
    maps:merge_with(Apply, Changes, Backup).

%% @doc The session is answered with `{finished, Evaluator, Outcome, Changes}'.
-spec begin_job(pid(), job(), GroupLeader :: pid()) -> ok.
begin_job(Evaluator, Job, Leader) ->
    _ = beamtalk_sharing:keeping(Job, fun(Kept) -> Evaluator ! {?MODULE, Kept, Leader} end),
    ok.

%% Exits are trapped, again after each job, so that a process which an input linked to cannot end the session.
serve(Session, Id, Before) ->
    process_flag(trap_exit, true),
    receive
        {?MODULE, Job, Leader} ->
            group_leader(Leader, self()),
            beamtalk_transcript_keeper:mend(),
            Outcome = perform(Job),
            {Assigned, Variables} = beamtalk_variables:finish_input(map_get(variables, Before)),
            beamtalk_cell_collector:tidy(),
            After = #{variables => Variables, cells => beamtalk_cell_collector:entries()},
            Report = {Outcome, maps:merge_with(fun changes/3, Before, After), maps:with(Assigned, Variables)},
            beamtalk_sharing:keeping(Report, fun(Kept) -> report(Session, Id, Kept) end),
            serve(Session, Id, After);
        {'EXIT', Session, _} ->
            ok;
        {'EXIT', _Linked, _} ->
            serve(Session, Id, Before)
    end.

changes(_Part, Old, New) ->
    Changed = maps:filter(fun(Key, Value) -> maps:find(Key, Old) =/= {ok, Value} end, New),
    {Changed, maps:keys(maps:without(maps:keys(New), Old))}.

report(Session, Id, {Outcome, Changes, Assigned}) ->
    announce(Id, beamtalk_variables:values(Assigned)),
    Session ! {finished, self(), Outcome, Changes}.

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
