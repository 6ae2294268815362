%% @doc The OTP application of every package: installs its classes and starts the supervisor that it names.
-module(beamtalk_package_app).
-behaviour(application).
-behaviour(supervisor).

-export([start/2, stop/1, init/1]).

-spec start(application:start_type(), atom()) -> {ok, pid(), atom()} | {error, term()}.
start(_Type, Application) ->
    Name = atom_to_binary(Application),
    Installed =
        case beamtalk_packages:find(Name) of
            {ok, _} -> ok;
            none -> beamtalk_packages:install([beamtalk_packages:read_index(Name)])
        end,
    case Installed of
        ok -> start_root(Application, beamtalk_packages:find(Name));
        {error, _} = Error -> Error
    end.

start_root(Application, {ok, #{supervisor := Written, names := Names}}) ->
    {Class, _Visibility} = maps:get(Written, Names, {binary_to_atom(Written), public}),
    case beamtalk_supervisor:start_link(Class) of
        {ok, Pid} ->
            application:set_env(Application, root_supervisor, Pid),
            {ok, Pid, Application};
        {error, _} = Error ->
            Error
    end;
%% OTP wants a process even from an application that has only classes.
start_root(Application, {ok, _Library}) ->
    {ok, Pid} = supervisor:start_link(?MODULE, []),
    {ok, Pid, Application}.

-spec stop(atom()) -> ok.
stop(Application) ->
    beamtalk_shutdown:own_processes(),
    application:unset_env(Application, root_supervisor).

-spec init([]) -> {ok, {supervisor:sup_flags(), []}}.
init([]) -> {ok, {#{}, []}}.
