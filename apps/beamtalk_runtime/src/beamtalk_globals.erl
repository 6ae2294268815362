%% @doc The workspace's globals. Compiled code reads them here; without a workspace there are none.
-module(beamtalk_globals).

-compile({no_auto_import, [put/2]}).

-export([create_table/0, find/1, read/1, names/0, all/0, put/2, delete/1]).

%% @doc The calling process owns the table.
-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    ok.

-spec find(atom()) -> {ok, term()} | error.
find(Name) ->
    case ets:whereis(?MODULE) =/= undefined andalso ets:lookup(?MODULE, Name) of
        [{_, Value}] -> {ok, Value};
        _ -> error
    end.

%% @doc Raises if the name has been unbound since the code was compiled.
-spec read(atom()) -> term().
read(Name) ->
    case find(Name) of
        {ok, Value} ->
            Value;
        error ->
            Error = beamtalk_error:new(undefined_variable, 'WorkspaceInterface'),
            beamtalk_error:raise(beamtalk_error:with_message(Error, ["Undefined variable: ", atom_to_binary(Name)]))
    end.

-spec names() -> [atom()].
names() -> select('$1').

-spec all() -> #{atom() => term()}.
all() -> maps:from_list(select('$_')).

select(Result) ->
    case ets:whereis(?MODULE) of
        undefined -> [];
        Table -> ets:select(Table, [{{'$1', '_'}, [], [Result]}])
    end.

-spec put(atom(), term()) -> ok.
put(Name, Value) ->
    ets:insert(?MODULE, {Name, Value}),
    changed(Name).

-spec delete(atom()) -> ok.
delete(Name) ->
    ets:delete(?MODULE, Name),
    changed(Name).

%% A capitalised name is looked up as a class is, and linked code has the answer built in.
changed(Name) ->
    case atom_to_list(Name) of
        [Initial | _] when Initial >= $A, Initial =< $Z -> beamtalk_linker:names_changed();
        _ -> ok
    end.
