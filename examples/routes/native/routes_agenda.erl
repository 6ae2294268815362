%% @doc The methods of Agenda. Each function is named by its selector's first keyword, and gets the receiver first.
-module(routes_agenda).

-export([empty/0, add/3, size/1, next/1, rest/1]).

%% The tag makes a map an instance. A key is `{Priority, Serial}', so that equal priorities keep their order.
-type agenda() :: #{'$beamtalk_class' := 'Agenda', items := gb_trees:tree(), added := non_neg_integer()}.

%% @doc A class method gets no receiver.
-spec empty() -> agenda().
empty() -> #{'$beamtalk_class' => 'Agenda', items => gb_trees:empty(), added => 0}.

-spec add(agenda(), term(), term()) -> agenda().
add(#{items := Items, added := Added} = Agenda, Item, Priority) when is_number(Priority) ->
    Agenda#{items := gb_trees:insert({Priority, Added}, Item, Items), added := Added + 1};
add(_Agenda, _Item, _Priority) ->
    beamtalk_error:raise_type_error('Agenda', 'add:priority:', <<"A priority is a number">>).

-spec size(agenda()) -> non_neg_integer().
size(#{items := Items}) -> gb_trees:size(Items).

%% @doc The sender gets these tuples as a Result.
-spec next(agenda()) -> {ok, term()} | {error, empty}.
next(#{items := Items}) ->
    case gb_trees:is_empty(Items) of
        true -> {error, empty};
        false -> {ok, element(2, gb_trees:smallest(Items))}
    end.

-spec rest(agenda()) -> agenda().
rest(#{items := Items} = Agenda) ->
    case gb_trees:is_empty(Items) of
        true -> Agenda;
        false -> Agenda#{items := element(3, gb_trees:take_smallest(Items))}
    end.
