%% @doc One project in the language server: its files, from the disk or an editor, with the names that a build would
%% give.
%%
%% Names stay binaries, since most of those that it sees are half typed.
-module(beamtalk_lsp_project).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([library/1, new/2, refresh/3, change/3, index/1, role/2, problems/1]).
-export_type([t/0, home/0, buffers/0]).

-type path() :: binary().
%% A file outside any project is one by itself.
-type home() :: beamtalk_source_tree:t() | {alone, path()} | library.
-type buffers() :: #{path() => #{uri := binary(), text := binary(), atom() => term()}}.

-record(file, {
    layer :: non_neg_integer(),
    uri :: binary(),
    text :: binary(),
    is_open :: boolean(),
    survey :: beamtalk_syntax:survey() | undefined,
    options :: map() | undefined
}).
-record(project, {
    home :: home(),
    library :: t() | undefined,
    index :: beamtalk_editor_index:t(),
    %% The parts of the source tree without their files, one for each layer of the index.
    layers :: tuple(),
    files = #{} :: #{path() => #file{}},
    %% What each layer can name.
    packages = {} :: tuple(),
    %% Each Erlang module's source, or `built' for one on the code path.
    erlang :: #{binary() => {source, string()} | built},
    %% What has been read of those that the files name.
    exports = #{} :: #{binary() => [{atom(), arity()}] | unbuilt},
    specs = #{} :: beamtalk_types:known_specs(),
    problems = [] :: [beamtalk_diagnostic:t()]
}).

-opaque t() :: #project{}.

%% @doc The class library alone, which every project starts from.
-spec library(Root :: string()) -> t().
library(Root) ->
    Part = #{package => #{name => ?LIBRARY, dependencies => []}, role => library, levels => #{}},
    Folders = code:get_path() -- ["."],
    Built = [filename:basename(Beam, ".beam") || Folder <- Folders, Beam <- filelib:wildcard("*.beam", Folder)],
    Empty = #project{
        home = library,
        index = beamtalk_editor_index:new(nil, [{library, []}]),
        layers = {Part},
        erlang = maps:from_keys(
            lists:map(fun beamtalk_build_files:text/1, Built ++ lists:map(fun atom_to_list/1, erlang:pre_loaded())),
            built
        )
    },
    Paths = lists:map(fun beamtalk_build_files:text/1, beamtalk_library:sources(Root)),
    update(Empty, [{Path, File} || Path <- Paths, File <- on_disk(Path, 0)]).

%% @doc It has no files of its own until it is refreshed.
-spec new(home(), Library :: t()) -> t().
new(Home, Library) -> Library#project{home = Home, library = Library, layers = {}}.

%% @doc Reads it again. `Members' are files that belong to it even if they are in none of its folders, or not saved.
-spec refresh(t(), Members :: [path()], buffers()) -> t().
refresh(#project{home = Home, library = Library} = Project, Members, Buffers) ->
    #{parts := Described, erlang := Erlang, problems := Problems} = contents(Home),
    Parts = lists:foldl(
        fun with_member/2, Described, [Path || Path <- Members, not is_map_key(Path, Library#project.files)]
    ),
    #project{files = Before} = Layered = with_layers(Project, [maps:without([files, folders], Part) || Part <- Parts]),
    Own = [
        {Path, File}
     || {Layer, #{files := Files}} <- lists:enumerate(Parts),
        Path <- lists:map(fun beamtalk_build_files:text/1, Files),
        File <- case Buffers of #{Path := Buffer} -> [open(Buffer, Layer)]; #{} -> on_disk(Path, Layer) end
    ],
    Edited = maps:intersect_with(fun(_Path, _File, Buffer) -> open(Buffer, 0) end, Library#project.files, Buffers),
    Now = maps:merge(maps:from_list(Own), maps:merge(Library#project.files, Edited)),
    Changed = [Entry || {Path, File} = Entry <- maps:to_list(Now), is_different(File, maps:get(Path, Before, none))],
    Gone = [{Path, none} || Path <- maps:keys(Before), not is_map_key(Path, Now)],
    Modules = maps:merge(Library#project.erlang, maps:map(fun(_Module, Path) -> {source, Path} end, Erlang)),
    update(with_modules(Modules, Layered#project{problems = Problems}), Changed ++ Gone).

%% Once an Erlang source has come, gone or changed, what was read is forgotten, and every file is looked at again.
with_modules(Modules, #project{erlang = Before, specs = Known, index = Index} = Project) ->
    case Modules =:= Before andalso beamtalk_types:still_hold(Known) of
        true ->
            Project;
        false ->
            Lost = [{Function, []} || {Function, _Clauses} <- beamtalk_types:specs(Known)],
            ok = beamtalk_editor_index:update(Index, [], Lost),
            Project#project{erlang = Modules, exports = #{}, specs = #{}, packages = {}}
    end.

contents({Sort, _Root} = Tree) when Sort =:= package; Sort =:= rebar3 -> beamtalk_source_tree:read(Tree);
contents(_Alone) -> #{parts => [], erlang => #{}, problems => []}.

%% A file in none of the folders, and a script, is a part by itself that sees the package's sources.
with_member(Text, Parts) ->
    Path = beamtalk_build_files:path(Text),
    Takes = fun(#{folders := Folders}) ->
        filename:extension(Path) =:= ".bt" andalso
            lists:any(fun(Folder) -> beamtalk_build_files:is_under(Path, Folder) end, Folders)
    end,
    case lists:splitwith(fun(Part) -> not Takes(Part) end, Parts) of
        {Before, [#{files := Files} = Part | After]} ->
            Before ++ [Part#{files := [Path | Files -- [Path]]} | After];
        {_, []} ->
            Alone = #{package => #{name => nil, dependencies => []}, levels => #{}},
            Around = lists:last([Alone | [Part || #{role := sources} = Part <- Parts]]),
            Parts ++ [Around#{role => stray, folders => [], files => [Path]}]
    end.

with_layers(#project{library = #project{layers = {Base}} = Library} = Project, Parts) ->
    case list_to_tuple([Base | Parts]) of
        Same when Same =:= Project#project.layers ->
            Project;
        Layers ->
            Described = [{standing(Part), seen(Layer, Layers)} || {Layer, Part} <- lists:enumerate(Parts)],
            Index = beamtalk_editor_index:new(Library#project.index, Described),
            Library#project{
                home = Project#project.home, library = Library, index = Index, layers = Layers, packages = {}
            }
    end.

standing(#{role := dependency}) -> dependency;
standing(#{}) -> own.

seen(Layer, Layers) ->
    {Earlier, [#{package := #{name := Name}} | _] = Others} = lists:split(Layer, tuple_to_list(Layers)),
    Packages = maps:from_list([{Each, Package} || #{package := #{name := Each} = Package} <- Earlier ++ Others]),
    Visible = [Name, ?LIBRARY | beamtalk_namespace:dependencies(Name, Packages)],
    [
        Number - 1
     || {Number, #{package := #{name := Each}, role := Role}} <- lists:enumerate(Earlier),
        Role =/= tests, Role =/= stray, lists:member(Each, Visible)
    ].

open(#{uri := Uri, text := Text}, Layer) -> #file{layer = Layer, uri = Uri, text = Text, is_open = true}.

%% An editor does not count a byte order mark.
on_disk(Path, Layer) ->
    [
        #file{
            layer = Layer,
            uri = beamtalk_file_uri:of_path(Path),
            text = beamtalk_text_input:without_mark(Text),
            is_open = false
        }
     || beamtalk_file_uri:is_file(Path), {ok, Text} <- [file:read_file(Path)]
    ].

is_different(#file{layer = L, uri = U, text = T, is_open = O}, #file{layer = L, uri = U, text = T, is_open = O}) ->
    false;
is_different(_File, _Known) -> true.

%% @doc The new text of a file, if it has that one.
-spec change(t(), path(), Buffer :: map()) -> t().
change(#project{files = Files} = Project, Path, Buffer) ->
    case Files of
        #{Path := #file{layer = Layer}} -> update(Project, [{Path, open(Buffer, Layer)}]);
        #{} -> Project
    end.

%% Other files are looked at only if what is declared has changed.
update(#project{files = Before, packages = Packages} = Project, Changes) ->
    Fresh = maps:from_list(
        [{Path, File#file{survey = beamtalk_syntax:survey(Text)}} || {Path, #file{text = Text} = File} <- Changes]
    ),
    Gone = [Path || {Path, none} <- Changes],
    Files = maps:merge(maps:without(Gone, Before), Fresh),
    IsRenamed = fun({Path, _}) -> declared(maps:get(Path, Before, none)) =/= declared(maps:get(Path, Files, none)) end,
    {Named, Candidates} =
        case Packages =:= {} orelse lists:any(IsRenamed, Changes) of
            true -> {Project#project{packages = packages(Project#project.layers, Files)}, Files};
            false -> {Project, Fresh}
        end,
    {Informed, Specs} = with_erlang(Named, maps:values(Candidates)),
    Updated = [
        {Path, File#file{options = Options}}
     || {Path, #file{options = Old} = File} <- maps:to_list(Candidates),
        Options <- [options(Path, File, Informed)],
        Options =/= Old
    ],
    Described = [{Path, described(File, Informed)} || {Path, File} <- Updated] ++ [{Path, nil} || Path <- Gone],
    ok = beamtalk_editor_index:update(Project#project.index, Described, Specs),
    Informed#project{files = maps:merge(Files, maps:from_list(Updated))}.

declared(#file{survey = #{declared := Declared}}) -> Declared;
declared(none) -> [].

described(#file{layer = Layer, uri = Uri, text = Text, options = Options}, #project{layers = Layers}) ->
    #{
        layer => Layer,
        uri => Uri,
        text => Text,
        options => Options,
        levels => map_get(levels, element(Layer + 1, Layers))
    }.

packages(Layers, Files) ->
    ByLayer = maps:groups_from_list(fun(#file{layer = Layer}) -> Layer end, fun declared/1, maps:values(Files)),
    Declared = fun(Layer) -> lists:append(maps:get(Layer, ByLayer, [])) end,
    Package = fun(Layer) -> map_get(package, element(Layer + 1, Layers)) end,
    Name = fun(Layer) -> map_get(name, Package(Layer)) end,
    [0 | Own] = All = lists:seq(0, tuple_size(Layers) - 1),
    Definitions = maps:map(fun(_Name, Each) -> lists:append(Each) end, maps:groups_from_list(Name, Declared, Own)),
    Names = maps:merge(
        beamtalk_namespace:assign(Definitions, Name(lists:last(All))),
        beamtalk_namespace:assign(#{?LIBRARY => Declared(0)}, ?LIBRARY)
    ),
    Add = fun(Layer, Packages) -> beamtalk_namespace:with_part(Package(Layer), Declared(Layer), Names, Packages) end,
    list_to_tuple([lists:foldl(Add, #{}, seen(Layer, Layers) ++ [Layer]) || Layer <- All]).

%% Reads what is not known yet of the Erlang modules that the files name. Only a name that some file has becomes an
%% atom.
with_erlang(#project{erlang = Erlang, specs = Known} = Project, Files) ->
    Named = lists:umerge([Modules || #file{layer = Layer, survey = #{erlang_modules := Modules}} <- Files, Layer > 0]),
    read([Name || Name <- Named, is_map_key(Name, Erlang), not is_map_key(binary_to_atom(Name), Known)], Project).

read([], Project) ->
    {Project, []};
read(Names, #project{erlang = Erlang, exports = Exports, specs = Known} = Project) ->
    Sources = maps:from_list([{binary_to_atom(Name), Path} || {Name, {source, Path}} <- maps:to_list(Erlang)]),
    Specs = beamtalk_types:read_specs(lists:map(fun binary_to_atom/1, Names), Sources),
    More = [{Name, beamtalk_source_tree:exports(Path)} || Name <- Names, #{Name := {source, Path}} <- [Erlang]],
    Informed = Project#project{exports = maps:merge(Exports, maps:from_list(More)), specs = maps:merge(Known, Specs)},
    {Informed, beamtalk_types:specs(Specs)}.

options(Path, #file{layer = Layer, survey = Survey, is_open = IsOpen}, #project{layers = Layers} = Project) ->
    #{package := #{name := Package}, role := Role} = element(Layer + 1, Layers),
    #{class_names := Words, erlang_modules := Modules} = Survey,
    (beamtalk_namespace:options(Words, Package, element(Layer + 1, Project#project.packages)))#{
        file => shown(Path, Role, Project#project.home),
        package => Package,
        input => case filename:extension(Path) of <<".btscript">> -> repl; _ -> file end,
        primitives => Role =:= library,
        lints => Role =/= library,
        erlang_modules => maps:from_list([
            {Module, Exports}
         || IsOpen, Role =/= library, Module <- Modules, Exports <- exports(Module, Project), Exports =/= unbuilt
        ])
    }.

exports(Module, #project{erlang = Erlang, exports = Exports}) ->
    case Erlang of
        #{Module := built} -> maps:values(beamtalk_erlang_exports:of_modules([binary_to_atom(Module)]));
        #{Module := {source, _Path}} -> [map_get(Module, Exports)];
        #{} -> [missing]
    end.

shown(Path, Role, {Sort, Root}) when Role =/= library, Sort =/= alone ->
    beamtalk_build_files:text(beamtalk_build_files:relative(beamtalk_build_files:path(Path), Root));
shown(Path, _Role, _Home) ->
    Path.

-spec index(t()) -> beamtalk_editor_index:t().
index(#project{index = Index}) -> Index.

-spec role(t(), path()) -> library | dependency | sources | tests | stray | none.
role(#project{files = Files, layers = Layers}, Path) ->
    case Files of
        #{Path := #file{layer = Layer}} -> map_get(role, element(Layer + 1, Layers));
        #{} -> none
    end.

%% @doc What is wrong with its manifest.
-spec problems(t()) -> [beamtalk_diagnostic:t()].
problems(#project{problems = Problems}) -> Problems.
