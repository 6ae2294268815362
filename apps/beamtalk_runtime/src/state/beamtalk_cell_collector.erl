%% @doc Erases the entries of cells that nothing can reach.
%%
%% A token reports when its last copy has been collected. But a value that holds a block which holds its own cell would
%% keep that token for ever. So now and then the entries are *weakened*: the tokens in their values are turned into
%% bytes, and what each refers to is noted here. An entry then stays while its token lives or a staying entry refers to
%% it. Reading it puts the tokens back.
-module(beamtalk_cell_collector).

-include("beamtalk_cell.hrl").
-include("beamtalk_terms.hrl").

-export([track/1, tidy/0, strengthen/2, entries/0]).

-type id() :: pos_integer().

-define(LEAST_INTERVAL, 4000).
-define(LONGEST_INTERVAL, 256000).

-record(collector, {
    tracker :: beamtalk_runtime_nif:tracker(),
    %% The process's count of reductions at which to weaken again.
    due :: integer(),
    %% It doubles while there is nothing to weaken, as in most programs.
    interval = ?LEAST_INTERVAL :: pos_integer(),
    refers_to = #{} :: #{id() => [id()]},
    %% Of each cell that has been referred to: its newest token, and how many have yet to be reported.
    tokens = #{} :: #{id() => {beamtalk_token:weak(), non_neg_integer()}}
}).

-define(COLLECTOR, '$beamtalk_cell_collector').
-define(WEAKENED(Reach, Value), {'$beamtalk_weakened', Reach, Value}).
-define(INTERVAL_PER_ENTRY, 32).
%% How many blocks within blocks count as near.
-define(NEAR, 3).

%% @doc The token for a new cell.
-spec track(id()) -> reference().
track(Id) ->
    #collector{tracker = Tracker} = Collector = collector(),
    {Token, Collected} = beamtalk_runtime_nif:track(Tracker, Id),
    tidy(Collected, Collector),
    Token.

%% @doc For the end of a message or an input, after which no cell may be made for a long time.
-spec tidy() -> ok.
tidy() ->
    case get(?COLLECTOR) of
        undefined -> ok;
        #collector{tracker = Tracker} = Collector -> tidy(beamtalk_runtime_nif:collected(Tracker), Collector)
    end.

%% @doc What another process has to put in its dictionary to take over this one's cells.
-spec entries() -> #{term() => term()}.
entries() -> maps:from_list([{Key, for_heir(Entry)} || {Key, Entry} <- get(), is_entry(Key, Entry)]).

is_entry(Id, ?VALUE(_)) -> is_integer(Id);
is_entry(Id, ?WEAKENED(_, _)) -> is_integer(Id);
is_entry(Key, _Entry) -> Key =:= ?COLLECTOR.

for_heir(#collector{} = Collector) -> Collector#collector{due = 0};
for_heir(Entry) -> Entry.

collector() ->
    case get(?COLLECTOR) of
        undefined ->
            Collector = #collector{tracker = beamtalk_runtime_nif:new_tracker(), due = reductions() + ?LEAST_INTERVAL},
            put(?COLLECTOR, Collector),
            Collector;
        Collector ->
            Collector
    end.

tidy(Collected, #collector{due = Due} = Collector) ->
    case {Collected, reductions() >= Due} of
        {[], false} -> ok;
        {_, false} -> store(sweep(Collected, Collector));
        {_, true} -> store(weaken_all(sweep(Collected, Collector)))
    end.

store(Collector) ->
    put(?COLLECTOR, Collector),
    ok.

reductions() -> element(2, process_info(self(), reductions)).

%%% Sweeping

sweep(Collected, #collector{tokens = Tokens, refers_to = RefersTo} = Collector) ->
    {Referred, Others} = lists:partition(fun(Id) -> is_map_key(Id, Tokens) end, Collected),
    lists:foreach(fun erase_entry/1, Others),
    Left = maps:without(Others, RefersTo),
    case Referred =:= [] andalso map_size(Left) =:= map_size(RefersTo) of
        true -> Collector;
        false ->
            sweep_referred(
                Collector#collector{refers_to = Left, tokens = lists:foldl(fun reported/2, Tokens, Referred)}
            )
    end.

reported(Id, Tokens) -> maps:update_with(Id, fun({Weak, Count}) -> {Weak, Count - 1} end, Tokens).

sweep_referred(#collector{tokens = Tokens, refers_to = RefersTo} = Collector) ->
    Unheld = maps:filter(fun(_Id, {_Weak, Count}) -> Count =< 0 end, Tokens),
    Roots = lists:append(maps:values(maps:without(maps:keys(Unheld), RefersTo))),
    Dead = maps:keys(unreached(Roots, Unheld, RefersTo)),
    lists:foreach(fun erase_entry/1, Dead),
    Collector#collector{tokens = maps:without(Dead, Tokens), refers_to = maps:without(Dead, RefersTo)}.

unreached([], Unheld, _RefersTo) ->
    Unheld;
unreached([Id | Ids], Unheld, RefersTo) when is_map_key(Id, Unheld) ->
    unreached(maps:get(Id, RefersTo, []) ++ Ids, maps:remove(Id, Unheld), RefersTo);
unreached([_ | Ids], Unheld, RefersTo) ->
    unreached(Ids, Unheld, RefersTo).

erase_entry(Id) ->
    erase(Id),
    beamtalk_cell_copy:forget(Id).

%%% Weakening

%% The newest first, so that one that lasts and is large does not use up the credit for searching.
weaken_all(Collector) ->
    Dictionary = get(),
    Strong = [
        {Id, Value}
     || {Id, ?VALUE(Value)} <- Dictionary, is_integer(Id), ?IS_COMPOUND(Value) orelse is_function(Value)
    ],
    Weakened = lists:foldl(fun weaken/2, Collector, lists:reverse(lists:keysort(1, Strong))),
    Interval =
        case map_size(Weakened#collector.refers_to) =:= map_size(Collector#collector.refers_to) of
            true -> min(2 * Collector#collector.interval, ?LONGEST_INTERVAL);
            false -> ?LEAST_INTERVAL
        end,
    Due = reductions() + Interval + ?INTERVAL_PER_ENTRY * (length(Dictionary) div 4),
    Weakened#collector{interval = Interval, due = Due}.

weaken({Id, Value}, Collector) ->
    case reach(Value) of
        none ->
            Collector;
        Reach ->
            {Weak, Found} = change_cells(Reach, fun weaken_cell/2, #{}, Value),
            #collector{refers_to = RefersTo, tokens = Tokens} = Collector,
            put(Id, ?WEAKENED(Reach, Weak)),
            Collector#collector{refers_to = RefersTo#{Id => maps:keys(Found)}, tokens = maps:merge(Found, Tokens)}
    end.

%% A block that calls itself may have captured something large, which is better left unsearched.
reach(Value) ->
    Visit = fun(Part, false) ->
        case is_own(Part) of
            true -> {done, true};
            false -> {inside, false}
        end
    end,
    case change_cells(?NEAR, fun(Cell, _) -> {Cell, true} end, false, Value) of
        {_, true} -> ?NEAR;
        {_, false} ->
            case beamtalk_cell_search:on_credit(Visit, false, Value, false) =:= {ok, true} andalso is_tree(Value) of
                true -> all;
                false -> none
            end
    end.

is_tree(Value) -> beamtalk_parts:fold_all(fun(_Part, Acc) -> {inside, Acc} end, none, Value) =/= too_large.

is_own(#cell{id = Id, home = Home}) -> is_integer(Id) andalso Home =:= beamtalk_role:home();
is_own(_Other) -> false.

weaken_cell(#cell{id = Id, token = Token} = Cell, Found) ->
    Weak = beamtalk_token:weaken(Token),
    {Cell#cell{token = Weak}, Found#{Id => {Weak, 1}}}.

%% Changes this process's cells in a value: all of them, or those that are within so many blocks and in small parts.
change_cells(all, Change, Before, Value) ->
    Replace = fun(Part, Acc) ->
        case is_own(Part) of
            true -> change_cell(all, Change, Acc, Part);
            false -> inside
        end
    end,
    beamtalk_parts:mapfold(Replace, Before, Value);
change_cells(Reach, Change, Before, Block) when is_function(Block), Reach > 0 ->
    beamtalk_parts:mapfold_inside(fun(Part, Acc) -> change_cells(Reach - 1, Change, Acc, Part) end, Before, Block);
change_cells(Reach, Change, Before, ?CELL(#cell{} = Cell) = Value) ->
    case is_own(Cell) of
        true ->
            {Changed, After} = change_cell(Reach, Change, Before, Cell),
            {?CELL(Changed), After};
        false ->
            {Value, Before}
    end;
change_cells(_Reach, Change, Before, Value) ->
    case beamtalk_cell_search:small(fun(_Part, Acc) -> {inside, Acc} end, none, Value) of
        {ok, none} -> change_cells(all, Change, Before, Value);
        too_large -> {Value, Before}
    end.

change_cell(Reach, Change, Before, #cell{copy = #copy{value = Value} = Copy} = Cell) ->
    {Changed, Between} = change_cells(Reach, Change, Before, Value),
    Change(Cell#cell{copy = Copy#copy{value = Changed}}, Between);
change_cell(_Reach, Change, Before, Cell) ->
    Change(Cell, Before).

%%% Strengthening

%% @doc The entry as it was before it was weakened. A token that still lives is the very same, so blocks stay equal.
-spec strengthen(id(), Weakened :: tuple()) -> {'$beamtalk_value', term()}.
strengthen(Id, ?WEAKENED(Reach, Weak)) ->
    Began = reductions(),
    #collector{refers_to = #{Id := Ids} = RefersTo} = Collector = get(?COLLECTOR),
    {Tokens, {Collected, Renewed}} = lists:mapfoldl(fun token/2, {[], Collector}, Ids),
    ById = maps:from_list(lists:zip(Ids, Tokens)),
    {Value, _} =
        change_cells(Reach, fun(Cell, _) -> {Cell#cell{token = map_get(Cell#cell.id, ById)}, none} end, none, Weak),
    put(Id, ?VALUE(Value)),
    %% An entry that is in use is not weakened again before the work has paid for this.
    Due = max(Collector#collector.due, Began + ?INTERVAL_PER_ENTRY * (reductions() - Began)),
    store(sweep(Collected, Renewed#collector{refers_to = maps:remove(Id, RefersTo), due = Due})),
    ?VALUE(Value).

token(Id, {Collected, #collector{tracker = Tracker, tokens = Tokens} = Collector}) ->
    #{Id := {Weak, Count}} = Tokens,
    case beamtalk_token:recover(Weak) of
        none ->
            {Token, More} = beamtalk_runtime_nif:track(Tracker, Id),
            {
                Token,
                {
                    More ++ Collected,
                    Collector#collector{tokens = Tokens#{Id := {beamtalk_token:weaken(Token), Count + 1}}}
                }
            };
        Token ->
            {Token, {Collected, Collector}}
    end.
