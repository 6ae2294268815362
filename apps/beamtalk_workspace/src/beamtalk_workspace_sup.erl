%% @doc The workspace's supervision tree. The top owns the tables, so they outlive any process that writes them.
-module(beamtalk_workspace_sup).
-behaviour(supervisor).

-export([start_link/0, init/1]).

-spec start_link() -> supervisor:startlink_ret().
start_link() -> supervisor:start_link({local, ?MODULE}, ?MODULE, top).

-spec init(top | group) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(top) ->
    beamtalk_globals:create_table(),
    beamtalk_live_world:create_table(),
    beamtalk_live_types:create_table(),
    beamtalk_recheck:create_table(),
    beamtalk_change_log:create_tables(),
    beamtalk_change_queue:create_table(),
    beamtalk_originals:create_table(),
    beamtalk_lineage:create_tables(),
    beamtalk_loaded_files:create_table(),
    beamtalk_debugger:create_tables(),
    beamtalk_commit:listen(
        [beamtalk_rebinding, beamtalk_assumptions, beamtalk_debugger, beamtalk_flush, beamtalk_recheck]
    ),
    Workers = [
        worker(beamtalk_change_queue),
        worker(beamtalk_optimiser),
        worker(beamtalk_debugger),
        worker(beamtalk_transcript_keeper)
    ],
    {ok, {beamtalk_service:restarts(), Workers ++ [group(beamtalk_sessions), group(beamtalk_started_supervisors)]}};
init(group) ->
    {ok, {#{}, []}}.

worker(Module) -> #{id => Module, start => {Module, start_link, []}}.

%% A supervisor whose temporary children are added while the system runs.
group(Name) ->
    #{id => Name, type => supervisor, start => {supervisor, start_link, [{local, Name}, ?MODULE, group]}}.
