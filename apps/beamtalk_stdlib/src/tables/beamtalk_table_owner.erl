%% @doc Owns the tables behind Ets and AtomicCounter, so that they outlive the processes that asked for them.
-module(beamtalk_table_owner).
-behaviour(gen_server).

-export([start_link/0, create/3]).
-export([init/1, handle_call/3, handle_cast/2]).

-type table_type() :: set | ordered_set | bag | duplicate_bag.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc Makes a named, public table that holds `Rows'.
-spec create(atom(), table_type(), [tuple()]) -> created | already_exists.
create(Name, Type, Rows) -> gen_server:call(?MODULE, {create, Name, Type, Rows}, infinity).

-spec init([]) -> {ok, none}.
init([]) -> {ok, none}.

-spec handle_call({create, atom(), table_type(), [tuple()]}, gen_server:from(), none) ->
    {reply, created | already_exists, none}.
handle_call({create, Name, Type, Rows}, _From, none) ->
    try ets:insert(ets:new(Name, [Type, named_table, public]), Rows) of
        true -> {reply, created, none}
    catch
        error:badarg -> {reply, already_exists, none}
    end.

-spec handle_cast(term(), none) -> {noreply, none}.
handle_cast(_Request, none) -> {noreply, none}.
