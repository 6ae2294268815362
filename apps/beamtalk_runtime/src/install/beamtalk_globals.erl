%% @doc The workspace's globals. Compiled code reads them here.
-module(beamtalk_globals).

-compile({no_auto_import, [put/2]}).

-export([create_table/0, find/1, read/1, names/0, all/0, put/2, delete/1]).

-spec create_table() -> ok.
create_table() -> beamtalk_global_table:create().

-spec find(atom()) -> {ok, term()} | error.
find(Name) -> beamtalk_global_table:find(Name).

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
names() -> beamtalk_global_table:names().

-spec all() -> #{atom() => term()}.
all() -> beamtalk_global_table:all().

-spec put(atom(), term()) -> ok.
put(Name, Value) ->
    beamtalk_global_table:insert(Name, Value),
    changed(Name).

-spec delete(atom()) -> ok.
delete(Name) ->
    beamtalk_global_table:delete(Name),
    changed(Name).

%% A capitalised name is looked up as a class is, and linked code has the answer built in.
changed(Name) ->
    case atom_to_list(Name) of
        [Initial | _] when Initial >= $A, Initial =< $Z -> beamtalk_linker:changed([{selector, '$class'}]);
        _ -> ok
    end.
