%% @doc The native module of Stream: a source of elements, and the stages that each passes through when it is pulled.
-module(beamtalk_stream).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([new/2, new/3]).
-export([from/1, from/2, on/1]).
-export([select/2, reject/2, collect/2, drop/2]).
-export([take/2, asList/1, do/2, inject/3, detect/2, detect/3, anySatisfy/2, allSatisfy/2, printString/1]).
-export_type([stream/0, generator/0]).

-type generator() :: fun(() -> done | {term(), generator()}).
-type finalizer() :: fun(() -> term()) | none.
%% An Integer stands for itself and all that follow it, and a binary for its graphemes.
-type source() :: generator() | list() | integer() | binary().
-type stage() ::
    {collect, fun((term()) -> term())} | {Wanted :: boolean(), fun((term()) -> term()), Selector :: atom()}.
-type stream() :: #{
    ?TAG := 'Stream',
    source := source(),
    stages := [stage()],
    description := binary(),
    finalizer := finalizer()
}.

%%% Sources

-spec new(source(), Description :: binary()) -> stream().
new(Source, Description) -> new(Source, Description, none).

%% @doc `Finalizer' runs whenever a terminal operation on this Stream, or on one derived from it, ends.
-spec new(source(), Description :: binary(), finalizer()) -> stream().
new(Source, Description, Finalizer) ->
    #{?TAG => 'Stream', source => Source, stages => [], description => Description, finalizer => Finalizer}.

-spec from(term()) -> stream().
from(Start) when is_integer(Start) ->
    new(Start, <<"Stream(from: ", (start(Start))/binary, ")">>);
from(Other) ->
    beamtalk_argument:refuse(integer, Other, {'Stream', 'from:'}).

-spec from(term(), term()) -> stream().
from(Start, Block) ->
    check_block(Block, 1, 'from:by:'),
    new(fun() -> iterate(Start, Block) end, <<"Stream(from: ", (start(Start))/binary, " by: [...])">>).

iterate(Element, Block) -> {Element, fun() -> iterate(Block(Element), Block) end}.

start(Integer) when is_integer(Integer) -> integer_to_binary(Integer);
start(Float) when is_float(Float), abs(Float) < 1.0e200 -> float_to_binary(Float, [{decimals, 4}, compact]);
start(Text) when is_binary(Text) -> <<"'", Text/binary, "'">>;
start(Symbol) when is_atom(Symbol) -> atom_to_binary(Symbol);
start(_Other) -> <<"...">>.

-spec on(term()) -> stream().
on(Source) ->
    case beamtalk_object:class_name(Source) of
        'List' -> new(Source, <<"Stream(on: [...])">>);
        'String' -> new(Source, <<"Stream(on: '...')">>);
        'Set' -> new(beamtalk_set:to_list(Source), <<"Stream(on: Set(...))">>);
        _ -> beamtalk_argument:refuse("a List, a String or a Set", Source, {'Stream', 'on:'})
    end.

%%% Pulling

%% The next element that gets through the stages, and what is left of the source.
pull([Element | Rest], Stages) -> pass(Stages, Element, Rest, Stages);
pull(Integer, Stages) when is_integer(Integer) -> pass(Stages, Integer, Integer + 1, Stages);
pull([], _Stages) -> done;
pull(Text, Stages) when is_binary(Text) -> pulled(beamtalk_graphemes:next(Text), Stages);
pull(Generator, Stages) -> pulled(Generator(), Stages).

pulled({Element, Rest}, Stages) -> pass(Stages, Element, Rest, Stages);
pulled(done, _Stages) -> done.

pass([], Element, Rest, _Stages) ->
    {Element, Rest};
pass([{collect, Block} | Later], Element, Rest, Stages) ->
    pass(Later, Block(Element), Rest, Stages);
pass([{Wanted, Block, Selector} | Later], Element, Rest, Stages) ->
    case Block(Element) of
        Wanted -> pass(Later, Element, Rest, Stages);
        Answer when is_boolean(Answer) -> pull(Rest, Stages);
        Other -> beamtalk_inline:not_boolean(Other, Selector)
    end.

%%% Lazy operations

-spec select(stream(), term()) -> stream().
select(Stream, Block) -> filtered(Stream, true, Block, 'select:').

-spec reject(stream(), term()) -> stream().
reject(Stream, Block) -> filtered(Stream, false, Block, 'reject:').

filtered(Stream, Wanted, Block, Selector) ->
    described(with_stage(Stream, {Wanted, Block, Selector}, Selector), [atom_to_binary(Selector), " [...]"]).

-spec collect(stream(), term()) -> stream().
collect(Stream, Block) -> described(with_stage(Stream, {collect, Block}, 'collect:'), "collect: [...]").

with_stage(#{stages := Stages} = Stream, Stage, Selector) ->
    check_block(element(2, Stage), 1, Selector),
    Stream#{stages := Stages ++ [Stage]}.

%% Elements that no block would see are dropped at once. Otherwise, since a stage has no memory, the Stream so far
%% becomes the source of another.
-spec drop(stream(), term()) -> stream().
drop(#{source := Source, stages := Stages} = Stream, Count) ->
    check_count(Count, 'drop:'),
    Later = after_first(Count, Source, Stages),
    described(Stream#{source := Later, stages := []}, ["drop: ", integer_to_binary(Count)]).

after_first(Count, Start, []) when is_integer(Start) -> Start + Count;
after_first(Count, List, []) when is_list(List) -> beamtalk_list_primitives:'drop:'(List, Count);
after_first(Count, Text, []) when is_binary(Text) -> element(2, beamtalk_graphemes:split(Text, Count));
after_first(Count, Source, Stages) -> fun() -> skip(pull(Source, Stages), Stages, Count) end.

skip(done, _Stages, _Count) -> done;
skip({_, Rest}, Stages, Count) when Count > 0 -> skip(pull(Rest, Stages), Stages, Count - 1);
skip(Step, [], 0) -> Step;
skip({Element, Rest}, Stages, 0) -> {Element, fun() -> skip(pull(Rest, Stages), Stages, 0) end}.

described(#{description := Description} = Stream, Stage) ->
    Stream#{description := beamtalk_text:append(Description, iolist_to_binary([" | ", Stage]))}.

%%% Terminal operations

-spec take(stream(), term()) -> list().
take(Stream, Count) ->
    check_count(Count, 'take:'),
    run(Stream, fun(Source, Stages) -> take(Source, Stages, Count, []) end).

take(_Source, _Stages, 0, Taken) ->
    lists:reverse(Taken);
take(Source, Stages, Count, Taken) ->
    case pull(Source, Stages) of
        {Element, Rest} -> take(Rest, Stages, Count - 1, [Element | Taken]);
        done -> lists:reverse(Taken)
    end.

-spec asList(stream()) -> list().
asList(Stream) -> lists:reverse(inject(Stream, [], fun(Taken, Element) -> [Element | Taken] end)).

-spec do(stream(), term()) -> nil.
do(Stream, Block) ->
    check_block(Block, 1, 'do:'),
    _ = inject(Stream, nil, fun(_, Element) -> Block(Element) end),
    nil.

-spec inject(stream(), term(), term()) -> term().
inject(Stream, Initial, Block) ->
    check_block(Block, 2, 'inject:into:'),
    run(Stream, fun(Source, Stages) -> fold(Source, Stages, Initial, Block) end).

fold(Source, Stages, Acc, Block) ->
    case pull(Source, Stages) of
        {Element, Rest} -> fold(Rest, Stages, Block(Acc, Element), Block);
        done -> Acc
    end.

-spec detect(stream(), term()) -> term().
detect(Stream, Block) ->
    case search(Stream, true, Block, 'detect:') of
        {Element, _} -> Element;
        done -> beamtalk_refusal:not_found('Stream')
    end.

-spec detect(stream(), term(), term()) -> term().
detect(Stream, Block, None) ->
    check_block(None, 0, 'detect:ifNone:'),
    case search(Stream, true, Block, 'detect:ifNone:') of
        {Element, _} -> Element;
        done -> None()
    end.

-spec anySatisfy(stream(), term()) -> boolean().
anySatisfy(Stream, Block) -> search(Stream, true, Block, 'anySatisfy:') =/= done.

-spec allSatisfy(stream(), term()) -> boolean().
allSatisfy(Stream, Block) -> search(Stream, false, Block, 'allSatisfy:') =:= done.

-spec printString(stream()) -> binary().
printString(#{description := Description}) -> Description.

search(Stream, Wanted, Block, Selector) -> run(with_stage(Stream, {Wanted, Block, Selector}, Selector), fun pull/2).

run(#{source := Source, stages := Stages, finalizer := Finalizer}, Consume) ->
    try
        Consume(Source, Stages)
    after
        Finalizer =:= none orelse Finalizer()
    end.

%%% Arguments are checked at once, since a lazy stage would fail far from the mistake

check_block(Block, Arity, _Selector) when is_function(Block, Arity) ->
    ok;
check_block(Other, Arity, Selector) ->
    beamtalk_argument:refuse({block, Arity}, Other, {'Stream', Selector}).

check_count(Count, _Selector) when is_integer(Count), Count >= 0 -> ok;
check_count(Other, Selector) -> beamtalk_argument:refuse(non_negative, Other, {'Stream', Selector}).
