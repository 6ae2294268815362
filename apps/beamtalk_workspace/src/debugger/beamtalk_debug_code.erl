%% @doc Compiles methods in the debug tier when they are first needed, and keeps them while the debugger is in use.
-module(beamtalk_debug_code).

-include("beamtalk_debug.hrl").

-export([create_table/0, find/2, steps/1, origin/1, is_debuggable/1, cached/2, forget/1]).
-export_type([code/0]).

%% The holds keep this code loaded, and the name of the code that it stands for from being reused.
-type code() :: {#origin{}, Entry :: function(), arity(), IsStateful :: boolean(), [beamtalk_code:hold()]} | none.

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    ok.

%% @doc The debug tier of the method that was compiled to this function.
-spec find(module(), atom()) -> code().
find(Module, Function) ->
    case ets:lookup(?MODULE, {Module, Function}) of
        [{_, Code}] ->
            Code;
        [] ->
            case info(Module, Function) of
                #{module := Module} = Method -> cached({Module, Function}, fun() -> compile(Method) end);
                #{} = Replaced -> compile(Replaced);
                none -> none
            end
    end.

info(Module, Function) ->
    case beamtalk_method_table:function_owner(Module, Function) of
        {ok, {Class, Side, Selector}} -> beamtalk_method:info(Class, Side, Selector);
        error -> none
    end.

-spec cached(Key :: term(), Make :: fun(() -> Made)) -> Made.
cached(Key, Make) ->
    case ets:lookup(?MODULE, Key) of
        [{_, Made}] ->
            Made;
        [] ->
            Made = Make(),
            true = ets:insert(?MODULE, {Key, Made}),
            Made
    end.

%% @doc Drops the code of the methods that the test picks, and all that is no method's.
-spec forget(fun((beamtalk_method_id:id()) -> boolean())) -> ok.
forget(IsStale) ->
    IsKept = fun
        ({#origin{method = Method}, _, _, _, _}) -> not IsStale(Method);
        (_Other) -> false
    end,
    [ets:delete(?MODULE, Key) || {Key, Made} <- ets:tab2list(?MODULE), not IsKept(Made)],
    ok.

%% @doc Whether it is the program's own, and has a body that was written.
-spec is_debuggable(beamtalk_method_table:info()) -> boolean().
is_debuggable(#{code := _}) ->
    false;
is_debuggable(#{origin := Origin, class := Class, impl := {Convention, _}, source := <<_, _/binary>>}) ->
    lists:member(Convention, [plain, stateful]) andalso
        not (Origin =:= defined andalso beamtalk_class:is_library(Class));
is_debuggable(#{}) ->
    false.

compile(#{module := Original, params := Params} = Method) ->
    Load = fun(#{module := Module, extensions := [#{impl := {Convention, Function}, steps := Steps} = Compiled]}) ->
        beamtalk_method_table:name_functions(Module, [Compiled]),
        IsStateful = Convention =:= stateful,
        Arity = 1 + length(Params) + if IsStateful -> 1; true -> 0 end,
        Holds = [beamtalk_code:hold(Module), beamtalk_code:hold(Original)],
        {(origin_of(Method))#origin{steps = Steps}, fun Module:Function/Arity, Arity, IsStateful, Holds}
    end,
    case is_debuggable(Method) andalso to_core(Method) of
        {ok, {Forms, Manifest}, _Warnings} ->
            {ok, Code} = beamtalk_tier:with_loaded(Forms, Manifest, Load),
            Code;
        _ ->
            none
    end.

to_core(#{class := Class, side := Side} = Method) ->
    Text = beamtalk_types:method_text(Method),
    Options = beamtalk_project:scope_options(beamtalk_recompile:scope(Method), Text, []),
    beamtalk_compiler:to_core(Text, Options#{
        input => {method, Class, Side},
        file => beamtalk_recompile:file(Method),
        module => bt@live,
        world => beamtalk_live_world:current(),
        debug => true
    }).

%% @doc Where the method's statements are.
-spec steps(beamtalk_method_table:info()) -> [{Line :: pos_integer(), Column :: pos_integer()}].
steps(Method) ->
    case is_debuggable(Method) andalso to_core(Method) of
        {ok, {_Forms, #{extensions := [#{steps := Steps}]}}, _Warnings} -> Steps;
        _ -> []
    end.

-spec origin(beamtalk_method_id:id()) -> #origin{}.
origin({Class, Side, Selector} = Id) ->
    case beamtalk_method:info(Class, Side, Selector) of
        none -> #origin{method = Id};
        Method -> origin_of(Method)
    end.

origin_of(#{line := Line} = Method) ->
    Placed = beamtalk_types:method_text(Method),
    Source = string:trim(Placed, leading, "\n"),
    #origin{
        method = beamtalk_method_id:from(Method),
        file = path(Method),
        line = 1 + byte_size(Placed) - byte_size(Source),
        source = Source,
        header = Line
    }.

path(#{origin := defined, class := Class}) -> maps:get(path, beamtalk_class:info(Class), nil);
path(#{origin := extension, owner := Path}) when is_binary(Path) -> Path;
path(#{}) -> nil.
