%% @doc Links the link modules whose sends get hot, and unlinks those that a change makes wrong.
%%
%% Compiling and purging take long, so they happen in other processes and a change rarely waits for either.
-module(beamtalk_linker).
-behaviour(gen_server).

-export([start_link/0, selector_changed/1, names_changed/0, is_linked/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

%% For this many milliseconds after a patch its module stays unlinked, since patches tend to come in runs.
-define(SETTLE, 100).
-define(FACTS, beamtalk_fact_cache).

-record(link, {sites :: [beamtalk_link:site()], holds :: [beamtalk_code:hold()]}).
-record(state, {
    unlinked :: binary(),
    no_facts :: binary(),
    links = #{} :: #{module() => #link{}},
    patched_at = #{} :: #{module() => integer()},
    queue = [] :: [module()],
    %% A job is stale once its module has been changed.
    job = none :: none | {pid(), module(), fresh | stale}
}).

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{hibernate_after, 200}]).

%% @doc Call these after changing the tables. When they answer, every send sees the change.
-spec selector_changed(atom()) -> ok.
selector_changed(Selector) -> beamtalk_service:call(?MODULE, {selector_changed, Selector}).

-spec names_changed() -> ok.
names_changed() -> beamtalk_service:call(?MODULE, names_changed).

%% @doc Whether some sends of the selector skip the lookup.
-spec is_linked(atom()) -> boolean().
is_linked(Selector) -> gen_server:call(?MODULE, {is_linked, Selector}, infinity).

-spec init([]) -> {ok, #state{}}.
init([]) ->
    {ok, unlink_modules(modules(), #state{unlinked = stored(beamtalk_link_00), no_facts = stored(?FACTS)})}.

modules() -> [?FACTS | beamtalk_link:modules()].

stored(Module) ->
    {_, Beam, _} = code:get_object_code(Module),
    uncompressed(Beam).

uncompressed(<<"FOR1", _/binary>> = Beam) -> Beam;
uncompressed(Compressed) -> zlib:gunzip(Compressed).

-spec handle_call(term(), gen_server:from(), #state{}) -> {reply, ok | boolean(), #state{}}.
handle_call({selector_changed, Selector}, _From, #state{patched_at = PatchedAt} = State) ->
    Module = beamtalk_link:module(Selector),
    Noted = spoil_job([Module], State#state{patched_at = PatchedAt#{Module => now_ms()}}),
    {reply, ok, unlink_modules([Module || has_selector(Selector, State)], Noted)};
handle_call(names_changed, _From, #state{links = Links} = State) ->
    beamtalk_link_counts:reset(),
    {reply, ok, unlink_modules(maps:keys(Links), spoil_job(modules(), State#state{queue = []}))};
handle_call({is_linked, Selector}, _From, State) ->
    {reply, has_selector(Selector, State), State}.

-spec handle_cast({hot, module(), beamtalk_link:site()}, #state{}) -> {noreply, #state{}}.
handle_cast({hot, Module, Site}, #state{queue = Queue} = State) ->
    case lists:member(Module, Queue) orelse is_underway(Module, State) orelse is_settling(Module, State) of
        true -> {noreply, State};
        false -> {noreply, next(State#state{queue = Queue ++ [Module || not lists:member(Site, sites(Module, State))]})}
    end.

-spec handle_info(term(), #state{}) -> {noreply, #state{}}.
handle_info({'DOWN', _, process, Pid, Outcome}, #state{job = {Pid, Module, Freshness}} = State) ->
    Idle = State#state{job = none},
    case {Freshness, Outcome} of
        {fresh, {linked, Prepared, Link}} -> {noreply, next(replace(Prepared, [Module], #{Module => Link}, Idle))};
        _ -> {noreply, next(Idle)}
    end;
handle_info(_Other, State) ->
    {noreply, State}.

%%% Linking

%% A job hands over its result by exiting.
-dialyzer({no_return, next/1}).
next(#state{job = none, queue = [Module | Queue]} = State) ->
    {Pid, _} = spawn_opt(fun() -> prepare(Module) end, [monitor, {min_heap_size, 100000}]),
    State#state{job = {Pid, Module, fresh}, queue = Queue};
next(State) ->
    State.

-spec prepare(module()) -> no_return().
prepare(Module) ->
    Sites = beamtalk_link_counts:warm(Module),
    {Beam, Holds} = beamtalk_link_code:compile(Module, Sites),
    {ok, Prepared} = code:prepare_loading([{Module, "", Beam}]),
    purge(Module),
    exit({linked, Prepared, #link{sites = Sites, holds = Holds}}).

is_underway(Module, #state{job = {_, Module, _}}) -> true;
is_underway(_Module, _State) -> false.

is_settling(Module, #state{patched_at = PatchedAt}) ->
    is_map_key(Module, PatchedAt) andalso now_ms() - map_get(Module, PatchedAt) < ?SETTLE.

spoil_job(Modules, #state{job = {Pid, Module, _}} = State) ->
    case lists:member(Module, Modules) of
        true -> State#state{job = {Pid, Module, stale}};
        false -> State
    end;
spoil_job(_Modules, State) ->
    State.

has_selector(Selector, State) -> lists:keymember(Selector, 1, sites(beamtalk_link:module(Selector), State)).

sites(Module, #state{links = Links}) ->
    case Links of
        #{Module := #link{sites = Sites}} -> Sites;
        #{} -> []
    end.

%%% Replacing code

unlink_modules([], State) ->
    State;
unlink_modules(Modules, State) ->
    {ok, Prepared} = code:prepare_loading([{Module, "", unlinked(Module, State)} || Module <- Modules]),
    replace(Prepared, Modules, #{}, State).

%% The link modules' names all have one length, so one with another name is the same bytes but for those.
unlinked(?FACTS, #state{no_facts = Beam}) -> Beam;
unlinked(Module, #state{unlinked = Beam}) -> binary:replace(Beam, <<"beamtalk_link_00">>, atom_to_binary(Module), [global]).

replace(Prepared, Modules, NewLinks, #state{links = Links} = State) ->
    lists:foreach(fun purge/1, Modules),
    ok = code:finish_loading(Prepared),
    %% A process in the code just replaced has yet to jump, so what that code jumps to is held until it is purged.
    Replaced = maps:with(Modules, Links),
    _ = spawn(fun() -> {lists:foreach(fun purge/1, Modules), Replaced} end),
    State#state{links = maps:merge(maps:without(Modules, Links), NewLinks)}.

purge(Module) ->
    case beamtalk_code:purge_if_unused(Module) of
        true -> ok;
        false -> receive after 1 -> purge(Module) end
    end.

now_ms() -> erlang:monotonic_time(millisecond).
