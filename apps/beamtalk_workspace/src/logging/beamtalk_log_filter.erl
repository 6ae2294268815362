%% @doc Which events are logged: those of a level or above, and the debug events of chosen targets.
%%
%% With no target this is the logger's primary level. With one, that level is `debug', and a primary filter holds the
%% real level and the targets.
-module(beamtalk_log_filter).

-export([subsystems/0, level/0, targets/0, set/2, filter/2]).
-export_type([target/0]).

-type level() :: logger:level() | all | none.
-type target() :: Subsystem :: atom() | beamtalk_class:object() | beamtalk_actor:actor().

%% @doc An event belongs to a subsystem if its domain is `[beamtalk, Subsystem]'.
-spec subsystems() -> [atom()].
subsystems() -> [actor, compiler, dispatch, runtime, supervisor, user, workspace].

-spec level() -> level().
level() -> element(1, choice()).

-spec targets() -> [target()].
targets() -> element(2, choice()).

choice() ->
    #{level := Level, filters := Filters} = logger:get_primary_config(),
    case lists:keyfind(?MODULE, 1, Filters) of
        {_, {_Filter, Choice}} -> Choice;
        false -> {Level, []}
    end.

-spec set(level(), [target()]) -> ok.
set(Level, Targets) ->
    Others = lists:keydelete(?MODULE, 1, map_get(filters, logger:get_primary_config())),
    Config =
        case Targets of
            [] -> #{level => Level, filters => Others};
            _ -> #{level => debug, filters => [{?MODULE, {fun ?MODULE:filter/2, {Level, Targets}}} | Others]}
        end,
    ok = logger:update_primary_config(Config).

-spec filter(logger:log_event(), {level(), [target()]}) -> ignore | stop.
filter(#{level := EventLevel, meta := Metadata}, {Level, Targets}) ->
    case logger:compare_levels(EventLevel, Level) =/= lt orelse lists:any(fun(T) -> is_of(T, Metadata) end, Targets) of
        true -> ignore;
        false -> stop
    end.

is_of(Subsystem, Metadata) when is_atom(Subsystem) ->
    maps:get(domain, Metadata, []) =:= [beamtalk, Subsystem];
is_of(Object, Metadata) ->
    case beamtalk_class:is_class(Object) of
        true -> maps:get(beamtalk_class, Metadata, nil) =:= beamtalk_class:name(Object);
        false -> maps:get(pid, Metadata, nil) =:= beamtalk_actor:pid(Object)
    end.
