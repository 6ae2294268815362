%% @doc Starts an actor: its process, its name, its defaults and its chain of `initialize' methods.
-module(beamtalk_actor_start).

-include("beamtalk.hrl").
-include("beamtalk_terms.hrl").

-export([start/3, detached/1, refuse/3]).
-export_type([options/0]).

%% `selector' is the one that errors name. A supervised actor is linked to the caller, which is its supervisor.
-type options() :: #{selector := atom(), name => term(), supervised => true}.

-define(START_TIMEOUT, 5000).

-spec start(Class :: atom(), Given :: term(), options()) -> beamtalk_actor:actor().
start(Class, Given, #{selector := Selector} = Options) ->
    beamtalk_argument:check(dictionary, Given, {Class, Selector}),
    case Options of
        #{name := Name} -> beamtalk_actor_names:check_free(Class, Selector, Name);
        #{} -> ok
    end,
    %% Read first, so that a reload in between leaves the actor with an epoch that makes it catch up.
    Epoch = beamtalk_actor_shape:epoch(),
    case beamtalk_layout:of_class(Class) of
        #{modifiers := Modifiers, native := Native, names := Names} = Layout ->
            lists:member(abstract, Modifiers) andalso refuse(Class, Selector, <<"The class is abstract.">>),
            beamtalk_layout:check_keys(Layout, Selector, Given),
            case Native of
                nil -> announce(Class, launch(Class, Given, {Epoch, Names}, Layout, Options));
                Module -> beamtalk_native_actor:start(Class, Module, Given, Options)
            end;
        none ->
            beamtalk_error:raise(class_not_found, Class, undefined)
    end.

announce(Class, Pid) ->
    beamtalk_actor_trace:lived({Pid, Class}, start, ok),
    beamtalk_system_events:publish('ActorSpawned', #{actorClass => Class, pid => Pid}),
    ?ACTOR(Class, Pid).

%% Nothing has to run and nothing can fail, so the spawner does not wait.
launch(
    Class, Given, Shape, #{blank := Blank, computed := [], initializers := [], required := []} = Layout, Options
) when
    not is_map_key(name, Options), not map_get(has_heap_limit, Layout)
->
    beamtalk_actor_server:start(parent(Options), Class, maps:merge(Blank, Given), Shape, none);
%% A supervisor does not wait for a child without a name, whose `initialize' is thus free to call that supervisor.
launch(Class, Given, Shape, Layout, #{supervised := true} = Options) when not is_map_key(name, Options) ->
    beamtalk_actor_server:start(self(), Class, Given, Shape, preparation(Layout, Options));
launch(Class, Given, Shape, Layout, #{selector := Selector} = Options) ->
    Pid = beamtalk_actor_server:start(parent(Options), Class, Given, Shape, none),
    Preparation = preparation(Layout, Options),
    case beamtalk_call:request(Pid, {'$beamtalk_prepare', Preparation}, ?START_TIMEOUT) of
        {reply, {ok, _}} ->
            Pid;
        {reply, {error, #{error := #beamtalk_error{details = #{spawning := Pid}} = NameTaken}}} ->
            beamtalk_error:raise(NameTaken#beamtalk_error{details = #{}});
        {reply, {error, Exception}} ->
            Error = beamtalk_error:new(instantiation_error, Class, Selector, beamtalk_exception:format(Exception)),
            erlang:error((beamtalk_exception:wrap(Error))#{stacktrace => beamtalk_exception:stack(Exception)});
        {runaway, Exception} ->
            erlang:error(Exception);
        {reply, Return} ->
            beamtalk_call:result(Return);
        timeout ->
            unlink(Pid),
            beamtalk_actor_lifecycle:kill(?ACTOR(Class, Pid)),
            refuse(Class, Selector, io_lib:format("initialize did not finish within ~b ms.", [?START_TIMEOUT]));
        _Down ->
            refuse(Class, Selector, <<"The process ended during initialize.">>)
    end.

parent(#{supervised := true}) -> self();
parent(#{}) -> none.

%% Runs in the new process, where the published state is what the spawner gave.
preparation(#{blank := Blank, computed := Computed, initializers := Initializers, required := Required}, Options) ->
    fun() ->
        Self = beamtalk_actors:current(),
        take_name(Self, Options),
        beamtalk_heap_limit:impose(Self#beamtalk_object.class),
        beamtalk_field_copy:begin_initializing(),
        Defaults = lists:foldl(fun compute/2, Blank, Computed),
        beamtalk_state:update(maps:merge(Defaults, beamtalk_state:published())),
        _ = [beamtalk_state:run(Self, initialize, [], {at, Definer}) || Definer <- Initializers],
        State = beamtalk_state:published(),
        _ = [refuse_unset(Field) || #{name := Name} = Field <- Required, maps:get(Name, State, nil) =:= nil],
        ok
    end.

compute(#{name := Name} = Field, Fields) -> Fields#{Name := beamtalk_object:default(Field)}.

%% The details tell losing a race for the name from an `initialize' that fails with the same kind.
take_name(Self, #{name := Name, selector := Selector}) ->
    case beamtalk_actor_names:register(Self, Selector, Name) of
        ok -> ok;
        {error, Error} -> beamtalk_error:raise(beamtalk_error:with_details(Error, #{spawning => self()}))
    end;
take_name(_Self, #{}) ->
    ok.

-spec refuse_unset(map()) -> no_return().
refuse_unset(#{class := Class, name := Name, type := Type}) ->
    Parts = [beamtalk_class_name:text(Class), Name, beamtalk_type:text(Type)],
    Hint = io_lib:format("~ts field '~ts' (:: ~ts) was not initialized", Parts),
    beamtalk_error:raise(uninitialized_state_error, Class, undefined, Hint).

-spec refuse(Class :: atom(), Selector :: atom(), Hint :: unicode:chardata()) -> no_return().
refuse(Class, Selector, Hint) -> beamtalk_error:raise(instantiation_error, Class, Selector, Hint).

%% @doc Calls a `start_link' so that the new process is tied to nothing, and its failure cannot end the caller.
-spec detached(fun(() -> Started)) -> Started | {error, term()}.
detached(StartLink) ->
    Tag = make_ref(),
    {_, Monitor} = proc_lib:spawn_opt(fun() -> exit({shutdown, {Tag, unlinked(StartLink)}}) end, [monitor]),
    receive
        {'DOWN', Monitor, process, _, {shutdown, {Tag, Outcome}}} -> beamtalk_call:result(Outcome);
        {'DOWN', Monitor, process, _, Reason} -> {error, Reason}
    end.

unlinked(StartLink) ->
    process_flag(trap_exit, true),
    Outcome = beamtalk_call:attempt(StartLink),
    {links, Links} = process_info(self(), links),
    lists:foreach(fun unlink/1, Links),
    Outcome.
