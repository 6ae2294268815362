%% @doc The class WriteStream, over a buffer of the runtime's NIF that all copies share.
-module(beamtalk_write_stream).

-compile({no_auto_import, [size/1]}).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([on/1, nextPut/2, nextPutAll/2, contents/1, size/1, isEmpty/1, reset/1]).
-export([stored/1, restored/1]).

-define(CLASS, 'stdlib@WriteStream').
-define(BATCH, 1000).

%% `species' is the class whose `withAll:' makes the contents, unless they are a String or a Binary.
-type stream() :: #{?TAG := ?CLASS, species := text | bytes | beamtalk_class:object(), buffer := reference()}.

-spec on(term()) -> stream().
on(Collection) ->
    beamtalk_argument:check({instance, 'Collection'}, Collection, {?CLASS, 'on:'}),
    case beamtalk_object:class_name(Collection) of
        'String' -> new(text);
        'Binary' -> new(bytes);
        _ -> new(beamtalk_dispatch:send(Collection, species, []))
    end.

new(Species) -> #{?TAG => ?CLASS, species => Species, buffer => beamtalk_runtime_nif:new_buffer()}.

-spec nextPut(stream(), term()) -> stream().
nextPut(#{species := Species, buffer := Buffer} = Stream, Element) when is_atom(Species) ->
    Bytes = bytes(Species, Element),
    beamtalk_capacity:check_bytes(beamtalk_runtime_nif:buffer_size(Buffer) + byte_size(Bytes)),
    {} = beamtalk_runtime_nif:put_bytes(Buffer, Bytes),
    Stream;
nextPut(#{buffer := Buffer} = Stream, Element) ->
    beamtalk_capacity:check_elements(beamtalk_runtime_nif:buffer_size(Buffer)),
    {} = beamtalk_runtime_nif:put_element(Buffer, Element),
    Stream.

bytes(_Species, Bytes) when is_binary(Bytes) -> Bytes;
bytes(text, C) when is_integer(C) -> <<(beamtalk_graphemes:scalar(C, ?CLASS, 'nextPut:'))/utf8>>;
bytes(text, Other) -> beamtalk_argument:refuse("a String or a Character", Other, {?CLASS, 'nextPut:'});
bytes(bytes, Byte) when is_integer(Byte), Byte >= 0, Byte =< 255 -> <<Byte>>;
bytes(bytes, Other) -> beamtalk_argument:refuse("an Integer from 0 to 255", Other, {?CLASS, 'nextPut:'}).

-spec nextPutAll(stream(), term()) -> stream().
nextPutAll(#{species := Species} = Stream, Bytes) when is_atom(Species), is_binary(Bytes) ->
    nextPut(Stream, Bytes);
nextPutAll(#{species := text} = Stream, Symbol) when is_atom(Symbol), Symbol =/= nil, not is_boolean(Symbol) ->
    nextPut(Stream, atom_to_binary(Symbol));
nextPutAll(Stream, Collection) ->
    beamtalk_argument:check({instance, 'Collection'}, Collection, {?CLASS, 'nextPutAll:'}),
    lists:foreach(fun(Element) -> nextPut(Stream, Element) end, beamtalk_dispatch:send(Collection, asList, [])),
    Stream.

-spec contents(stream()) -> term().
contents(#{species := Species} = Stream) when is_atom(Species) -> written(Stream);
contents(#{species := Species} = Stream) -> beamtalk_dispatch:send(Species, 'withAll:', [written(Stream)]).

written(#{species := Species, buffer := Buffer}) when is_atom(Species) ->
    beamtalk_runtime_nif:buffer_bytes(Buffer);
written(#{buffer := Buffer}) ->
    Offsets = lists:seq(0, beamtalk_runtime_nif:buffer_size(Buffer), ?BATCH),
    lists:append([beamtalk_runtime_nif:buffer_elements(Buffer, Offset, ?BATCH) || Offset <- Offsets]).

-spec size(stream()) -> non_neg_integer().
size(#{species := text, buffer := Buffer}) -> beamtalk_runtime_nif:buffer_graphemes(Buffer);
size(#{buffer := Buffer}) -> beamtalk_runtime_nif:buffer_size(Buffer).

-spec isEmpty(stream()) -> boolean().
isEmpty(#{buffer := Buffer}) -> beamtalk_runtime_nif:buffer_size(Buffer) =:= 0.

-spec reset(stream()) -> stream().
reset(#{buffer := Buffer} = Stream) ->
    {} = beamtalk_runtime_nif:clear_buffer(Buffer),
    Stream.

%%% For `beamtalk_serialized'

-spec stored(stream()) -> map().
stored(#{species := Species} = Stream) -> #{?TAG => ?CLASS, species => Species, written => written(Stream)}.

-spec restored(map()) -> stream().
restored(#{species := Species, written := Written}) -> nextPutAll(new(Species), Written).
