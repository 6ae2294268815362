%% @doc The term of a Set. Its members are the keys of a map, which is also a set of OTP's `sets', version 2.
-module(beamtalk_set).

-include("beamtalk_terms.hrl").

-export([from_list/1, to_list/1]).
-export_type([t/0]).

-type t() :: #{?TAG := 'Set', members := #{term() => []}}.

-spec from_list(list()) -> t().
from_list(Elements) -> #{?TAG => 'Set', members => maps:from_keys(Elements, [])}.

%% @doc In term order, with 1 before 1.0, and with Sets ordered by their own elements.
-spec to_list(t()) -> list().
to_list(#{members := Members}) ->
    Sorted = lists:sort(maps:keys(Members)),
    case is_settled(Sorted) of
        true -> Sorted;
        false -> [Element || {_, Element} <- lists:sort([{rank(Element), Element} || Element <- Sorted])]
    end.

is_settled([#{?TAG := 'Set'} | _]) -> false;
is_settled([A, B | _]) when A == B -> false;
is_settled([_ | Rest]) -> is_settled(Rest);
is_settled([]) -> true.

%% Maps compare their keys exactly, Integers first.
rank(#{?TAG := 'Set'} = Set) -> {Set#{members := lists:map(fun rank/1, to_list(Set))}, #{}};
rank(Element) -> {Element, #{Element => []}}.
