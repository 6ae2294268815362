%% @doc Which rows of the class and method tables have changed lately, so that a copy of them can catch up cheaply.
-module(beamtalk_table_history).

-export([create/0, note/1, mark/0, between/2]).
-export_type([mark/0, row/0]).

-opaque mark() :: {ets:tid(), Writes :: non_neg_integer()}.
-type row() :: {class | alias, atom()} | {method, Class :: atom(), beamtalk_class:side(), Selector :: atom()}.

-define(KEPT_WRITES, 1024).

-spec create() -> ok.
create() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    true = ets:insert(?MODULE, {writes, 0}),
    ok.

%% @doc The tables' one writer calls this after each write.
-spec note([row()]) -> ok.
note([]) ->
    ok;
note(Rows) ->
    Write = ets:lookup_element(?MODULE, writes, 2) + 1,
    true = ets:insert(?MODULE, [{writes, Write}, {Write rem ?KEPT_WRITES, Write, Rows}]),
    ok.

%% @doc What is read from the tables afterwards has every change up to this mark.
-spec mark() -> mark().
mark() -> {ets:whereis(?MODULE), ets:lookup_element(?MODULE, writes, 2)}.

-spec between(mark(), mark()) -> {ok, [row()]} | forgotten.
between({Table, Earlier}, {Table, Later}) when Earlier =< Later -> gather(Earlier, Later, []);
between(_Earlier, _Later) -> forgotten.

gather(Earlier, Earlier, Rows) ->
    {ok, lists:usort(Rows)};
gather(Earlier, Write, Rows) ->
    case ets:lookup(?MODULE, Write rem ?KEPT_WRITES) of
        [{_, Write, Changed}] -> gather(Earlier, Write - 1, Changed ++ Rows);
        [_Newer] -> forgotten
    end.
