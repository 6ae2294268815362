%% @doc Counts the calls that took the slow way, and reports them to `beamtalk_linker'.
-module(beamtalk_link_counts).

-export([create_table/0, count/2, find/3, run/3, warm/0, forget/1]).

%% The calls of a site are reported a few at a time at first, and then so many that they cannot flood the linker.
-define(FEW, 16).
-define(MANY, 256).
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
        Count when Count =< ?MANY, Count rem ?FEW =:= 0 ->
            gen_server:cast(beamtalk_linker, {missed, Module, Site, ?FEW});
        Count when Count rem ?MANY =:= 0 -> gen_server:cast(beamtalk_linker, {missed, Module, Site, ?MANY});
        _ -> ok
    end.

%% @doc These two are the slow ways of the functions of `beamtalk_fact_cache'.
-spec find(atom(), Subject, fun((Subject) -> Answer)) -> Answer.
find(Fact, Subject, WorkOut) ->
    count(beamtalk_fact_cache, {{find, Fact}, Subject, WorkOut}),
    WorkOut(Subject).

-spec run(atom(), Subject, fun((Subject) -> beamtalk_fact_cache:action())) -> term().
run(Fact, Subject, WorkOut) ->
    count(beamtalk_fact_cache, {{run, Fact}, Subject, WorkOut}),
    case WorkOut(Subject) of
        {value, Value} -> Value;
        {Module, Function, _Hold} -> Module:Function()
    end.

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
    Sites = [{'_', '_', '_', {'_', '$1'}}, {'_', '$1', '_'}, {'_', {'$1', '_'}, '_'}, {'_', '$1'}],
    _ = ets:select_delete(?MODULE, [{{Site, '_', '_'}, [IsListed], [true]} || Site <- Sites]),
    ok.
