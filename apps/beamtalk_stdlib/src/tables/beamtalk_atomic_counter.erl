%% @doc The class AtomicCounter: a handle on a named table with one row.
-module(beamtalk_atomic_counter).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([new/1, named/1]).
-export([increment/1, decrement/1, incrementBy/2, decrementBy/2, value/1, reset/1, delete/1]).
-export([use/4]).

-define(KEY, counter).

-type counter() :: #{?TAG := 'AtomicCounter', table := atom(), origin => beamtalk_node:origin()}.

-spec new(term()) -> counter().
new(Name) ->
    case beamtalk_table_owner:create(check(symbol, Name, 'new:'), set, [{?KEY, 0}]) of
        created -> handle(Name);
        already_exists -> fail(already_exists, 'new:', Name, "needs a name that no other table has")
    end.

-spec named(term()) -> counter().
named(Name) ->
    try ets:lookup_element(check(symbol, Name, 'named:'), ?KEY, 2) of
        _ -> handle(Name)
    catch
        error:badarg -> fail(not_found, 'named:', Name, "does not exist: make it with new:")
    end.

-spec increment(counter()) -> integer().
increment(Counter) -> add(Counter, increment, 1).

-spec decrement(counter()) -> integer().
decrement(Counter) -> add(Counter, decrement, -1).

-spec incrementBy(counter(), term()) -> integer().
incrementBy(Counter, Amount) -> add(Counter, 'incrementBy:', check(integer, Amount, 'incrementBy:')).

-spec decrementBy(counter(), term()) -> integer().
decrementBy(Counter, Amount) -> add(Counter, 'decrementBy:', -check(integer, Amount, 'decrementBy:')).

-spec value(counter()) -> integer().
value(Counter) -> use(Counter, value, lookup_element, [?KEY, 2]).

-spec reset(counter()) -> nil.
reset(Counter) ->
    use(Counter, reset, insert, [{?KEY, 0}]),
    nil.

-spec delete(counter()) -> nil.
delete(Counter) ->
    use(Counter, delete, delete, []),
    nil.

handle(Name) -> #{?TAG => 'AtomicCounter', table => Name, origin => beamtalk_node:origin()}.

add(Counter, Selector, Amount) -> use(Counter, Selector, update_counter, [?KEY, Amount]).

%% @doc Calls that function of `ets' on the counter's table, on the counter's node.
-spec use(counter(), Selector :: atom(), Function :: atom(), [term()]) -> term().
use(#{origin := ?ORIGIN(Node)} = Counter, Selector, Function, Args) when ?IS_OTHER_NODE(Node) ->
    beamtalk_remote:at_origin(
        Node, fun ?MODULE:use/4, [Counter, Selector, Function, Args], {'AtomicCounter', Selector}
    );
use(#{table := Name}, Selector, Function, Args) ->
    try
        apply(ets, Function, [Name | Args])
    catch
        error:badarg -> fail(stale_counter, Selector, Name, "has been deleted")
    end.

check(Type, Value, Selector) -> beamtalk_argument:check(Type, Value, {'AtomicCounter', Selector}).

-spec fail(atom(), atom(), atom(), string()) -> no_return().
fail(Kind, Selector, Name, Problem) ->
    beamtalk_error:raise(Kind, 'AtomicCounter', Selector, ["The counter #", atom_to_binary(Name), " ", Problem]).
