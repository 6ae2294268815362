%% @doc Makes a failing program small.
-module(beamtalk_fuzz_shrink).

-export([shrink/2]).

%% @doc Takes the smallest simplification for which `Fails' holds, until there is none.
-spec shrink(beamtalk_fuzz_tree:program(), Fails :: fun((beamtalk_fuzz_tree:program()) -> boolean())) ->
    beamtalk_fuzz_tree:program().
shrink(#{methods := [Main | Others] = Methods} = Program, Fails) ->
    Simpler =
        [[Main | Others -- [Method]] || Method <- Others] ++
            each_replaced(fun({Selector, Block}) -> [{Selector, Each} || Each <- simpler_inside(Block)] end, Methods),
    Candidates = [Program#{methods := Each} || {_, Each} <- lists:usort([{weight(Each), Each} || Each <- Simpler])],
    case lists:search(Fails, Candidates ++ [Program#{runs := 1} || map_get(runs, Program) > 1]) of
        {value, Smaller} -> shrink(Smaller, Fails);
        false -> Program
    end.

weight(Methods) -> lists:sum([beamtalk_fuzz_tree:size(Block) || {_, Block} <- Methods]).

%% A block stays a block, since the selector around it may need one.
simpler({_, _, []}) ->
    [];
simpler({block, _, _} = Block) ->
    simpler_inside(Block);
simpler({_, _, Children} = Tree) ->
    Constants = [beamtalk_fuzz_tree:literal(Value) || Value <- [1, true, false]],
    Constants ++ lists:flatmap(fun lifted/1, Children) ++ simpler_inside(Tree).

lifted({block, _, Statements} = Block) -> [Block | Statements];
lifted(Tree) -> [Tree].

simpler_inside({Kind, Detail, Children}) ->
    CanBeShorter = (Kind =:= block orelse Kind =:= collection) andalso length(Children) > 1,
    Shorter = [Children -- [Child] || CanBeShorter, Child <- Children],
    [{Kind, Detail, Each} || Each <- Shorter ++ each_replaced(fun simpler/1, Children)].

%% Every list that has one element replaced by one of its alternatives.
each_replaced(_Alternatives, []) ->
    [];
each_replaced(Alternatives, [First | Rest]) ->
    [[Each | Rest] || Each <- Alternatives(First)] ++ [[First | Each] || Each <- each_replaced(Alternatives, Rest)].
