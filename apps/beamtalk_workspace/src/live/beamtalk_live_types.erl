%% @doc The running system as the type checker sees it: each method and each class's declaration is a source of its
%% own. A snapshot is made on first use, and from then on takes in only the rows that have changed.
-module(beamtalk_live_types).

-export([create_table/0, current/0, with_text/3, with_method/2, checker/1, changes/2, rows/0, name/1, row/1]).
-export_type([snapshot/0]).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-opaque snapshot() :: {beamtalk_table_history:mark(), beamtalk_world:t(), beamtalk_types:t()}.
-type row() :: beamtalk_table_history:row().

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

%% @doc Callers may race. Whichever snapshot is stored last has every change up to its mark.
-spec current() -> snapshot().
current() ->
    Stored = [Last || {_, {_, World, _} = Last} <- ets:lookup(?MODULE, snapshot), beamtalk_world:is_usable(World)],
    Now = beamtalk_table_history:mark(),
    case [{Last, beamtalk_table_history:between(Then, Now)} || {Then, _, _} = Last <- Stored] of
        [{Last, {ok, []}}] -> Last;
        [{{_, _, Checker}, {ok, Rows}}] -> take_in(Now, Checker, Rows);
        _ -> take_in(Now, beamtalk_types:new(#{}), rows())
    end.

take_in(Mark, Checker, Rows) ->
    World = beamtalk_live_world:current(),
    store({Mark, World, beamtalk_types:update(Checker, World, [{name(Row), text(Row)} || Row <- Rows])}).

store(Snapshot) ->
    true = ets:insert(?MODULE, {snapshot, Snapshot}),
    Snapshot.

-spec checker(snapshot()) -> beamtalk_types:t().
checker({_Mark, _World, Checker}) -> Checker.

%% @doc A checker that also has this text. The specs that are read for it are kept.
-spec with_text(snapshot(), beamtalk_types:name(), beamtalk_types:text()) -> beamtalk_types:t().
with_text({Mark, World, Checker}, Name, Text) ->
    With = beamtalk_types:update(Checker, World, [{Name, Text}]),
    _ = store({Mark, World, beamtalk_types:update(With, World, [{Name, nil}])}),
    With.

%% @doc A checker for the system as it would be with this method of a manifest.
-spec with_method(snapshot(), map()) -> beamtalk_types:t().
with_method({_Mark, World, Checker}, #{class := Class, side := Side, selector := Selector} = Method) ->
    Facts = beamtalk_world:facts_of(#{classes => [], protocols => [], aliases => [], extensions => [Method]}),
    Text = {name({method, Class, Side, Selector}), method_text(Method#{origin => patch})},
    beamtalk_types:update(Checker, beamtalk_world:update(World, Facts), [Text]).

%% @doc The rows that may differ.
-spec changes(Before :: snapshot(), After :: snapshot()) -> [row()].
changes({Then, _, _}, {Now, _, _}) ->
    case beamtalk_table_history:between(Then, Now) of
        {ok, Rows} -> Rows;
        forgotten -> rows()
    end.

%% @doc The classes and methods that have source, outside the library.
-spec rows() -> [row()].
rows() ->
    Classes = [Name || Name <- beamtalk_class:all(), has_declaration(beamtalk_class:info(Name))],
    Methods = lists:filter(fun has_source/1, beamtalk_method_table:all()),
    lists:sort(
        [{class, Name} || Name <- Classes] ++
            [{method, C, Side, S} || #{class := C, side := Side, selector := S} <- Methods]
    ).

-spec name(row()) -> beamtalk_types:name().
name(Row) -> iolist_to_binary(lists:join(0, lists:map(fun atom_to_binary/1, tuple_to_list(Row)))).

-spec row(beamtalk_types:name()) -> row().
row(Name) -> list_to_tuple(lists:map(fun binary_to_atom/1, binary:split(Name, <<0>>, [global]))).

has_declaration(#{declaration := <<_, _/binary>>, package := Package}) -> Package =/= ?LIBRARY;
has_declaration(_Other) -> false.

has_source(#{origin := defined, class := Class, source := <<_, _/binary>>}) ->
    case beamtalk_class:info(Class) of
        #{package := Package} -> Package =/= ?LIBRARY;
        none -> false
    end;
has_source(#{origin := Origin, class := Class, source := <<_, _/binary>>}) ->
    Origin =/= generated andalso beamtalk_class:exists(Class);
has_source(_Other) ->
    false.

text({class, Name}) ->
    Class = beamtalk_class:info(Name),
    case has_declaration(Class) of
        true -> with_options(beamtalk_types:declaration_text(Class), Class, #{file => file_name(map_get(file, Class))});
        false -> nil
    end;
text({method, Class, Side, Selector}) ->
    Method = beamtalk_method:info(Class, Side, Selector),
    case has_source(Method) of
        true -> method_text(Method);
        false -> nil
    end;
text({alias, _Name}) ->
    nil.

method_text(#{class := Class, side := Side} = Method) ->
    Options = #{input => {method, Class, Side}, file => file_name(beamtalk_recompile:file(Method))},
    with_options(beamtalk_types:method_text(Method), Method, Options).

file_name(File) when is_binary(File) -> File;
file_name(_None) -> <<"repl">>.

with_options(Text, Owner, Options) ->
    {Text, maps:merge(beamtalk_project:scope_options(beamtalk_recompile:scope(Owner), Text, []), Options)}.
