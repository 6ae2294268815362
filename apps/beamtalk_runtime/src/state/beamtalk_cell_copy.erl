%% @doc Decides whether a block takes a copy of a shared local's value.
%%
%% Where the value holds earlier blocks with copies of their own, each would double what a message has to carry. So the
%% copy is left out if one of those is from the same block of the source, or they already lie some levels deep.
%% Two variables can also hold blocks that read each other, and then the same holds for both.
-module(beamtalk_cell_copy).

-include("beamtalk_cell.hrl").

-export([of_value/3, forget/1]).

-define(DEEPEST, 3).
%% What a search finds: the depth, and whether another variable's copy has been left out in there.
-define(NOTHING, {0, false}).
-define(TOO_DEEP, {?DEEPEST + 1, false}).

-spec of_value(Id :: pos_integer(), Block :: integer(), term()) -> #copy{} | left_out.
of_value(_Id, Block, Value) when is_number(Value); is_atom(Value); is_binary(Value) ->
    #copy{value = Value, block = Block};
of_value(Id, Block, Value) ->
    Known = get(-Id),
    case search(Id, Block, Value, Known) of
        {0, false} ->
            #copy{value = Value, block = Block};
        {Depth, IsCrossed} when Depth > ?DEEPEST; IsCrossed, Known =:= {nests, Block} ->
            put(-Id, {left_out, Block}),
            left_out;
        {Depth, _IsCrossed} ->
            put(-Id, {nests, Block}),
            #copy{value = Value, block = Block, depth = Depth}
    end.

%% What is `Known' of the cell is kept under the negative of its id.
search(Id, Block, Value, Known) ->
    Visit = fun(Part, Found) -> visit(Part, Id, Block, Found) end,
    case beamtalk_cell_search:small(Visit, ?NOTHING, Value) of
        {ok, {_, true}} when Known =:= {left_out, Block} ->
            ?TOO_DEEP;
        {ok, Found} ->
            Found;
        too_large when Known =:= {left_out, Block} ->
            ?TOO_DEEP;
        too_large ->
            case beamtalk_cell_search:on_credit(Visit, ?NOTHING, Value, Known =/= undefined) of
                {ok, Found} -> Found;
                too_large when Known =:= undefined -> ?NOTHING;
                too_large -> ?TOO_DEEP
            end
    end.

visit(#cell{id = Id, copy = #copy{block = Block}}, Id, Block, _Found) ->
    {done, ?TOO_DEEP};
visit(#cell{id = Id, copy = #copy{depth = Inner}}, Id, _Block, {Depth, IsCrossed}) ->
    {past, {max(Depth, Inner + 1), IsCrossed}};
visit(#cell{id = Other, copy = left_out}, Id, _Block, {Depth, _IsCrossed}) when Other =/= Id ->
    {past, {Depth, true}};
visit(_Other, _Id, _Block, Found) ->
    {inside, Found}.

-spec forget(Id :: pos_integer()) -> ok.
forget(Id) ->
    erase(-Id),
    ok.
