%% A cell, and the entry that it stands for in the dictionary of its home.

%% What a block reads in a process that its home is not waiting on. `block' tells which block of the source it was
%% made for, and `depth' how many copies of the same cell lie within one another in it.
-record(copy, {value :: term(), block :: integer() | none, depth = 0 :: non_neg_integer()}).

%% A cell that has been serialized has no id, and a name that another run need not know.
-record(cell, {
    id :: pos_integer() | none,
    home :: beamtalk_role:home(),
    name :: atom() | binary(),
    token :: reference() | beamtalk_token:weak() | beamtalk_remote_hold:borrowed() | beamtalk_remote_hold:lent() | none,
    copy :: #copy{} | left_out
}).

-define(CELL(Details), {'$beamtalk_cell', Details}).
-define(VALUE(Value), {'$beamtalk_value', Value}).
