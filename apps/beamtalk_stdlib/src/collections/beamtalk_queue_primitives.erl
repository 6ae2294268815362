%% @doc The primitives of Queue, which is a wide Braun tree: the front element, and eight trees to which the others are
%% dealt in turn. Its shape depends only on its size, so equal Queues are equal terms.
-module(beamtalk_queue_primitives).

-compile({no_auto_import, [size/1]}).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class new'/1, 'enqueue:'/2, dequeue/1, peek/1, size/1, isEmpty/1, asList/1, printString/1]).
-export([from_list/1]).

-define(QUEUE(Tree, Size), #{?TAG => 'Queue', tree => Tree, size => Size}).

-type queue() :: #{?TAG := 'Queue', tree := tree(), size := non_neg_integer()}.
-type tree() ::
    [] | {Only :: term()} | {Front :: term(), tree(), tree(), tree(), tree(), tree(), tree(), tree(), tree()}.

-spec 'class new'(tuple()) -> queue().
'class new'(_Class) -> from_list([]).

-spec from_list(list()) -> queue().
from_list(Elements) ->
    lists:foldl(fun(Element, Queue) -> 'enqueue:'(Queue, Element) end, ?QUEUE([], 0), Elements).

-spec 'enqueue:'(queue(), term()) -> queue().
'enqueue:'(#{tree := Tree, size := Size}, Element) -> ?QUEUE(added(Tree, Size, Element), Size + 1).

added([], 0, Element) ->
    {Element};
added({Front}, 1, Element) ->
    {Front, {Element}, [], [], [], [], [], [], []};
added(Tree, Size, Element) ->
    Slot = 2 + ((Size - 1) band 7),
    setelement(Slot, Tree, added(element(Slot, Tree), (Size - 1) bsr 3, Element)).

-spec dequeue(queue()) -> {term(), queue()}.
dequeue(#{size := 0}) -> empty(dequeue);
dequeue(#{tree := Tree, size := Size}) -> {element(1, Tree), ?QUEUE(rest(Tree), Size - 1)}.

rest({_}) -> [];
rest({_, Only, [], _, _, _, _, _, _}) -> Only;
rest({_, A, B, C, D, E, F, G, H}) -> {element(1, A), B, C, D, E, F, G, H, rest(A)}.

-spec peek(queue()) -> term().
peek(#{size := 0}) -> empty(peek);
peek(#{tree := Tree}) -> element(1, Tree).

-spec size(queue()) -> non_neg_integer().
size(#{size := Size}) -> Size.

-spec isEmpty(queue()) -> boolean().
isEmpty(#{size := Size}) -> Size =:= 0.

-spec asList(queue()) -> list().
asList(#{tree := Tree}) -> elements([Tree]).

%% The trees of one level are in order, and the next has the first child of each, then the second of each, and so on.
elements([]) ->
    [];
elements(Level) ->
    Children = [element(Slot, Tree) || Slot <- lists:seq(2, 9), Tree <- Level, is_tuple(Tree), tuple_size(Tree) > 1],
    [element(1, Tree) || Tree <- Level, Tree =/= []] ++ elements(Children).

-spec printString(queue()) -> binary().
printString(Queue) -> beamtalk_print:elements("Queue(", asList(Queue), ")").

-spec empty(atom()) -> no_return().
empty(Selector) -> beamtalk_error:raise(empty_queue, 'Queue', Selector, <<"Ask 'isEmpty' first.">>).
