%% @doc Makes a logged change again, for a recovery or for the undo of a removal. Used inside a transaction.
-module(beamtalk_replay).

-export([again/2, removes/2, stop_actors/1]).

%% @doc The change keeps its base, so a flush still finds an edit that has been made to the file since.
-spec again(beamtalk_change_log:entry(), beamtalk_commit:details()) -> ok.
again(#{kind := definition, source := Source}, _Details) ->
    beamtalk_typed_input:define(Source);
again(#{kind := 'built-class', source := Description}, _Details) ->
    beamtalk_built_class:define(beamtalk_built_description:read(Description));
again(#{kind := 'new-class', source := Source, file := File}, Details) ->
    _ = beamtalk_class_change:add_file(Source, File, Details),
    ok;
again(#{kind := 'remove-class', class := Class, file := File, base := Base} = Entry, Details) ->
    Based = maps:merge(Details, maps:from_list([{base, Base} || Base =/= nil])),
    case removes(Class, File) of
        true ->
            beamtalk_commit:commit([{remove_class, Class, Based#{displaced => displaced_by(Entry)}}]);
        false ->
            %% The class is not in memory from that file, so only the file is left to go.
            Removal = maps:with([kind, class, file, base, flushable, author], Entry),
            beamtalk_change_log:append(beamtalk_change_log:draft(Removal#{undoable => false}))
    end;
again(#{class := Class, file := File, source := Source} = Entry, Details) ->
    load_if_absent(Class, File),
    Id = beamtalk_method_id:from(Entry),
    case {Source, beamtalk_class:exists(Class), beamtalk_held_method:find(Id)} of
        {nil, true, none} -> remove_absent(Entry, Details);
        _ -> beamtalk_patch:restore(Id, Source, maps:merge(maps:with([intent, base], Entry), Details))
    end.

%% The changes that an earlier run lost with the class, which an undo brings back with it.
displaced_by(#{displaced_places := Places}) ->
    [Entry || #{written_to := Place} = Entry <- beamtalk_change_log:entries(), lists:member(Place, Places)].

load_if_absent(Class, File) ->
    case File =:= nil orelse beamtalk_class:exists(Class) of
        true -> [];
        false -> beamtalk_source_loader:load_file(File, File)
    end.

%% Memory lacks the method already, but the file may have it.
remove_absent(#{flushable := true} = Entry, Details) ->
    Removal = maps:with([kind, class, side, selector, file, base, flushable, intent, author], Entry),
    beamtalk_change_log:append(beamtalk_change_log:draft(maps:merge(Removal, Details#{undoable => false})));
remove_absent(_Entry, _Details) ->
    ok.

%% @doc Whether the class in memory is the one that was removed from this file, or from none.
-spec removes(atom(), binary() | nil) -> boolean().
removes(Class, File) -> beamtalk_class:exists(Class) andalso (File =:= nil orelse beamtalk_saved:path(Class) =:= File).

%% @doc For classes that are about to go. It runs the actors' code, so it comes before the transaction.
-spec stop_actors([atom()]) -> ok.
stop_actors(Classes) ->
    Removable = [
        Class
     || Class <- Classes,
        beamtalk_class:is_kind_of(Class, 'Actor'),
        beamtalk_class:all_subclasses(Class) -- Classes =:= []
    ],
    beamtalk_actor_lifecycle:stop_all(lists:usort(lists:flatmap(fun beamtalk_actors:of_class/1, Removable))).
