%% @doc What lets any process of Beamtalk's applications be killed, as often as anyone likes.
-module(beamtalk_service).

-export([call/2, call/3, retrying/2, restarts/0, before_stop/2]).

%% @doc Calls a process of the runtime, which may be killed and started again meanwhile. The request must do no harm if
%% it is served twice. A server that fails over it is not asked again.
-spec call(atom(), term()) -> term().
call(Name, Request) -> call(beamtalk_runtime_sup, Name, Request).

%% @doc The same for a child of another supervisor.
-spec call(Supervisor :: atom(), atom(), term()) -> term().
call(Supervisor, Name, Request) -> retrying(Supervisor, fun() -> gen_server:call(Name, Request, infinity) end).

-spec retrying(Supervisor :: atom(), Call :: fun(() -> Result)) -> Result.
retrying(Supervisor, Call) ->
    try
        Call()
    catch
        exit:{Reason, _} = Exit:Stack when Reason =:= killed; Reason =:= noproc ->
            case whereis(Supervisor) of
                undefined -> erlang:raise(exit, Exit, Stack);
                _ -> receive after 1 -> retrying(Supervisor, Call) end
            end
    end.

%% @doc The flags of a top supervisor. Only a child that cannot start at all is restarted this often.
-spec restarts() -> supervisor:sup_flags().
restarts() -> #{intensity => 1000, period => 1}.

%% @doc For `prep_stop'. A top supervisor takes its tables with it, so the applications that need those stop too, and do
%% not stay up to fail. Answers whether the application is still whole.
-spec before_stop(Application :: atom(), Supervisor :: atom()) -> whole | broken.
before_stop(Application, Supervisor) ->
    case whereis(Supervisor) of
        undefined ->
            Stopper = spawn(fun() -> receive {stop, Name} -> stop_dependents(Name) end end),
            %% An application's end kills the processes that it leads.
            group_leader(whereis(init), Stopper),
            Stopper ! {stop, Application},
            broken;
        _ ->
            whole
    end.

stop_dependents(Application) ->
    Stop = fun(Dependent) ->
        stop_dependents(Dependent),
        application:stop(Dependent)
    end,
    Running = [Name || {Name, _, _} <- application:which_applications(infinity)],
    lists:foreach(Stop, [Name || Name <- Running, needs(Name, Application)]).

needs(Name, Application) ->
    {ok, Needed} = application:get_key(Name, applications),
    lists:member(Application, Needed).
