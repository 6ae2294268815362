%% @doc Optimises, in the background, the patches that were compiled as drafts so as to answer sooner.
%%
%% The optimised code is loaded under the draft's name, so every later send reaches it with no table changed. The
%% draft stays as that module's old code, for the processes and blocks that are using it.
-module(beamtalk_optimiser).
-behaviour(gen_server).

-export([start_link/0, later/3]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-type draft() :: {beamtalk_code:hold(), Manifest :: map(), Source :: binary(), Options :: map()}.
-type state() :: #{[beamtalk_method_id:id()] => draft()}.

%% Patches come in runs, and only the last for each method is worth the work.
-define(DELAY_MS, 200).

-spec start_link() -> {ok, pid()} | ignore | {error, term()}.
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc The caller has loaded a draft of this source, and still has the module on loan.
-spec later(Manifest :: map(), Source :: binary(), Options :: map()) -> ok.
later(#{module := Module, extensions := Methods} = Manifest, Source, Options) ->
    Keys = lists:map(fun beamtalk_method_id:from/1, Methods),
    gen_server:cast(?MODULE, {Keys, {beamtalk_code:hold(Module), Manifest, Source, Options}}).

-spec init([]) -> {ok, state()}.
init([]) ->
    process_flag(priority, low),
    {ok, #{}}.

-spec handle_call(term(), gen_server:from(), state()) -> {reply, ok, state()}.
handle_call(_Request, _From, Drafts) -> {reply, ok, Drafts}.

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

%% The draft is correct. So it stays if the new code is refused, or does not fit the manifest that was installed.
optimise(_Keys, {Hold, #{module := Module, file := File} = Manifest, Source, Options}) ->
    _ = [
        beamtalk_code:load(Module, Beam)
     || {ok, {Forms, Described}, _Warnings} <- [beamtalk_compiler:to_core(Source, Options)],
        maps:without([draft, depends_on], Described) =:= maps:without([draft, depends_on], Manifest),
        {ok, Beam} <- [beamtalk_beam:from_core(Forms, File, optimised)]
    ],
    beamtalk_code:let_go(Hold).
