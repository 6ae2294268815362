%% @doc What an Inspector sees of each sort of object: its parts, read once.
-module(beamtalk_inspection).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([of_object/2, below/2, again/1, size/1, parts/3, find/2, heading/1, is_drillable/1, process/1]).
-export_type([view/0, kind/0]).
-compile({no_auto_import, [size/1]}).

-type kind() :: actor | collection | foreign | value.
-type part() :: {slot | element | association | processInfo, Name :: term(), Value :: term()}.
%% Below a process that is no actor, a list may be Erlang's text.
-type reading() :: plain | erlang.
%% A collection's parts are read a page at a time, and all others are in `slots'.
-type view() :: #{
    kind := kind(), object := term(), subject := term(), reading := reading(), slots := [part()], process => pid()
}.

-define(PATIENCE, 2000).
-define(UNAVAILABLE, [{slot, status, unavailable}]).
-define(PROCESS_ITEMS, [
    registered_name, current_function, initial_call, message_queue_len, status, memory, reductions
]).

-spec of_object(term(), reading()) -> view().
of_object(Object, Reading) ->
    Plain = #{kind => value, object => Object, subject => Object, reading => Reading, slots => []},
    maps:merge(Plain, read(Object)).

-spec below(view(), term()) -> view().
below(#{reading := Reading}, Value) -> of_object(Value, Reading).

-spec again(view()) -> view().
again(#{object := Object} = View) -> below(View, Object).

read(Actor) when ?IS_ACTOR(Actor) ->
    Seen = #{kind => actor, object => Actor, process => beamtalk_actor:pid(Actor)},
    case beamtalk_actor:peek(Actor, ?PATIENCE) of
        {ok, Fields} -> Seen#{subject => Fields, slots => slots(Fields)};
        unavailable -> Seen#{subject => nil, slots => ?UNAVAILABLE}
    end;
read(Pid) when is_pid(Pid) ->
    case node(Pid) =:= node() andalso beamtalk_actors:at(Pid) of
        {ok, Actor} -> read(Actor);
        _ -> #{kind => foreign, process => Pid, reading => erlang, slots => process_slots(Pid)}
    end;
read(Object) ->
    case {is_collection(Object), is_value(Object)} of
        {true, _} -> #{kind => collection};
        {_, true} -> #{slots => slots(declared_fields(Object))};
        _ -> #{}
    end.

is_collection(#{?TAG := Class}) -> Class =:= 'Array' orelse Class =:= 'Set' orelse Class =:= 'Bag';
is_collection(List) when length(List) >= 0 -> true;
is_collection(Object) -> is_map(Object).

is_value(#{?TAG := Class}) -> beamtalk_class:is_kind_of(Class, 'Value') orelse not beamtalk_class:exists(Class);
is_value(_Object) -> false.

declared_fields(#{?TAG := Class} = Object) ->
    Fields = maps:remove(?TAG, beamtalk_value_shape:current(Object)),
    case [Name || #{name := Name} <- beamtalk_class:variables(Class, instance)] of
        [] -> Fields;
        Names -> maps:with(Names, Fields)
    end.

slots(Fields) -> [{slot, Name, Value} || {Name, Value} <- lists:sort(maps:to_list(Fields))].

process_slots(Pid) ->
    case node(Pid) =:= node() andalso process_info(Pid, ?PROCESS_ITEMS) of
        [_ | _] = Items ->
            [{processInfo, Item, Value} || {Item, Value} <- (Items -- [{registered_name, []}]) ++ state(Pid)];
        _DeadOrRemote -> ?UNAVAILABLE
    end.

%% Any other process would be left with a message that it does not know.
state(Pid) ->
    try beamtalk_otp_process:is_server(Pid) andalso {ok, sys:get_state(Pid, ?PATIENCE)} of
        {ok, State} -> [{state, State}];
        false -> []
    catch
        _:_ -> []
    end.

-spec is_drillable(term()) -> boolean().
is_drillable([]) -> false;
is_drillable(Value) -> is_pid(Value) orelse ?IS_ACTOR(Value) orelse is_collection(Value) orelse is_value(Value).

%% @doc The process of an actor or a Pid, and what it is called when it is met again.
-spec process(term()) -> {pid(), Title :: iodata()} | none.
process(#beamtalk_object{class = Class} = Actor) when ?IS_ACTOR(Actor) ->
    Pid = beamtalk_actor:pid(Actor),
    {Pid, ["Actor(", beamtalk_class_name:text(Class), ", ", beamtalk_print:element(Pid), ")"]};
process(Pid) when is_pid(Pid) ->
    case beamtalk_actors:at(Pid) of
        {ok, Actor} -> process(Actor);
        error -> {Pid, beamtalk_print:element(Pid)}
    end;
process(_Other) ->
    none.

-spec size(view()) -> non_neg_integer().
size(#{kind := collection, object := Collection}) -> beamtalk_dispatch:library_send(Collection, size, []);
size(#{slots := Slots}) -> length(Slots).

%% @doc Of a collection, at most `Count' after the first `Skipped'. Of anything else, all.
-spec parts(view(), Skipped :: non_neg_integer(), Count :: pos_integer()) -> [part()].
parts(#{kind := collection, object := Collection} = View, Skipped, Count) ->
    Page = fun(All) -> lists:sublist(lists:nthtail(min(Skipped, length(All)), All), Count) end,
    Parts =
        case contents(Collection) of
            {entries, Map} -> [{association, Key, map_get(Key, Map)} || Key <- Page(lists:sort(maps:keys(Map)))];
            {elements, List} -> [{element, Index, Each} || {Index, Each} <- lists:enumerate(Skipped + 1, Page(List))]
        end,
    [{Kind, Name, shown(View, Value)} || {Kind, Name, Value} <- Parts];
parts(#{slots := Slots} = View, _Skipped, _Count) ->
    [{Kind, Name, shown(View, Value)} || {Kind, Name, Value} <- Slots].

contents(#{?TAG := 'Bag', counts := Counts}) -> {entries, Counts};
contents(#{?TAG := _} = Collection) -> {elements, beamtalk_dispatch:library_send(Collection, asList, [])};
contents(Dictionary) when is_map(Dictionary) -> {entries, Dictionary};
contents(List) -> {elements, List}.

shown(#{reading := erlang}, [_ | _] = List) ->
    case io_lib:printable_unicode_list(List) of
        true -> unicode:characters_to_binary(List);
        false -> List
    end;
shown(_View, Value) ->
    Value.

-spec find(view(), Name :: term()) -> {ok, term()} | error.
find(#{kind := collection, object := Collection} = View, Name) ->
    case contents(Collection) of
        {entries, #{Name := Value}} -> {ok, shown(View, Value)};
        {elements, List} when is_integer(Name), Name >= 1, Name =< length(List) ->
            {ok, shown(View, lists:nth(Name, List))};
        _ -> error
    end;
find(#{slots := Slots} = View, Name) ->
    hd([{ok, shown(View, Value)} || {_, Each, Value} <- Slots, Each =:= Name] ++ [error]).

-spec heading(view()) -> iodata().
heading(#{kind := actor, object := Actor, subject := Fields}) ->
    [class(Actor) | [" = #unavailable" || Fields =:= nil]];
heading(#{kind := collection, object := Collection} = View) ->
    [class(Collection), ", ", integer_to_binary(size(View))];
heading(#{kind := foreign, object := Pid, slots := Slots}) ->
    [[[atom_to_binary(Module), ", "] || {_, current_function, {Module, _, _}} <- Slots], beamtalk_print:element(Pid)];
heading(#{object := Object}) ->
    case is_value(Object) of
        true -> class(Object);
        false -> beamtalk_print:element(Object)
    end.

class(Object) -> beamtalk_class_name:text(beamtalk_object:class_name(Object)).
