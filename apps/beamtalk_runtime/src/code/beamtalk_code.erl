%% @doc The pool of module names for code that is compiled while the system runs.
%%
%% A module is in use while its borrower works with it, a table has a hold on it or a block has a lease on it. Holds and
%% leases are tokens that report their own collection. An unused module is purged once no process runs it, in the
%% background, and its name goes back to the pool.
-module(beamtalk_code).
-behaviour(gen_server).

-export([start_link/0, with_module/1, load/2, hold/1, let_go/1, lease/1, purge_if_unused/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([hold/0]).

-type hold() :: reference() | none.
-type claim() :: Borrower :: reference() | TokenId :: integer().

%% A purge costs more than a patch and visits every process, so it waits until nobody has borrowed for this many
%% milliseconds, unless there are more unused modules than `spare/0'.
-define(QUIET, 250).
%% A purge of more milliseconds than this is felt by the whole system, which is given a rest after it.
-define(SLOW_PURGE, 10).
-define(LONGEST_RETRY, 60000).
-define(LEASES, '$beamtalk_leases').
-define(LEASES_KEPT, 16).

%% A borrower counts as a holder. While there is one, blocks share the lease in the table.
-record(usage, {holders = 0 :: non_neg_integer(), leases = 0 :: non_neg_integer(), retry = 50 :: pos_integer()}).
-record(state, {
    free = [] :: [module()],
    made = 0 :: non_neg_integer(),
    usages = #{} :: #{module() => #usage{}},
    claims = #{} :: #{claim() => {hold | lease, module()}},
    unused = #{} :: #{module() => Since :: integer()},
    purging = none :: none | {pid(), module()},
    %% When that purge began, unless a name has been borrowed since.
    quiet_since = none :: none | integer(),
    rest = ?QUIET :: non_neg_integer(),
    %% Requests that cannot be answered until the purge has ended.
    postponed = [] :: [{term(), gen_server:from()}]
}).

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc Lends a name under which nothing is loaded.
-spec with_module(fun((module()) -> Result)) -> Result.
with_module(Use) ->
    {Module, Claim} = gen_server:call(?MODULE, borrow, infinity),
    try
        Use(Module)
    after
        gen_server:cast(?MODULE, {return, Claim})
    end.

%% @doc A module may be loaded a second time, with code that means the same. The first is purged along with it.
-spec load(module(), binary()) -> ok.
load(Module, Beam) ->
    {module, Module} = erlang:load_module(Module, Beam),
    ok.

%% @doc A term that keeps the module's functions callable. Only pooled modules need one.
-spec hold(module()) -> hold().
hold(Module) ->
    case ets:member(?MODULE, Module) of
        true -> token(hold, Module);
        false -> none
    end.

%% @doc Marks the last use of a hold, which could otherwise be collected sooner.
-spec let_go(hold()) -> ok.
let_go(_Hold) -> ok.

%% @doc A term that keeps the module's funs working. The module's own code asks for it, for every block.
%% So a process keeps its last few leases at hand, at the price of those modules lasting as long.
-spec lease(module()) -> hold().
lease(Module) ->
    case get(?LEASES) of
        #{Module := Lease} -> Lease;
        #{} = Leases when map_size(Leases) < ?LEASES_KEPT -> keep(Module, Leases);
        _ -> keep(Module, #{})
    end.

keep(Module, Leases) ->
    Lease = shared_lease(Module),
    put(?LEASES, Leases#{Module => Lease}),
    Lease.

shared_lease(Module) ->
    try ets:lookup_element(?MODULE, Module, 2) of
        none -> token(lease, Module);
        Shared -> Shared
    catch
        error:badarg -> none
    end.

token(Kind, Module) ->
    Id = erlang:unique_integer(),
    Token = beamtalk_runtime_nif:notify_when_collected(whereis(?MODULE), Id),
    ok = gen_server:call(?MODULE, {claim, Kind, Module, Id, Token}, infinity),
    Token.

%% @doc Whether the module is now without old code. `code:soft_purge/1' would stall the code server meanwhile.
-spec purge_if_unused(module()) -> boolean().
purge_if_unused(Module) -> not erlang:check_old_code(Module) orelse erts_code_purger:soft_purge(Module).

-spec init([]) -> {ok, #state{}}.
init([]) ->
    ?MODULE = ets:new(?MODULE, [named_table, {read_concurrency, true}]),
    {ok, #state{}}.

-spec handle_call(term(), gen_server:from(), #state{}) -> {noreply, #state{}, timeout()}.
handle_call(Request, From, State) -> proceed(request({Request, From}, State#state{quiet_since = none, rest = ?QUIET})).

-spec handle_cast({return, claim()}, #state{}) -> {noreply, #state{}, timeout()}.
handle_cast({return, Claim}, State) ->
    demonitor(Claim, [flush]),
    proceed(release(Claim, State)).

-spec handle_info(term(), #state{}) -> {noreply, #state{}, timeout() | hibernate}.
handle_info({collected, Id}, State) ->
    proceed(release(Id, State));
handle_info({'DOWN', _, process, Pid, Outcome}, #state{purging = {Pid, Module}, postponed = Postponed} = State) ->
    Settled = purged(Outcome =:= purged, Module, State#state{purging = none, postponed = []}),
    proceed(lists:foldr(fun request/2, Settled#state{rest = rest(State#state.quiet_since)}, Postponed));
handle_info({'DOWN', Claim, process, _, _}, State) ->
    proceed(release(Claim, State));
handle_info({retry, Module}, State) ->
    proceed(review(Module, State));
%% Among many processes, a few unused modules cost less than their purge. Hibernating drops this process's tokens.
handle_info(timeout, #state{unused = Unused} = State) ->
    case map_size(Unused) > erlang:system_info(process_count) div 500 of
        true -> {noreply, purge_next(State#state{quiet_since = now_ms()}), infinity};
        false -> {noreply, State#state{rest = ?QUIET}, hibernate}
    end;
handle_info(_Other, State) ->
    proceed(State).

proceed(#state{unused = Unused, rest = Rest} = State) ->
    case map_size(Unused) >= spare() of
        true -> {noreply, purge_next(State), Rest};
        false -> {noreply, State, Rest}
    end.

%% The dearer a purge is, the longer it is put off. The most stays far below the VM's limit on modules.
spare() -> min(max(erlang:system_info(process_count), 1024), 16384).

rest(none) ->
    ?QUIET;
rest(Began) ->
    case now_ms() - Began of
        Took when Took > ?SLOW_PURGE -> 4 * Took;
        _ -> 0
    end.

now_ms() -> erlang:monotonic_time(millisecond).

%%% Claims

%% A borrower waits when purging has fallen far behind. That bounds the pool.
request({borrow, _} = Request, #state{free = [], unused = Unused} = State) ->
    case map_size(Unused) >= spare() * 5 div 4 of
        true -> postpone(Request, State);
        false -> request(Request, with_new_name(State))
    end;
request({borrow, {Borrower, _} = From}, #state{free = [Module | Free], usages = Usages} = State) ->
    Claim = monitor(process, Borrower),
    true = ets:insert(?MODULE, {Module, none}),
    gen_server:reply(From, {Module, Claim}),
    claim(Claim, hold, Module, State#state{free = Free, usages = Usages#{Module => #usage{}}});
%% While it waits, the caller is still in the module's code, which makes this purge fail.
request({{claim, _, Module, _, _}, _} = Request, #state{purging = {_, Module}} = State) ->
    postpone(Request, State);
request({{claim, Kind, Module, Id, Token}, From}, #state{usages = Usages} = State) ->
    gen_server:reply(From, ok),
    case Usages of
        #{Module := #usage{holders = Holders}} ->
            _ = Kind =:= lease andalso Holders > 0 andalso ets:insert(?MODULE, {Module, Token}),
            claim(Id, Kind, Module, State);
        #{} ->
            State
    end.

with_new_name(#state{made = Made} = State) ->
    Module = list_to_atom("bt@live@" ++ integer_to_list(Made)),
    %% The application may have run before, and its blocks may live on.
    IsTaken = erlang:module_loaded(Module) orelse erlang:check_old_code(Module),
    State#state{free = [Module || not IsTaken], made = Made + 1}.

postpone(Request, #state{postponed = Postponed} = State) -> State#state{postponed = [Request | Postponed]}.

claim(Claim, Kind, Module, #state{claims = Claims, unused = Unused} = State) ->
    add(Kind, 1, Module, State#state{claims = Claims#{Claim => {Kind, Module}}, unused = maps:remove(Module, Unused)}).

release(Claim, #state{claims = Claims} = State) ->
    case maps:take(Claim, Claims) of
        {{Kind, Module}, Others} -> review(Module, add(Kind, -1, Module, State#state{claims = Others}));
        error -> State
    end.

add(Kind, Step, Module, #state{usages = Usages} = State) ->
    Usage =
        case map_get(Module, Usages) of
            #usage{holders = Count} = Old when Kind =:= hold -> Old#usage{holders = Count + Step};
            #usage{leases = Count} = Old -> Old#usage{leases = Count + Step}
        end,
    State#state{usages = Usages#{Module := Usage}}.

review(Module, #state{purging = {_, Module}} = State) ->
    State;
review(Module, #state{usages = Usages, unused = Unused} = State) ->
    case Usages of
        #{Module := #usage{holders = 0, leases = 0}} ->
            case erlang:module_loaded(Module) orelse erlang:check_old_code(Module) of
                true -> State#state{unused = Unused#{Module => erlang:monotonic_time()}};
                false -> recycle(Module, State)
            end;
        #{Module := #usage{holders = 0}} ->
            true = ets:insert(?MODULE, {Module, none}),
            State;
        #{} ->
            State
    end.

%%% Purging

%% The oldest goes first, since it is the least likely to be running still.
purge_next(#state{purging = none, unused = Unused} = State) when map_size(Unused) > 0 ->
    {_, Module} = maps:fold(fun(Each, Since, Oldest) -> min({Since, Each}, Oldest) end, {never, none}, Unused),
    {Pid, _} = spawn_monitor(fun() -> purge(Module) end),
    State#state{purging = {Pid, Module}, unused = maps:remove(Module, Unused)};
purge_next(State) ->
    State.

purge(Module) ->
    _ = erlang:module_loaded(Module) andalso purge_if_unused(Module) andalso erlang:delete_module(Module),
    not erlang:module_loaded(Module) andalso purge_if_unused(Module) andalso exit(purged).

purged(true, Module, State) ->
    recycle(Module, State);
purged(false, Module, #state{usages = Usages} = State) ->
    #{Module := #usage{retry = Delay} = Usage} = Usages,
    _ = erlang:send_after(Delay, self(), {retry, Module}),
    State#state{usages = Usages#{Module := Usage#usage{retry = min(2 * Delay, ?LONGEST_RETRY)}}}.

recycle(Module, #state{free = Free, usages = Usages, unused = Unused} = State) ->
    true = ets:delete(?MODULE, Module),
    beamtalk_method_table:forget_functions(Module),
    State#state{free = [Module | Free], usages = maps:remove(Module, Usages), unused = maps:remove(Module, Unused)}.
