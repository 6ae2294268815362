%% @doc A node's side of another's deploy. From compiling to the decision it is one transaction, so nothing that it has
%% agreed to can change meanwhile. It gives up when the deploy's process ends, or keeps it waiting for too long.
-module(beamtalk_deploy_party).

-export([serve/2, alone/1]).

%% In milliseconds. Longer than the deploy waits for the slowest node.
-define(PATIENCE, 30000).

%% @doc Runs `Fun', unless this node is in a deploy already.
-spec alone(fun(() -> Result)) -> Result | busy.
alone(Fun) ->
    try register(?MODULE, self()) of
        true -> try Fun() after unregister(?MODULE) end
    catch
        error:badarg -> busy
    end.

-spec serve(Deploy :: pid(), [beamtalk_deploy_plan:question()]) -> ok.
serve(Deploy, Questions) ->
    Last =
        try
            _ = beamtalk_workspace_api:require(),
            alone(fun() -> take_part(Deploy, Questions) end)
        catch
            Class:Reason:Stack -> {error, beamtalk_exception:describe(Class, Reason, Stack)}
        end,
    case Last of
        abort -> ok;
        busy -> answer(Deploy, self(), {error, busy});
        _ -> answer(Deploy, self(), Last)
    end.

take_part(Deploy, Questions) ->
    Survey = beamtalk_deploy_plan:survey(Questions),
    case consult(Deploy, Survey) of
        {prepare, Packed} ->
            Plan = beamtalk_wire:unpack(Packed),
            Transaction = fun() ->
                beamtalk_deploy_plan:survey(Questions) =:= Survey orelse
                    beamtalk_workspace_error:raise(deploy_failed, "it was being changed at the same time"),
                beamtalk_deploy_changes:with_prepared(
                    Plan, fun(Changes) -> decide(consult(Deploy, prepared), Changes, Plan) end
                )
            end,
            finish(beamtalk_change_queue:run(Transaction), Plan);
        abort ->
            abort
    end.

decide(commit, Changes, #{items := Items}) ->
    Own = maps:from_list(beamtalk_lineage:changes()),
    beamtalk_commit:commit(Changes),
    %% A class that is defined again brings in its other methods too.
    beamtalk_lineage:received(
        [Item || {Item, _} <- Items] ++ [Item || {Item, _} <- beamtalk_lineage:changes(), not is_map_key(Item, Own)]
    ),
    commit;
decide(abort, _Changes, _Plan) ->
    abort.

%% A class's actors run their `terminate:' before it goes, which no transaction can wait for.
finish(commit, Plan) ->
    Remove = fun(Class) ->
        Methods = lists:map(fun beamtalk_method_id:from/1, beamtalk_lineage:own_methods(Class)),
        beamtalk_class_change:remove(Class),
        beamtalk_lineage:received([{Class, nil, nil} | Methods])
    end,
    lists:foreach(Remove, beamtalk_deploy_changes:removals(Plan)),
    {ok, committed};
finish(abort, _Plan) ->
    abort.

%% The alias keeps a decision that comes too late from being taken for the next deploy's.
consult(Deploy, Report) ->
    Alias = monitor(process, Deploy, [{alias, demonitor}]),
    answer(Deploy, Alias, {ok, Report}),
    Decision =
        receive
            {beamtalk_deploy, Message} -> Message;
            {'DOWN', Alias, process, _, _} -> abort
        after ?PATIENCE ->
            abort
        end,
    demonitor(Alias, [flush]),
    receive
        {beamtalk_deploy, Late} when Decision =:= abort -> Late
    after 0 ->
        Decision
    end.

answer(Deploy, Address, Answer) ->
    _ = erlang:send(Deploy, {?MODULE, node(), Address, Answer}, [noconnect]),
    ok.
