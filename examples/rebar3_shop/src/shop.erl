%% @doc The shop's interface for Erlang, and its top supervisor, which has the Beamtalk one as a child.
-module(shop).
-behaviour(application).
-behaviour(supervisor).

-export([sell/1, takings/0]).
-export([start/2, stop/1, init/1]).

-spec sell(Item :: atom()) -> Takings :: integer().
sell(Item) -> beamtalk:send(till(), 'sell:', [Item]).

-spec takings() -> integer().
takings() -> beamtalk:send(till(), takings, []).

till() -> beamtalk:send(beamtalk:class('Checkout'), till, []).

start(_Type, []) -> supervisor:start_link({local, ?MODULE}, ?MODULE, []).

stop(_State) -> ok.

init([]) -> {ok, {#{}, [beamtalk_supervisor:child_spec('Checkout')]}}.
