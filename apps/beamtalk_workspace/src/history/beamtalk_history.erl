%% @doc Going back: the versions that a method has had, undoing the last change, and reverting to what is on disk.
%%
%% Going back is a change like any other, so it adds to the log and takes nothing out. It decides, compiles and commits
%% in one transaction.
-module(beamtalk_history).

-export([versions/3, undo/0, revert/1]).

-import(beamtalk_held_method, [current_source/1]).
-import(beamtalk_method_text, [is_same/2]).

%% A version without a time came from a definition.
-type version() :: #{source := binary() | removed, time := integer() | none, current := boolean()}.

%% @doc Oldest first, those of earlier runs included.
-spec versions(atom(), beamtalk_class:side(), atom()) -> [version()].
versions(Class, Side, Selector) ->
    Id = {Class, Side, Selector},
    beamtalk_change_queue:run(fun() ->
        Entries = about(Id, beamtalk_change_log:entries()),
        Live = current_source(Id),
        case with_defined(Live, lists:foldl(fun add_version/2, [], Entries)) of
            [] -> [];
            [{Source, _} = Last | Older] -> lists:reverse([version(Last, is_same(Source, Live)) | versions(Older)])
        end
    end).

about(Id, Entries) -> [Entry || Entry <- Entries, beamtalk_method_id:from(Entry) =:= Id].

versions(Older) -> [version(Each, false) || Each <- Older].

add_version(#{earlier_run := true, base := Base, source := Source, time := Time}, Versions) ->
    [{Source, Time} | case Versions of [] -> with_defined(Base, []); _ -> Versions end];
add_version(#{before := Before, base := Base, source := Source, time := Time}, Versions) ->
    Known = with_defined(Before, Versions),
    %% An edit on disk that the change takes the place of.
    IsBase = fun({Text, _}) -> is_same(Text, Base) end,
    Edited = [{Base, none} || Base =/= nil, not lists:any(IsBase, [{Source, Time} | Known])],
    [{Source, Time} | Edited ++ Known].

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
    Last = fun() -> beamtalk_change_log:find_last(fun is_undoable/1) end,
    go_back(Last, fun
        (none) ->
            nothing;
        (Entry) ->
            take_back(Entry),
            {ok, beamtalk_change_log:describe(Entry)}
    end).

%% Actors run code when they stop, so those of a new class that is to go are stopped before the transaction.
go_back(Choose, Act) ->
    Attempt = fun() ->
        case Choose() of
            #{kind := 'new-class', class := Class} -> {stop, Class};
            Chosen -> {done, Act(Chosen)}
        end
    end,
    case beamtalk_change_queue:run(Attempt) of
        {done, Result} ->
            Result;
        {stop, Class} ->
            beamtalk_replay:stop_actors([Class]),
            beamtalk_change_queue:run(fun() -> Act(Choose()) end)
    end.

is_undoable(#{undoable := false}) -> false;
is_undoable(#{kind := 'new-class', class := Class, file := File}) -> beamtalk_saved:path(Class) =:= File;
is_undoable(#{kind := 'remove-class', class := Class}) -> not beamtalk_class:exists(Class);
is_undoable(#{class := Class, source := Source} = Entry) ->
    beamtalk_class:exists(Class) andalso is_same(Source, current_source(beamtalk_method_id:from(Entry))).

take_back(#{kind := 'new-class', class := Class} = Entry) ->
    beamtalk_commit:commit([{remove_class, Class, #{undoable => false, undoes => Entry}}]);
take_back(#{kind := 'remove-class', remains := #{displaced := Displaced}} = Entry) ->
    %% An undo that cannot be made must not stand in the way of earlier ones.
    beamtalk_change_log:mark_undone(Entry),
    beamtalk_workspace_error:rename([compile_error], revert_install_failed, fun() -> bring_back(Entry) end),
    beamtalk_change_log:settle([Entry#{undoable := false} || is_pending(Entry)], replaced),
    lists:foreach(fun patch_again/1, in_effect(Displaced));
take_back(#{before := Before} = Entry) ->
    Details = #{undoable => false, undoes => Entry, intent => earlier_intent(Entry)},
    install(beamtalk_method_id:from(Entry), Before, Details).

is_pending(#{class := Class, seq := Seq}) ->
    lists:member(Seq, [Own || #{seq := Own} <- beamtalk_change_log:pending(Class)]).

%% A class whose file a flush has deleted comes back as a new one.
bring_back(#{remains := #{definition := #{} = Definition}}) ->
    beamtalk_replay:again(Definition, #{});
bring_back(#{class := Class, file := Path, remains := #{displaced := Displaced}} = Entry) ->
    Texts = [Source || #{kind := 'new-class', source := Source} <- Displaced] ++
        [Text || #{file_text := Text} <- [Entry]],
    case {Path =/= nil andalso filelib:is_file(Path), Texts} of
        {true, _} -> beamtalk_source_loader:load_class(Class, Path, Path);
        {false, [Text | _]} -> beamtalk_class_change:add_file(Text, Path, #{undoable => false});
        {false, []} -> no_file(Class)
    end.

%% The last durable change to each method, which a flush would write, and any trial that came after it.
in_effect(Entries) ->
    Keep = fun(#{intent := Intent} = Entry, {Kept, Later}) ->
        Id = beamtalk_method_id:from(Entry),
        IsLast = not is_map_key({Id, durable}, Later) andalso not is_map_key({Id, Intent}, Later),
        {[Entry || IsLast] ++ Kept, Later#{{Id, Intent} => true}}
    end,
    element(1, lists:foldr(Keep, {[], #{}}, [Entry || #{side := Side} = Entry <- Entries, Side =/= nil])).

patch_again(Entry) ->
    try
        beamtalk_replay:again(Entry, #{undoable => false})
    catch
        error:#{error := Error} ->
            Why = beamtalk_error:format(Error),
            beamtalk_warnings:warn([beamtalk_change_log:describe(Entry), " no longer applies: ", Why])
    end.

%% Going back to a version that was only being tried does not make it one to flush.
earlier_intent(#{seq := Seq, before := Before} = Entry) ->
    Id = beamtalk_method_id:from(Entry),
    MadeIt = fun(#{seq := Other, source := Source, earlier_run := IsEarlier} = Each) ->
        Other < Seq andalso not IsEarlier andalso Source =:= Before andalso beamtalk_method_id:from(Each) =:= Id
    end,
    case beamtalk_change_log:find_last(MadeIt) of
        #{intent := Intent} -> Intent;
        none -> durable
    end.

%% @doc What `revert:' does, for the pending changes with this key.
-spec revert(beamtalk_method_id:id()) -> beamtalk_class:object() | nil.
revert({Class, _, _} = Id) ->
    go_back(fun() -> reversal(Id) end, fun
        ({method, Saved}) ->
            install(Id, Saved, #{}),
            beamtalk_class:object(Class);
        (#{kind := 'new-class'}) ->
            beamtalk_commit:commit([{remove_class, Class, #{}}]),
            nil;
        (#{kind := 'remove-class'} = Entry) ->
            define_again(Entry),
            beamtalk_class:object(Class)
    end).

reversal({Class, Side, _} = Id) ->
    case lists:reverse(about(Id, beamtalk_change_log:pending(Class))) of
        [] ->
            nothing_to_revert(Id);
        [Entry | _] when Side =:= nil ->
            Entry;
        [#{file := Path} | _] ->
            case {beamtalk_saved:baseline(beamtalk_saved:file(Path), Id), current_source(Id)} of
                {nil, nil} -> nothing_to_revert(Id);
                {Saved, _} -> {method, Saved}
            end
    end.

-spec nothing_to_revert(beamtalk_method_id:id()) -> no_return().
nothing_to_revert({Class, nil, _}) -> impossible(["No change to ", beamtalk_class_name:text(Class), " is pending"]);
nothing_to_revert(Id) -> impossible(["No change to ", beamtalk_method_id:describe(Id), " is pending"]).

install(Id, Source, Details) ->
    beamtalk_workspace_error:rename([compile_failed], revert_install_failed, fun() ->
        beamtalk_patch:restore(Id, Source, Details)
    end).

define_again(#{class := Class, base := nil}) ->
    no_file(Class);
define_again(#{class := Class, file := Path} = Entry) ->
    file:read_file(Path) =:= {ok, maps:get(file_text, Entry, none)} orelse
        impossible([Path, " has changed since ", beamtalk_class_name:text(Class), " was removed"]),
    beamtalk_workspace_error:rename([compile_error], revert_install_failed, fun() ->
        beamtalk_source_loader:load_class(Class, Path, Path)
    end).

-spec no_file(atom()) -> no_return().
no_file(Class) -> impossible([beamtalk_class_name:text(Class), " had no file to define it again from"]).

-spec impossible(unicode:chardata()) -> no_return().
impossible(Message) -> beamtalk_workspace_error:raise(revert_not_possible, Message).
