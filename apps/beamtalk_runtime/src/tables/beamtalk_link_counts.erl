%% @doc Counts the calls that took the slow way, and tells `beamtalk_linker' of the ones that get hot.
-module(beamtalk_link_counts).

-export([create_table/0, count/2, missed_fact/3, warm/0, forget/1]).

%% About as many slow sends as linking a small module costs.
-define(HOT, 200).
%% A site with this many is linked along with a hot one.
-define(WARM, 2).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {write_concurrency, true}]),
    ok.

%% @doc Notes one call that `Module' had no code for.
-spec count(module(), beamtalk_link:site()) -> ok.
count(Module, Site) ->
    case ets:update_counter(?MODULE, Site, {3, 1}, {Site, Module, 0}) of
        Count when Count rem ?HOT =:= 0 -> gen_server:cast(beamtalk_linker, {hot, Module, Site, Count});
        _ -> ok
    end.

-spec missed_fact(Fact :: atom(), Name :: atom(), WorkOut :: fun((atom()) -> Answer)) -> Answer.
missed_fact(Fact, Name, WorkOut) ->
    count(beamtalk_fact_cache, {Fact, Name, WorkOut}),
    WorkOut(Name).

%% @doc The sites that are worth code, with their counts.
-spec warm() -> #{module() => [{beamtalk_link:site(), pos_integer()}]}.
warm() ->
    Rows = ets:select(?MODULE, [{{'_', '_', '$1'}, [{'>=', '$1', ?WARM}], ['$_']}]),
    maps:groups_from_list(fun({_, Module, _}) -> Module end, fun({Site, _, Count}) -> {Site, Count} end, Rows).

%% @doc Drops the sites of these classes, so that those of a class that has gone do not stay.
-spec forget([beamtalk_class_table:key()]) -> ok.
forget([]) ->
    ok;
forget(Keys) ->
    IsListed = {is_map_key, '$1', {const, maps:from_keys(Keys, true)}},
    Sites = [{'_', '_', '_', {'_', '$1'}}, {'_', '$1', '_'}, {'_', '$1'}],
    _ = ets:select_delete(?MODULE, [{{Site, '_', '_'}, [IsListed], [true]} || Site <- Sites]),
    ok.
