%% @doc The native module of Stream: a lazy sequence, as a function that answers an element and the next function.
-module(beamtalk_stream).

-export([new/2, new/3]).
-export([from/1, from/2, on/1]).
-export([select/2, reject/2, collect/2, drop/2]).
-export([take/2, asList/1, do/2, inject/3, detect/2, detect/3, anySatisfy/2, allSatisfy/2, printString/1]).
-export_type([stream/0, generator/0]).

-type generator() :: fun(() -> done | {term(), generator()}).
-type finalizer() :: fun(() -> term()) | none.
-type stream() :: #{
    '$beamtalk_class' := 'Stream', generator := generator(), description := binary(), finalizer := finalizer()
}.

%%% Sources

-spec new(generator(), Description :: binary()) -> stream().
new(Generator, Description) -> new(Generator, Description, none).

%% @doc `Finalizer' runs whenever a terminal operation on this Stream, or on one derived from it, ends.
-spec new(generator(), Description :: binary(), finalizer()) -> stream().
new(Generator, Description, Finalizer) ->
    #{'$beamtalk_class' => 'Stream', generator => Generator, description => Description, finalizer => Finalizer}.

-spec from(term()) -> stream().
from(Start) when is_integer(Start) ->
    new(fun() -> iterate(Start, fun(N) -> N + 1 end) end, <<"Stream(from: ", (start(Start))/binary, ")">>);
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
        'List' -> new(elements(Source), <<"Stream(on: [...])">>);
        'String' -> new(graphemes(Source), <<"Stream(on: '...')">>);
        'Set' -> new(elements(map_get(elements, Source)), <<"Stream(on: Set(...))">>);
        _ -> beamtalk_argument:refuse("a List, a String or a Set", Source, {'Stream', 'on:'})
    end.

elements([]) -> fun() -> done end;
elements([Element | Rest]) -> fun() -> {Element, elements(Rest)} end.

graphemes(Text) ->
    fun() ->
        case beamtalk_graphemes:next(Text) of
            {Grapheme, Rest} -> {Grapheme, graphemes(Rest)};
            done -> done
        end
    end.

%%% Lazy operations

-spec select(stream(), term()) -> stream().
select(Stream, Block) -> filtered(Stream, true, Block, 'select:').

-spec reject(stream(), term()) -> stream().
reject(Stream, Block) -> filtered(Stream, false, Block, 'reject:').

filtered(#{generator := Generator} = Stream, Wanted, Block, Selector) ->
    check_block(Block, 1, Selector),
    derive(Stream, filter(Generator, Wanted, Block, Selector), [atom_to_binary(Selector), " [...]"]).

filter(Generator, Wanted, Block, Selector) ->
    fun() ->
        case seek(Generator, Wanted, Block, Selector) of
            {Element, Next} -> {Element, filter(Next, Wanted, Block, Selector)};
            done -> done
        end
    end.

-spec collect(stream(), term()) -> stream().
collect(#{generator := Generator} = Stream, Block) ->
    check_block(Block, 1, 'collect:'),
    derive(Stream, map(Generator, Block), "collect: [...]").

map(Generator, Block) ->
    fun() ->
        case Generator() of
            {Element, Next} -> {Block(Element), map(Next, Block)};
            done -> done
        end
    end.

-spec drop(stream(), term()) -> stream().
drop(#{generator := Generator} = Stream, Count) ->
    check_count(Count, 'drop:'),
    derive(Stream, fun() -> skip(Generator(), Count) end, ["drop: ", integer_to_binary(Count)]).

skip({_, Next}, Count) when Count > 0 -> skip(Next(), Count - 1);
skip(Step, _Count) -> Step.

derive(#{description := Description} = Stream, Generator, Stage) ->
    Stream#{generator := Generator, description := iolist_to_binary([Description, " | ", Stage])}.

%%% Terminal operations

-spec take(stream(), term()) -> list().
take(Stream, Count) ->
    check_count(Count, 'take:'),
    run(Stream, fun(Generator) -> take(Generator, Count, []) end).

take(_Generator, 0, Taken) ->
    lists:reverse(Taken);
take(Generator, Count, Taken) ->
    case Generator() of
        {Element, Next} -> take(Next, Count - 1, [Element | Taken]);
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
    run(Stream, fun(Generator) -> fold(Generator(), Initial, Block) end).

fold({Element, Next}, Acc, Block) ->
    NewAcc = Block(Acc, Element),
    fold(Next(), NewAcc, Block);
fold(done, Acc, _Block) ->
    Acc.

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

search(Stream, Wanted, Block, Selector) ->
    check_block(Block, 1, Selector),
    run(Stream, fun(Generator) -> seek(Generator, Wanted, Block, Selector) end).

%% Pulls elements until the block answers `Wanted' for one.
seek(Generator, Wanted, Block, Selector) ->
    case Generator() of
        {Element, Next} = Step ->
            case Block(Element) of
                Wanted -> Step;
                Answer when is_boolean(Answer) -> seek(Next, Wanted, Block, Selector);
                Other -> beamtalk_inline:not_boolean(Other, Selector)
            end;
        done ->
            done
    end.

run(#{generator := Generator, finalizer := Finalizer}, Consume) ->
    try
        Consume(Generator)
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
