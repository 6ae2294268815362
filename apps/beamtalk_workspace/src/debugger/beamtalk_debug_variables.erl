%% @doc Reads and assigns the variables of a frame, in the frame's process.
%%
%% A frame has the versions that its statement began with. An assignment goes into the cell, if the version is one, and
%% is otherwise an *amendment*, which the code finds when it next reads that version.
-module(beamtalk_debug_variables).

-include("beamtalk_debug.hrl").
-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([past/1, amended/4, receiver/1, read/2, assign/2, fields/2]).
-export_type([past/0]).

%% The amendments, and the values of the cells of the innermost frames.
-type past() :: undefined | {Amendments :: map() | undefined, Cells :: [{beamtalk_cell:cell(), term()}]}.
%% A frame, and then those below it.
-type frames() :: [#frame{}, ...].

-spec past([#frame{}]) -> past().
past(Frames) ->
    case {get(?AMENDMENTS), cells(Frames, ?FRAMES_READ)} of
        {undefined, []} -> undefined;
        Past -> Past
    end.

cells([#frame{site = #site{has_cells = true}, values = Values} | Below], Count) when Count > 0 ->
    [{Cell, Value} || Cell <- tuple_to_list(Values), {ok, Value} <- [beamtalk_cell:peek(Cell)]] ++
        cells(Below, Count - 1);
cells([_ | Below], Count) when Count > 0 ->
    cells(Below, Count - 1);
cells(_Frames, _Count) ->
    [].

-spec amended(#activation{}, Local :: non_neg_integer(), Version :: term(), Amendments :: map() | undefined) -> term().
amended(#activation{id = Id}, Local, Version, Amendments) ->
    case Amendments of
        #{{Id, Local} := {Replaced, Value}} ->
            case lists:member(Version, Replaced) of
                true -> Value;
                false -> Version
            end;
        _ ->
            Version
    end.

%% @doc A method that assigns a field of a value goes on with a changed copy.
-spec receiver(frames()) -> term().
receiver([#frame{activation = #activation{receiver = Receiver}} | _] = Frames) ->
    case versions(Frames) of
        #{self := {_Local, [Version | _]}} -> value(Version, []);
        #{} -> Receiver
    end.

-spec read(frames(), beamtalk_debug_record:moment() | now) -> #{atom() => term()}.
read(Frames, now) ->
    read(Frames, get(?AMENDMENTS), []);
read(Frames, {_Owner, _Slot, undefined}) ->
    read(Frames, undefined, []);
read(Frames, {_Owner, _Slot, {Amendments, Cells}}) ->
    read(Frames, Amendments, Cells).

read([#frame{activation = Activation} | _] = Frames, Amendments, Cells) ->
    Value = fun(_Name, {Local, [Version | _]}) -> value(amended(Activation, Local, Version, Amendments), Cells) end,
    maps:map(Value, maps:remove(self, versions(Frames))).

value(Version, Cells) ->
    case beamtalk_cell:is_cell(Version) andalso lists:keyfind(Version, 1, Cells) of
        {_, Recorded} -> Recorded;
        false ->
            case beamtalk_cell:is_cell(Version) of
                true -> beamtalk_cell:read(Version);
                false -> Version
            end
    end.

%% By name, the local and its versions in the frames of this activation. A closure has only those that it uses.
versions([#frame{site = none} | _]) ->
    #{};
versions([
    #frame{site = #site{variables = Variables}, activation = #activation{id = Id}, kind = Kind} = Frame | Below
]) ->
    Outer = [
        Other
     || Kind =:= block, #frame{activation = #activation{id = Same}, site = #site{}} = Other <- Below, Same =:= Id
    ],
    maps:from_list([
        {Name, {Local, Versions}}
     || {Name, Local, _} <- Variables,
        [_ | _] = Versions <- [lists:flatmap(fun(Each) -> version(Local, Each) end, [Frame | Outer])]
    ]).

version(Local, #frame{site = #site{variables = Variables}, values = Values}) ->
    [element(Index, Values) || {_, Same, Index} <- Variables, Same =:= Local, Index > 0].

-spec assign(frames(), #{atom() => term()}) -> ok.
assign([#frame{activation = #activation{id = Id}} | _] = Frames, Values) ->
    Assign = fun(Name, {Local, Versions}) ->
        {Cells, Plain} = lists:partition(fun beamtalk_cell:is_cell/1, Versions),
        _ = [beamtalk_cell:write(Cell, map_get(Name, Values)) || Cell <- Cells],
        amend({Id, Local}, Plain, map_get(Name, Values))
    end,
    maps:foreach(Assign, maps:with(maps:keys(Values), versions(Frames))).

%% A closure may have taken an earlier amendment along as its version.
amend(Key, Versions, Value) ->
    Amendments =
        case get(?AMENDMENTS) of
            undefined -> #{};
            Known -> Known
        end,
    Earlier = [Version || #{Key := {Replaced, Former}} <- [Amendments], Version <- [Former | Replaced]],
    put(?AMENDMENTS, Amendments#{Key => {Versions ++ Earlier, Value}}).

%% @doc For a class, its variables.
-spec fields(Receiver :: term(), beamtalk_debug_record:moment() | now) -> #{atom() => term()}.
fields(#{?TAG := _} = Value, _Moment) ->
    named(Value);
fields(Receiver, {Receiver, Slot, _}) when is_tuple(Slot) ->
    named(element(1, Slot));
fields(#beamtalk_object{} = Receiver, now) ->
    Read = fun() -> beamtalk_state:with_owner(Receiver, fun beamtalk_state:published/0) end,
    case beamtalk_state:is_here(Receiver) orelse process(Receiver) of
        true ->
            named(Read());
        none ->
            #{};
        Pid ->
            case beamtalk_debug_peer:ask({Pid, Pid, true}, Read) of
                {ok, State} -> named(State);
                error -> #{}
            end
    end;
fields(_Other, _Moment) ->
    #{}.

process(?ACTOR(_, Pid)) when is_pid(Pid) -> Pid;
process(?CLASS_OBJECT(Name)) ->
    case beamtalk_class:class_vars(Name) of
        [] -> none;
        _ -> beamtalk_class_process:pid(Name)
    end;
process(_Other) -> none.

named(Fields) ->
    maps:filter(fun(Name, _) -> not is_atom(Name) orelse binary:first(atom_to_binary(Name)) =/= $$ end, Fields).
