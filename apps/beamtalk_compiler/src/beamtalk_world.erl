%% @doc The declarations that a source is compiled against: the compiler's `world' option.
%%
%% A world never changes, so any process may use it. An update answers another that shares the rest, in a time that
%% depends on the changes alone.
-module(beamtalk_world).

-export([new/1, is_usable/1, update/2, fact/2, facts_of/1]).
-export_type([t/0, key/0, fact/0, change/0]).

-type t() :: reference().
%% `method' is the interface of a method that the class itself defines, and `conduct' what its body does.
-type key() ::
    {class | protocol | alias, Name :: atom()}
    | {method | conduct, Class :: atom(), instance | class, Selector :: atom()}
    | class_names.
%% A manifest's declaration will do. The world keeps only its interface.
-type fact() :: {key(), map()}.
-type change() :: fact() | {key(), none} | {forget_methods, Class :: atom()}.

%% So many take well under a millisecond.
-define(FEW_CHANGES, 64).

-spec new([fact()]) -> t().
new(Facts) -> beamtalk_nif:update_large(nil, Facts).

%% @doc A world does not outlive the NIF that made it, and rebar3's shell loads that again whenever it runs a task.
-spec is_usable(t()) -> boolean().
is_usable(World) ->
    try fact(World, {alias, nil}) =:= none catch error:badarg -> false end.

%% @doc Of two changes to one fact, the later holds.
-spec update(t(), [change()]) -> t().
update(World, Changes) when length(Changes) =< ?FEW_CHANGES -> beamtalk_nif:update_small(World, Changes);
update(World, Changes) -> beamtalk_nif:update_large(World, Changes).

%% @doc Exactly what the compiler sees, so two worlds agree on a key if these are equal.
-spec fact(t(), key()) -> map() | [atom()] | none.
fact(World, Key) -> beamtalk_nif:fact(World, Key).

-spec facts_of(Manifest :: map()) -> [fact()].
facts_of(#{classes := Classes, protocols := Protocols, aliases := Aliases, extensions := Extensions}) ->
    Methods = Extensions ++ [Method || #{methods := Own} <- Classes, Method <- Own],
    Named = [{class, Classes}, {protocol, Protocols}, {alias, Aliases}],
    [{{Sort, Name}, Declaration} || {Sort, Declarations} <- Named, #{name := Name} = Declaration <- Declarations] ++
        [
            Fact
         || #{class := Class, side := Side, selector := Selector, conduct := Conduct} = Method <- Methods,
            Fact <- [{{method, Class, Side, Selector}, Method}, {{conduct, Class, Side, Selector}, Conduct}]
        ].
