%% @doc What has changed on this node since it started, and the versions that each such thing has had. A deploy goes by
%% this, since a change counts whether it has been flushed, undone or neither. Written by the change queue.
-module(beamtalk_lineage).

-export([create_tables/0, before/1, record/1, received/1]).
-export([changes/0, version/1, has_had/2, is_changed/1, text/1, own_methods/1]).
-export_type([item/0, version/0, origin/0]).

%% A method, or with two `nil's the declaration of a class, a protocol or an alias.
-type item() :: beamtalk_method_id:id().
%% The same on every node for the same source. `nil' is absence.
-type version() :: binary() | integer() | nil.
%% An item was `changed' here, came with a class that was `defined' here, or was `received' from another node.
-type origin() :: changed | defined | received.
%% `text' is that of a protocol or an alias, which the tables do not keep.
-type note() :: {item(), Before :: version(), Text :: binary() | nil} | {from_build, Class :: atom()}.

-define(ITEMS, beamtalk_lineage_items).
-define(VERSIONS, beamtalk_lineage_versions).
%% An item's versions are a binary of marks of so many bytes: its first, and its latest.
-define(MARK, 8).
-define(LATEST, 10000).

%% @doc The calling process owns the tables.
-spec create_tables() -> ok.
create_tables() ->
    ?ITEMS = ets:new(?ITEMS, [named_table, public, ordered_set]),
    ?VERSIONS = ets:new(?VERSIONS, [named_table, public, ordered_set]),
    ok.

%% @doc What `record/1' needs to know from before these changes are made.
-spec before([beamtalk_commit:change()]) -> [note()].
before(Changes) ->
    Builds = [Manifest || {define, Manifest, loaded} <- Changes, is_of_build(Manifest)],
    [{from_build, Name} || #{classes := Classes} <- Builds, #{name := Name} <- Classes] ++
        [{Item, version(Item), Text} || Change <- Changes, {Item, Text} <- touched(Change)].

is_of_build(#{module := Module} = Manifest) -> Module =/= nil andalso not is_map_key(text, Manifest).

touched({define, Manifest, {typed, Input}}) -> defined(Manifest, Input);
touched({define, Manifest, {new, Source, _}}) -> defined(Manifest, Source);
touched({define, #{text := Text} = Manifest, loaded}) -> defined(Manifest, Text);
touched({define, #{classes := [#{built := true}]} = Manifest, loaded}) -> defined(Manifest, <<>>);
touched({define, _OfPackage, loaded}) -> [];
touched({put_method, _, #{code := _}, _}) -> [];
touched({put_method, _, Method, _}) -> [{beamtalk_method_id:from(Method), nil}];
touched({restore_method, Id, _, _}) -> [{Id, nil}];
touched({remove_method, Id, _}) -> [{Id, nil}];
touched({remove_class, Class, _}) -> whole(Class);
touched({unload_class, Class}) -> whole(Class).

defined(#{classes := Classes, protocols := Protocols, aliases := Aliases, extensions := Extensions}, Text) ->
    Methods = Extensions ++ [Method || #{methods := Own} <- Classes, Method <- Own],
    lists:append([whole(Name) || #{name := Name} <- Classes]) ++
        [{beamtalk_method_id:from(Method), nil} || Method <- Methods] ++
        [
            {{Name, nil, nil}, binary:part(Text, From, To - From)}
         || #{name := Name, span := {From, To}} <- Protocols ++ Aliases
        ].

whole(Class) -> [{{Class, nil, nil}, nil} | [{beamtalk_method_id:from(Method), nil} || Method <- own_methods(Class)]].

%% @doc Those of both sides of a class that have source.
-spec own_methods(atom()) -> [beamtalk_method_table:info()].
own_methods(Class) ->
    Keys = [beamtalk_class:key(Class, Side) || beamtalk_class:exists(Class), Side <- [instance, class]],
    [Method || Key <- Keys, #{source := <<_, _/binary>>} = Method <- beamtalk_method_table:infos(Key)].

%% @doc Doing it again does no harm.
-spec record([note()]) -> ok.
record(Notes) ->
    IsNew = maps:from_keys([Class || {{Class, nil, nil}, nil, _} <- Notes], true),
    Record = fun({{Class, _, _} = Item, Before, Text}) ->
        After = version(Item),
        true = ets:insert(?VERSIONS, {Item, with_mark(mark(After), with_mark(mark(Before), marks(Item)))}),
        case {is_map_key(Class, IsNew), After =:= Before} of
            {true, _} -> ets:insert(?ITEMS, {Item, defined, Text});
            {false, true} -> ets:insert_new(?ITEMS, {Item, defined, Text});
            {false, false} -> ets:insert(?ITEMS, {Item, changed, Text})
        end
    end,
    lists:foreach(fun forget/1, [Class || {from_build, Class} <- Notes]),
    lists:foreach(Record, [Note || {_, _, _} = Note <- Notes]).

%% After an upgrade the class is that build's, and none of it is a change to give to nodes of another.
forget(Class) ->
    true = ets:match_delete(?ITEMS, {{Class, '_', '_'}, '_', '_'}),
    true = ets:match_delete(?VERSIONS, {{Class, '_', '_'}, '_'}).

marks(Item) ->
    case ets:lookup(?VERSIONS, Item) of
        [{_, Marks}] -> Marks;
        [] -> <<>>
    end.

mark(Version) -> binary:part(erlang:md5(term_to_binary(Version)), 0, ?MARK).

with_mark(Mark, Marks) when binary_part(Marks, byte_size(Marks), -?MARK) =:= Mark ->
    Marks;
with_mark(Mark, <<First:?MARK/binary, _Oldest:?MARK/binary, Rest/binary>>) when byte_size(Rest) >= ?LATEST * ?MARK ->
    iolist_to_binary([First, Rest, Mark]);
with_mark(Mark, Marks) ->
    iolist_to_binary([Marks, Mark]).

%% @doc Marks items that have just been recorded as another node's doing.
-spec received([item()]) -> ok.
received(Items) -> lists:foreach(fun(Item) -> ets:update_element(?ITEMS, Item, {2, received}) end, Items).

-spec changes() -> [{item(), origin()}].
changes() -> [{Item, Origin} || {Item, Origin, _Text} <- ets:tab2list(?ITEMS)].

-spec is_changed(item()) -> boolean().
is_changed(Item) -> ets:member(?ITEMS, Item).

-spec has_had(item(), version()) -> boolean().
has_had(Item, Version) -> binary:match(marks(Item), mark(Version)) =/= nomatch.

%% @doc Of a protocol or an alias that was defined in this run.
-spec text(item()) -> binary() | nil.
text(Item) -> ets:lookup_element(?ITEMS, Item, 3).

-spec version(item()) -> version().
version({Name, nil, nil}) ->
    case {beamtalk_class:info(Name), beamtalk_class:alias(Name)} of
        {none, none} -> nil;
        {none, Alias} -> hash(maps:with([definition, internal], Alias));
        {#{protocol := #{requirements := Required} = Protocol}, _} ->
            hash(
                {
                    maps:with([extending, type_params], Protocol),
                    [maps:with([side, signature], Each) || Each <- Required]
                }
            );
        {#{declaration := Text}, _} ->
            beamtalk_method_text:digest(re:replace(Text, "\\n\\s*(?=\\n)", "", [global, {return, binary}]));
        {#{built := true} = Info, _} -> hash(lasting(maps:remove(methods, beamtalk_built_description:describe(Info))));
        {_Compiled, _} -> 0
    end;
version(Id) ->
    case beamtalk_held_method:current_source(Id) of
        nil -> nil;
        Source -> beamtalk_method_text:digest(Source)
    end.

%% Two nodes that build one class give its fields defaults of their own.
lasting(Term) when is_pid(Term); is_reference(Term); is_port(Term); is_function(Term) -> local;
lasting([Head | Tail]) -> [lasting(Head) | lasting(Tail)];
lasting(Tuple) when is_tuple(Tuple) -> list_to_tuple(lasting(tuple_to_list(Tuple)));
lasting(#{} = Map) -> maps:from_list(lasting(maps:to_list(Map)));
lasting(Other) -> Other.

hash(Term) -> erlang:phash2(Term, 1 bsl 32).
