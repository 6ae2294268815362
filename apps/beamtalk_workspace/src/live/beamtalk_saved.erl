%% @doc What is saved of a class: its file as it is on disk now. Used by the change queue.
%%
%% A file is read each time it is asked about, since a modification time can miss an edit. It is parsed only when its
%% bytes differ from last time, which keeps a patch's cost apart from its class's size.
-module(beamtalk_saved).

-export([path/1, file/1, parse/2, method/2, base/3, baseline/2, is_flushable/2, digest/1]).
-export_type([file/0]).

%% `outline' is `broken' if the text does not parse.
-type file() :: #{
    text := binary(),
    outline := map() | broken,
    methods := #{beamtalk_method_id:id() => map()},
    root => binary() | none,
    flushable => boolean()
}.

%% @doc The absolute name of the file that a class was loaded from.
-spec path(atom()) -> binary() | nil.
path(Class) ->
    case beamtalk_class:info(Class) of
        #{path := Path} when is_binary(Path) -> Path;
        _ -> nil
    end.

%% @doc The file of a new class reads as the source that a flush will write.
-spec file(binary() | nil) -> file() | none.
file(nil) ->
    none;
file(Path) ->
    Root = beamtalk_workspace:root(),
    case {read(Path), get({?MODULE, Path})} of
        {{ok, Text}, #{text := Text, root := Root} = File} ->
            File;
        {{ok, Text}, _} ->
            File = (parse(Path, Text))#{root => Root, flushable => is_flushable(Path, none)},
            put({?MODULE, Path}, File),
            File;
        {{error, _}, _} ->
            erase({?MODULE, Path}),
            none
    end.

read(Path) ->
    case
        {
            beamtalk_change_log:unwritten(Path),
            beamtalk_workspace:root() =:= none andalso beamtalk_workspace:is_release()
        }
    of
        {{ok, Source}, _} -> {ok, Source};
        {none, true} -> {error, enoent};
        {none, false} -> file:read_file(Path)
    end.

-spec parse(binary(), binary()) -> file().
parse(Path, Text) ->
    File = #{text => Text, outline => broken, methods => #{}},
    case beamtalk_compiler:outline(Text, (beamtalk_project:compile_options(Path, Text))#{file => Path}) of
        {ok, #{classes := Classes} = Outline} ->
            Methods = [{beamtalk_method_id:from(Method), Method} || #{methods := Own} <- Classes, Method <- Own],
            File#{outline := Outline, methods := maps:from_list(Methods)};
        {error, _} ->
            File
    end.

%% @doc A method's text in the file, and the byte at which it ends. With no file to go by, it is the text as loaded.
-spec method(file() | none, beamtalk_method_id:id()) -> {binary() | nil, non_neg_integer()}.
method(#{outline := #{}, methods := Methods}, Id) ->
    case Methods of
        #{Id := #{source := Source, span := {_, End}}} -> {Source, End};
        #{} -> {nil, 0}
    end;
method(_NoneOrBroken, Id) ->
    {beamtalk_held_method:source(beamtalk_originals:find(Id)), 0}.

%% @doc The same, as the text that a change is meant to replace. An edit on disk counts only if this run has seen it, or
%% it is one of `Versions'. Any other is left for a flush to find.
-spec base(file() | none, beamtalk_method_id:id(), Versions :: [binary() | nil]) -> {binary() | nil, non_neg_integer()}.
base(File, Id, Versions) ->
    {OnDisk, End} = method(File, Id),
    IsOnDisk = fun(Version) -> beamtalk_method_text:is_same(OnDisk, Version) end,
    case {beamtalk_originals:seen(Id), File} of
        {unknown, _} ->
            {OnDisk, End};
        {Seen, #{outline := #{}}} ->
            Loaded = beamtalk_held_method:source(beamtalk_originals:find(Id)),
            case lists:any(IsOnDisk, [Seen, Loaded | Versions]) of
                true -> {OnDisk, End};
                false -> {Seen, 0}
            end;
        {Seen, _NoneOrBroken} ->
            {Seen, 0}
    end.

%% @doc The text of the method that loading would give. A generated method or an extension is not in the class's file.
-spec baseline(file() | none, beamtalk_method_id:id()) -> binary() | nil.
baseline(File, Id) ->
    case {method(File, Id), beamtalk_originals:find(Id)} of
        {{nil, _}, #{origin := Origin, source := Source}} when Origin =:= generated; Origin =:= extension -> Source;
        {{Source, _}, _} -> Source
    end.

%% @doc Whether the file is the workspace's own: inside its folder, and not part of a dependency that lies there.
-spec is_flushable(binary() | nil, file() | none) -> boolean().
is_flushable(nil, _File) ->
    false;
is_flushable(_Path, #{flushable := IsFlushable}) ->
    IsFlushable;
is_flushable(Path, _File) ->
    Root = beamtalk_workspace:root(),
    case Root =/= none andalso beamtalk_project:find(Path) of
        {ok, Found} ->
            Package = beamtalk_paths:absolute(Found),
            beamtalk_paths:is_inside(Path, Root) andalso beamtalk_paths:is_inside(Root, Package);
        _ ->
            beamtalk_paths:is_inside(Path, Root) andalso
                not lists:member(<<"_build">>, filename:split(beamtalk_paths:relative(Path, Root)))
    end.

-spec digest(binary()) -> binary().
digest(Text) -> binary:encode_hex(erlang:md5(Text)).
