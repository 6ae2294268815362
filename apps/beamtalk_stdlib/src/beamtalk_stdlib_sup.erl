%% @doc Supervises the processes that own what the library hands out: tables, subscriptions and open files.
-module(beamtalk_stdlib_sup).
-behaviour(supervisor).

-export([start_link/0, init/1]).

-spec start_link() -> supervisor:startlink_ret().
start_link() -> supervisor:start_link({local, ?MODULE}, ?MODULE, []).

-spec init([]) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init([]) ->
    Children = [
        child(beamtalk_table_owner, worker),
        child(beamtalk_subscriptions, worker),
        child(beamtalk_deliveries, worker),
        child(beamtalk_timeout_proxy, worker),
        child(beamtalk_group, worker),
        child(beamtalk_open_file_sup, supervisor)
    ],
    {ok, {#{strategy => one_for_one, intensity => 10, period => 60}, Children}}.

child(Module, Type) -> #{id => Module, start => {Module, start_link, []}, type => Type}.
