%% @doc The runtime's supervision tree. The top owns the tables, so they outlive any process that writes them.
-module(beamtalk_runtime_sup).
-behaviour(supervisor).

-export([start_link/0, init/1]).

-spec start_link() -> supervisor:startlink_ret().
start_link() -> supervisor:start_link({local, ?MODULE}, ?MODULE, top).

-spec init(top | classes) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init(top) ->
    beamtalk_class_table:create(),
    beamtalk_method_table:create(),
    beamtalk_class_backup:create_table(),
    beamtalk_link_counts:create_table(),
    beamtalk_watch:create_table(),
    beamtalk_trace_store:create_tables(),
    beamtalk_code:create_table(),
    beamtalk_portable_block:create_table(),
    beamtalk_code_exchange:create_table(),
    beamtalk_remote_hold:create_table(),
    beamtalk_runaway:create_table(),
    StartClasses = {supervisor, start_link, [{local, beamtalk_class_sup}, ?MODULE, classes]},
    Children = [
        worker(beamtalk_runaway),
        worker(beamtalk_code),
        worker(beamtalk_linker),
        worker(beamtalk_code_exchange),
        worker(beamtalk_remote_hold),
        worker(beamtalk_class_registry),
        #{id => beamtalk_class_sup, start => StartClasses, type => supervisor}
    ],
    {ok, {beamtalk_service:restarts(), Children}};
%% A class's process is started again by the next send that needs it, so no number of kills can end this supervisor.
init(classes) ->
    Class = (worker(beamtalk_class_process))#{restart => temporary, shutdown => brutal_kill},
    {ok, {#{strategy => simple_one_for_one}, [Class]}}.

worker(Module) -> #{id => Module, start => {Module, start_link, []}}.
