%% @doc The native module of Queue, over OTP's `queue'.
-module(beamtalk_queue).

-compile({no_auto_import, [size/1]}).

-export([new/0, enqueue/2, dequeue/1, peek/1, size/1, isEmpty/1, printString/1]).
-export_type([queue/0]).

-type queue() :: #{'$beamtalk_class' := atom(), queue := queue:queue()}.

-spec new() -> queue().
new() -> #{'$beamtalk_class' => 'Queue', queue => queue:new()}.

-spec enqueue(queue(), term()) -> queue().
enqueue(#{queue := Queue} = Self, Element) -> Self#{queue := queue:in(Element, Queue)}.

-spec dequeue(queue()) -> {term(), queue()}.
dequeue(#{queue := Queue} = Self) ->
    case queue:out(Queue) of
        {{value, Front}, Rest} -> {Front, Self#{queue := Rest}};
        {empty, _} -> empty(dequeue)
    end.

-spec peek(queue()) -> term().
peek(#{queue := Queue}) ->
    case queue:peek(Queue) of
        {value, Front} -> Front;
        empty -> empty(peek)
    end.

-spec size(queue()) -> non_neg_integer().
size(#{queue := Queue}) -> queue:len(Queue).

-spec isEmpty(queue()) -> boolean().
isEmpty(#{queue := Queue}) -> queue:is_empty(Queue).

-spec printString(queue()) -> binary().
printString(#{queue := Queue}) -> beamtalk_print:elements("Queue(", queue:to_list(Queue), ")").

-spec empty(atom()) -> no_return().
empty(Selector) -> beamtalk_error:raise(empty_queue, 'Queue', Selector, <<"Ask 'isEmpty' first.">>).
