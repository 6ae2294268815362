%% @doc The steps of a commit that define and remove classes, and keep the change log true to what is then in memory.
%%
%% Each function looks at the system and answers a step, as a planner of the change queue does.
-module(beamtalk_class_commit).

-export([define/2, remove/2, unload/1, declarations/1, unlogged_definition/1]).
-export_type([reason/0]).

%% Where a definition comes from, which says what is logged. Nothing is for one that is `loaded'.
-type reason() :: loaded | {typed, Input :: binary()} | {new, Source :: binary(), Details :: map()}.

-type step() :: fun(() -> term()).

%% @doc Its classes, protocols and aliases.
-spec declarations(Manifest :: map()) -> [#{name := atom(), _ => _}].
declarations(#{classes := Classes, protocols := Protocols, aliases := Aliases}) -> Classes ++ Protocols ++ Aliases.

%% @doc The entry for a built class, if it has none yet.
-spec unlogged_definition(atom()) -> [beamtalk_change_log:entry()].
unlogged_definition(Class) ->
    case beamtalk_change_log:definition(Class) =:= nil andalso beamtalk_built_description:of_class(Class) of
        Text when is_binary(Text) ->
            [beamtalk_change_log:draft(#{kind => 'built-class', class => Class, source => Text, author => agent})];
        _ ->
            []
    end.

%%% Definitions

%% @doc A definition wins over patches, and a warning names those that are lost: all but those that the commit
%% goes on to make again.
-spec define([{define, Manifest :: map(), reason()}], Again :: [beamtalk_method_id:id()]) -> step().
define(Definitions, Again) ->
    Manifests = [Manifest || {define, Manifest, _} <- Definitions],
    Paths = [{Name, beamtalk_saved:path(Name)} || Manifest <- Manifests, #{name := Name} <- declarations(Manifest)],
    Entries = lists:flatmap(fun drafts/1, Definitions),
    Patched = [Id || {Name, _} <- Paths, Id <- patches(Name)],
    fun() ->
        case beamtalk_class_installer:install(Manifests) of
            {ok, Classes} ->
                beamtalk_change_queue:afterwards(fun() -> beamtalk_class_installer:await_defaults(Classes) end),
                lists:foreach(fun note_file/1, Manifests),
                lists:foreach(fun note_former_file/1, Paths),
                supersede([Name || {Name, _} <- Paths], lists:usort(Patched ++ extended(Manifests)), Again),
                lists:foreach(fun beamtalk_change_log:append/1, Entries);
            {error, Error} ->
                beamtalk_error:raise(Error)
        end
    end.

patches(Class) ->
    Keys = [beamtalk_class:key(Class, Side) || beamtalk_class:exists(Class), Side <- [instance, class]],
    [beamtalk_method_id:from(Info) || Key <- Keys, #{origin := patch} = Info <- beamtalk_method_table:infos(Key)].

drafts({define, _Manifest, loaded}) ->
    [];
drafts({define, Manifest, {typed, Input}}) ->
    [
        beamtalk_change_log:draft(#{kind => definition, class => Name, source => text_of(Each, Input), author => human})
     || #{name := Name} = Each <- declarations(Manifest)
    ];
drafts({define, #{classes := [#{name := Name}], path := Path}, {new, Source, Details}}) ->
    Author = beamtalk_change_queue:author(),
    Entry = #{kind => 'new-class', class => Name, source => Source, file => Path, flushable => true, author => Author},
    [beamtalk_change_log:draft(maps:merge(Entry, Details))].

%% Without the statements and patches around it.
text_of(#{span := {Start, End}, doc := Doc}, Input) ->
    Comment = [["/// ", Line, $\n] || Doc =/= nil, Line <- binary:split(Doc, <<"\n">>, [global])],
    iolist_to_binary([Comment, binary:part(Input, Start, End - Start)]).

note_file(#{path := Path, source_hash := Hash}) when is_binary(Path) -> beamtalk_loaded_files:note(Path, Hash);
note_file(#{}) -> ok.

%% A class that is typed over a file's has no file, but the next start would load it from there, even if it is removed.
note_former_file({Class, Before}) ->
    case {Before, beamtalk_saved:path(Class)} of
        {nil, nil} -> ok;
        {_, nil} -> beamtalk_change_log:set({former_file, Class}, Before);
        {_, _} -> beamtalk_change_log:unset({former_file, Class})
    end.

extended(Manifests) ->
    [
        Id
     || #{extensions := Methods} <- Manifests,
        Id <- lists:map(fun beamtalk_method_id:from/1, Methods),
        #{origin := extension} <- [beamtalk_held_method:find(Id)],
        lists:member(Id, lists:map(fun beamtalk_method_id:from/1, beamtalk_change_log:pending(element(1, Id))))
    ].

supersede(Classes, Patched, Again) ->
    lists:foreach(fun forget/1, Classes),
    IsSuperseded = fun(#{class := Class} = Entry) ->
        (lists:member(Class, Classes) orelse lists:member(beamtalk_method_id:from(Entry), Patched)) andalso
            not still_waits(Entry)
    end,
    Touched = lists:usort(Classes ++ [Class || {Class, _, _} <- Patched]),
    Entries = lists:filter(IsSuperseded, lists:flatmap(fun beamtalk_change_log:pending/1, Touched)),
    Unlogged = [beamtalk_method_id:describe(Id) || Id <- Patched, not was_logged(Id)],
    beamtalk_change_log:settle([Entry#{undoable := false} || Entry <- Entries], replaced),
    Kept = lists:map(fun beamtalk_method_id:describe/1, Again),
    warn_of_lost("The definition replaced", (Unlogged ++ lost(Entries)) -- Kept).

forget(Class) ->
    beamtalk_originals:forget(Class),
    beamtalk_change_log:forget_definition(Class, replaced).

%% A new class can be reloaded from the source that waits to be flushed. A class that has come back from somewhere
%% else has still left its old file.
still_waits(#{kind := 'new-class', class := Class, file := File}) ->
    beamtalk_saved:path(Class) =:= File andalso not filelib:is_file(File);
still_waits(#{kind := 'remove-class', class := Class, file := File, flushable := IsFlushable}) ->
    IsFlushable andalso not beamtalk_paths:is_same(beamtalk_saved:path(Class), File);
still_waits(_Entry) ->
    false.

was_logged(Id) ->
    IsFor = fun(Entry) -> not map_get(earlier_run, Entry) andalso beamtalk_method_id:from(Entry) =:= Id end,
    beamtalk_change_log:find_last(IsFor) =/= none.

lost(Entries) ->
    Latest = maps:from_list([{beamtalk_change_log:subject(Entry), Entry} || Entry <- Entries]),
    [describe(Entry) || Entry <- maps:values(Latest), is_lost(Entry)].

describe(#{side := nil} = Entry) -> beamtalk_change_log:describe(Entry);
describe(Entry) -> beamtalk_method_id:describe(beamtalk_method_id:from(Entry)).

is_lost(#{kind := 'new-class', class := Class, file := File}) ->
    beamtalk_saved:path(Class) =/= File;
is_lost(#{kind := 'remove-class'}) ->
    false;
is_lost(#{source := Source, clean := IsClean} = Entry) ->
    Current = beamtalk_held_method:current_source(beamtalk_method_id:from(Entry)),
    not IsClean andalso not beamtalk_method_text:is_same(Source, Current).

warn_of_lost(_Cause, []) ->
    ok;
warn_of_lost(Cause, Changes) ->
    beamtalk_warnings:warn([Cause, " changes that were not flushed: ", lists:join(", ", lists:sort(Changes))]).

%%% Removals

%% @doc The entry keeps, in memory, what an undo needs to bring the class back as it was.
-spec remove(atom(), #{author := human | agent, _ => _}) -> step().
remove(Class, Details) ->
    Displaced = displaced(Class),
    Definition = hd(unlogged_definition(Class) ++ [beamtalk_change_log:definition(Class)]),
    Remains = #{displaced => maps:get(displaced, Details, []) ++ Displaced, definition => Definition},
    Own = #{kind => 'remove-class', class => Class, remains => Remains},
    Removal = maps:merge(saved(Class), maps:merge(maps:remove(displaced, Details), Own)),
    Entry = beamtalk_change_log:draft(Removal),
    fun() ->
        drop(Class, Displaced),
        beamtalk_change_log:append(Entry)
    end.

%% The base is the file as it was loaded, so that a flush deletes no edit that this run has never had.
saved(Class) ->
    Path = beamtalk_saved:path(Class),
    Former = beamtalk_change_log:setting({former_file, Class}, nil),
    case {beamtalk_change_log:unwritten(Path), beamtalk_saved:file(Path), beamtalk_saved:file(Former)} of
        {none, #{} = File, _} -> saved(Path, File);
        {none, none, #{outline := #{classes := [#{name := Class}]}} = File} -> saved(Former, File);
        _ -> #{file => Path}
    end.

saved(Path, #{text := Text} = File) ->
    Hash = maps:get(Path, beamtalk_loaded_files:hashes(), beamtalk_loaded_files:hash(Text)),
    Flushable = beamtalk_saved:is_flushable(Path, File),
    #{file => Path, base => binary:encode_hex(Hash), file_text => Text, flushable => Flushable}.

-spec unload(atom()) -> step().
unload(Class) ->
    Displaced = displaced(Class),
    fun() ->
        drop(Class, Displaced),
        warn_of_lost(["Unloading ", beamtalk_class_name:text(Class), " dropped"], lost(Displaced))
    end.

displaced(Class) -> [Entry || #{kind := Kind} = Entry <- beamtalk_change_log:pending(Class), Kind =/= 'remove-class'].

drop(Class, Displaced) ->
    Late = beamtalk_class_installer:drop_class(Class),
    beamtalk_change_queue:afterwards(fun() ->
        beamtalk_actor_lifecycle:stop_all(Late),
        beamtalk_supervisor:stop_if_running(Class)
    end),
    forget(Class),
    beamtalk_change_log:settle(Displaced, replaced).
