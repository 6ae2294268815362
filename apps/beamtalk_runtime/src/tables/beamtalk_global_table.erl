%% @doc Stores the workspace's globals. Without a workspace there are none. Only `beamtalk_globals' writes.
-module(beamtalk_global_table).

-export([create/0, find/1, names/0, all/0, insert/2, delete/1]).

%% @doc The calling process owns the table.
-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    ok.

-spec find(atom()) -> {ok, term()} | error.
find(Name) ->
    case ets:whereis(?MODULE) =/= undefined andalso ets:lookup(?MODULE, Name) of
        [{_, Value}] -> {ok, Value};
        _ -> error
    end.

-spec names() -> [atom()].
names() -> select('$1').

-spec all() -> #{atom() => term()}.
all() -> maps:from_list(select('$_')).

select(Result) ->
    case ets:whereis(?MODULE) of
        undefined -> [];
        Table -> ets:select(Table, [{{'$1', '_'}, [], [Result]}])
    end.

-spec insert(atom(), term()) -> ok.
insert(Name, Value) ->
    true = ets:insert(?MODULE, {Name, Value}),
    ok.

-spec delete(atom()) -> ok.
delete(Name) ->
    true = ets:delete(?MODULE, Name),
    ok.
