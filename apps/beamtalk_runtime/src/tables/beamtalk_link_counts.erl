%% @doc Counts the calls that took the slow way, and tells `beamtalk_linker' of the ones that get hot.
-module(beamtalk_link_counts).

-export([create_table/0, count/2, missed_fact/3, warm/1, reset/0]).

%% About as many slow sends as one compilation costs.
-define(HOT, 1000).
%% A site with this many is linked along with a hot one.
-define(WARM, 10).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {write_concurrency, true}]),
    ok.

%% @doc Notes one call that `Module' had no code for.
-spec count(module(), beamtalk_link:site()) -> ok.
count(Module, Site) ->
    case ets:update_counter(?MODULE, Site, {3, 1}, {Site, Module, 0}) rem ?HOT of
        0 -> gen_server:cast(beamtalk_linker, {hot, Module, Site});
        _ -> ok
    end.

-spec missed_fact(Fact :: atom(), Name :: atom(), WorkOut :: fun((atom()) -> Answer)) -> Answer.
missed_fact(Fact, Name, WorkOut) ->
    count(beamtalk_fact_cache, {Fact, Name, WorkOut}),
    WorkOut(Name).

%% @doc The sites that are worth code in the module.
-spec warm(module()) -> [beamtalk_link:site()].
warm(Module) -> ets:select(?MODULE, [{{'$1', Module, '$2'}, [{'>=', '$2', ?WARM}], ['$1']}]).

-spec reset() -> ok.
reset() ->
    true = ets:delete_all_objects(?MODULE),
    ok.
