%% @doc Supervises the library's processes. It owns their tables and the program's, which so outlive any other process.
-module(beamtalk_stdlib_sup).
-behaviour(supervisor).

-export([start_link/0, init/1]).

-spec start_link() -> supervisor:startlink_ret().
start_link() -> supervisor:start_link({local, ?MODULE}, ?MODULE, []).

-spec init([]) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init([]) ->
    beamtalk_subscriptions:create_table(),
    beamtalk_deliveries:create_table(),
    beamtalk_timeout_proxy:create_table(),
    Children = [
        child(beamtalk_subscriptions, worker),
        child(beamtalk_deliveries, worker),
        child(beamtalk_timeout_proxy, worker),
        child(beamtalk_group, worker),
        child(beamtalk_open_file_sup, supervisor)
    ],
    {ok, {beamtalk_service:restarts(), Children}}.

child(Module, Type) -> #{id => Module, start => {Module, start_link, []}, type => Type}.
