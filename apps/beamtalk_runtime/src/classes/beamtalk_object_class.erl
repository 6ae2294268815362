%% @doc The process of a class. It keeps the class's variables and runs the methods that use them, one at a time.
%%
%% It starts when it is first needed, and again after it has been killed. Methods live in the tables and so outlast it;
%% its variables start again from their defaults.
-module(beamtalk_object_class).
-behaviour(gen_server).

-export([put_method/4, put_class_method/4]).
-export([pid/1, live_pid/1, reshape/1, stop/1, class_method_code/1]).
-export([start_link/1, init/1, handle_call/3, handle_cast/2, handle_info/2]).

%% How long a load waits for computed defaults. Slower ones finish before the class handles a message.
-define(LOAD_TIMEOUT, 1000).

%% `is_complete' is false while a declared variable has no value yet.
-record(state, {class :: beamtalk_class:object(), variables = #{} :: map(), is_complete = false :: boolean()}).

%%% Methods written in Erlang

%% @doc Adds or replaces an instance method. For an instance that is no actor, `State' is the instance itself.
-spec put_method(pid(), atom(), fun(([term()], Self :: term(), State) -> {term(), State}), unicode:chardata()) -> ok.
put_method(ClassPid, Selector, Fun, Source) ->
    Name = name_of(ClassPid),
    check_arity(Name, Selector, Fun, 3, "the arguments as a list, the receiver and its state"),
    Code = fun([Self | Rest]) ->
        State = lists:last(Rest),
        checked(Fun(lists:droplast(Rest), Self, State), State, Name, Selector)
    end,
    install(Name, instance, Selector, Code, Source).

%% A fun's mistake fails its message, and leaves an actor whole.
checked({Result, #{} = New}, #{'$beamtalk_class' := Class}, _Name, _Selector) ->
    {Result, New#{'$beamtalk_class' => Class}};
checked({_, New} = Answer, State, _Name, _Selector) when is_map(New); not is_map(State) ->
    Answer;
checked(Other, _State, Name, Selector) ->
    Hint = io_lib:format("Its fun must answer {Result, NewState}, and answered ~0tP.", [Other, 12]),
    beamtalk_error:raise(type_error, Name, Selector, Hint).

%% @doc Adds or replaces a class method: `fun(Class, Variables, A1, ..., An)', which answers its result or
%% `{class_var_result, Result, NewVariables}'.
-spec put_class_method(pid(), atom(), function(), unicode:chardata()) -> ok.
put_class_method(ClassPid, Selector, Fun, Source) ->
    Name = name_of(ClassPid),
    {_, Arity} = beamtalk_link:locate(Selector),
    check_arity(Name, Selector, Fun, Arity + 2, "the class, its variables and the arguments"),
    install(Name, class, Selector, class_method_code(Fun), Source).

%% @doc Such a fun as the code of a stateful method. Writes by sends to the class stand unless it answers its own.
-spec class_method_code(function()) -> beamtalk_method_table:code().
class_method_code(Fun) ->
    fun([Class | Rest]) ->
        Variables = lists:last(Rest),
        beamtalk_state:publish(Variables, Class),
        case apply(Fun, [Class, Variables | lists:droplast(Rest)]) of
            {class_var_result, Result, NewVariables} when is_map(NewVariables) -> {Result, NewVariables};
            Result -> {Result, beamtalk_state:published()}
        end
    end.

check_arity(Name, Selector, Fun, Arity, Parameters) ->
    is_function(Fun, Arity) orelse
        beamtalk_error:raise(
            arity_mismatch, Name, Selector, io_lib:format("The fun must take ~s: ~b in all.", [Parameters, Arity])
        ).

install(Name, Side, Selector, Code, Source) ->
    Blank = beamtalk_definition:blank_method(Name, Side, Selector),
    Method = Blank#{impl := {stateful, nil}, code => Code, source := unicode:characters_to_binary(Source)},
    case beamtalk_loader:patch(nil, Method) of
        ok -> ok;
        {error, Error} -> beamtalk_error:raise(Error)
    end.

%% The process may be busy, or be the caller.
name_of(Pid) ->
    case process_info(Pid, registered_name) of
        {registered_name, Key} -> element(1, beamtalk_class:from_key(Key));
        _ -> beamtalk_error:raise(actor_dead, 'Class', undefined, <<"beamtalk:class_pid/1 gives a class's process.">>)
    end.

%%% The process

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
    case supervisor:start_child(beamtalk_class_sup, [Name]) of
        {ok, Pid} -> Pid;
        {error, {already_started, _}} -> pid(Name)
    end.

%% @doc Brings the variables into line with a new definition. It waits only for a class that was not running, whose
%% computed defaults are due now.
-spec reshape(atom()) -> ok.
reshape(Name) ->
    case whereis(key(Name)) of
        undefined ->
            IsDue = lists:any(fun(Variable) -> is_map_key(code, Variable) end, beamtalk_class:class_vars(Name)),
            _ = IsDue andalso beamtalk_call:request(start(Name), {apply, initialize, fun() -> ok end}, ?LOAD_TIMEOUT),
            ok;
        Pid ->
            gen_server:cast(Pid, '$beamtalk_reshape')
    end.

%% @doc The name is free at once. The process ends after the message that it is handling, which may be the caller's.
-spec stop(atom()) -> ok.
stop(Name) ->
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

key(Name) -> element(2, beamtalk_class:object(Name)).

-spec start_link(atom()) -> gen_server:start_ret().
start_link(Name) -> gen_server:start_link({local, key(Name)}, ?MODULE, Name, [{hibernate_after, 1000}]).

-spec init(atom()) -> {ok, #state{}}.
init(Name) ->
    %% Whatever a class method links to may end without harm to the class.
    process_flag(trap_exit, true),
    {ok, #state{class = beamtalk_class:object(Name)}}.

-spec handle_call(term(), gen_server:from(), #state{}) -> {reply, term(), #state{}}.
handle_call(Request, From, State) ->
    #state{class = Class, variables = Variables} = Ready = complete(State),
    {Reply, NewVariables} = beamtalk_actor:serve(Request, From, Class, Variables),
    {reply, Reply, Ready#state{variables = NewVariables}}.

-spec handle_cast(term(), #state{}) -> {noreply, #state{}} | {stop, normal, #state{}}.
handle_cast('$beamtalk_reshape', #state{class = Class, variables = Variables} = State) ->
    Kept = maps:with([Name || #{name := Name} <- declared(Class)], Variables),
    {noreply, complete(State#state{variables = Kept, is_complete = false})};
handle_cast('$beamtalk_stop', State) ->
    {stop, normal, State};
handle_cast(Request, State) ->
    #state{class = Class, variables = Variables} = Ready = complete(State),
    {noreply, Ready#state{variables = beamtalk_message:cast(Request, Class, Variables)}}.

-spec handle_info(term(), #state{}) -> {noreply, #state{}}.
handle_info(_Message, State) -> {noreply, State}.

%% A default that fails is tried again before each message, and raises in the method that reads it.
complete(#state{is_complete = true} = State) ->
    State;
complete(#state{class = Class, variables = Variables} = State) ->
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
