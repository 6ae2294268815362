%% @doc Makes the tables behind Ets and AtomicCounter. The library's supervisor owns them, so they last as long as it
%% does.
-module(beamtalk_table_owner).

-export([create/3, create_here/3]).

-type table_type() :: set | ordered_set | bag | duplicate_bag.

%% @doc Makes a named, public table that holds `Rows'.
-spec create(atom(), table_type(), [tuple()]) -> created | already_exists.
create(Name, Type, Rows) ->
    Child = #{id => ?MODULE, start => {?MODULE, create_here, [Name, Type, Rows]}, restart => temporary},
    case supervisor:start_child(beamtalk_stdlib_sup, Child) of
        {ok, undefined} -> created;
        {error, {already_exists, _Child}} -> already_exists
    end.

%% @doc A supervisor runs this as a child's start function, and keeps nothing of a temporary child that starts no
%% process.
-spec create_here(atom(), table_type(), [tuple()]) -> ignore | {error, already_exists}.
create_here(Name, Type, Rows) ->
    try ets:insert(ets:new(Name, [Type, named_table, public]), Rows) of
        true -> ignore
    catch
        error:badarg -> {error, already_exists}
    end.
