%% @doc A session's variables, as its evaluator holds them.
%%
%% A variable is bound to its value until a block captures it, and from then on to a cell that they share. A stored
%% block can write that cell at any time, so a snapshot records the value beside the binding.
-module(beamtalk_variables).

-export([bindings/0, assign/2, set/2, defer/1, finish_input/1]).
-export([snapshot/0, restore/1, values/1]).
-export_type([snapshot/0, write/0]).

-type bindings() :: #{atom() => term()}.
-type snapshot() :: #{atom() => {Binding :: term(), Value :: term()}}.
-type write() :: {put, atom(), term()} | {remove, atom()} | clear.

-define(BINDINGS, '$beamtalk_variables').
-define(ASSIGNED, '$beamtalk_variables_assigned').
-define(DEFERRED, '$beamtalk_variables_deferred').

-spec bindings() -> bindings().
bindings() ->
    case get(?BINDINGS) of
        undefined -> #{};
        Bindings -> Bindings
    end.

%% @doc Takes the bindings that statements answered, having started from `Given'. Where an evaluation nested in
%% those statements has assigned a variable that they only read, the nested one's value stays.
-spec assign(Touched :: bindings(), Given :: bindings()) -> ok.
assign(Touched, Given) ->
    Current = bindings(),
    IsStale = fun(Name, Binding) -> maps:find(Name, Given) =:= {ok, Binding} andalso Current =/= Given end,
    Fresh = maps:filter(fun(Name, Binding) -> not IsStale(Name, Binding) end, Touched),
    put(?BINDINGS, maps:merge(Current, Fresh)),
    Assigned = [Name || {Name, Binding} <- maps:to_list(Fresh), not beamtalk_cell:is_cell(Binding)],
    put(?ASSIGNED, Assigned ++ take(?ASSIGNED)),
    ok.

%% @doc Assigns a variable so that the blocks which have captured it see the new value.
-spec set(atom(), term()) -> ok.
set(Name, Value) ->
    Bindings = bindings(),
    Binding = maps:get(Name, Bindings, nil),
    _ =
        case beamtalk_cell:is_cell(Binding) of
            true -> beamtalk_cell:write(Binding, Value);
            false -> put(?BINDINGS, Bindings#{Name => Value})
        end,
    ok.

%% @doc Holds a write back until the current input has finished.
-spec defer(write()) -> ok.
defer(Write) ->
    put(?DEFERRED, [Write | take(?DEFERRED)]),
    ok.

%% @doc Makes the deferred writes. Answers the variables that were assigned or rebound since `Before', and all of them.
-spec finish_input(Before :: snapshot()) -> {[atom()], snapshot()}.
finish_input(Before) ->
    lists:foreach(fun write/1, lists:reverse(take(?DEFERRED))),
    After = snapshot(),
    Changed = [Name || {Name, Now} <- maps:to_list(After), maps:find(Name, Before) =/= {ok, Now}],
    {take(?ASSIGNED) ++ Changed, After}.

write({put, Name, Value}) -> set(Name, Value);
write({remove, Name}) -> put(?BINDINGS, maps:remove(Name, bindings()));
write(clear) -> put(?BINDINGS, #{}).

take(Key) ->
    case erase(Key) of
        undefined -> [];
        Items -> Items
    end.

-spec snapshot() -> snapshot().
snapshot() -> maps:map(fun(_Name, Binding) -> {Binding, value(Binding)} end, bindings()).

value(Binding) ->
    case beamtalk_cell:is_cell(Binding) of
        true -> beamtalk_cell:read(Binding);
        false -> Binding
    end.

-spec restore(snapshot()) -> ok.
restore(Snapshot) ->
    Restore = fun(_Name, {Binding, Value}) ->
        _ = beamtalk_cell:is_cell(Binding) andalso beamtalk_cell:write(Binding, Value),
        Binding
    end,
    put(?BINDINGS, maps:map(Restore, Snapshot)),
    ok.

-spec values(snapshot()) -> #{atom() => term()}.
values(Snapshot) -> maps:map(fun(_Name, {_Binding, Value}) -> Value end, Snapshot).
