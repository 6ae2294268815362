%% @doc The primitives of Queue, which is a Braun tree: the front element, the tree of the second, the fourth and so on,
%% and that of the others. Its shape depends only on its size, so equal Queues are equal terms.
-module(beamtalk_queue_primitives).

-compile({no_auto_import, [size/1]}).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['class new'/1, 'enqueue:'/2, dequeue/1, peek/1, size/1, isEmpty/1, asList/1, printString/1]).
-export([from_list/1]).

-type queue() :: #{?TAG := 'Queue', tree := tree(), size := non_neg_integer()}.
-type tree() :: {Front :: term(), tree(), tree()} | [].

-spec 'class new'(tuple()) -> queue().
'class new'(_Class) -> from_list([]).

-spec from_list(list()) -> queue().
from_list(Elements) ->
    Empty = #{?TAG => 'Queue', tree => [], size => 0},
    lists:foldl(fun(Element, Queue) -> 'enqueue:'(Queue, Element) end, Empty, Elements).

-spec 'enqueue:'(queue(), term()) -> queue().
'enqueue:'(#{tree := Tree, size := Size} = Queue, Element) -> Queue#{tree := added(Tree, Size, Element), size := Size + 1}.

added([], 0, Element) -> {Element, [], []};
added({Front, Left, Right}, Size, Element) when Size band 1 =:= 1 -> {Front, added(Left, Size bsr 1, Element), Right};
added({Front, Left, Right}, Size, Element) -> {Front, Left, added(Right, (Size bsr 1) - 1, Element)}.

-spec dequeue(queue()) -> {term(), queue()}.
dequeue(#{tree := {Front, Left, Right}, size := Size} = Queue) ->
    {Front, Queue#{tree := joined(Left, Right), size := Size - 1}};
dequeue(_Empty) ->
    empty(dequeue).

joined([], []) -> [];
joined({Front, Left, Right}, Others) -> {Front, Others, joined(Left, Right)}.

-spec peek(queue()) -> term().
peek(#{tree := {Front, _, _}}) -> Front;
peek(_Empty) -> empty(peek).

-spec size(queue()) -> non_neg_integer().
size(#{size := Size}) -> Size.

-spec isEmpty(queue()) -> boolean().
isEmpty(#{size := Size}) -> Size =:= 0.

-spec asList(queue()) -> list().
asList(#{tree := Tree}) -> elements([Tree]).

%% The trees of one level are in order, and the next has all their left halves before their right ones.
elements([]) ->
    [];
elements(Level) ->
    [Front || {Front, _, _} <- Level] ++ elements([Left || {_, Left, _} <- Level] ++ [Right || {_, _, Right} <- Level]).

-spec printString(queue()) -> binary().
printString(Queue) -> beamtalk_print:elements("Queue(", asList(Queue), ")").

-spec empty(atom()) -> no_return().
empty(Selector) -> beamtalk_error:raise(empty_queue, 'Queue', Selector, <<"Ask 'isEmpty' first.">>).
