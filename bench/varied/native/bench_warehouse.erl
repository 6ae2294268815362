%% @doc The twin of `Warehouse'.
-module(bench_warehouse).

-export([run/1, init/1, handle_call/3]).

-spec run(pos_integer()) -> integer().
run(N) ->
    {ok, Warehouse} = gen_server:start_link(?MODULE, #{stock => #{}, history => [], refused => 0}, []),
    Orders = fun(Batch) -> [#{item => (Batch + I) rem 40, count => I rem 7 - 2} || I <- lists:seq(1, 20)] end,
    lists:foreach(fun(Batch) -> gen_server:call(Warehouse, {fill, Orders(Batch)}) end, lists:seq(1, N div 20)),
    Summary = gen_server:call(Warehouse, summary),
    gen_server:stop(Warehouse),
    Summary.

-spec init(map()) -> {ok, map()}.
init(State) -> {ok, State}.

-spec handle_call(term(), gen_server:from(), map()) -> {reply, term(), map()}.
handle_call({fill, Orders}, _From, State) ->
    {reply, nil, lists:foldl(fun fill/2, State, Orders)};
handle_call(summary, _From, #{stock := Stock, history := History, refused := Refused} = State) ->
    {reply, lists:sum(maps:values(Stock)) + length(History) + Refused * 1000, State}.

fill(#{item := Item, count := Count}, #{stock := Stock, history := History, refused := Refused} = State) ->
    case is_integer(Item) andalso maps:get(Item, Stock, 0) + Count of
        Left when is_integer(Left), Left >= 0 ->
            State#{stock := Stock#{Item => Left rem 9}, history := [Item | History]};
        _ -> State#{refused := Refused + 1}
    end.
