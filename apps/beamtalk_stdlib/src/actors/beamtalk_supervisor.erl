%% @doc Starts a Supervisor or DynamicSupervisor class as an OTP supervisor.
%%
%% `child_spec/1' and `start_link/1' put one under an Erlang supervisor, or at the top of an application.
-module(beamtalk_supervisor).
-behaviour(supervisor).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([child_spec/1, start_link/1]).
-export([supervise/1, start_nested/1, current/1, stop_if_running/1, handle/2, class_at/1, class_named/1, explain/1]).
-export([init/1]).
-export_type([handle/0]).

-define(STOP_TIMEOUT, 5000).
-define(STRATEGIES, [{oneForOne, one_for_one}, {oneForAll, one_for_all}, {restForOne, rest_for_one}]).

-type handle() :: #beamtalk_supervisor{}.
-type plan() :: {supervisor:sup_flags(), [supervisor:child_spec()]}.

-spec child_spec(Class :: atom()) -> supervisor:child_spec().
child_spec(Class) ->
    #{id => Class, start => {?MODULE, start_link, [Class]}, type => supervisor, modules => [?MODULE]}.

%% @doc Starts the class's supervisor, linked to the caller, and then sends the class `initialize:'.
-spec start_link(Class :: atom()) -> {ok, pid()} | {error, term()}.
start_link(Class) ->
    case start_nested(Class) of
        {ok, Pid} ->
            try initialize(handle(Class, Pid)) of
                _ -> {ok, Pid}
            catch
                Failure:Reason:Stack ->
                    unlink(Pid),
                    gen_server:stop(Pid),
                    {error, beamtalk_exception:describe(Failure, Reason, Stack)}
            end;
        {error, _} = Error ->
            Error
    end.

%% @doc Starts it as the child of another Beamtalk supervisor.
-spec start_nested(Class :: atom()) -> {ok, pid()} | {error, term()}.
start_nested(Class) -> start(Class, fun(StartLink) -> StartLink() end).

%% @doc Starts it linked to nothing, unless it is running.
-spec supervise(Class :: atom()) -> beamtalk_result:result().
supervise(Class) ->
    Started =
        case current(Class) of
            nil -> start(Class, fun beamtalk_actor_start:detached/1);
            #beamtalk_supervisor{pid = Running} -> {error, {already_started, Running}}
        end,
    case Started of
        {ok, Pid} ->
            initialize(handle(Class, Pid)),
            beamtalk_result:ok(handle(Class, Pid));
        {error, {already_started, Pid}} ->
            beamtalk_result:ok(handle(Class, Pid));
        {error, Reason} ->
            beamtalk_result:failure(beamtalk_error:new(supervisor_start_failed, Class, supervise, explain(Reason)))
    end.

-spec current(Class :: atom()) -> handle() | nil.
current(Class) ->
    case whereis(name(Class)) of
        undefined -> nil;
        Pid -> handle(Class, Pid)
    end.

%% @doc Ends the supervisor of a class that has been removed. A child may ask, so one that is slow is left to finish.
-spec stop_if_running(Class :: atom()) -> ok.
stop_if_running(Class) ->
    try
        gen_server:stop(name(Class), normal, ?STOP_TIMEOUT)
    catch
        exit:_AbsentOrSlow -> ok
    end.

-spec handle(Class :: atom(), pid()) -> handle().
handle(Class, Pid) -> #beamtalk_supervisor{class = Class, pid = Pid}.

-spec init({atom(), plan()}) -> {ok, plan()}.
init({Class, {Flags, _Children} = Plan}) ->
    put(?MODULE, {Class, Flags}),
    {ok, Plan}.

%% @doc The class of a process that is one of these supervisors, and the settings with which it was started.
-spec class_at(pid()) -> {ok, Class :: atom(), #{strategy := atom(), intensity := map()}} | none.
class_at(Pid) ->
    case beamtalk_otp_process:supervisor_module(Pid) =:= {ok, ?MODULE} andalso process_info(Pid, dictionary) of
        {dictionary, Entries} ->
            {Class, #{strategy := Strategy, intensity := Restarts, period := Window}} =
                proplists:get_value(?MODULE, Entries),
            {Name, _} = lists:keyfind(Strategy, 2, [{simpleOneForOne, simple_one_for_one} | ?STRATEGIES]),
            {ok, Class, #{strategy => Name, intensity => #{maxRestarts => Restarts, window => Window}}};
        _ ->
            none
    end.

%% The plan is made in the caller, which may be the very process that the class's methods need.
start(Class, Launch) ->
    try plan(Class) of
        Plan -> Launch(fun() -> supervisor:start_link({local, name(Class)}, ?MODULE, {Class, Plan}) end)
    catch
        Failure:Reason:Stack -> {error, beamtalk_exception:describe(Failure, Reason, Stack)}
    end.

plan(Class) ->
    Object = beamtalk_class:fetch(Class),
    Ask = fun(Selector) -> beamtalk_dispatch:send(Object, Selector, []) end,
    Limits = fun() -> #{intensity => Ask(maxRestarts), period => Ask(restartWindow)} end,
    case {beamtalk_class:is_kind_of(Class, 'Supervisor'), beamtalk_class:is_kind_of(Class, 'DynamicSupervisor')} of
        {true, _} ->
            Children = beamtalk_supervised_child:specs(Class, Ask(children)),
            {(Limits())#{strategy => strategy(Class, Ask(strategy))}, Children};
        {_, true} ->
            Template = beamtalk_supervised_child:template(Class, Ask(childClass)),
            {(Limits())#{strategy => simple_one_for_one}, [Template]};
        _ ->
            beamtalk_error:raise_type_error(Class, supervise, <<"It is neither a Supervisor nor a DynamicSupervisor.">>)
    end.

strategy(Class, Name) ->
    case lists:keyfind(Name, 1, ?STRATEGIES) of
        {_, Strategy} -> Strategy;
        false -> beamtalk_error:raise_type_error(Class, strategy, "Use #oneForOne, #oneForAll or #restForOne.")
    end.

initialize(#beamtalk_supervisor{class = Class} = Handle) ->
    beamtalk_dispatch:send(beamtalk_class:object(Class), 'initialize:', [Handle]).

%% Names that start with `beamtalk_' are reserved, so no actor can have it.
name(Class) -> binary_to_atom(<<"beamtalk_supervisor ", (atom_to_binary(Class))/binary>>).

%% @doc The class of the supervisor that OTP's reports call by this name.
-spec class_named(term()) -> {ok, Class :: atom()} | none.
class_named({local, Name}) when is_atom(Name) ->
    case atom_to_binary(Name) of
        <<"beamtalk_supervisor ", Class/binary>> -> {ok, binary_to_atom(Class)};
        _ -> none
    end;
class_named(_Other) ->
    none.

%% @doc Why a start failed, for a hint.
-spec explain(term()) -> unicode:chardata().
explain(Text) when is_binary(Text) ->
    Text;
explain({shutdown, {failed_to_start_child, Id, Reason}}) ->
    [io_lib:format("The child ~tp failed to start: ", [Id]), explain(Reason)];
explain({start_failed, _Class, Reason}) ->
    explain(Reason);
explain({start_spec, {invalid_restart_type, Policy}}) ->
    [beamtalk_print:element(Policy), " is no restart policy. Use #permanent, #transient or #temporary."];
explain({start_spec, {invalid_shutdown, Time}}) ->
    [beamtalk_print:element(Time), " is no time to shut down in. Use milliseconds or #infinity."];
explain({supervisor_data, {invalid_intensity, _}}) ->
    "maxRestarts must be an Integer, 0 or more.";
explain({supervisor_data, {invalid_period, _}}) ->
    "restartWindow must be an Integer of seconds, 1 or more.";
explain({start_spec, {duplicate_child_name, Id}}) ->
    io_lib:format("Two children have the id ~tp. Tell them apart with withId:.", [Id]);
explain({already_started, _}) ->
    "It is already running.";
explain(Reason) ->
    beamtalk_term_text:whole(Reason).
