%% @doc Blocks in a value that is turned into bytes, which may outlast their code and their variables.
-module(beamtalk_stored_block).

-export([within/1, reading/2]).

%% @doc The value as it can be stored: each block in it has its code, and the present values of its variables.
-spec within(term()) -> term().
within(Value) -> within(Value, []).

within(Value, Cells) ->
    Replace = fun
        (Fun, none) when is_function(Fun) ->
            {Block, none} =
                beamtalk_parts:mapfold_inside(fun(Part, none) -> {within(Part, Cells), none} end, none, Fun),
            {beamtalk_portable_block:from(Block), none};
        (Other, none) ->
            case beamtalk_cell:is_cell(Other) of
                true -> {beamtalk_cell:detach(Other, Cells, fun within/2), none};
                false -> inside
            end
    end,
    element(1, beamtalk_parts:mapfold(Replace, none, Value)).

%% @doc What `Decode' answers, with each block in a fun of this VM. Another build may have written the bytes.
-spec reading(binary(), Decode :: fun(() -> Value)) -> Value.
reading(Bytes, Decode) ->
    case binary:match(Bytes, atom_to_binary(beamtalk_block)) of
        nomatch ->
            Decode();
        _ ->
            beamtalk_block:name_wide_modules(),
            element(1, beamtalk_parts:mapfold(fun(_Part, none) -> inside end, none, Decode()))
    end.
