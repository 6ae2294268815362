%% @doc The primitives of Collection. They reach the elements by sends, so they serve any subclass.
-module(beamtalk_collection_primitives).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export(['includes:'/2, 'detect:'/2, max/1, min/1]).
-export([matches/2]).

-spec 'includes:'(term(), term()) -> boolean().
'includes:'(Collection, Item) ->
    beamtalk_dispatch:send(Collection, 'anySatisfy:', [fun(Element) -> matches(Element, Item) end]).

%% @doc The test of every linear search. Only an object that is a value is asked: an actor gets no message.
-spec matches(Element :: term(), Item :: term()) -> boolean().
matches(Same, Same) -> true;
matches(#{?TAG := _} = Object, Item) -> beamtalk_dispatch:send(Object, 'equals:', [Item]) =:= true;
matches(Element, Item) -> beamtalk_value_shape:exactly_equal(Element, Item).

-dialyzer({no_return, ['detect:'/2]}).
-spec 'detect:'(term(), fun((term()) -> boolean())) -> term().
'detect:'(Collection, Block) ->
    None = fun() -> beamtalk_refusal:not_found(beamtalk_object:class_name(Collection)) end,
    beamtalk_dispatch:send(Collection, 'detect:ifNone:', [Block, None]).

-spec max(term()) -> term().
max(Collection) -> beamtalk_order:max(some_elements(Collection, max)).

-spec min(term()) -> term().
min(Collection) -> beamtalk_order:min(some_elements(Collection, min)).

some_elements(Collection, Selector) ->
    case beamtalk_dispatch:send(Collection, asList, []) of
        [] -> beamtalk_refusal:empty('Collection', Selector);
        Elements -> Elements
    end.
