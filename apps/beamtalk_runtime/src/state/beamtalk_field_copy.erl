%% @doc The copies that a block takes of the fields which only `initialize' assigns.
%%
%% Reflection, a patch or Erlang code can still change such a field. So each copy comes with a flag that the actor and
%% all its blocks share. It is raised once `initialize' is over, and lowered for good when the field has changed.
-module(beamtalk_field_copy).

-export([take/3, find/2, begin_initializing/0, settle/1, changing/1]).
-export_type([copies/0]).

-type copy() :: {Value :: term(), Flag :: atomics:atomics_ref()}.
-type copies() :: #{atom() => copy()} | #{origin := beamtalk_node:origin()}.

%% By name, the copy that this actor hands out, or `changing'.
-define(COPIES, '$beamtalk_field_copies').
-define(INITIALIZING, '$beamtalk_initializing').

%% @doc For a block that this process's actor, of this class, is making.
-spec take(Class :: atom(), Names :: [atom()], beamtalk_state:state()) -> copies().
take(_Class, [], _State) ->
    #{};
take(Class, [Name | Names], State) ->
    Others = take(Class, Names, State),
    case {known(), State} of
        {#{Name := {Value, _} = Copy}, #{Name := Value}} ->
            Others#{Name => Copy};
        {#{Name := _}, _} ->
            changing(Name),
            Others;
        {Known, #{Name := Value}} ->
            put(?COPIES, Known#{Name => first_copy(Class, Name, Value)}),
            maps:merge(Others, take(Class, [Name], State));
        _ ->
            Others
    end.

first_copy(Class, Name, Value) ->
    case lists:any(fun(Each) -> beamtalk_method_index:is_assigned(Each, Name) end, beamtalk_class:ancestry(Class)) of
        true -> changing;
        false -> flagged({Value, atomics:new(1, [])}, get(?INITIALIZING) =:= undefined)
    end.

flagged({_Value, Flag} = Copy, IsUp) ->
    atomics:put(Flag, 1, if IsUp -> 1; true -> 0 end),
    Copy.

known() ->
    case get(?COPIES) of
        undefined -> #{};
        Known -> Known
    end.

%% @doc A flag does not work after being serialized or once its node has gone, and the copy may then be `outdated'.
-spec find(atom(), copies()) -> {present | outdated, term()} | none.
find(Name, Copies) when is_map_key(Name, Copies) ->
    {Value, Flag} = map_get(Name, Copies),
    try beamtalk_node:ask(flag_node(Flag), atomics, get, [Flag, 1]) of
        {ok, 1} -> {present, Value};
        {ok, 0} -> none;
        _NoAnswer -> {outdated, Value}
    catch
        error:badarg -> {outdated, Value}
    end;
find(_Name, _Copies) ->
    none.

flag_node(Flag) ->
    case node(Flag) =/= node() andalso lists:member(node(Flag), nodes(connected)) of
        true -> node(Flag);
        false -> node()
    end.

%% @doc Until the end of this message.
-spec begin_initializing() -> ok.
begin_initializing() ->
    put(?INITIALIZING, true),
    ok.

%% @doc Compares the copies with the state that a message has left.
-spec settle(beamtalk_state:state()) -> ok.
settle(State) ->
    case {erase(?INITIALIZING), get(?COPIES)} of
        {_, undefined} ->
            ok;
        {undefined, Known} ->
            lists:foreach(
                fun changing/1, [Name || {Name, {_, _}} = Copy <- maps:to_list(Known), not holds(Copy, State)]
            );
        {true, Known} ->
            put(
                ?COPIES,
                maps:from_list(
                    [{Name, flagged(Copy, true)} || {Name, Copy} <- maps:to_list(Known), holds({Name, Copy}, State)]
                )
            ),
            ok
    end.

holds({Name, {Value, _Flag}}, State) -> maps:find(Name, State) =:= {ok, Value};
holds({_Name, changing}, _State) -> false.

%% @doc Withdraws the copies of a field, if there are any.
-spec changing(atom()) -> ok.
changing(Name) ->
    case get(?COPIES) of
        #{Name := {_, _} = Copy} = Known ->
            _ = flagged(Copy, false),
            put(?COPIES, Known#{Name := changing}),
            ok;
        _ ->
            ok
    end.
