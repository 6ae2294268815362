%% @doc Looks for cells inside values, for a bounded share of the process's time.
%%
%% A small value is always searched. A large one is searched on credit, which the process's other work pays off.
-module(beamtalk_cell_search).

-export([small/3, on_credit/4]).

-define(SMALL_PARTS, 128).
-define(PAID_UNTIL, '$beamtalk_search_paid').
%% In reductions.
-define(CREDIT, 1000000).
-define(PRICE, 8).

-spec small(fun(), Acc, term()) -> {ok, Acc} | too_large.
small(Visit, Acc, Value) -> beamtalk_parts:fold(Visit, Acc, Value, ?SMALL_PARTS).

%% @doc A search that finds something, and so answers other than `Nothing', is free.
-spec on_credit(fun(), Nothing :: Acc, term(), IsUrgent :: boolean()) -> {ok, Acc} | too_large.
on_credit(Visit, Nothing, Value, IsUrgent) ->
    Began = reductions(),
    PaidUntil = max(Began, paid_until()),
    case (IsUrgent orelse PaidUntil - Began < ?CREDIT) andalso beamtalk_parts:fold_all(Visit, Nothing, Value) of
        false ->
            too_large;
        {ok, Found} when Found =/= Nothing ->
            {ok, Found};
        InVain ->
            put(?PAID_UNTIL, PaidUntil + ?PRICE * (reductions() - Began)),
            InVain
    end.

paid_until() ->
    case get(?PAID_UNTIL) of
        undefined -> 0;
        Reductions -> Reductions
    end.

reductions() -> element(2, process_info(self(), reductions)).
