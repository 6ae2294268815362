%% @doc Shared locals: variables that a closure captures and something assigns afterwards.
%%
%% The value is in the dictionary of the process that made the cell, under an id that is unique on the node. Each copy
%% of the cell holds a token. Once the last one is collected, the entry is erased when the process next makes a cell.
-module(beamtalk_cell).

-include("beamtalk.hrl").

-export([capture/2, with_snapshot/2, read/1, write/2, release/1, is_cell/1, adopt/2]).
-export_type([cell/0]).

-record(details, {id :: integer(), home :: pid(), name :: atom(), token :: reference(), snapshot :: term()}).

-type cell() :: {'$beamtalk_cell', #details{}}.

-define(CELL(Details), {'$beamtalk_cell', Details}).
-define(VALUE(Value), {'$beamtalk_value', Value}).
-define(TRACKER, '$beamtalk_cell_tracker').

%% @doc The cell that a new closure holds. Its snapshot is what the closure reads in other processes.
-spec capture(cell() | term(), atom()) -> cell().
capture(?CELL(Details) = Cell, _Name) ->
    ?CELL(Details#details{snapshot = read(Cell)});
capture(Value, Name) ->
    Id = erlang:unique_integer(),
    {Token, Collected} = beamtalk_runtime_nif:track(tracker(), Id),
    sweep(Collected),
    put(Id, ?VALUE(Value)),
    ?CELL(#details{id = Id, home = self(), name = Name, token = Token, snapshot = Value}).

%% @doc The same cell, reading as `Value' in other processes. A block that calls itself by name finds itself there.
-spec with_snapshot(cell(), term()) -> cell().
with_snapshot(?CELL(Details), Value) -> ?CELL(Details#details{snapshot = Value}).

-spec read(cell()) -> term().
read(?CELL(#details{id = Id, home = Home, snapshot = Snapshot} = Details) = Cell) ->
    case node(Home) =:= node() andalso get(Id) of
        ?VALUE(Value) ->
            Value;
        _ when Home =:= self() ->
            refuse_released(Details);
        _ ->
            case beamtalk_home:is_waiting(Home) of
                true -> beamtalk_home:run(Home, fun read/1, [Cell]);
                false -> Snapshot
            end
    end.

-spec write(cell(), term()) -> cell().
write(?CELL(#details{id = Id, home = Home} = Details) = Cell, Value) when Home =:= self() ->
    case put(Id, ?VALUE(Value)) of
        undefined ->
            erase(Id),
            refuse_released(Details);
        _ ->
            Cell
    end;
write(?CELL(#details{id = Id, home = Home} = Details) = Cell, Value) ->
    case beamtalk_home:is_inherited(Home) of
        true ->
            put(Id, ?VALUE(Value));
        false ->
            beamtalk_home:is_waiting(Home) orelse refuse_elsewhere(Details),
            beamtalk_home:run(Home, fun write/2, [Cell, Value])
    end,
    Cell.

%% @doc Ends a cell that was lent for one send, and answers its value.
-spec release(cell()) -> term().
release(?CELL(#details{id = Id}) = Cell) ->
    Value = read(Cell),
    erase(Id),
    Value.

-spec is_cell(term()) -> boolean().
is_cell(?CELL(#details{})) -> true;
is_cell(_) -> false.

%% @doc Makes this process the home of the cells and blocks of one that has ended. Call it before making any cell.
-spec adopt(pid(), Dictionary :: [{term(), term()}]) -> ok.
adopt(Old, Dictionary) ->
    _ = [put(Key, Entry) || {Key, Entry} <- Dictionary, is_adopted(Key, Entry)],
    beamtalk_home:inherit(Old, Dictionary).

is_adopted(?TRACKER, _) -> true;
is_adopted(Id, ?VALUE(_)) -> is_integer(Id);
is_adopted(_, _) -> false.

tracker() ->
    case get(?TRACKER) of
        undefined ->
            Tracker = beamtalk_runtime_nif:new_tracker(),
            put(?TRACKER, Tracker),
            Tracker;
        Tracker ->
            Tracker
    end.

sweep([]) ->
    ok;
sweep([Id | Ids]) ->
    erase(Id),
    sweep(Ids).

-spec refuse_released(#details{}) -> no_return().
refuse_released(Details) ->
    refuse(Details, "A block cannot use the variable '~ts' after the send that it was passed to has returned", <<
        "This selector is expected to run its block at once. Put the block in a variable, and pass that."
    >>).

-spec refuse_elsewhere(#details{}) -> no_return().
refuse_elsewhere(Details) ->
    refuse(Details, "A block cannot assign the variable '~ts' in another process", <<
        "The process that made the block is not waiting for it. "
        "Have the block answer the value, or send it to an actor."
    >>).

-spec refuse(#details{}, string(), binary()) -> no_return().
refuse(#details{name = Name}, Format, Hint) ->
    Error = #beamtalk_error{kind = runtime_error, class = 'Block', hint = Hint, details = #{variable => Name}},
    beamtalk_error:raise(beamtalk_error:with_message(Error, io_lib:format(Format, [Name]))).
