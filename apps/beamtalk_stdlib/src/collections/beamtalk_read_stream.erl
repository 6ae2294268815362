%% @doc The class ReadStream: a sequence that can be indexed, and a position in `atomics' that all copies share.
-module(beamtalk_read_stream).

-compile({no_auto_import, [size/1]}).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([on/1, contents/1, size/1, position/1, position/2, atEnd/1]).
-export([peek/1, next/1, next/2, peekFor/2, upTo/2, upToAll/2]).
-export([stored/1, restored/1]).

-define(CLASS, 'stdlib@ReadStream').

-type sequence() :: {text, binary(), beamtalk_text:graphemes()} | {bytes, binary()} | {list | array, tuple()}.
-type stream() :: #{
    ?TAG := ?CLASS, sequence := sequence(), size := non_neg_integer(), position := atomics:atomics_ref()
}.

-spec on(term()) -> stream().
on(Collection) ->
    {Sequence, Size} = sequence(beamtalk_object:class_name(Collection), Collection),
    #{?TAG => ?CLASS, sequence => Sequence, size => Size, position => atomics:new(1, [])}.

sequence('String', Text) ->
    {{text, Text, beamtalk_text:graphemes(Text)}, beamtalk_text:count(Text)};
sequence('Binary', Bytes) ->
    {{bytes, Bytes}, byte_size(Bytes)};
sequence(Class, Collection) ->
    beamtalk_argument:check({instance, 'Collection'}, Collection, {?CLASS, 'on:'}),
    Elements = list_to_tuple(beamtalk_dispatch:send(Collection, asList, [])),
    {{if Class =:= 'Array' -> array; true -> list end, Elements}, tuple_size(Elements)}.

at({text, Text, Graphemes}, Index) -> beamtalk_graphemes:part(Text, Graphemes, Index - 1, Index);
at({bytes, Bytes}, Index) -> binary:at(Bytes, Index - 1);
at({_, Elements}, Index) -> element(Index, Elements).

part({text, Text, Graphemes}, Skipped, Last) -> beamtalk_graphemes:part(Text, Graphemes, Skipped, Last);
part({bytes, Bytes}, Skipped, Last) -> binary_part(Bytes, Skipped, Last - Skipped);
part({list, Elements}, Skipped, Last) -> [element(Index, Elements) || Index <- lists:seq(Skipped + 1, Last)];
part({array, Elements}, Skipped, Last) -> beamtalk_array:from_list(part({list, Elements}, Skipped, Last)).

-spec contents(stream()) -> term().
contents(#{sequence := Sequence, size := Size}) -> part(Sequence, 0, Size).

-spec size(stream()) -> non_neg_integer().
size(#{size := Size}) -> Size.

%%% The position, which is the number of elements that have been read

-spec position(stream()) -> non_neg_integer().
position(#{position := Position}) -> atomics:get(Position, 1).

-spec position(stream(), term()) -> stream().
position(#{position := Position, size := Size} = Stream, New) when is_integer(New), New >= 0, New =< Size ->
    atomics:put(Position, 1, New),
    Stream;
position(#{size := Size}, Other) ->
    Place = {?CLASS, 'position:'},
    beamtalk_argument:check(integer, Other, Place),
    Hint = io_lib:format("A position is from 0 to ~b, not ~b.", [Size, Other]),
    beamtalk_error:raise(beamtalk_argument:error(index_out_of_bounds, Place, Hint)).

-spec atEnd(stream()) -> boolean().
atEnd(#{size := Size} = Stream) -> position(Stream) =:= Size.

%% `Read' answers a result and the position after it. It runs again if another process has read meanwhile.
advance(#{position := Position} = Stream, Read) ->
    Before = atomics:get(Position, 1),
    {Result, After} = Read(Before),
    case atomics:compare_exchange(Position, 1, Before, After) of
        ok -> Result;
        _Moved -> advance(Stream, Read)
    end.

%%% Reading

-spec peek(stream()) -> term().
peek(#{sequence := Sequence, size := Size} = Stream) ->
    case position(Stream) of
        Size -> nil;
        Read -> at(Sequence, Read + 1)
    end.

-spec next(stream()) -> term().
next(#{sequence := Sequence, size := Size} = Stream) ->
    advance(Stream, fun
        (Read) when Read < Size -> {at(Sequence, Read + 1), Read + 1};
        (Read) -> {nil, Read}
    end).

-spec next(stream(), term()) -> term().
next(#{sequence := Sequence, size := Size} = Stream, Count) ->
    beamtalk_argument:check(non_negative, Count, {?CLASS, 'next:'}),
    advance(Stream, fun(Read) ->
        Last = min(Size, Read + Count),
        {part(Sequence, Read, Last), Last}
    end).

-spec peekFor(stream(), term()) -> boolean().
peekFor(#{sequence := Sequence} = Stream, Item) ->
    Wanted = elements_of(Item, Sequence),
    advance(Stream, fun(Read) ->
        case follows(Wanted, Read, Stream) of
            true -> {true, Read + length(Wanted)};
            false -> {false, Read}
        end
    end).

-spec upTo(stream(), term()) -> term().
upTo(#{sequence := Sequence} = Stream, Item) -> up_to(Stream, elements_of(Item, Sequence)).

-spec upToAll(stream(), term()) -> term().
upToAll(#{sequence := {bytes, _}} = Stream, Bytes) when is_binary(Bytes) ->
    up_to(Stream, binary_to_list(Bytes));
upToAll(Stream, Items) ->
    beamtalk_argument:check({instance, 'Collection'}, Items, {?CLASS, 'upToAll:'}),
    up_to(Stream, beamtalk_dispatch:send(Items, asList, [])).

up_to(#{sequence := Sequence, size := Size} = Stream, Wanted) ->
    advance(Stream, fun(Read) ->
        Found = find(Wanted, Read, Stream),
        {part(Sequence, Read, Found), min(Size, Found + length(Wanted))}
    end).

find(Wanted, Read, #{size := Size} = Stream) ->
    case Read =:= Size orelse follows(Wanted, Read, Stream) of
        true -> Read;
        false -> find(Wanted, Read + 1, Stream)
    end.

follows([], _Read, _Stream) ->
    true;
follows([Item | Items], Read, #{sequence := Sequence, size := Size} = Stream) ->
    Read < Size andalso matches(at(Sequence, Read + 1), Item, Sequence) andalso follows(Items, Read + 1, Stream).

matches(<<"\r\n">>, <<"\n">>, {text, _, _}) -> true;
matches(Element, Item, _Sequence) -> beamtalk_collection_primitives:matches(Element, Item).

%% In a text, a Character stands for its String, and a longer String for all its graphemes.
elements_of(Item, {text, _, _}) when is_binary(Item) -> beamtalk_dispatch:send(Item, asList, []);
elements_of(Item, {text, _, _}) when is_integer(Item) -> [<<(beamtalk_graphemes:scalar(Item, ?CLASS, 'upTo:'))/utf8>>];
elements_of(Item, _Sequence) -> [Item].

%%% For `beamtalk_serialized'

-spec stored(stream()) -> map().
stored(Stream) -> #{?TAG => ?CLASS, contents => contents(Stream), position => position(Stream)}.

-spec restored(map()) -> stream().
restored(#{contents := Contents, position := Position}) -> position(on(Contents), Position).
