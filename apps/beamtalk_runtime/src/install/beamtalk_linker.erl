%% @doc Links the link modules whose sends get hot, and unlinks those that a change makes wrong.
%%
%% Writing code and purging happen in other processes, so a change rarely waits for either.
-module(beamtalk_linker).
-behaviour(gen_server).

-export([start_link/0, changed/1, changing/2, is_linked/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([change/0]).

%% A class stands for its descendants too.
-type change() :: everything | [{selector | class, atom()}].
%% What linked code rests on: the methods of a selector, and the definitions of the class with a key.
-type basis() :: {selector | class, atom()}.

%% A module that is changed twice in this many milliseconds stays unlinked for as long, since more is likely to come.
-define(SETTLE, 100).
%% About as many slow sends as loading a module costs, alone and along with another.
-define(HOT, 200).
-define(WORTH_LINKING, 10).
%% Purges take turns, so those that nothing waits for are put off until a program's first links have been made.
-define(PURGE_DELAY, 50).
-define(FACTS, beamtalk_fact_cache).

-record(link, {
    sites :: #{beamtalk_link:site() => true},
    bases :: #{basis() => true},
    holds :: [beamtalk_code:hold()]
}).
-record(state, {
    unlinked :: binary(),
    no_facts :: binary(),
    links = #{} :: #{module() => #link{}},
    %% The slow calls of each module since it was last replaced.
    missed = #{} :: #{module() => non_neg_integer()},
    changed_at = #{} :: #{module() => {Last :: integer(), SettledAt :: integer()}},
    %% Nothing is linked while a change is half made.
    is_changing = false :: boolean(),
    %% With what has changed since it began.
    job = none :: none | {pid(), [everything | [basis()]]}
}).

-spec start_link() -> gen_server:start_ret().
start_link() ->
    gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{hibernate_after, 200}, {spawn_opt, [{priority, high}]}]).

%% @doc Call it after changing the tables. When it answers, every send sees the change.
-spec changed(change()) -> ok.
changed(Change) -> beamtalk_service:call(?MODULE, {changed, bases(Change)}).

%% @doc For a change in several steps, during which sends that stayed linked would mix the old with the new.
-spec changing(change(), fun(() -> Result)) -> Result.
changing(Change, Steps) ->
    Bases = bases(Change),
    beamtalk_service:call(?MODULE, {changing, Bases}),
    try
        Steps()
    after
        beamtalk_service:call(?MODULE, {done, Bases})
    end.

%% Lookups also reach the library's classes from a class side, and from terms whose class is not defined.
bases(everything) ->
    everything;
bases(Change) ->
    {Classes, Selectors} = lists:partition(fun({Kind, _}) -> Kind =:= class end, Change),
    Names = [Name || {class, Name} <- Classes],
    case lists:any(fun beamtalk_class:is_library/1, Names) of
        true ->
            everything;
        false ->
            Affected = beamtalk_class:with_descendants(Names),
            Selectors ++ [{class, beamtalk_class:key(Name, Side)} || Name <- Affected, Side <- [instance, class]]
    end.

%% @doc Whether some sends of the selector skip the lookup.
-spec is_linked(atom()) -> boolean().
is_linked(Selector) -> gen_server:call(?MODULE, {is_linked, Selector}, infinity).

-spec init([]) -> {ok, #state{}}.
init([]) ->
    State = #state{unlinked = stored(beamtalk_link_00), no_facts = stored(?FACTS)},
    {ok, unlink_modules([?FACTS | beamtalk_link:modules()], State)}.

stored(Module) ->
    {_, Beam, _} = code:get_object_code(Module),
    uncompressed(Beam).

uncompressed(<<"FOR1", _/binary>> = Beam) -> Beam;
uncompressed(Compressed) -> zlib:gunzip(Compressed).

-spec handle_call(term(), gen_server:from(), #state{}) -> {reply, ok | boolean(), #state{}}.
handle_call({changing, Bases}, _From, State) ->
    {reply, ok, unlink_affected(Bases, State#state{is_changing = true})};
handle_call({done, Bases}, From, State) ->
    handle_call({changed, Bases}, From, State#state{is_changing = false});
handle_call({changed, everything}, _From, State) ->
    {reply, ok, unlink_affected(everything, State)};
handle_call({changed, Bases}, _From, #state{changed_at = ChangedAt} = State) ->
    beamtalk_link_counts:forget([Key || {class, Key} <- Bases]),
    Modules = lists:usort([beamtalk_link:module(Selector) || {selector, Selector} <- Bases]),
    Noted = State#state{changed_at = lists:foldl(fun note_change/2, ChangedAt, Modules)},
    {reply, ok, unlink_affected(Bases, Noted)};
handle_call({is_linked, Selector}, _From, #state{links = Links} = State) ->
    {reply, lists:any(fun(Link) -> is_affected([{selector, Selector}], Link) end, maps:values(Links)), State}.

-spec handle_cast({missed, module(), beamtalk_link:site(), pos_integer()}, #state{}) -> {noreply, #state{}}.
handle_cast({missed, Module, Site, Count}, #state{missed = Missed, job = Job, is_changing = IsChanging} = State) ->
    Total = maps:get(Module, Missed, 0) + unlinked_count(Module, [{Site, Count}], State),
    case Job =:= none andalso not IsChanging andalso is_worth_linking(Module, Total - ?HOT, State) of
        true -> {noreply, begin_job(Module, State#state{missed = maps:remove(Module, Missed)})};
        false -> {noreply, State#state{missed = Missed#{Module => Total}}}
    end.

-spec handle_info(term(), #state{}) -> {noreply, #state{}}.
handle_info({'DOWN', _, process, Pid, {linked, Made}}, #state{job = {Pid, Changes}} = State) ->
    IsSound = fun(Link) -> not lists:any(fun(Bases) -> is_affected(Bases, Link) end, Changes) end,
    Sound = [Each || {_, _, Link} = Each <- Made, IsSound(Link)],
    {noreply, replace(Sound, State#state{job = none})};
handle_info({'DOWN', _, process, Pid, _Failure}, #state{job = {Pid, _}} = State) ->
    {noreply, State#state{job = none}};
handle_info(_Other, State) ->
    {noreply, State}.

%%% Linking

%% A job hands over its result by exiting. It goes before the processes that it is to speed up.
-dialyzer({no_return, begin_job/2}).
begin_job(Hot, State) ->
    {Pid, _} = spawn_opt(fun() -> job(Hot, State) end, [monitor, {priority, high}, {min_heap_size, 30000}]),
    State#state{job = {Pid, []}}.

%% Loading many modules at once costs little more than loading one. Counting goes on while they are purged.
-spec job(module(), #state{}) -> no_return().
job(Hot, #state{unlinked = Model} = State) ->
    Misses = fun() ->
        [
            {Module, Counts, unlinked_count(Module, Counts, State)}
         || {Module, Counts} <- maps:to_list(beamtalk_link_counts:warm())
        ]
    end,
    _ = [purge(Module) || {Module, _, Missed} <- Misses(), Module =:= Hot orelse Missed >= ?HOT],
    Made = [
        prepare(Module, Counts, Model)
     || {Module, Counts, Missed} <- Misses(), not erlang:check_old_code(Module), is_worth_linking(Module, Missed, State)
    ],
    exit({linked, Made}).

prepare(Module, Counts, Model) ->
    {Sites, _} = lists:unzip(Counts),
    {Functions, Holds} = beamtalk_link_code:functions(Module, Sites),
    Prepared = prepare_loading(Module, beamtalk_link_beam:assemble(Module, Functions, Model)),
    Bases = maps:from_keys(lists:flatmap(fun rests_on/1, Sites), true),
    {Module, Prepared, #link{sites = maps:from_keys(Sites, true), bases = Bases, holds = Holds}}.

rests_on({'$class', Name}) -> [{selector, '$class'}, {class, Name}];
rests_on({_Fact, {Key, Selector}, _WorkOut}) -> [{selector, Selector}, {class, Key}];
rests_on({_Fact, Key, _WorkOut}) -> [{class, Key}];
rests_on({Selector, Passing, {library, From}, Shape}) -> rests_on({Selector, Passing, From, Shape});
rests_on({Selector, _Passing, {_Way, Start}, {_Kind, Key}}) -> [{selector, Selector}, {class, Key}, {class, Start}];
rests_on({Selector, _Passing, _Default, {_Kind, Key}}) -> [{selector, Selector}, {class, Key}].

%% Each site that the module has is written again, which costs about a slow send.
is_worth_linking(Module, Missed, #state{changed_at = ChangedAt} = State) ->
    Missed >= ?WORTH_LINKING + map_size(sites(Module, State)) andalso not is_settling(Module, ChangedAt).

unlinked_count(Module, Counts, State) ->
    Linked = sites(Module, State),
    lists:sum([Count || {Site, Count} <- Counts, not is_map_key(Site, Linked)]).

sites(Module, #state{links = Links}) ->
    case Links of
        #{Module := #link{sites = Sites}} -> Sites;
        #{} -> #{}
    end.

is_settling(Module, ChangedAt) ->
    is_map_key(Module, ChangedAt) andalso now_ms() < element(2, map_get(Module, ChangedAt)).

note_change(Module, ChangedAt) ->
    Now = now_ms(),
    case ChangedAt of
        #{Module := {Last, _}} when Now - Last < ?SETTLE -> ChangedAt#{Module := {Now, Now + ?SETTLE}};
        #{} -> ChangedAt#{Module => {Now, Now}}
    end.

%%% Unlinking

unlink_affected(Bases, #state{links = Links, job = Job} = State) ->
    Affected = [Module || {Module, Link} <- maps:to_list(Links), is_affected(Bases, Link)],
    unlink_modules(Affected, State#state{job = tell(Job, Bases)}).

tell(none, _Bases) -> none;
tell({Pid, Changes}, Bases) -> {Pid, [Bases | Changes]}.

is_affected(everything, _Link) -> true;
is_affected(Bases, #link{bases = Own}) -> lists:any(fun(Basis) -> is_map_key(Basis, Own) end, Bases).

unlink_modules(Modules, State) ->
    replace([{Module, prepare_loading(Module, unlinked(Module, State)), none} || Module <- Modules], State).

%% The link modules' names all have one length, so one with another name is the same bytes but for those.
unlinked(?FACTS, #state{no_facts = Beam}) -> Beam;
unlinked(Module, #state{unlinked = Beam}) ->
    binary:replace(Beam, <<"beamtalk_link_00">>, atom_to_binary(Module), [global]).

%%% Replacing code

prepare_loading(Module, Beam) ->
    case erlang:prepare_loading(Module, Beam) of
        {error, Reason} -> error({cannot_link, Module, Reason});
        Prepared -> Prepared
    end.

replace([], State) ->
    State;
replace(Replacements, #state{links = Links, missed = Missed} = State) ->
    {Modules, Prepared, _} = lists:unzip3(Replacements),
    lists:foreach(fun purge/1, Modules),
    ok = erlang:finish_loading(Prepared),
    %% A process in the code just replaced has yet to jump, so what that code jumps to is held until it is purged.
    Held = [Holds || #link{holds = Holds} <- maps:values(maps:with(Modules, Links))],
    _ = spawn(fun() -> {timer:sleep(?PURGE_DELAY), lists:foreach(fun purge/1, Modules), Held} end),
    Linked = maps:from_list([{Module, Link} || {Module, _, #link{} = Link} <- Replacements]),
    State#state{links = maps:merge(maps:without(Modules, Links), Linked), missed = maps:without(Modules, Missed)}.

purge(Module) ->
    case beamtalk_code:purge_if_unused(Module) of
        true -> ok;
        false -> receive after 1 -> purge(Module) end
    end.

now_ms() -> erlang:monotonic_time(millisecond).
