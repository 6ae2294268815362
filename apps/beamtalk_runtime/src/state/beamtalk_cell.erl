%% @doc Shared locals: variables that a closure captures and something assigns afterwards.
%%
%% The value is in the dictionary of the process that made the cell, under an id that is unique on the node. Each copy
%% of the cell holds a token, from which `beamtalk_cell_collector' learns when the entry can go.
-module(beamtalk_cell).

-include("beamtalk.hrl").
-include("beamtalk_cell.hrl").

-export([capture/3, holding/2, read/1, write/2, release/1, is_cell/1, detach/3]).
-export([peek/1, held_by/1, adopt/2]).
-export_type([cell/0]).

-type cell() :: {'$beamtalk_cell', #cell{}}.

%% @doc The cell that a new closure of `Block' holds, with a copy of the value for other processes. `none' stands for a
%% block that is being assigned to this variable, and is its own copy.
-spec capture(cell() | term(), atom(), Block :: integer() | none) -> cell().
capture(?CELL(#cell{} = Details), _Name, none) ->
    ?CELL(Details#cell{copy = #copy{value = nil, block = none}});
capture(?CELL(#cell{id = Id} = Details) = Cell, _Name, Block) ->
    case find(Details) of
        ?VALUE(Value) -> ?CELL(Details#cell{copy = beamtalk_cell_copy:of_value(Id, Block, Value)});
        _Elsewhere -> Cell
    end;
capture(Value, Name, Block) ->
    Id = erlang:unique_integer([positive]),
    Token = beamtalk_cell_collector:track(Id),
    put(Id, ?VALUE(Value)),
    Copy = #copy{value = Value, block = Block},
    ?CELL(#cell{id = Id, home = beamtalk_role:home(), name = Name, token = Token, copy = Copy}).

%% @doc The same cell, reading as `Block' in other processes. A block that calls itself by name finds itself there.
-spec holding(cell(), function()) -> cell().
holding(?CELL(Details), Block) -> ?CELL(Details#cell{copy = #copy{value = Block, block = none}}).

-spec read(cell()) -> term().
read(?CELL(#cell{home = Home} = Details) = Cell) ->
    case find(Details) of
        ?VALUE(Value) ->
            Value;
        _Elsewhere when node(Home) =:= node() ->
            read_elsewhere(Cell);
        _OnAnotherNode ->
            case beamtalk_call:remembering({Home, Details#cell.id}, fun() -> read_at_home(Cell) end) of
                ?VALUE(Value) -> Value;
                away -> copied(Details)
            end
    end.

read_elsewhere(?CELL(Details) = Cell) ->
    case read_at_home(Cell) of
        ?VALUE(Value) -> Value;
        away -> copied(Details)
    end.

read_at_home(?CELL(#cell{home = Home} = Details) = Cell) ->
    case whereabouts(Details) of
        waiting -> ?VALUE(beamtalk_home:run(Home, fun ?MODULE:read/1, [Cell]));
        away -> away
    end.

-compile({inline, [find/1]}).
find(#cell{id = Id, home = Home}) when is_integer(Id), node(Home) =:= node() ->
    case get(Id) of
        ?VALUE(_) = Entry -> Entry;
        undefined -> undefined;
        Weakened -> beamtalk_cell_collector:strengthen(Id, Weakened)
    end;
find(#cell{}) ->
    undefined.

copied(#cell{copy = #copy{value = Value}}) ->
    Value;
copied(#cell{copy = left_out} = Details) ->
    refuse(Details, "A block cannot read the variable '~ts' in another process", <<
        "The variable held other blocks that read it, so this one took no copy of its value. "
        "Put what the block needs in a variable of its own."
    >>).

-spec write(cell(), term()) -> cell().
write(?CELL(#cell{id = Id, home = Home} = Details) = Cell, Value) ->
    case is_integer(Id) andalso node(Home) =:= node() andalso get(Id) =/= undefined orelse whereabouts(Details) of
        true -> put(Id, ?VALUE(Value));
        waiting -> beamtalk_home:run(Home, fun ?MODULE:write/2, [Cell, Value]);
        away -> refuse_elsewhere(Details)
    end,
    Cell.

%% For a cell that has no entry in this process.
whereabouts(#cell{id = none}) ->
    away;
whereabouts(#cell{home = Home} = Details) ->
    case {beamtalk_role:home(), beamtalk_home:is_waiting(Home)} of
        {Home, _} -> refuse_released(Details);
        {_, true} -> waiting;
        {_, false} -> away
    end.

%% @doc Ends a cell that was made for one send, and answers its value.
-spec release(cell()) -> term().
release(?CELL(#cell{id = Id}) = Cell) ->
    Value = read(Cell),
    erase(Id),
    Value.

%% @doc The value, if the term is a cell that has one in this process.
-spec peek(term()) -> {ok, term()} | error.
peek(?CELL(#cell{} = Details)) ->
    case find(Details) of
        ?VALUE(Value) -> {ok, Value};
        _Elsewhere -> error
    end;
peek(_Other) ->
    error.

%% @doc This process's cells that a value holds, or that their values do, each with its value.
-spec held_by(term()) -> [{cell(), term()}].
held_by(Term) -> maps:values(held_by(Term, #{})).

held_by(Term, Known) ->
    Visit = fun
        (?CELL(#cell{id = Id}) = Cell, Found) ->
            case is_map_key(Id, Found) orelse peek(Cell) of
                {ok, Value} -> {past, held_by(Value, Found#{Id => {Cell, Value}})};
                _ -> {past, Found}
            end;
        (_Other, Found) ->
            {inside, Found}
    end,
    case beamtalk_parts:fold_all(Visit, Known, Term) of
        {ok, All} -> All;
        too_large -> Known
    end.

%% @doc Gives this process a value of its own for another's cell.
-spec adopt(cell(), term()) -> ok.
adopt(?CELL(#cell{id = Id}), Value) ->
    put(Id, ?VALUE(Value)),
    ok.

-spec is_cell(term()) -> boolean().
is_cell(?CELL(#cell{})) -> true;
is_cell(_) -> false.

%% @doc The cell without its home, for bytes that may outlast it: it reads as its present value. `Convert' is given
%% that value and the cells that lie around it, which are the ones at which a circle of blocks ends.
-spec detach(cell(), Around :: [term()], Convert :: fun((term(), Around :: [term()]) -> term())) -> cell().
detach(?CELL(#cell{id = Id, name = Name, copy = Copy} = Details), Around, Convert) ->
    Kept =
        case {lists:member(Id, Around) orelse find(Details), Copy} of
            {?VALUE(Value), _} -> #copy{value = Convert(Value, [Id | Around]), block = none};
            {_, #copy{value = Value}} -> Copy#copy{value = Convert(Value, [Id | Around])};
            {_, left_out} -> left_out
        end,
    ?CELL(Details#cell{id = none, name = text(Name), token = none, copy = Kept}).

text(Name) when is_atom(Name) -> atom_to_binary(Name);
text(Name) -> Name.

-spec refuse_released(#cell{}) -> no_return().
refuse_released(Details) ->
    refuse(Details, "A block cannot use the variable '~ts' after the send that it was passed to has returned", <<
        "This selector is expected to run its block at once. Put the block in a variable, and pass that."
    >>).

-spec refuse_elsewhere(#cell{}) -> no_return().
refuse_elsewhere(#cell{id = none} = Details) ->
    refuse(Details, "A block cannot assign the variable '~ts' after it has been serialized", <<
        "It has only a copy of the value. Have the block answer the new one."
    >>);
refuse_elsewhere(Details) ->
    refuse(Details, "A block cannot assign the variable '~ts' in another process", <<
        "The process that made the block is not waiting for it. "
        "Have the block answer the value, or send it to an actor."
    >>).

-spec refuse(#cell{}, string(), binary()) -> no_return().
refuse(#cell{name = Name}, Format, Hint) ->
    Error = #beamtalk_error{kind = runtime_error, class = 'Block', hint = Hint, details = #{variable => Name}},
    beamtalk_error:raise(beamtalk_error:with_message(Error, io_lib:format(Format, [Name]))).
