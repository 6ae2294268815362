%% @doc What memory and the files must hold after each operation on a workspace, as a pure function.
%%
%% A class is a map from selectors to the numbers that they answer. No number is used twice.
-module(beamtalk_workspace_model).

-export([new/1, step/2, view/1]).

%% A file is `{Class, Methods, Edits}', where `Edits' counts the edits made outside the workspace. In memory, a class
%% has its `file', its `methods', those that it was `loaded' with, and those that the workspace has `seen' on disk.
new(Files) ->
    Disk = maps:map(fun(_File, {Class, Methods}) -> {Class, Methods, 0} end, Files),
    start(#{disk => Disk}).

start(#{disk := Disk}) ->
    lists:foldl(fun load/2, #{disk => Disk, memory => #{}, log => []}, maps:keys(Disk)).

view(#{memory := Memory, disk := Disk}) ->
    #{
        memory => maps:map(fun(_Class, #{file := File, methods := Methods}) -> {File, Methods} end, Memory),
        disk => maps:map(fun(_File, {Class, Methods, _}) -> {Class, Methods} end, Disk)
    }.

step({patch, Class, Selector, Value}, #{memory := Memory} = Model) when is_map_key(Class, Memory) ->
    {ok, patch(Class, Selector, Value, #{}, Model)};
step({remove_method, Class, Selector}, #{memory := Memory} = Model) when
    is_map_key(Selector, map_get(methods, map_get(Class, Memory)))
->
    {ok, patch(Class, Selector, none, #{}, Model)};
step({remove_class, Class}, #{memory := Memory} = Model) when is_map_key(Class, Memory) ->
    {ok, remove(Class, #{}, Model)};
step({new_class, Class, File, Methods}, #{memory := Memory, disk := Disk} = Model) when
    not is_map_key(Class, Memory), not is_map_key(File, Disk)
->
    {ok, add(Class, File, Methods, #{}, Model)};
step({reload, Class}, #{memory := Memory} = Model) when is_map_key(Class, Memory) ->
    step({load, map_get(file, map_get(Class, Memory))}, Model);
step({load, File}, #{disk := Disk} = Model) ->
    case [Entry || #{kind := new, file := Own} = Entry <- pending(Model), Own =:= File] of
        [#{class := Class, methods := Methods}] -> {ok, define(Class, File, Methods, 0, Model)};
        [] when is_map_key(File, Disk) -> {ok, load(File, Model)};
        [] -> {error, Model}
    end;
step({edit, File, Selector, Value}, #{disk := Disk} = Model) when is_map_key(File, Disk) ->
    #{File := {Class, Methods, Edits}} = Disk,
    {ok, Model#{disk := Disk#{File := {Class, Methods#{Selector => Value}, Edits + 1}}}};
step({flush, IsDestructive}, Model) ->
    flush(IsDestructive, Model);
step(undo, #{log := Log} = Model) ->
    case [Entry || #{undoable := true} = Entry <- Log, is_in_effect(Entry, Model)] of
        [Entry | _] -> {ok, undo(Entry, amend([Entry], #{undoable => false}, Model))};
        [] -> {error, Model}
    end;
step(restart, Model) ->
    Latest = latest(pending(Model)),
    InOrder = [Entry || Kind <- [removed, new, method], #{kind := Own} = Entry <- Latest, Own =:= Kind],
    {ok, lists:foldl(fun recover/2, start(Model), InOrder)};
step(_Refused, Model) ->
    {error, Model}.

%%% Changes

load(File, #{disk := Disk} = Model) ->
    #{File := {Class, Methods, Edits}} = Disk,
    define(Class, File, Methods, Edits, Model).

define(Class, File, Methods, Edits, #{memory := Memory} = Model) ->
    Stays = fun
        (#{kind := new, file := Own}) -> Own =:= File;
        (#{kind := removed, file := Own, on_disk := Saved}) -> Saved =/= none andalso Own =/= File;
        (#{kind := method}) -> false
    end,
    Replaced = [Entry || Entry <- pending(Class, Model), not Stays(Entry)],
    Defined = #{file => File, methods => Methods, loaded => Methods, seen => Methods, edits => Edits},
    amend(Replaced, #{pending => false, undoable => false}, Model#{memory := Memory#{Class => Defined}}).

add(Class, File, Methods, Details, Model) ->
    Entry = Details#{kind => new, class => Class, file => File, methods => Methods},
    log(Entry, define(Class, File, Methods, 0, Model)).

patch(Class, Selector, Value, Details, #{memory := Memory} = Model) ->
    #{Class := #{file := File, methods := Methods, loaded := Loaded, seen := Seen} = Own} = Memory,
    [Before, Saved, LastSeen, First] = [at(Selector, Each) || Each <- [Methods, saved(Class, Model), Seen, Loaded]],
    Known = case lists:member(Saved, [Before, Value, LastSeen, First]) of true -> Saved; false -> LastSeen end,
    Made = #{kind => method, class => Class, file => File, selector => Selector, before => Before, value => Value},
    #{base := Base} = Entry = maps:merge(Made#{base => Known}, Details),
    Patched = Own#{methods := set(Selector, Value, Methods), seen := set(Selector, Base, Seen)},
    log(Entry, Model#{memory := Memory#{Class := Patched}}).

remove(Class, Details, #{memory := Memory, disk := Disk} = Model) ->
    #{Class := #{file := File, edits := Edits}} = Memory,
    Displaced = [Entry || #{kind := Kind} = Entry <- pending(Class, Model), Kind =/= removed],
    Saved = case Disk of #{File := {_, Methods, _}} -> Methods; #{} -> none end,
    Entry = #{kind => removed, class => Class, file => File, on_disk => Saved, edits => Edits, displaced => Displaced},
    Removed = Model#{memory := maps:remove(Class, Memory)},
    log(maps:merge(Entry, Details), amend(Displaced, #{pending => false}, Removed)).

%% The file of a new class reads as its source.
saved(Class, #{disk := Disk, memory := Memory} = Model) ->
    case [Methods || #{kind := new, methods := Methods} <- pending(Class, Model)] of
        [Methods] -> Methods;
        [] -> element(2, map_get(map_get(file, map_get(Class, Memory)), Disk))
    end.

%%% Going back

is_in_effect(#{class := Class} = Entry, #{memory := Memory}) ->
    case {Entry, Memory} of
        {#{kind := removed}, _} -> not is_map_key(Class, Memory);
        {#{kind := new, file := File}, #{Class := #{file := Own}}} -> Own =:= File;
        {#{selector := Selector, value := Value}, #{Class := #{methods := Methods}}} -> at(Selector, Methods) =:= Value;
        _ -> false
    end.

undo(#{kind := method, class := Class, selector := Selector, before := Before}, Model) ->
    patch(Class, Selector, Before, #{undoable => false}, Model);
undo(#{kind := new, class := Class}, Model) ->
    remove(Class, #{undoable => false}, Model);
undo(#{class := Class, file := File, displaced := Displaced, on_disk := Saved}, #{disk := Disk} = Model) ->
    Back =
        case is_map_key(File, Disk) of
            true -> load(File, Model);
            false -> add(Class, File, hd([M || #{methods := M} <- Displaced] ++ [Saved]), #{undoable => false}, Model)
        end,
    Patches = [Entry || #{kind := method} = Entry <- latest(Displaced)],
    lists:foldl(fun(Entry, Now) -> again(Entry, #{undoable => false}, Now) end, Back, Patches).

recover(#{kind := removed, on_disk := none}, Model) ->
    Model;
recover(#{kind := removed, class := Class, edits := Edits, displaced := Displaced}, Model) ->
    remove(Class, #{edits => Edits, displaced => Displaced}, Model);
recover(#{kind := new, class := Class, file := File, methods := Methods}, Model) ->
    add(Class, File, Methods, #{}, Model);
recover(#{class := Class, selector := Selector, value := Value, base := Base} = Entry, Model) ->
    IsNew = [new || #{kind := new} <- pending(Class, Model)] =/= [],
    case IsNew orelse not lists:member(Value, [Base, at(Selector, saved(Class, Model))]) of
        true -> again(Entry, #{}, Model);
        false -> Model
    end.

again(#{class := Class, selector := Selector, value := Value, base := Base}, Details, #{memory := Memory} = Model) ->
    IsIdle = Value =:= none andalso at(Selector, map_get(methods, map_get(Class, Memory))) =:= none,
    Based = maps:merge(Details#{base => Base}, maps:from_keys([undoable || IsIdle], false)),
    patch(Class, Selector, Value, Based, Model).

%%% Flushing

flush(IsDestructive, #{disk := Disk} = Model) ->
    Latest = latest(pending(Model)),
    Removals = [Entry || #{kind := removed, on_disk := #{}} = Entry <- Latest],
    Moving = [Class || not IsDestructive, #{class := Class} <- Removals],
    Others = [Entry || #{kind := Kind} = Entry <- Latest, Kind =/= removed],
    Chosen =
        [Entry || IsDestructive, Entry <- Removals] ++
            [Entry || #{class := Class} = Entry <- Others, not lists:member(Class, Moving)],
    case [Entry || Entry <- Chosen, is_in_conflict(Entry, Disk)] of
        [] ->
            Done = [Entry || Entry <- pending(Model), lists:member(subject(Entry), lists:map(fun subject/1, Chosen))],
            {ok, amend(Done, #{pending => false}, lists:foldl(fun write/2, Model, Chosen))};
        Conflicts ->
            {error, lists:foldl(fun see/2, Model, [Entry || #{kind := method} = Entry <- Conflicts])}
    end.

is_in_conflict(#{file := File} = Entry, Disk) ->
    case {Entry, Disk} of
        {#{kind := removed, edits := Known}, #{File := {_, _, Edits}}} -> Edits =/= Known;
        {#{selector := Selector, base := Base, value := Value}, #{File := {_, Methods, _}}} ->
            Value =/= Base andalso not lists:member(at(Selector, Methods), [Base, Value]);
        _ -> false
    end.

write(#{kind := removed, file := File}, #{disk := Disk} = Model) ->
    Model#{disk := maps:remove(File, Disk)};
write(#{kind := new, class := Class, file := File, methods := Methods}, #{disk := Disk} = Model) ->
    Model#{disk := Disk#{File => {Class, Methods, 0}}};
write(#{value := Same, base := Same}, Model) ->
    Model;
write(#{file := File, selector := Selector, value := Value} = Entry, #{disk := Disk} = Model) ->
    #{File := {Class, Methods, Edits}} = Disk,
    see(Entry, Model#{disk := Disk#{File := {Class, set(Selector, Value, Methods), Edits}}}).

see(#{class := Class, file := File, selector := Selector}, #{memory := Memory, disk := Disk} = Model) ->
    #{Class := #{seen := Seen} = Own} = Memory,
    #{File := {_, Saved, _}} = Disk,
    Model#{memory := Memory#{Class := Own#{seen := set(Selector, at(Selector, Saved), Seen)}}}.

%%% The log, newest first

log(Entry, #{log := Log} = Model) ->
    Model#{log := [maps:merge(#{id => length(Log), pending => true, undoable => true}, Entry) | Log]}.

amend(Entries, Fields, #{log := Log} = Model) ->
    Ids = [Id || #{id := Id} <- Entries],
    Amend = fun(#{id := Id} = Entry) ->
        case lists:member(Id, Ids) of
            true -> maps:merge(Entry, Fields);
            false -> Entry
        end
    end,
    Model#{log := lists:map(Amend, Log)}.

%% Oldest first.
pending(#{log := Log}) -> lists:reverse([Entry || #{pending := true} = Entry <- Log]).

pending(Class, Model) -> [Entry || #{class := Own} = Entry <- pending(Model), Own =:= Class].

latest(Entries) -> lists:reverse(lists:uniq(fun subject/1, lists:reverse(Entries))).

subject(#{class := Class, file := File} = Entry) -> {Class, File, maps:get(selector, Entry, none)}.

at(Selector, Methods) -> maps:get(Selector, Methods, none).

set(Selector, none, Methods) -> maps:remove(Selector, Methods);
set(Selector, Value, Methods) -> Methods#{Selector => Value}.
