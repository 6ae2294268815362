%% @doc Adds and removes whole classes.
-module(beamtalk_class_change).

-export([add/2, add_file/3, remove/1, unload/1]).

%% @doc What `newClass:at:' does.
-spec add(Source :: term(), Path :: term()) -> beamtalk_class:object().
add(Source, Given) ->
    is_binary(Source) orelse refuse(type_error, "newClass:at: expects a String source"),
    is_binary(Given) orelse refuse(type_error, "newClass:at: expects a String path"),
    check_target(Given),
    check_name(only_class(Source, Given), Given),
    add_file(Source, Given, #{}).

%% @doc Defines the class of a file that a flush will make.
-spec add_file(Source :: binary(), Path :: binary(), beamtalk_commit:details()) -> beamtalk_class:object().
add_file(Source, Given, Details) ->
    Path = target(Given),
    Options = (beamtalk_project:compile_options(Path, Source))#{file => Given},
    beamtalk_live_compiler:with_code(Source, Options, fun(#{classes := [#{name := Name}]} = Manifest) ->
        Placed = Manifest#{source_file => Given, path => Path},
        beamtalk_change_queue:run(fun() ->
            check_target(Given),
            beamtalk_class:exists(Name) andalso
                refuse(class_already_loaded, ["The class ", beamtalk_class_name:text(Name), " is already loaded"]),
            beamtalk_commit:commit([{define, Placed, {new, Source, Details}}])
        end),
        beamtalk_class:object(Name)
    end).

target(Given) ->
    case {beamtalk_workspace:root(), beamtalk_workspace:project_root()} of
        {Same, Same} -> beamtalk_paths:absolute(Given);
        {none, OfRelease} -> beamtalk_paths:absolute(filename:join(OfRelease, Given))
    end.

%% A release's files are in a checkout, where the flush looks.
check_target(Given) ->
    Path = target(Given),
    IsOnDisk = beamtalk_workspace:root() =/= none andalso element(1, file:read_link_info(Path)) =:= ok,
    (IsOnDisk orelse beamtalk_change_log:unwritten(Path) =/= none) andalso
        refuse(target_exists, ["The file ", Given, " already exists"]),
    beamtalk_paths:is_inside(Path, beamtalk_workspace:project_root()) orelse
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
    Snake = beamtalk_class_name:snake_case(Class),
    lists:member(filename:basename(Given), [<<Class/binary, ".bt">>, <<Snake/binary, ".bt">>]) orelse
        refuse(class_name_mismatch, [
            "The class ", Class, " does not match the file name ", filename:basename(Given),
            ": it must be ", Class, ".bt or ", Snake, ".bt"
        ]).

%% @doc What `removeFromSystem' does. The class's actors are stopped first, outside the queue, since they run code.
-spec remove(atom()) -> ok.
remove(Class) ->
    beamtalk_class_installer:stop_instances(Class),
    beamtalk_commit:commit([{remove_class, Class, #{}}]).

%% @doc Removes a class without a log entry, as when its file has been deleted.
-spec unload(atom()) -> ok.
unload(Class) ->
    beamtalk_class_installer:stop_instances(Class),
    beamtalk_commit:commit([{unload_class, Class}]).

-spec refuse(atom(), unicode:chardata()) -> no_return().
refuse(Kind, Message) -> beamtalk_workspace_error:raise(Kind, Message).
