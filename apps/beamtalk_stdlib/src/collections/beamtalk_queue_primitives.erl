%% @doc The primitives of Queue. `back' is reversed, and `front' is empty only if it is too.
-module(beamtalk_queue_primitives).

-compile({no_auto_import, [size/1]}).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class new'/1, 'enqueue:'/2, dequeue/1, peek/1, size/1, isEmpty/1, asList/1, printString/1]).
-export([new/2]).

-type queue() :: #{?TAG := 'Queue', front := list(), back := list(), size := non_neg_integer()}.

-spec 'class new'(tuple()) -> queue().
'class new'(_Class) -> new([], []).

-spec new(Front :: list(), Back :: list()) -> queue().
new([], [_ | _] = Back) -> new(lists:reverse(Back), []);
new(Front, Back) -> #{?TAG => 'Queue', front => Front, back => Back, size => length(Front) + length(Back)}.

-spec 'enqueue:'(queue(), term()) -> queue().
'enqueue:'(#{size := 0} = Queue, Element) -> Queue#{front := [Element], size := 1};
'enqueue:'(#{back := Back, size := Size} = Queue, Element) -> Queue#{back := [Element | Back], size := Size + 1}.

-spec dequeue(queue()) -> {term(), queue()}.
dequeue(#{front := [Last], back := Back, size := Size} = Queue) ->
    {Last, Queue#{front := lists:reverse(Back), back := [], size := Size - 1}};
dequeue(#{front := [First | Front], size := Size} = Queue) ->
    {First, Queue#{front := Front, size := Size - 1}};
dequeue(_Empty) ->
    empty(dequeue).

-spec peek(queue()) -> term().
peek(#{front := [First | _]}) -> First;
peek(_Empty) -> empty(peek).

-spec size(queue()) -> non_neg_integer().
size(#{size := Size}) -> Size.

-spec isEmpty(queue()) -> boolean().
isEmpty(#{size := Size}) -> Size =:= 0.

-spec asList(queue()) -> list().
asList(#{front := Front, back := Back}) -> Front ++ lists:reverse(Back).

-spec printString(queue()) -> binary().
printString(Queue) -> beamtalk_print:elements("Queue(", asList(Queue), ")").

-spec empty(atom()) -> no_return().
empty(Selector) -> beamtalk_error:raise(empty_queue, 'Queue', Selector, <<"Ask 'isEmpty' first.">>).
