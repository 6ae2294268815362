%% @doc Supervises the processes of open files, which makes it their directory too.
-module(beamtalk_open_file_sup).
-behaviour(supervisor).

-export([start_link/0, start_child/1, children/0, init/1]).

-spec start_link() -> supervisor:startlink_ret().
start_link() -> supervisor:start_link({local, ?MODULE}, ?MODULE, []).

-spec start_child(beamtalk_open_file:options()) -> pid().
start_child(Options) ->
    {ok, Pid} = beamtalk_service:retrying(beamtalk_stdlib_sup, fun() -> supervisor:start_child(?MODULE, [Options]) end),
    Pid.

-spec children() -> [pid()].
children() -> lists:sort([Pid || {_, Pid, _, _} <- supervisor:which_children(?MODULE), is_pid(Pid)]).

-spec init([]) -> {ok, {supervisor:sup_flags(), [supervisor:child_spec()]}}.
init([]) ->
    File = #{id => file, start => {beamtalk_open_file, start_link, []}, restart => temporary},
    {ok, {#{strategy => simple_one_for_one}, [File]}}.
