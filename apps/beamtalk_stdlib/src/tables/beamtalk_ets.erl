%% @doc The class Ets: a handle on a named table of `{Key, Value}' rows.
-module(beamtalk_ets).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([new/2, newOrExisting/2, named/1, exists/1]).
-export([valuesAt/3, at/3, includesKey/2, removeKey/2, keys/1, size/1, delete/1]).

-type table() :: #{?TAG := 'Ets', table := atom(), origin => beamtalk_node:origin()}.

-spec new(term(), term()) -> table().
new(Name, Type) ->
    case create(Name, Type, {'Ets', 'new:type:'}) of
        created -> handle(Name);
        already_exists -> fail(already_exists, 'new:type:', Name, "exists already: use newOrExisting:type:")
    end.

-spec newOrExisting(term(), term()) -> table().
newOrExisting(Name, Type) ->
    _ = create(Name, Type, {'Ets', 'newOrExisting:type:'}),
    handle(Name).

-spec named(term()) -> table().
named(Name) ->
    case ets:whereis(beamtalk_argument:check(symbol, Name, {'Ets', 'named:'})) of
        undefined -> fail(not_found, 'named:', Name, "does not exist: make it with new:type:");
        _ -> handle(Name)
    end.

-spec exists(term()) -> boolean().
exists(Name) -> ets:whereis(beamtalk_argument:check(symbol, Name, {'Ets', 'exists:'})) =/= undefined.

%% @doc Whatever is stored under the key, on behalf of the method `Selector'.
-spec valuesAt(table(), term(), atom()) -> [term()].
valuesAt(#{origin := ?ORIGIN(Node)} = Table, Key, Selector) when ?IS_OTHER_NODE(Node) ->
    at_origin(Node, fun ?MODULE:valuesAt/3, [Table, Key, Selector], Selector);
valuesAt(Table, Key, Selector) ->
    use(Table, Selector, fun(Name) -> [element(2, Row) || Row <- ets:lookup(Name, Key)] end).

-spec at(table(), term(), term()) -> nil.
at(#{origin := ?ORIGIN(Node)} = Table, Key, Value) when ?IS_OTHER_NODE(Node) ->
    at_origin(Node, fun ?MODULE:at/3, [Table, Key, Value], 'at:put:');
at(Table, Key, Value) ->
    use(Table, 'at:put:', fun(Name) ->
        _ = lists:member(ets:info(Name, type), [bag, duplicate_bag]) andalso ets:delete(Name, Key),
        ets:insert(Name, {Key, Value})
    end),
    nil.

-spec includesKey(table(), term()) -> boolean().
includesKey(#{origin := ?ORIGIN(Node)} = Table, Key) when ?IS_OTHER_NODE(Node) ->
    at_origin(Node, fun ?MODULE:includesKey/2, [Table, Key], 'includesKey:');
includesKey(Table, Key) ->
    use(Table, 'includesKey:', fun(Name) -> ets:member(Name, Key) end).

-spec removeKey(table(), term()) -> nil.
removeKey(#{origin := ?ORIGIN(Node)} = Table, Key) when ?IS_OTHER_NODE(Node) ->
    at_origin(Node, fun ?MODULE:removeKey/2, [Table, Key], 'removeKey:');
removeKey(Table, Key) ->
    use(Table, 'removeKey:', fun(Name) -> ets:delete(Name, Key) end),
    nil.

%% @doc A map removes a bag's duplicates, because `lists:usort/1' would take 1 and 1.0 for one key.
-spec keys(table()) -> [term()].
keys(#{origin := ?ORIGIN(Node)} = Table) when ?IS_OTHER_NODE(Node) ->
    at_origin(Node, fun ?MODULE:keys/1, [Table], keys);
keys(Table) ->
    Keys = use(Table, keys, fun(Name) -> ets:select(Name, [{'_', [], [{element, 1, '$_'}]}]) end),
    lists:sort(maps:keys(maps:from_keys(Keys, present))).

-spec size(table()) -> non_neg_integer().
size(#{origin := ?ORIGIN(Node)} = Table) when ?IS_OTHER_NODE(Node) ->
    at_origin(Node, fun ?MODULE:size/1, [Table], size);
size(#{table := Name}) ->
    case ets:info(Name, size) of
        undefined -> unusable(Name, size);
        Size -> Size
    end.

-spec delete(table()) -> nil.
delete(#{origin := ?ORIGIN(Node)} = Table) when ?IS_OTHER_NODE(Node) ->
    at_origin(Node, fun ?MODULE:delete/1, [Table], delete);
delete(#{table := Name}) ->
    try ets:delete(Name) of
        true -> nil
    catch
        error:badarg -> fail(permission_error, delete, Name, "is gone, or another process keeps it to itself")
    end.

create(Name, Type, Place) ->
    beamtalk_table_owner:create(beamtalk_argument:check(symbol, Name, Place), table_type(Type, Place), []).

table_type(set, _) -> set;
table_type(orderedSet, _) -> ordered_set;
table_type(bag, _) -> bag;
table_type(duplicateBag, _) -> duplicate_bag;
table_type(Other, Place) -> beamtalk_argument:refuse("#set, #orderedSet, #bag or #duplicateBag", Other, Place).

handle(Name) -> #{?TAG => 'Ets', table => Name, origin => beamtalk_node:origin()}.

at_origin(Node, Function, Args, Selector) -> beamtalk_remote:at_origin(Node, Function, Args, {'Ets', Selector}).

use(#{table := Name}, Selector, Operation) ->
    try
        Operation(Name)
    catch
        error:badarg -> unusable(Name, Selector)
    end.

-spec unusable(atom(), atom()) -> no_return().
unusable(Name, Selector) ->
    case ets:info(Name, protection) of
        Protection when Protection =:= private; Protection =:= protected ->
            fail(permission_error, Selector, Name, "is not public");
        _ ->
            fail(stale_table, Selector, Name, "has been deleted")
    end.

-spec fail(atom(), atom(), atom(), string()) -> no_return().
fail(Kind, Selector, Name, Problem) ->
    beamtalk_error:raise(Kind, 'Ets', Selector, ["The table #", atom_to_binary(Name), " ", Problem]).
