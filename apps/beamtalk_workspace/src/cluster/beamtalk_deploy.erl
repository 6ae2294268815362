%% @doc Gives this node's changes to others, all or none: it asks what they have, has them prepare, and has them commit.
%%
%% The other side is `beamtalk_deploy_party'. A node takes part in one deploy at a time, its own included.
-module(beamtalk_deploy).

-export([to/1]).

-type party() :: #{node := node(), monitor := reference(), address => pid() | reference()}.

%% In milliseconds: for a node to say what it has, to compile, and to commit.
-define(SURVEY_TIME, 5000).
-define(PREPARE_TIME, 20000).
-define(COMMIT_TIME, 20000).
%% How long to go on trying while another deploy is under way.
-define(BUSY_TIME, 10000).

%% @doc In a process of its own, so that no interrupt can come between one node's commit and the next.
-spec to([node()]) -> beamtalk_result:result().
to(Nodes) ->
    {_, Monitor} = spawn_monitor(
        fun() -> exit({done, beamtalk_call:attempt(fun() -> persist(Nodes, deadline(?BUSY_TIME)) end)}) end
    ),
    receive
        {'DOWN', Monitor, process, _, {done, Outcome}} -> result(beamtalk_call:result(Outcome));
        {'DOWN', Monitor, process, _, Reason} -> exit(Reason)
    end.

persist(Nodes, Deadline) ->
    Outcome = beamtalk_deploy_party:alone(fun() -> deploy(Nodes) end),
    case is_busy(Outcome) andalso beamtalk_call:remaining(Deadline) > 0 of
        true -> receive after rand:uniform(20) -> persist(Nodes, Deadline) end;
        false when Outcome =:= busy -> {deploy_failed, [{node(), busy}]};
        false -> Outcome
    end.

is_busy({deploy_failed, Causes}) -> lists:usort([Cause || {_, Cause} <- Causes]) =:= [busy];
is_busy(Outcome) -> Outcome =:= busy.

deploy(Nodes) ->
    Changes = beamtalk_change_queue:run(fun beamtalk_deploy_plan:snapshot/0),
    Questions = beamtalk_deploy_plan:questions(Changes),
    Parties = [#{node => Node, monitor => invite(Node, Questions)} || Node <- Nodes],
    Surveyed = [{Party, plan(Changes, Answer)} || {Party, Answer} <- gather(Parties, ?SURVEY_TIME)],
    Outcome =
        case causes(Surveyed) of
            [] -> prepare([{Party, Plan} || {Party, {ok, Plan}} <- Surveyed]);
            Causes -> {deploy_failed, Causes}
        end,
    lists:foreach(fun dismiss/1, [Party || {Party, _} <- Surveyed]),
    Outcome.

invite(Node, Questions) ->
    erlang:spawn_request(Node, beamtalk_deploy_party, serve, [self(), Questions], [monitor, {reply, error_only}]).

plan(Changes, {ok, Survey}) -> beamtalk_deploy_plan:make(Changes, Survey);
plan(_Changes, Refusal) -> Refusal.

prepare(Plans) ->
    Taking = [
        tell(Party, {prepare, beamtalk_wire:pack(Plan, Node)})
     || {#{node := Node} = Party, #{items := [_ | _]} = Plan} <- Plans
    ],
    Votes = gather(Taking, ?PREPARE_TIME),
    Prepared = [Party || {Party, {ok, _}} <- Votes],
    case causes(Votes) of
        [] ->
            Taken = [{Node, beamtalk_deploy_plan:describe(Plan)} || {#{node := Node}, Plan} <- Plans],
            case causes(gather([tell(Party, commit) || Party <- Prepared], ?COMMIT_TIME)) of
                [] -> {ok, maps:from_list(Taken)};
                Lost -> {deploy_incomplete, Lost}
            end;
        Causes ->
            lists:foreach(fun dismiss/1, Prepared),
            {deploy_failed, Causes}
    end.

-spec tell(party(), term()) -> party().
tell(#{address := Address} = Party, Message) ->
    _ = erlang:send(Address, {?MODULE, Message}, [noconnect]),
    Party.

%% One that has not answered yet learns of the end when this process ends.
dismiss(#{monitor := Monitor} = Party) ->
    _ = erlang:spawn_request_abandon(Monitor),
    demonitor(Monitor, [flush]),
    _ = is_map_key(address, Party) andalso tell(Party, abort),
    ok.

gather(Parties, Time) ->
    Deadline = deadline(Time),
    [answer(Party, Deadline, Time) || Party <- Parties].

answer(#{node := Node, monitor := Monitor} = Party, Deadline, Time) ->
    receive
        {beamtalk_deploy_party, Node, Address, Answer} -> {Party#{address => Address}, Answer};
        {spawn_reply, Monitor, error, _} -> {Party, {error, "it cannot be reached"}};
        {'DOWN', Monitor, process, _, noconnection} -> {Party, {error, "the connection to it was lost"}};
        {'DOWN', Monitor, process, _, {undef, _}} -> {Party, {error, "it has no Beamtalk compiler and workspace"}};
        {'DOWN', Monitor, process, _, Reason} -> {Party, {error, ["it stopped: ", beamtalk_term_text:excerpt(Reason)]}}
    after beamtalk_call:remaining(Deadline) ->
        {Party, {error, io_lib:format("it did not answer within ~b ms", [Time])}}
    end.

deadline(Time) -> erlang:monotonic_time(millisecond) + Time.

causes(Answers) -> [{Node, Cause} || {#{node := Node}, {error, Cause}} <- Answers].

result({ok, Taken}) ->
    beamtalk_result:ok(Taken);
result({Kind, Causes}) ->
    Texts = [{Node, cause(Cause)} || {Node, Cause} <- Causes],
    {Summary, Hint} = explain(Kind),
    Message = [Summary | [["\n  ", atom_to_binary(Node), ": ", Text] || {Node, Text} <- Texts]],
    Error = beamtalk_error:with_message(beamtalk_error:new(Kind, 'stdlib@Cluster', deploy, Hint), Message),
    beamtalk_result:failure(beamtalk_error:with_details(Error, #{nodes => maps:from_list(Texts)})).

cause(busy) -> <<"another deploy is under way there">>;
cause(Text) -> unicode:characters_to_binary(Text).

explain(deploy_failed) ->
    {"The deploy changed no node.", "Cluster drift shows the differences, and Cluster deployTo: can leave a node out."};
explain(deploy_incomplete) ->
    {"The deploy is in effect, but these nodes may lack it.", "Deploy again when they are back."}.
