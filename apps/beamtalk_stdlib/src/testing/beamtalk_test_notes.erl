%% @doc What a test or a hook did that its result does not show: the fields that it assigned, and the failures and skips
%% that it raised, which a handler may have swallowed.
%%
%% The instance under test carries the table, so a block notes them from any process. Any other instance notes nothing.
%% Each copy of that instance also carries the time up to which it has the assignments.
-module(beamtalk_test_notes).

-export([new/0, attach/2, share_fields/2, assigned/2, current/1, raised/2, mark/0, forgive/2, take/1]).
-export_type([notes/0]).

-define(KEY, '$beamtalk_test_notes').

-type notes() :: ets:table().

%% @doc They last as long as the calling process.
-spec new() -> notes().
new() -> ets:new(?MODULE, [ordered_set, public]).

-spec attach(notes(), map()) -> map().
attach(Notes, Test) -> Test#{?KEY => {Notes, mark()}}.

%% @doc Runs `SetUp'. While it does, a method sees what the methods that it called have assigned.
-spec share_fields(notes(), fun(() -> Result)) -> Result.
share_fields(Notes, SetUp) ->
    true = ets:insert(Notes, {shared}),
    try SetUp() after ets:delete(Notes, shared) end.

%% @doc Compiled code calls it after `self.field := value', with the changed copy, and goes on with the answer.
-spec assigned(map(), atom()) -> map().
assigned(Test, Field) ->
    nil = note(Test, {{field, Field}, mark(), map_get(Field, Test)}),
    current(Test).

%% @doc Compiled code calls it on `self' before it reads a field or sends to it.
-spec current(map()) -> map().
current(#{?KEY := {Notes, Seen}} = Test) ->
    Since = [{{{field, '$1'}, '$2', '$3'}, [{'>', '$2', Seen}], [{{'$1', '$3'}}]}],
    Now = mark(),
    case in_table(Test, fun(_) -> ets:member(Notes, shared) andalso ets:select(Notes, Since) end, false) of
        [_ | _] = Assigned -> maps:merge(Test#{?KEY := {Notes, Now}}, maps:from_list(Assigned));
        _ -> Test
    end;
current(Other) ->
    Other.

-spec raised(map(), beamtalk_exception:exception()) -> nil.
raised(Test, Exception) -> note(Test, {{raised, mark()}, Exception}).

-spec mark() -> integer().
mark() -> erlang:unique_integer([monotonic]).

%% @doc Forgets the exceptions that the test expected.
-spec forgive(map(), IsExpected :: fun((Mark :: integer(), beamtalk_exception:exception()) -> boolean())) -> nil.
forgive(Test, IsExpected) ->
    Forgive = fun(Notes) ->
        Raised = ets:match(Notes, {{raised, '$1'}, '$2'}),
        [ets:delete(Notes, {raised, When}) || [When, Exception] <- Raised, IsExpected(When, Exception)]
    end,
    _ = in_table(Test, Forgive, []),
    nil.

%% @doc The assigned fields and the exceptions in order. The notes are then empty.
-spec take(notes()) -> {#{atom() => term()}, [beamtalk_exception:exception()]}.
take(Notes) ->
    All = ets:tab2list(Notes),
    [ets:delete_object(Notes, Note) || Note <- All],
    {
        maps:from_list([{Field, Value} || {{field, Field}, _When, Value} <- All]),
        [Raised || {{raised, _}, Raised} <- All]
    }.

note(Test, Note) ->
    true = in_table(Test, fun(Notes) -> ets:insert(Notes, Note) end, true),
    nil.

%% A block may outlive the run of its class.
in_table(#{?KEY := {Notes, _Seen}}, Use, Otherwise) ->
    try
        Use(Notes)
    catch
        error:badarg -> Otherwise
    end;
in_table(_Other, _Use, Otherwise) ->
    Otherwise.
