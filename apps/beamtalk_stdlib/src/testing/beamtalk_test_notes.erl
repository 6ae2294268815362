%% @doc What a test or a hook did that its result does not show: the fields that it assigned, and the failures and skips
%% that it raised, which a handler may have swallowed.
%%
%% The instance under test carries the table, so a block notes them from any process. Any other instance notes nothing.
-module(beamtalk_test_notes).

-export([new/0, attach/2, assigned/2, with_assignments/1, raised/2, mark/0, forgive/2, take/1]).
-export_type([notes/0]).

-define(KEY, '$beamtalk_test_notes').

-type notes() :: ets:table().

%% @doc They last as long as the calling process.
-spec new() -> notes().
new() -> ets:new(?MODULE, [ordered_set, public]).

-spec attach(notes(), map()) -> map().
attach(Notes, Test) -> Test#{?KEY => Notes}.

%% @doc Compiled code calls it after `self.field := value', with the changed copy.
-spec assigned(map(), atom()) -> nil.
assigned(Test, Field) -> note(Test, {{field, Field}, map_get(Field, Test)}).

%% @doc Compiled code calls it after `super setUp' and any other send to `super'.
-spec with_assignments(map()) -> map().
with_assignments(Test) ->
    Assigned = in_table(Test, fun(Notes) -> ets:select(Notes, [{{{field, '$1'}, '$2'}, [], [{{'$1', '$2'}}]}]) end, []),
    maps:merge(Test, maps:from_list(Assigned)).

-spec raised(map(), beamtalk_exception:exception()) -> nil.
raised(Test, Exception) -> note(Test, {{raised, mark()}, Exception}).

-spec mark() -> integer().
mark() -> erlang:unique_integer([monotonic]).

%% @doc Forgets what was raised since the mark, because the test expected it.
-spec forgive(map(), Mark :: integer()) -> nil.
forgive(Test, Mark) ->
    Since = [{{{raised, '$1'}, '_'}, [{'>', '$1', Mark}], [true]}],
    _ = in_table(Test, fun(Notes) -> ets:select_delete(Notes, Since) end, 0),
    nil.

%% @doc The assigned fields and the exceptions in order. The notes are then empty.
-spec take(notes()) -> {#{atom() => term()}, [beamtalk_exception:exception()]}.
take(Notes) ->
    All = ets:tab2list(Notes),
    [ets:delete_object(Notes, Note) || Note <- All],
    {maps:from_list([{Field, Value} || {{field, Field}, Value} <- All]), [Raised || {{raised, _}, Raised} <- All]}.

note(Test, Note) ->
    true = in_table(Test, fun(Notes) -> ets:insert(Notes, Note) end, true),
    nil.

%% A block may outlive the run of its class.
in_table(#{?KEY := Notes}, Use, Otherwise) ->
    try
        Use(Notes)
    catch
        error:badarg -> Otherwise
    end;
in_table(_Other, _Use, Otherwise) ->
    Otherwise.
