%% @doc Optimises, in the background, the patches that were compiled as drafts so as to answer sooner.
%%
%% The full code gets a module of its own, and takes the draft's place in the method's row unless that has changed.
-module(beamtalk_optimiser).
-behaviour(gen_server).

-export([start_link/0, later/3, catch_up/0]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-type draft() :: {beamtalk_code:hold(), Manifest :: map(), Source :: binary(), Options :: map()}.
-type state() :: #{[beamtalk_method_id:id()] => draft()}.

%% Patches come in runs, and only the last for each method is worth the work.
-define(DELAY_MS, 200).

-spec start_link() -> {ok, pid()} | ignore | {error, term()}.
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc The caller has loaded this source, and still has the module on loan.
-spec later(Manifest :: map(), Source :: binary(), Options :: map()) -> ok.
later(#{tier := draft, module := Module, extensions := [_ | _] = Methods} = Manifest, Source, Options) ->
    Keys = lists:map(fun beamtalk_method_id:from/1, Methods),
    gen_server:cast(?MODULE, {Keys, {beamtalk_code:hold(Module), Manifest, Source, Options}});
later(_FullOrStatements, _Source, _Options) ->
    ok.

%% @doc Returns once every draft has been replaced.
-spec catch_up() -> ok.
catch_up() -> gen_server:call(?MODULE, catch_up, infinity).

-spec init([]) -> {ok, state()}.
init([]) ->
    process_flag(priority, low),
    {ok, #{}}.

-spec handle_call(catch_up, gen_server:from(), state()) -> {reply, ok, state(), hibernate}.
handle_call(catch_up, _From, Drafts) -> {reply, maps:foreach(fun optimise/2, Drafts), #{}, hibernate}.

-spec handle_cast({[beamtalk_method_id:id()], draft()}, state()) -> {noreply, state()}.
handle_cast({Keys, Draft}, Drafts) ->
    _ = map_size(Drafts) =:= 0 andalso erlang:send_after(?DELAY_MS, self(), optimise),
    {noreply, Drafts#{Keys => Draft}}.

%% Hibernating drops the holds.
-spec handle_info(term(), state()) -> {noreply, state(), hibernate}.
handle_info(optimise, Drafts) ->
    maps:foreach(fun optimise/2, Drafts),
    {noreply, #{}, hibernate};
handle_info(_Other, Drafts) ->
    {noreply, Drafts, hibernate}.

%% The options have the world that the draft saw, so both have the same methods. The hold keeps the draft's name its
%% own.
optimise(_Keys, {Hold, #{module := Draft}, Source, Options}) ->
    {ok, {Forms, Compiled}, _Warnings} = beamtalk_compiler:to_core(Source, Options),
    {ok, _} = beamtalk_tier:with_loaded(Forms, Compiled, fun(#{module := Module, extensions := Methods}) ->
        {ok, ok} = beamtalk_class_registry:change_tier(Draft, Module, Methods)
    end),
    beamtalk_code:let_go(Hold).
