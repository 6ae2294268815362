%% @doc Defines, adds and removes whole classes, and keeps the change log true to what is then in memory.
-module(beamtalk_class_change).

-export([define/2, define_typed/2, defined_elsewhere/1, add/3, remove/2, unload/1]).
-export_type([origin/0]).

%% `source_file' is the path as it was given, and `path' the absolute one.
-type origin() :: #{source_file := binary() | nil, path := binary() | nil}.

%% @doc Installs what a manifest defines. The definition wins over patches, and a warning names those that are lost.
-spec define(map(), origin()) -> ok.
define(Manifest, Origin) -> beamtalk_change_queue:run(fun() -> install(Manifest, Origin) end).

%% @doc The same for an input at the prompt, whose class has no file to be found in after a crash.
-spec define_typed(map(), Input :: binary()) -> ok.
define_typed(#{classes := Classes} = Manifest, Input) ->
    beamtalk_change_queue:run(fun() ->
        install(Manifest, #{source_file => nil, path => nil}),
        _ = [beamtalk_change_log:note_definition(Name, text_of(Class, Input)) || #{name := Name} = Class <- Classes],
        ok
    end).

%% Without the statements and patches around it.
text_of(#{span := {Start, End}, doc := Doc}, Input) ->
    Comment = [["/// ", Line, $\n] || Doc =/= nil, Line <- binary:split(Doc, <<"\n">>, [global])],
    iolist_to_binary([Comment, binary:part(Input, Start, End - Start)]).

install(Manifest, Origin) ->
    case beamtalk_loader:install(Manifest, Origin) of
        {ok, #{classes := Classes, replaced := Patched}} -> supersede(Classes, Patched);
        {error, Error} -> beamtalk_error:raise(Error)
    end.

%% @doc Takes note of classes that were installed from built code, or by a ClassBuilder.
-spec defined_elsewhere([atom()]) -> ok.
defined_elsewhere(Classes) -> beamtalk_change_queue:run(fun() -> supersede(Classes, []) end).

supersede(Classes, Patched) ->
    lists:foreach(fun forget/1, Classes),
    IsSuperseded = fun(#{class := Class} = Entry) ->
        (lists:member(Class, Classes) orelse lists:member(beamtalk_method_id:from(Entry), Patched)) andalso
            not is_still_unwritten(Entry)
    end,
    Touched = lists:usort(Classes ++ [Class || {Class, _, _} <- Patched]),
    Entries = lists:filter(IsSuperseded, lists:flatmap(fun beamtalk_change_log:pending/1, Touched)),
    OfMethods = [Entry || #{side := Side} = Entry <- Entries, Side =/= nil],
    Latest = maps:from_list([{beamtalk_method_id:from(Entry), Entry} || Entry <- OfMethods]),
    Unlogged = [Key || Key <- Patched, not is_map_key(Key, Latest), not was_logged(Key)],
    beamtalk_change_log:settle(Entries, replaced),
    warn_of_lost(lists:sort(Unlogged ++ [Key || {Key, Entry} <- maps:to_list(Latest), is_lost(Key, Entry)])).

forget(Class) ->
    beamtalk_originals:forget(Class),
    beamtalk_change_log:forget_definition(Class, replaced).

%% A new class can be reloaded from the source that waits to be flushed.
is_still_unwritten(#{kind := 'new-class', class := Class, file := File}) ->
    beamtalk_saved:path(Class) =:= File andalso not filelib:is_file(File);
is_still_unwritten(_Entry) ->
    false.

was_logged(Key) ->
    IsFor = fun(Entry) -> not map_get(earlier_run, Entry) andalso beamtalk_method_id:from(Entry) =:= Key end,
    beamtalk_change_log:find_last(IsFor) =/= none.

is_lost(Key, #{source := Source, clean := IsClean}) ->
    not IsClean andalso not beamtalk_method_text:is_same(Source, beamtalk_held_method:current_source(Key)).

warn_of_lost([]) ->
    ok;
warn_of_lost(Keys) ->
    Methods = lists:join(", ", lists:map(fun beamtalk_change_log:describe/1, Keys)),
    beamtalk_warnings:warn(["The definition replaced changes that were not flushed: ", Methods]).

%% @doc What `newClass:at:' does.
-spec add(Source :: term(), Path :: term(), beamtalk_patch:details()) -> beamtalk_class:object().
add(Source, Given, Details) ->
    is_binary(Source) orelse refuse(type_error, "newClass:at: expects a String source"),
    is_binary(Given) orelse refuse(type_error, "newClass:at: expects a String path"),
    Path = beamtalk_paths:absolute(Given),
    check_target(Given, Path),
    Name = only_class(Source, Given),
    check_name(Name, Given),
    Options = (beamtalk_project:compile_options(Path, Source))#{file => Given},
    Entry = Details#{
        kind => 'new-class', class => Name, source => Source, file => Path, flushable => true,
        author => beamtalk_session:author()
    },
    beamtalk_live_compiler:with_code(Source, Options, fun(Manifest) ->
        beamtalk_change_queue:run(fun() ->
            check_target(Given, Path),
            beamtalk_class:exists(Name) andalso
                refuse(class_already_loaded, ["The class ", atom_to_binary(Name), " is already loaded"]),
            install(Manifest, #{source_file => Given, path => Path}),
            beamtalk_flush:after_change(beamtalk_change_log:append(Entry))
        end)
    end),
    beamtalk_class:object(Name).

check_target(Given, Path) ->
    (element(1, file:read_link_info(Path)) =:= ok orelse beamtalk_change_log:unwritten(Path) =/= none) andalso
        refuse(target_exists, ["The file ", Given, " already exists"]),
    beamtalk_paths:is_inside(Path, beamtalk_workspace:root()) orelse
        refuse(target_outside_project, ["The path ", Given, " is outside the project source tree"]).

only_class(Source, Given) ->
    case beamtalk_compiler:outline(Source, #{file => Given}) of
        {ok, #{classes := [#{name := Name}]}} -> Name;
        {ok, #{classes := []}} -> refuse(compile_error, "The source declares no class");
        {ok, #{}} -> refuse(multiple_classes_declared, "The source declares more than one class");
        {error, Diagnostics} -> beamtalk_workspace_error:raise_diagnostics(compile_error, Diagnostics)
    end.

check_name(Name, Given) ->
    Class = atom_to_binary(Name),
    Snake = string:lowercase(re:replace(Class, "(?<=[a-z])(?=[A-Z])", "_", [global, {return, binary}])),
    lists:member(filename:basename(Given), [<<Class/binary, ".bt">>, <<Snake/binary, ".bt">>]) orelse
        refuse(class_name_mismatch, [
            "The class ", Class, " does not match the file name ", filename:basename(Given),
            ": it must be ", Class, ".bt or ", Snake, ".bt"
        ]).

%% @doc What `removeFromSystem' does. The class's actors are stopped first, outside the queue, since they run code.
-spec remove(atom(), beamtalk_patch:details()) -> ok.
remove(Class, Details) ->
    Path = beamtalk_saved:path(Class),
    Author = beamtalk_session:author(),
    unload(Class),
    beamtalk_change_queue:run(fun() ->
        Saved =
            case beamtalk_saved:file(Path) of
                #{text := Text} = File ->
                    #{base => beamtalk_saved:digest(Text), flushable => beamtalk_saved:is_flushable(Path, File)};
                none ->
                    #{}
            end,
        Entry = Details#{kind => 'remove-class', class => Class, file => Path, author => Author},
        _ = beamtalk_change_log:append(maps:merge(Saved, Entry)),
        ok
    end).

%% @doc Removes a class without a log entry, as when its file has been deleted.
-spec unload(atom()) -> ok.
unload(Class) ->
    beamtalk_loader:remove_class(Class),
    beamtalk_supervisor:stop_if_running(Class),
    beamtalk_change_queue:run(fun() ->
        forget(Class),
        beamtalk_change_log:settle(beamtalk_change_log:pending(Class), replaced)
    end).

-spec refuse(atom(), unicode:chardata()) -> no_return().
refuse(Kind, Message) -> beamtalk_workspace_error:raise(Kind, Message).
