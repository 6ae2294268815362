%% @doc Walks over the parts of a value, among them what its blocks have captured.
-module(beamtalk_parts).

-include("beamtalk_terms.hrl").

-export([fold/4, fold_all/3, mapfold/3, mapfold_inside/3]).

%% Literals are not on the heap.
-define(LITERAL_PARTS, 100000).

-type step(Acc) :: {inside, Acc} | {past, Acc} | {done, Acc}.

%% @doc Shows each tuple and fun to `Visit', which says whether to look inside it. Parts that are shared count each
%% time, so a small value can have too many: the walk gives up after `Budget' of them.
-spec fold(fun((tuple() | function(), Acc) -> step(Acc)), Acc, term(), Budget :: integer()) -> {ok, Acc} | too_large.
fold(Visit, Acc, Term, Budget) -> walk(Term, [], Visit, Acc, Budget).

%% @doc With a budget that every value fits, unless it shares its parts many times over.
-spec fold_all(fun((tuple() | function(), Acc) -> step(Acc)), Acc, term()) -> {ok, Acc} | too_large.
fold_all(Visit, Acc, Term) ->
    {total_heap_size, Words} = process_info(self(), total_heap_size),
    fold(Visit, Acc, Term, 4 * Words + ?LITERAL_PARTS).

walk(_Term, _Later, _Visit, _Acc, Budget) when Budget < 0 ->
    too_large;
walk([Head | Tail], Later, Visit, Acc, Budget) when is_number(Head); is_atom(Head); is_binary(Head) ->
    walk(Tail, Later, Visit, Acc, Budget - 1);
walk([Head | Tail], Later, Visit, Acc, Budget) ->
    walk(Head, [Tail | Later], Visit, Acc, Budget - 1);
walk(Map, _Later, _Visit, _Acc, Budget) when map_size(Map) > Budget ->
    too_large;
walk(#{} = Map, Later, Visit, Acc, Budget) ->
    walk(maps:values(Map), [maps:keys(Map) | Later], Visit, Acc, Budget - 1);
walk(Term, Later, Visit, Before, Budget) when is_tuple(Term); is_function(Term) ->
    case Visit(Term, Before) of
        {inside, _} when tuple_size(Term) > Budget -> too_large;
        {inside, Acc} -> walk(inside(Term), Later, Visit, Acc, Budget - 1);
        {past, Acc} -> walk([], Later, Visit, Acc, Budget - 1);
        {done, Acc} -> {ok, Acc}
    end;
walk(_Leaf, [Next | Later], Visit, Acc, Budget) ->
    walk(Next, Later, Visit, Acc, Budget);
walk(_Leaf, [], _Visit, Acc, _Budget) ->
    {ok, Acc}.

inside(Tuple) when is_tuple(Tuple) -> tuple_to_list(Tuple);
inside(Fun) -> element(2, erlang:fun_info(Fun, env)).

%% @doc A copy in which `Replace' has had its say on each tuple, fun and instance: what stands for it, or `inside' to go
%% on with its parts. A fun that Erlang code made stays as it is.
-spec mapfold(fun((tuple() | function() | map(), Acc) -> {term(), Acc} | inside), Acc, term()) -> {term(), Acc}.
mapfold(Replace, Before, [Head | Tail]) ->
    {NewHead, Between} = mapfold(Replace, Before, Head),
    {NewTail, After} = mapfold(Replace, Between, Tail),
    {[NewHead | NewTail], After};
mapfold(Replace, Before, #{} = Map) ->
    case is_map_key(?TAG, Map) andalso Replace(Map, Before) of
        {_, _} = Replaced ->
            Replaced;
        _Inside ->
            {[Keys, Values], After} = mapfold(Replace, Before, tuple_to_list(lists:unzip(maps:to_list(Map)))),
            {maps:from_list(lists:zip(Keys, Values)), After}
    end;
mapfold(Replace, Before, Term) when is_tuple(Term); is_function(Term) ->
    case Replace(Term, Before) of
        inside -> mapfold_inside(fun(Part, Acc) -> mapfold(Replace, Acc, Part) end, Before, Term);
        Replaced -> Replaced
    end;
mapfold(_Replace, Acc, Leaf) ->
    {Leaf, Acc}.

%% @doc One level of the same: the elements of a tuple, or the environment of a block.
-spec mapfold_inside(fun((term(), Acc) -> {term(), Acc}), Acc, tuple() | function()) -> {tuple() | function(), Acc}.
mapfold_inside(Change, Before, Tuple) when is_tuple(Tuple) ->
    {Elements, After} = lists:mapfoldl(Change, Before, tuple_to_list(Tuple)),
    {list_to_tuple(Elements), After};
mapfold_inside(Change, Before, Fun) ->
    case beamtalk_block:parts(Fun) of
        {Arity, Entry, Environment} ->
            {Changed, After} = mapfold_inside(Change, Before, Environment),
            {beamtalk_block:new(Arity, Entry, Changed), After};
        none ->
            {Fun, Before}
    end.
