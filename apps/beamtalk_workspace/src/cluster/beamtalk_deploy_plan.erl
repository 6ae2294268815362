%% @doc Decides what one node must take of this node's changes, or why it cannot.
-module(beamtalk_deploy_plan).

-export([snapshot/0, questions/1, survey/1, make/2, describe/1]).
-export_type([plan/0, question/0, source/0]).

-type item() :: beamtalk_lineage:item().
-type version() :: beamtalk_lineage:version().
-type change() :: #{item := item(), origin := beamtalk_lineage:origin(), version := version(), source := source()}.
%% A method's text, which is empty for one that is made with its class, from a field or by a ClassBuilder; a
%% declaration; or the absence of either.
-type source() :: binary() | declaration() | nil.
-type declaration() :: #{
    text := binary(),
    scope := beamtalk_namespace:scope(),
    %% These are only a class's.
    docs => #{atom() => binary() | nil},
    methods => #{item() => binary()}
} | #{built := beamtalk_built_description:t(), patches := #{item() => binary()}}.
-type question() :: {item(), version()}.
-type finding() :: #{version := version(), has_class := boolean(), has_had := boolean(), is_changed := boolean()}.
%% `declarations' are those of the classes that must be defined again to get a generated method back.
-type plan() :: #{items := [{item(), source()}], declarations := #{atom() => declaration()}}.

%% @doc This node's changes as they stand. Used inside a transaction.
-spec snapshot() -> [change()].
snapshot() ->
    [
        with_class(#{item => Item, origin => Origin, version => beamtalk_lineage:version(Item), source => Source})
     || {Item, Origin} <- beamtalk_lineage:changes(), Source <- [source(Item)], Source =/= none
    ].

source({Name, nil, nil} = Item) ->
    case {beamtalk_class:info(Name), beamtalk_class:alias(Name)} of
        {none, none} -> nil;
        {#{declaration := _} = Class, _} -> declaration(Class);
        {#{built := true} = Class, _} -> declaration(Class);
        {none, #{package := Package}} -> typed(Item, Package);
        {#{protocol := _, package := Package}, _} -> typed(Item, Package);
        {_Compiled, _} -> none
    end;
source({Class, _, _} = Id) ->
    case {beamtalk_held_method:find(Id), beamtalk_class:info(Class)} of
        {#{origin := defined}, #{built := true}} -> <<>>;
        {Method, _} -> beamtalk_held_method:source(Method)
    end.

typed(Item, Package) ->
    case beamtalk_lineage:text(Item) of
        nil -> none;
        Text -> #{text => Text, scope => beamtalk_namespace:scope(Package, nil)}
    end.

declaration(#{name := Name, built := true} = Class) ->
    Added = [Method || #{origin := Origin} = Method <- beamtalk_lineage:own_methods(Name), Origin =/= defined],
    Patches = maps:from_list([{beamtalk_method_id:from(Method), Text} || #{source := Text} = Method <- Added]),
    #{built => beamtalk_built_description:describe(Class), patches => Patches};
declaration(#{name := Name, declaration := Text, doc := Doc, fields := Fields, class_vars := Variables} = Class) ->
    #{
        text => Text,
        scope => beamtalk_recompile:scope(Class),
        docs => maps:from_list([{Name, Doc} | [{Own, Its} || #{name := Own, doc := Its} <- Fields ++ Variables]]),
        methods => maps:from_list(
            [{beamtalk_method_id:from(M), S} || #{source := S} = M <- beamtalk_lineage:own_methods(Name)]
        )
    }.

with_class(#{item := {Name, _, _}, source := <<>>} = Change) ->
    case beamtalk_class:info(Name) of
        #{declaration := _} = Class -> Change#{class => declaration(Class)};
        #{built := true} = Class -> Change#{class => declaration(Class)};
        _ -> Change
    end;
with_class(Change) ->
    Change.

-spec questions([change()]) -> [question()].
questions(Changes) -> [{Item, Version} || #{item := Item, version := Version} <- Changes].

%% @doc On the other node: what it has of each, in the same order.
-spec survey([question()]) -> [finding()].
survey(Questions) ->
    [
        #{
            version => beamtalk_lineage:version(Item),
            has_class => beamtalk_class:exists(Class),
            has_had => beamtalk_lineage:has_had(Item, Version),
            is_changed => beamtalk_lineage:is_changed(Item)
        }
     || {{Class, _, _} = Item, Version} <- Questions
    ].

-spec make([change()], [finding()]) -> {ok, plan()} | {error, Cause :: iodata()}.
make(Changes, Survey) ->
    Pairs = lists:zip(Changes, Survey),
    OfClasses =
        maps:from_list([{Class, verdict(Change, Found)} || {#{item := {Class, nil, nil}} = Change, Found} <- Pairs]),
    Verdicts = [{Change, verdict(Change, Found, OfClasses)} || {Change, Found} <- Pairs],
    Taken = [Change || {Change, take} <- Verdicts],
    case
        lists:usort(
            [objection(Verdict, Item) || {#{item := Item}, Verdict} <- Verdicts, Verdict =/= take, Verdict =/= leave]
        )
    of
        [] ->
            Removed = [Class || #{item := {Class, nil, nil}, source := nil} <- Taken],
            {ok, #{
                items => [
                    {Item, Source}
                 || #{item := {Class, Side, _} = Item, source := Source} <- Taken,
                    Side =:= nil orelse not lists:member(Class, Removed)
                ],
                declarations => maps:from_list(
                    [{Class, Declared} || #{item := {Class, _, _}, class := Declared} <- Taken]
                )
            }};
        Objections ->
            {error, lists:join("; ", Objections)}
    end.

%% A class that a node lacks brings all its methods along.
verdict(#{item := {Class, Side, _}, origin := Origin, version := Own}, #{has_class := false}, OfClasses) when
    Side =/= nil
->
    case is_map_key(Class, OfClasses) andalso (map_get(Class, OfClasses) =/= leave orelse Origin =/= changed) of
        false when Own =/= nil, Origin =/= received -> no_class;
        _ -> leave
    end;
verdict(Change, Found, _OfClasses) ->
    verdict(Change, Found).

%% A node that has had this version and gone on is ahead. That is a conflict only for a change that was made here.
verdict(#{version := Same}, #{version := Same}) ->
    leave;
verdict(#{origin := received}, #{has_had := true}) ->
    leave;
verdict(#{item := {_, nil, nil}}, #{version := nil, is_changed := false}) ->
    take;
verdict(#{item := Item, origin := Origin}, #{version := Theirs, has_had := IsAhead}) ->
    case beamtalk_lineage:has_had(Item, Theirs) of
        true -> take;
        false when IsAhead, Origin =:= defined -> leave;
        false -> conflict
    end.

objection(conflict, Item) -> ["conflict: it has another version of ", name(Item)];
objection(no_class, {Class, _, _}) -> ["it has no class ", beamtalk_class_name:text(Class)].

-spec describe(plan()) -> [binary()].
describe(#{items := Items}) ->
    [iolist_to_binary([name(Item) | [" (removed)" || Source =:= nil]]) || {Item, Source} <- Items].

name({Class, nil, nil}) -> beamtalk_class_name:text(Class);
name(Id) -> beamtalk_method_id:describe(Id).
