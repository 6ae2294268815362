%% @doc Keeps a shared variable alive while a block on another node has it, which its own token cannot do from there.
%%
%% The sender sets the token aside. The receiver makes one of its own, and gives the loan back when that is collected.
-module(beamtalk_remote_hold).
-behaviour(gen_server).

-export([create_table/0, start_link/0, lend/2, borrow/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).
-export_type([borrowed/0, lent/0]).

-type borrowed() :: {borrowed, Original :: reference(), Own :: reference()}.
-type lent() :: {lent, Original :: reference(), Loan :: reference()}.

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {write_concurrency, true}]),
    ok.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc What goes to the node in place of a cell's token.
-spec lend(reference() | borrowed() | Other, node()) -> lent() | Other.
lend(Token, Node) when is_reference(Token) -> set_aside(Token, Token, Node);
lend({borrowed, Original, Own}, Node) -> set_aside(Original, Own, Node);
lend(Other, _Node) -> Other.

set_aside(Original, Token, Node) ->
    Loan = make_ref(),
    true = ets:insert(?MODULE, {{loan, Loan}, Node, Token}),
    {lent, Original, Loan}.

%% @doc All arrivals of one cell get the same token, so that their blocks are equal.
-spec borrow(lent() | Other, From :: node()) -> reference() | borrowed() | Other.
borrow({lent, Original, Loan}, From) when node(Original) =:= node() ->
    give_back(From, Loan),
    Original;
borrow({lent, Original, Loan}, From) ->
    case [beamtalk_token:recover(Weak) || {_, Weak} <- ets:lookup(?MODULE, {token, Original})] of
        [Own] when Own =/= none ->
            give_back(From, Loan),
            {borrowed, Original, Own};
        _ ->
            Id = erlang:unique_integer(),
            Own = beamtalk_runtime_nif:notify_when_collected(?MODULE, Id),
            Row = {{token, Original}, beamtalk_token:weaken(Own)},
            true = ets:insert(?MODULE, [Row, {{debt, Id}, From, Loan, Row}]),
            {borrowed, Original, Own}
    end;
borrow(Other, _From) ->
    Other.

give_back(Node, Loan) ->
    _ = erlang:send({?MODULE, Node}, {given_back, Loan}, [noconnect]),
    ok.

-spec init([]) -> {ok, none}.
init([]) ->
    ok = net_kernel:monitor_nodes(true, [{node_type, all}]),
    {ok, none}.

-spec handle_call(term(), gen_server:from(), none) -> {reply, ok, none}.
handle_call(_Request, _From, none) -> {reply, ok, none}.

-spec handle_cast(term(), none) -> {noreply, none}.
handle_cast(_Request, none) -> {noreply, none}.

-spec handle_info(term(), none) -> {noreply, none}.
handle_info({collected, Id}, none) ->
    Settle = fun({_, From, Loan, Row}) ->
        true = ets:delete_object(?MODULE, Row),
        give_back(From, Loan)
    end,
    lists:foreach(Settle, ets:take(?MODULE, {debt, Id})),
    {noreply, none};
handle_info({given_back, Loan}, none) ->
    true = ets:delete(?MODULE, {loan, Loan}),
    {noreply, none};
handle_info({nodedown, Node, _}, none) ->
    true = ets:match_delete(?MODULE, {{loan, '_'}, Node, '_'}),
    {noreply, none};
handle_info(_Other, none) ->
    {noreply, none}.
