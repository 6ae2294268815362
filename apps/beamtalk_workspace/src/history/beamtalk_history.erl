%% @doc Going back: the versions that a method has had, undoing the last change, and reverting to what is on disk.
%%
%% Going back is a change like any other, so it adds to the log and takes nothing out.
-module(beamtalk_history).

-export([versions/3, undo/0, revert/1]).

-import(beamtalk_held_method, [current_source/1]).
-import(beamtalk_method_text, [is_same/2]).

%% A version without a time came from a definition.
-type version() :: #{source := binary() | removed, time := integer() | none, current := boolean()}.

%% @doc Oldest first, those of earlier runs included.
-spec versions(atom(), beamtalk_class:side(), atom()) -> [version()].
versions(Class, Side, Selector) ->
    Key = {Class, Side, Selector},
    beamtalk_change_queue:run(fun() ->
        Entries = about(Key, beamtalk_change_log:entries()),
        Live = current_source(Key),
        case with_defined(Live, lists:foldl(fun add_version/2, [], Entries)) of
            [] -> [];
            [{Source, _} = Last | Older] -> lists:reverse([version(Last, is_same(Source, Live)) | versions(Older)])
        end
    end).

about(Key, Entries) -> [Entry || Entry <- Entries, beamtalk_method_id:from(Entry) =:= Key].

versions(Older) -> [version(Each, false) || Each <- Older].

add_version(#{earlier_run := true, base := Base, source := Source, time := Time}, Versions) ->
    [{Source, Time} | case Versions of [] -> with_defined(Base, []); _ -> Versions end];
add_version(#{before := Before, source := Source, time := Time}, Versions) ->
    [{Source, Time} | with_defined(Before, Versions)].

%% A text that no entry accounts for was loaded.
with_defined(nil, Versions) ->
    Versions;
with_defined(Source, Versions) ->
    case Versions =/= [] andalso is_same(Source, element(1, hd(Versions))) of
        true -> Versions;
        false -> [{Source, none} | Versions]
    end.

version({nil, Time}, IsCurrent) -> #{source => removed, time => Time, current => IsCurrent};
version({Source, Time}, IsCurrent) -> #{source => Source, time => Time, current => IsCurrent}.

%% @doc Takes back the last change that is still in effect and is not itself an undo. Answers what it was about.
-spec undo() -> {ok, binary()} | nothing.
undo() ->
    case beamtalk_change_queue:run(fun() -> beamtalk_change_log:find_last(fun is_undoable/1) end) of
        none ->
            nothing;
        Entry ->
            take_back(Entry),
            beamtalk_change_queue:run(fun() -> beamtalk_change_log:mark_undone(Entry) end),
            {ok, beamtalk_change_log:describe(Entry)}
    end.

is_undoable(#{undoable := false}) -> false;
is_undoable(#{kind := 'new-class', class := Class, file := File}) -> beamtalk_saved:path(Class) =:= File;
is_undoable(#{kind := 'remove-class', class := Class}) -> not beamtalk_class:exists(Class);
is_undoable(#{status := replaced}) -> false;
is_undoable(#{class := Class, source := Source} = Entry) ->
    beamtalk_class:exists(Class) andalso is_same(Source, current_source(beamtalk_method_id:from(Entry))).

take_back(#{kind := 'new-class', class := Class}) ->
    beamtalk_class_change:remove(Class, #{undoable => false});
take_back(#{kind := 'remove-class'} = Entry) ->
    %% An undo that cannot be made must not stand in the way of earlier ones.
    beamtalk_change_queue:run(fun() -> beamtalk_change_log:mark_undone(Entry) end),
    define_again(Entry);
take_back(#{before := Before} = Entry) ->
    install(beamtalk_method_id:from(Entry), Before, #{undoable => false, intent => earlier_intent(Entry)}).

%% Going back to a version that was only being tried does not make it one to flush.
earlier_intent(#{seq := Seq, before := Before} = Entry) ->
    Key = beamtalk_method_id:from(Entry),
    MadeIt = fun(#{seq := Other, source := Source, earlier_run := IsEarlier} = Each) ->
        Other < Seq andalso not IsEarlier andalso Source =:= Before andalso beamtalk_method_id:from(Each) =:= Key
    end,
    case beamtalk_change_queue:run(fun() -> beamtalk_change_log:find_last(MadeIt) end) of
        #{intent := Intent} -> Intent;
        none -> durable
    end.

%% @doc What `revert:' does, for the pending changes with this key.
-spec revert(beamtalk_method_id:id()) -> beamtalk_class:object() | nil.
revert({Class, _, _} = Key) ->
    case beamtalk_change_queue:run(fun() -> reversal(Key) end) of
        {method, Saved} ->
            install(Key, Saved, #{}),
            beamtalk_class:object(Class);
        #{kind := 'new-class'} ->
            beamtalk_class_change:unload(Class),
            nil;
        #{kind := 'remove-class'} = Entry ->
            define_again(Entry),
            beamtalk_class:object(Class)
    end.

reversal({Class, Side, _} = Key) ->
    case lists:reverse(about(Key, beamtalk_change_log:pending(Class))) of
        [] ->
            nothing_to_revert(Key);
        [Entry | _] when Side =:= nil ->
            Entry;
        [#{file := Path} | _] ->
            case {beamtalk_saved:baseline(beamtalk_saved:file(Path), Key), current_source(Key)} of
                {nil, nil} -> nothing_to_revert(Key);
                {Saved, _} -> {method, Saved}
            end
    end.

-spec nothing_to_revert(beamtalk_method_id:id()) -> no_return().
nothing_to_revert({Class, nil, _}) -> impossible(["No change to ", atom_to_binary(Class), " is pending"]);
nothing_to_revert(Key) -> impossible(["No change to ", beamtalk_change_log:describe(Key), " is pending"]).

install(Key, Source, Details) ->
    beamtalk_workspace_error:rename([compile_failed], revert_install_failed, fun() ->
        beamtalk_patch:restore(Key, Source, Details)
    end).

define_again(#{class := Class, base := nil}) ->
    impossible([atom_to_binary(Class), " had no file to define it again from"]);
define_again(#{class := Class, file := Path, base := Digest}) ->
    [beamtalk_saved:digest(Text) || {ok, Text} <- [file:read_file(Path)]] =:= [Digest] orelse
        impossible([Path, " has changed since ", atom_to_binary(Class), " was removed"]),
    _ = beamtalk_workspace_error:rename([compile_error], revert_install_failed, fun() ->
        beamtalk_source_loader:load_file(Path, Path)
    end),
    ok.

-spec impossible(unicode:chardata()) -> no_return().
impossible(Message) -> beamtalk_workspace_error:raise(revert_not_possible, Message).
