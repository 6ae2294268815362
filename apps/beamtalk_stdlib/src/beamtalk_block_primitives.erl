%% @doc The primitive of Block. Running a block is an intrinsic.
-module(beamtalk_block_primitives).

-export([arity/1]).

-spec arity(function()) -> arity().
arity(Block) ->
    {arity, Arity} = erlang:fun_info(Block, arity),
    Arity.
