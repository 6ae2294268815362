%% @doc The code of the blocks that have come from other nodes or gone to them, and which node has which.
%%
%% Code goes with each message until that node says that it has it, so nothing ever waits for code, and a block outlasts
%% its sender. The node's word holds for a minute, and it keeps the code for an hour.
-module(beamtalk_code_exchange).
-behaviour(gen_server).

-export([create_table/0, start_link/0, enclose/3, accept/2, find/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([parcels/0]).

%% By identity, the code and the built module that has it, which the other node may have too.
-type parcels() :: #{integer() => {Code :: binary(), module() | none}}.
-type state() :: #{node() => Monitor :: reference()}.

%% In milliseconds.
-define(TRUSTED, 60000).
-define(KEPT, 3600000).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    ok.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{hibernate_after, 1000}]).

%% @doc Adds the block's code, unless the node has it.
-spec enclose(beamtalk_portable_block:description(), node(), parcels()) -> parcels().
enclose(#{identity := Identity, code := Code, module := Module}, Node, Parcels) ->
    case is_map_key(Identity, Parcels) orelse is_known(Node, Identity, Module) of
        true ->
            Parcels;
        false ->
            keep(Identity, Code, Module),
            Parcels#{Identity => {Code, case beamtalk_code:hold(Module) of none -> Module; _Pooled -> none end}}
    end.

%% The same source can be compiled into another module, which is then the one that its blocks come home to.
is_known(Node, Identity, Module) ->
    Now = now_ms(),
    case {ets:lookup(?MODULE, {Node, Identity}), find(Identity)} of
        {[{_, Until}], #{module := Kept}} when Until > Now ->
            Kept =:= Module orelse Kept =:= none orelse Module =:= none;
        _ -> false
    end.

-spec accept(parcels(), From :: node()) -> ok.
accept(Parcels, _From) when map_size(Parcels) =:= 0 ->
    ok;
accept(Parcels, From) ->
    maps:foreach(fun(Identity, {Code, Built}) -> keep(Identity, Code, having(Built, Identity)) end, Parcels),
    gen_server:cast({?MODULE, From}, {has, whereis(?MODULE), maps:keys(Parcels)}).

having(Module, Identity) ->
    case Module =/= none andalso beamtalk_portable_block:code_in(Module) of
        {Identity, _} -> Module;
        _ -> none
    end.

%% Blocks that arrived without a module keep doing so, or two arrivals of one block would differ.
keep(Identity, Code, Module) ->
    Kept =
        case find(Identity) of
            #{module := Earlier} when Earlier =:= none; Module =:= none -> Earlier;
            #{} -> Module
        end,
    true = ets:insert(?MODULE, {Identity, now_ms() + ?KEPT, Code, Kept}),
    ok.

-spec find(Identity :: integer()) -> #{code => binary(), module => module() | none}.
find(Identity) ->
    case ets:lookup(?MODULE, Identity) of
        [{_, _, Code, Module}] -> #{code => Code, module => Module};
        [] -> #{}
    end.

now_ms() -> erlang:monotonic_time(millisecond).

-spec init([]) -> {ok, state()}.
init([]) ->
    true = ets:match_delete(?MODULE, {'_', '_'}),
    self() ! sweep,
    {ok, #{}}.

-spec handle_call(term(), gen_server:from(), state()) -> {reply, ok, state()}.
handle_call(_Request, _From, Peers) -> {reply, ok, Peers}.

-spec handle_cast({has, pid() | undefined, [integer()]}, state()) -> {noreply, state()}.
handle_cast({has, Peer, Identities}, Peers) when is_pid(Peer) ->
    Node = node(Peer),
    true = ets:insert(?MODULE, [{{Node, Identity}, now_ms() + ?TRUSTED} || Identity <- Identities]),
    case Peers of
        #{Node := _} -> {noreply, Peers};
        #{} -> {noreply, Peers#{Node => monitor(process, Peer)}}
    end;
handle_cast(_Restarting, Peers) ->
    {noreply, Peers}.

-spec handle_info(term(), state()) -> {noreply, state()}.
handle_info({'DOWN', _, process, Peer, _}, Peers) ->
    true = ets:match_delete(?MODULE, {{node(Peer), '_'}, '_'}),
    {noreply, maps:remove(node(Peer), Peers)};
handle_info(sweep, Peers) ->
    _ = ets:select_delete(?MODULE, [{'$1', [{'<', {element, 2, '$1'}, now_ms()}], [true]}]),
    _ = erlang:send_after(?TRUSTED, self(), sweep),
    {noreply, Peers};
handle_info(_Other, Peers) ->
    {noreply, Peers}.
