%% @doc How often each statement has run, in code that was compiled to count them.
-module(beamtalk_counts).

-export([begin_counting/0, count/1, by_line/0]).

%% @doc The counts last as long as the calling process.
-spec begin_counting() -> ok.
begin_counting() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {write_concurrency, true}]),
    ok.

-spec count({File :: binary(), Line :: pos_integer(), Column :: pos_integer()}) -> integer().
count(Place) -> ets:update_counter(?MODULE, Place, 1, {Place, 0}).

%% @doc A line has run as often as its busiest statement.
-spec by_line() -> #{{File :: binary(), Line :: pos_integer()} => pos_integer()}.
by_line() ->
    Ascending = lists:keysort(2, ets:tab2list(?MODULE)),
    maps:from_list([{{File, Line}, Count} || {{File, Line, _Column}, Count} <- Ascending]).
