%% @doc The process of a class. It keeps the class's variables and runs the methods that use them, one at a time.
%%
%% It starts when it is first needed, and again after it has been killed. Its methods are in the tables, and its
%% variables have a backup, so both outlast it.
-module(beamtalk_class_process).
-behaviour(gen_server).

-include("beamtalk_terms.hrl").

-export([pid/1, live_pid/1, reshape/1, await_defaults/1, stop/1]).
-export([start_link/1, init/1, handle_call/3, handle_cast/2, handle_info/2]).

%% How long a load waits for computed defaults. Slower ones finish before the class handles a message.
-define(LOAD_TIMEOUT, 1000).

%% `is_complete' is false while a declared variable has no value yet.
-record(state, {
    class :: beamtalk_class:object(),
    variables :: beamtalk_state:state(),
    backup :: beamtalk_class_backup:backup(),
    is_complete = false :: boolean()
}).

-define(BACKUP_IS_DUE, '$beamtalk_backup_is_due').

-spec pid(atom()) -> pid().
pid(Name) ->
    case whereis(key(Name)) of
        undefined -> start(Name);
        Pid -> Pid
    end.

%% @doc The same, but never a process that the caller has just killed. Asking costs as much as a call.
-spec live_pid(atom()) -> pid().
live_pid(Name) ->
    Pid = pid(Name),
    case is_process_alive(Pid) of
        true -> Pid;
        false -> live_pid(Name)
    end.

start(Name) ->
    beamtalk_class:exists(Name) orelse beamtalk_class:not_found(Name),
    case
        beamtalk_service:retrying(beamtalk_runtime_sup, fun() -> supervisor:start_child(beamtalk_class_sup, [Name]) end)
    of
        {ok, Pid} -> Pid;
        {error, {already_started, _}} -> pid(Name)
    end.

%% @doc Brings the variables into line with a new definition. Answers whether it started the class, which it does if
%% computed defaults are due.
-spec reshape(atom()) -> boolean().
reshape(Name) ->
    case whereis(key(Name)) of
        undefined ->
            IsDue = lists:any(fun(Variable) -> is_map_key(code, Variable) end, beamtalk_class:class_vars(Name)),
            case IsDue orelse beamtalk_class_backup:exists(Name) of
                true ->
                    gen_server:cast(start(Name), '$beamtalk_reshape'),
                    true;
                false ->
                    false
            end;
        Pid ->
            gen_server:cast(Pid, '$beamtalk_reshape'),
            false
    end.

-spec await_defaults(atom()) -> ok.
await_defaults(Name) ->
    case whereis(key(Name)) of
        undefined ->
            ok;
        Pid ->
            _ = beamtalk_call:request(Pid, {apply, initialize, fun() -> ok end}, ?LOAD_TIMEOUT),
            ok
    end.

%% @doc The name is free at once. The process ends after the message that it is handling, which may be the caller's.
-spec stop(atom()) -> ok.
stop(Name) ->
    release_name(Name),
    beamtalk_class_backup:delete(Name).

release_name(Name) ->
    case whereis(key(Name)) of
        undefined ->
            ok;
        Pid ->
            try unregister(key(Name)) of
                true -> gen_server:cast(Pid, '$beamtalk_stop')
            catch
                error:badarg -> ok
            end
    end.

key(Name) -> (beamtalk_class:object(Name))#beamtalk_object.class.

-spec start_link(atom()) -> gen_server:start_ret().
start_link(Name) -> gen_server:start_link({local, key(Name)}, ?MODULE, Name, [{hibernate_after, 1000}]).

-spec init(atom()) -> {ok, #state{}}.
init(Name) ->
    beamtalk_role:declare(class),
    beamtalk_capacity:limit_heap(),
    %% Whatever a class method links to may end without harm to the class.
    process_flag(trap_exit, true),
    {Variables, Backup} = beamtalk_class_backup:restore(Name),
    {ok, #state{class = beamtalk_class:object(Name), variables = Variables, backup = Backup}}.

-spec handle_call(term(), gen_server:from(), #state{}) -> {reply, term(), #state{}}.
handle_call(Request, _From, State) ->
    #state{class = Class, variables = Variables} = Ready = complete(State),
    {Reply, NewVariables} = beamtalk_message:call(Request, Class, Variables),
    {reply, Reply, backed_up(Ready#state{variables = NewVariables})}.

-spec handle_cast(term(), #state{}) -> {noreply, #state{}} | {stop, normal, #state{}}.
handle_cast('$beamtalk_reshape', #state{class = Class, variables = Variables} = State) ->
    Kept = maps:with([Name || #{name := Name} <- declared(Class)], Variables),
    {noreply, backed_up(complete(State#state{variables = Kept, is_complete = false}))};
handle_cast('$beamtalk_stop', State) ->
    {stop, normal, State};
handle_cast(Request, State) ->
    #state{class = Class, variables = Variables} = Ready = complete(State),
    {noreply, backed_up(Ready#state{variables = beamtalk_message:cast(Request, Class, Variables)})}.

-spec handle_info(term(), #state{}) -> {noreply, #state{}}.
handle_info(?BACKUP_IS_DUE, State) -> {noreply, with_backup(fun beamtalk_class_backup:flush/2, State)};
handle_info(_Message, State) -> {noreply, State}.

backed_up(State) ->
    with_backup(fun(Variables, Backup) -> beamtalk_class_backup:update(Variables, ?BACKUP_IS_DUE, Backup) end, State).

%% Once its class has been removed, the process must leave nothing for a new class of that name.
with_backup(Step, #state{class = #beamtalk_object{class = Key}, variables = Variables, backup = Backup} = State) ->
    case whereis(Key) =:= self() of
        true -> State#state{backup = Step(Variables, Backup)};
        false -> State
    end.

%% A default that fails is tried again before each message, and raises in the method that reads it.
complete(#state{is_complete = true} = State) ->
    State;
complete(#state{class = Class, variables = Variables} = State) ->
    Impose = fun() -> beamtalk_heap_limit:impose(beamtalk_class:name(Class)) end,
    {Imposed, _} = beamtalk_message:call({apply, heapLimit, Impose, #{}}, Class, Variables),
    beamtalk_message:log_failure(Class, heapLimit, Imposed),
    Declared = declared(Class),
    Filled = lists:foldl(fun(Variable, Known) -> fill(Variable, Class, Known) end, Variables, Declared),
    State#state{variables = Filled, is_complete = lists:all(fun(#{name := N}) -> is_map_key(N, Filled) end, Declared)}.

fill(#{name := Name}, _Class, Variables) when is_map_key(Name, Variables) ->
    Variables;
fill(#{name := Name} = Variable, Class, Variables) ->
    case beamtalk_message:call({apply, Name, fun() -> beamtalk_object:default(Variable) end, #{}}, Class, Variables) of
        {{ok, Value}, NewVariables} -> NewVariables#{Name => Value};
        _Failed -> Variables
    end.

declared(Class) -> beamtalk_class:class_vars(beamtalk_class:name(Class)).
