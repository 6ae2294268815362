%% @doc Which class inherits from which. Errors need that, so it lies below them, and raises none.
-module(beamtalk_hierarchy).

-export([ancestry/1, is_kind_of/2, work_out/1, await_change/0]).

-type key() :: beamtalk_class_table:key().

%% @doc The order of lookup, from `Key' itself to the root. A class side goes on into `Class'.
-spec ancestry(key()) -> [key(), ...].
ancestry(Key) -> beamtalk_fact_cache:find(ancestry, Key, fun ?MODULE:work_out/1).

-spec is_kind_of(key(), key()) -> boolean().
is_kind_of(Key, Key) -> true;
is_kind_of(Key, Ancestor) -> is_among(Ancestor, ancestry(Key)).

%% For so short a list, calling `lists:member/2' costs more than the search.
is_among(Key, [Key | _]) when is_atom(Key) -> true;
is_among(Key, [_ | Keys]) -> is_among(Key, Keys);
is_among(_Key, []) -> false.

%% @doc Returns once the change to the classes that is under way, if any, is whole.
-spec await_change() -> ok.
await_change() -> beamtalk_service:call(beamtalk_class_registry, await_change).

-spec work_out(key()) -> [key(), ...].
work_out(Key) ->
    case beamtalk_class_table:parent(Key) of
        End when End =:= nil; End =:= none -> [Key];
        Parent -> [Key | work_out(Parent)]
    end.
