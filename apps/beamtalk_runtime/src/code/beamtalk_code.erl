%% @doc The pool of module names for code that is compiled while the system runs.
%%
%% A module is in use while its borrower works with it, and while a table or a block has its hold: one token, which
%% reports its own collection. An unused module is purged once no process runs it, in the background, and its name goes
%% back to the pool. The books are in a table that outlives this process.
%%
%% The VM never frees an export, and makes one for each function that a name has ever had. So names are kept on shelves
%% by the size of their modules, and a shelf for large modules has few to spare. A name goes by preference to a module
%% with the functions that it has had.
-module(beamtalk_code).
-behaviour(gen_server).

-export([create_table/0, start_link/0, with_loaded/3, hold/1, let_go/1, lease/1, purge_if_unused/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([hold/0]).

-type hold() :: reference() | none.
-type size() :: small | medium | large.
%% A set of exports, roughly: a bit for each.
-type shape() :: non_neg_integer().

%% A purge costs more than a patch and visits every process, so it waits until nobody has borrowed for this many
%% milliseconds, unless a shelf has more unused modules than `spare/1'.
-define(QUIET, 250).
%% A purge of more milliseconds than this is felt by the whole system, which is given a rest after it.
-define(SLOW_PURGE, 10).
-define(FIRST_RETRY, 50).
-define(LONGEST_RETRY, 60000).
-define(LEASES, '$beamtalk_leases').
-define(LEASES_KEPT, 16).
-define(SHAPE_BITS, 59).
%% With so many names free, a small module takes one that does not fit it rather than a new one.
-define(CHOICE, 32).

-record(name, {
    module :: module(),
    size :: size(),
    shape :: shape(),
    status :: free | {lent, pid()} | held | {unused, Since :: integer()},
    lent_at = 0 :: integer(),
    token = none :: beamtalk_token:weak() | none,
    beam = none :: binary() | none,
    retry = ?FIRST_RETRY :: pos_integer()
}).
-record(shelf, {
    free = [] :: [{module(), shape()}],
    %% The longest unused first, since it is the least likely to be running still.
    unused = gb_sets:new() :: gb_sets:set({Since :: integer(), module()}),
    made = 0 :: non_neg_integer(),
    %% How many were in use after the last sweep.
    needed = 0 :: non_neg_integer()
}).
-record(state, {
    shelves :: #{size() => #shelf{}},
    loans = #{} :: #{module() => Monitor :: reference()},
    chore = none :: none | {pid(), {purge, module()} | {sweep, size()}},
    %% When that purge began, unless a name has been borrowed since.
    quiet_since = none :: none | integer(),
    rest = ?QUIET :: non_neg_integer(),
    %% Requests that cannot be answered until the chore is done.
    postponed = [] :: [{term(), gen_server:from()}]
}).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {keypos, #name.module}, {read_concurrency, true}]),
    ok.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc Loads the code under a name from the pool. After `Use', it lasts only as long as something holds it.
-spec with_loaded(cerl:c_module(), Assemble, Use :: fun((module()) -> Result)) -> {ok, Result} | {error, Error} when
    Assemble :: fun((cerl:c_module()) -> {ok, binary()} | {error, Error}).
with_loaded(Forms, Assemble, Use) ->
    Exports = cerl:module_exports(Forms),
    Module = beamtalk_service:call(?MODULE, {borrow, size_of(length(Exports)), shape_of(Exports)}),
    try Assemble(beamtalk_pooled_forms:named(Module, Forms)) of
        {ok, Beam} ->
            set(Module, {#name.beam, Beam}),
            {module, Module} = erlang:load_module(Module, Beam),
            {ok, Use(Module)};
        {error, _} = Refusal ->
            Refusal
    after
        gen_server:cast(?MODULE, {return, Module})
    end.

size_of(Exports) when Exports =< 16 -> small;
size_of(Exports) when Exports =< 128 -> medium;
size_of(_Exports) -> large.

shape_of(Exports) ->
    Add = fun(Export, Shape) -> Shape bor (1 bsl erlang:phash2(cerl:var_name(Export), ?SHAPE_BITS)) end,
    lists:foldl(Add, 0, Exports).

%% @doc A term that keeps the module's functions callable. Only pooled modules need one.
-spec hold(module()) -> hold().
hold(Module) ->
    case ets:member(?MODULE, Module) andalso token(ets:lookup_element(?MODULE, Module, #name.token)) of
        false -> none;
        none -> beamtalk_service:call(?MODULE, {hold, Module});
        Token -> Token
    end.

token(none) -> none;
token(Weak) -> beamtalk_token:recover(Weak).

%% @doc Marks the last use of a hold, which could otherwise be collected sooner.
-spec let_go(hold()) -> ok.
let_go(_Hold) -> ok.

%% @doc The hold that a module's own code takes for every block. So a process keeps its last few at hand, at the price
%% of those modules lasting as long.
-spec lease(module()) -> hold().
lease(Module) ->
    case get(?LEASES) of
        #{Module := Lease} -> Lease;
        #{} = Leases when map_size(Leases) =< ?LEASES_KEPT -> keep(Module, unless_outdated(Leases, Module));
        _ -> keep(Module, no_leases())
    end.

%% A newer module of some size is a reload, and the one that it replaced is too large to keep.
unless_outdated(#{since := Since} = Leases, Module) ->
    Field = fun(Position) -> ets:lookup_element(?MODULE, Module, Position) end,
    case ets:member(?MODULE, Module) andalso Field(#name.size) =/= small andalso Field(#name.lent_at) > Since of
        true -> no_leases();
        false -> Leases
    end.

no_leases() -> #{since => erlang:unique_integer([monotonic])}.

keep(Module, Leases) ->
    Lease = hold(Module),
    put(?LEASES, Leases#{Module => Lease}),
    Lease.

%% @doc Whether the module is now without old code. It goes through the code server, since on OTP 25 a purge that
%% does not can swallow the end of an `on_load', and so hang all loading for good.
-spec purge_if_unused(module()) -> boolean().
purge_if_unused(Module) -> not erlang:check_old_code(Module) orelse code:soft_purge(Module).

-spec init([]) -> {ok, #state{}, timeout()}.
init([]) ->
    Empty = #state{shelves = maps:from_keys([small, medium, large], #shelf{})},
    {ok, lists:foldl(fun take_over/2, Empty, ets:tab2list(?MODULE)), ?QUIET}.

take_over(#name{module = Module, size = Size, status = Status}, Before) ->
    State = on_shelf(Size, fun(Shelf) -> Shelf#shelf{made = Shelf#shelf.made + 1} end, Before),
    case Status of
        free -> recycle(Module, State);
        {lent, Borrower} -> lend(Module, Borrower, State);
        _ -> release(Module, State)
    end.

-spec handle_call(term(), gen_server:from(), #state{}) -> {noreply, #state{}, timeout()}.
handle_call(Request, From, State) -> proceed(request({Request, From}, State#state{quiet_since = none, rest = ?QUIET})).

-spec handle_cast({return, module()}, #state{}) -> {noreply, #state{}, timeout()}.
handle_cast({return, Module}, State) -> proceed(take_back(Module, State)).

-spec handle_info(term(), #state{}) -> {noreply, #state{}, timeout() | hibernate}.
handle_info({Event, Module}, State) when Event =:= collected; Event =:= retry ->
    proceed(review(Module, State));
handle_info({{borrower_of, Module}, _, process, _, _}, State) ->
    proceed(take_back(Module, State));
handle_info({'DOWN', _, process, Pid, _}, #state{chore = {Pid, Chore}, postponed = Postponed} = State) ->
    Settled = done(Chore, State#state{chore = none, postponed = []}),
    proceed(lists:foldr(fun request/2, Settled#state{rest = rest(State#state.quiet_since)}, Postponed));
%% Among many processes, a few unused modules cost less than their purge.
handle_info(timeout, State) ->
    case fullest(fun(Size) -> min(spare(Size), erlang:system_info(process_count) div 500 + 1) end, State) of
        none -> {noreply, State#state{rest = ?QUIET}, hibernate};
        Size -> {noreply, purge_next(Size, State#state{quiet_since = now_ms()}), infinity}
    end;
handle_info(_Other, State) ->
    proceed(State).

proceed(#state{rest = Rest} = State) ->
    case fullest(fun spare/1, State) of
        none -> {noreply, State, Rest};
        Size -> {noreply, purge_next(Size, State), Rest}
    end.

fullest(Limit, State) -> hd([Size || Size <- [large, medium, small], unused(Size, State) >= Limit(Size)] ++ [none]).

unused(Size, #state{shelves = Shelves}) -> gb_sets:size((map_get(Size, Shelves))#shelf.unused).

%% The dearer a purge is, the longer it is put off.
spare(small) -> min(max(erlang:system_info(process_count), 1024), 4096);
spare(medium) -> 32;
spare(large) -> 2.

rest(none) ->
    ?QUIET;
rest(Began) ->
    case now_ms() - Began of
        Took when Took > ?SLOW_PURGE -> 4 * Took;
        _ -> 0
    end.

now_ms() -> erlang:monotonic_time(millisecond).

on_shelf(Size, Change, #state{shelves = Shelves} = State) ->
    State#state{shelves = maps:update_with(Size, Change, Shelves)}.

name(Module) -> hd(ets:lookup(?MODULE, Module)).

set(Module, Changes) -> true = ets:update_element(?MODULE, Module, Changes).

%%% Requests

%% A borrower waits when purging has fallen far behind, or when the holds of dead code may be lying about as garbage.
%% That bounds the shelf.
request({{borrow, Size, Shape}, {Borrower, _} = From} = Request, #state{shelves = Shelves} = State) ->
    Spare = spare(Size),
    Unused = unused(Size, State),
    #shelf{free = Free, made = Made, needed = Needed} = map_get(Size, Shelves),
    HasRoom = Made < 2 * (Needed + Spare),
    case choose(Shape, Free, HasRoom andalso Size =:= small) of
        {Module, Had} = Chosen ->
            set(Module, [{#name.shape, Had bor Shape}, {#name.lent_at, erlang:unique_integer([monotonic])}]),
            Taken = on_shelf(Size, fun(Shelf) -> Shelf#shelf{free = lists:delete(Chosen, Free)} end, State),
            Lent = lend(Module, Borrower, Taken),
            gen_server:reply(From, Module),
            Lent;
        none when HasRoom, 4 * Unused =< 5 * Spare ->
            request(Request, with_new_name(Size, Shape, ets:info(?MODULE, size), State));
        none when Unused >= Spare ->
            postpone(Request, State);
        none ->
            postpone(Request, begin_chore({sweep, Size}, fun collect_garbage/0, State))
    end;
request({{hold, Module}, _} = Request, #state{chore = {_, {purge, Module}}} = State) ->
    postpone(Request, State);
request({{hold, Module}, From}, State) ->
    Name = name(Module),
    gen_server:reply(From, token_for(Name)),
    forget_tokens(),
    unretire(Name, State).

choose(Shape, Free, CanMakeOne) ->
    case lists:keyfind(Shape, 2, Free) of
        false -> first([Name || {_, Had} = Name <- Free, Had band Shape =:= Shape], Free, CanMakeOne);
        Exact -> Exact
    end.

first([Ample | _], _Free, _CanMakeOne) -> Ample;
first([], [Any | _] = Free, CanMakeOne) when not CanMakeOne; length(Free) >= ?CHOICE -> Any;
first([], _Free, _CanMakeOne) -> none.

token_for(#name{status = free}) ->
    none;
token_for(#name{module = Module, token = Weak, beam = Beam}) ->
    case token(Weak) of
        none ->
            reload_if_deleted(Module, Beam),
            Token = beamtalk_runtime_nif:notify_when_collected(?MODULE, Module),
            set(Module, {#name.token, beamtalk_token:weaken(Token)}),
            Token;
        Token ->
            Token
    end.

%% The VM tells whether a module is running only once it is deleted. One that is may yet make a block, which calls it
%% by name.
reload_if_deleted(Module, Beam) ->
    case erlang:module_loaded(Module) of
        true -> ok;
        false -> {module, Module} = erlang:load_module(Module, Beam)
    end.

with_new_name(Size, Shape, Number, State) ->
    Module = list_to_atom("bt@live@" ++ integer_to_list(Number)),
    %% The application may have run before, and its blocks may live on.
    IsTaken = erlang:module_loaded(Module) orelse erlang:check_old_code(Module),
    Name = #name{module = Module, size = Size, shape = Shape, status = free},
    case not IsTaken andalso ets:insert_new(?MODULE, Name) of
        true -> recycle(Module, on_shelf(Size, fun(Shelf) -> Shelf#shelf{made = Shelf#shelf.made + 1} end, State));
        false -> with_new_name(Size, Shape, Number + 1, State)
    end.

postpone(Request, #state{postponed = Postponed} = State) -> State#state{postponed = [Request | Postponed]}.

lend(Module, Borrower, #state{loans = Loans} = State) ->
    set(Module, {#name.status, {lent, Borrower}}),
    State#state{loans = Loans#{Module => monitor(process, Borrower, [{tag, {borrower_of, Module}}])}}.

take_back(Module, #state{loans = Loans} = State) ->
    case maps:take(Module, Loans) of
        {Monitor, Others} ->
            demonitor(Monitor, [flush]),
            release(Module, State#state{loans = Others});
        error ->
            State
    end.

release(Module, State) ->
    set(Module, {#name.status, held}),
    review(Module, State).

review(Module, #state{chore = {_, {purge, Module}}} = State) ->
    State;
review(Module, State) ->
    case ets:lookup(?MODULE, Module) of
        [#name{status = held, size = Size, token = Weak}] ->
            case is_held(Weak) of
                true -> State;
                false -> retire(Module, Size, State)
            end;
        _ ->
            State
    end.

is_held(Weak) ->
    IsHeld = token(Weak) =/= none,
    forget_tokens(),
    IsHeld.

%% Or this process would hold the module too.
forget_tokens() -> true = garbage_collect(self(), [{type, minor}]).

retire(Module, Size, State) ->
    Since = erlang:unique_integer([monotonic]),
    set(Module, {#name.status, {unused, Since}}),
    on_shelf(Size, fun(Shelf) -> Shelf#shelf{unused = gb_sets:add({Since, Module}, Shelf#shelf.unused)} end, State).

unretire(#name{module = Module, size = Size, status = {unused, Since}}, State) ->
    set(Module, {#name.status, held}),
    on_shelf(Size, fun(Shelf) -> Shelf#shelf{unused = gb_sets:delete({Since, Module}, Shelf#shelf.unused)} end, State);
unretire(#name{}, State) ->
    State.

%%% Chores

begin_chore(Chore, Work, #state{chore = none} = State) ->
    {Pid, _} = spawn_opt(Work, [link, monitor]),
    State#state{chore = {Pid, Chore}};
begin_chore(_Chore, _Work, State) ->
    State.

purge_next(Size, #state{chore = none, shelves = Shelves} = State) ->
    {_, Module} = gb_sets:smallest((map_get(Size, Shelves))#shelf.unused),
    begin_chore({purge, Module}, fun() -> purge(Module) end, unretire(name(Module), State));
purge_next(_Size, State) ->
    State.

purge(Module) ->
    case purge_if_unused(Module) andalso erlang:module_loaded(Module) of
        true -> erlang:delete_module(Module) andalso purge_if_unused(Module);
        false -> false
    end.

collect_garbage() -> lists:foreach(fun erlang:garbage_collect/1, processes()).

done({purge, Module}, State) ->
    case erlang:module_loaded(Module) orelse erlang:check_old_code(Module) of
        false ->
            recycle(Module, State);
        true ->
            #name{retry = Delay} = name(Module),
            set(Module, {#name.retry, min(2 * Delay, ?LONGEST_RETRY)}),
            _ = erlang:send_after(Delay, self(), {retry, Module}),
            State
    end;
done({sweep, Size}, State) ->
    Modules = [Module || #name{module = Module, size = Each} <- ets:tab2list(?MODULE), Each =:= Size],
    Reviewed = lists:foldl(fun review/2, State, Modules),
    Count = fun(#shelf{made = Made, free = Free, unused = Unused} = Shelf) ->
        Shelf#shelf{needed = Made - length(Free) - gb_sets:size(Unused)}
    end,
    on_shelf(Size, Count, Reviewed).

recycle(Module, State) ->
    #name{size = Size, shape = Shape} = name(Module),
    beamtalk_method_table:forget_functions(Module),
    true = ets:insert(?MODULE, #name{module = Module, size = Size, shape = Shape, status = free}),
    on_shelf(Size, fun(Shelf) -> Shelf#shelf{free = [{Module, Shape} | Shelf#shelf.free]} end, State).
