%% @doc Reduces a function's spec to what `beamtalk_conversion' has to do at a call, which for most is nothing.
-module(beamtalk_conversion_plan).

-export([of_specs/1, for_text/0]).
-export_type([plans/0, plan/0, clause/0, step/0]).

%% How deep a value is looked into to tell the alternatives of a union apart.
-define(SHAPE_DEPTH, 2).

-type plans() :: #{atom() => #{arity() => plan()}}.
-type plan() :: clause() | {overloaded, [{Parameters :: [shape()], Result :: shape(), clause()}]}.
%% `Outcomes' are those of the atoms `ok' and `error' that the result's type names.
-type clause() :: {Arguments :: keep | [step()], Result :: step(), Outcomes :: [ok | error]}.
-type shape() :: beamtalk_erlang_specs:type().
%% Of a `choice', `first' takes the first step whose shape fits, and `agreed' keeps a value that fits unlike steps.
-type step() ::
    keep | to_string | to_binary | to_characters | to_bytes | to_pid
    | {each, step()}
    | {tuple, [step()]}
    | {map, [{shape(), Key :: step(), Value :: step()}]}
    | {choice, first | agreed, [{shape(), step()}]}.

-spec of_specs(beamtalk_erlang_specs:specs()) -> plans().
of_specs(Specs) ->
    Add = fun({Function, Arity}, Clauses, Plans) ->
        Plans#{Function => maps:put(Arity, plan(Clauses), maps:get(Function, Plans, #{}))}
    end,
    maps:fold(Add, #{}, Specs).

%% @doc For a function that is known only to answer text, bare or in an `ok' tuple.
-spec for_text() -> plan().
for_text() ->
    Ok = {{tuple, [{atom, ok}, any]}, {tuple, [keep, to_string]}},
    {keep, {choice, agreed, [{{text, deep}, to_string}, Ok]}, [ok, error]}.

plan(Clauses) ->
    Planned = [{Parameters, Result, clause(Parameters, Result)} || {Parameters, Result} <- Clauses],
    case lists:usort([Clause || {_, _, Clause} <- Planned]) of
        [Same] -> Same;
        _ -> {overloaded, [{lists:map(fun shape/1, Ps), shape(Result), Clause} || {Ps, Result, Clause} <- Planned]}
    end.

clause(Parameters, Result) ->
    Arguments = [step(argument, Type) || Type <- Parameters],
    Outcomes = [Atom || {atom, Atom} <- beamtalk_erlang_specs:alternatives(Result), Atom =:= ok orelse Atom =:= error],
    {unless_kept(Arguments, Arguments), step(result, Result), Outcomes}.

shape(Type) -> beamtalk_erlang_specs:cut(Type, ?SHAPE_DEPTH).

step(Direction, Type) ->
    Types = beamtalk_erlang_specs:alternatives(Type),
    {Kept, Own} = lists:partition(fun({_, Step}) -> Step =:= keep end, [{T, inside(Direction, T)} || T <- Types]),
    Changed = Own ++ stand_ins(Direction, Types),
    Rivals = [Each || {Rival, _} = Each <- Kept, lists:any(fun({Other, _}) -> may_overlap(Rival, Other) end, Changed)],
    case Rivals ++ Changed of
        [] -> keep;
        [{{tuple, [{atom, _} = Tag | Rest]}, Step}] -> choice(Direction, [{{tuple, [Tag | [any || _ <- Rest]]}, Step}]);
        [{_, Step}] -> Step;
        Options -> choice(Direction, Options)
    end.

choice(argument, Options) -> {choice, first, shaped(Options)};
choice(result, Options) -> {choice, agreed, shaped(Options)}.

shaped(Options) -> [{shape(Type), Step} || {Type, Step} <- Options].

inside(result, {text, bytes}) ->
    to_binary;
inside(result, {text, _}) ->
    to_string;
inside(Direction, {list, Element}) ->
    Step = step(Direction, Element),
    unless_kept([Step], {each, Step});
inside(Direction, {tuple, Elements}) ->
    Steps = [step(Direction, Element) || Element <- Elements],
    unless_kept(Steps, {tuple, Steps});
inside(Direction, {map, Pairs}) ->
    Entries = [{shape(Key), step(Direction, Key), step(Direction, Value)} || {Key, Value} <- Pairs],
    unless_kept([Step || {_, Key, Value} <- Entries, Step <- [Key, Value]], {map, Entries});
inside(_Direction, _Type) ->
    keep.

unless_kept(Steps, Whole) ->
    case lists:all(fun(Step) -> Step =:= keep end, Steps) of
        true -> keep;
        false -> Whole
    end.

%% A String stands in for a list of integers, and an actor for a pid, unless the type takes them as they are.
stand_ins(argument, Types) ->
    Strings = lists:sublist([Step || Step <- [to_characters, to_bytes], T <- Types, for_string(T) =:= Step], 1),
    Offered = [{binary, Step} || Step <- Strings] ++ [{tuple, to_pid} || lists:member(pid, Types)],
    [Option || {Given, _} = Option <- Offered, not lists:any(fun(Type) -> may_overlap(Type, Given) end, Types)];
stand_ins(result, _Types) ->
    [].

for_string({text, bytes}) -> to_bytes;
for_string({text, _}) -> to_characters;
for_string(iolist) -> to_bytes;
for_string({list, Element}) -> for_elements(beamtalk_erlang_specs:alternatives(Element));
for_string(_Type) -> keep.

for_elements(Types) ->
    case {lists:member(any, Types), [High || {integer, Low, High} <- Types, Low =/= High]} of
        {false, []} -> keep;
        {false, [255]} -> to_bytes;
        _ -> to_characters
    end.

%% An iolist is no rival to text, since one that is also text reads the same either way. Nor is `[]'.
may_overlap({opaque, Type}, Other) ->
    lists:any(fun(Rival) -> may_overlap(Rival, Other) end, beamtalk_erlang_specs:alternatives(Type));
may_overlap({tuple, [{atom, Tag} | _]}, {tuple, [{atom, Other} | _]}) when Tag =/= Other -> false;
may_overlap({tuple, Left}, {tuple, Right}) -> length(Left) =:= length(Right);
may_overlap({tuple, _}, tuple) -> false;
may_overlap(Rival, _Other) when Rival =:= any; Rival =:= recursive -> true;
may_overlap(Rival, Other) -> kind(Rival) =:= kind(Other).

kind({text, _}) -> list;
kind(Type) when is_tuple(Type) -> element(1, Type);
kind(Type) -> Type.
