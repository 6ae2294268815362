%% @doc The editor's open documents, and the projects that they are in. An open one takes the place of its file in all.
-module(beamtalk_lsp_documents).

-export([new/1, open/4, change/4, close/2, refresh/1, refresh/2, with_folders/2, include/2]).
-export([buffers/1, index/2, indexes/1, problems/1]).
-export_type([t/0]).

-type path() :: binary().
-type home() :: beamtalk_lsp_project:home().

-record(documents, {
    library :: beamtalk_lsp_project:t(),
    projects = #{} :: #{home() => beamtalk_lsp_project:t()},
    buffers = #{} :: beamtalk_lsp_project:buffers(),
    homes = #{} :: #{path() => home()}
}).

-opaque t() :: #documents{}.

%% @doc `Root' is Beamtalk's own folder, which has the library's sources.
-spec new(Root :: string()) -> t().
new(Root) -> #documents{library = beamtalk_lsp_project:library(Root)}.

-spec open(Uri :: binary(), Text :: binary(), Version :: term(), t()) -> t().
open(Uri, Text, Version, #documents{buffers = Buffers, homes = Homes} = Documents) ->
    Path = beamtalk_file_uri:to_path(Uri),
    WellFormed = case uri_string:parse(Uri) of #{scheme := _} -> Uri; _ -> beamtalk_file_uri:of_path(Path) end,
    Buffer = #{uri => WellFormed, given_uri => Uri, text => Text, version => Version},
    Home = home(Path, Documents),
    Opened = Documents#documents{buffers = Buffers#{Path => Buffer}, homes = Homes#{Path => Home}},
    load([Home | having(Path, Opened)], [], Opened).

-spec change(path(), Text :: binary(), Version :: term(), t()) -> t().
change(Path, Text, Version, #documents{buffers = Buffers, projects = Projects} = Documents) ->
    Buffer = (map_get(Path, Buffers))#{text := Text, version := Version},
    Change = fun(_Home, Project) -> beamtalk_lsp_project:change(Project, Path, Buffer) end,
    Documents#documents{buffers = Buffers#{Path := Buffer}, projects = maps:map(Change, Projects)}.

-spec close(path(), t()) -> t().
close(Path, #documents{buffers = Buffers, homes = Homes, projects = Projects} = Documents) ->
    Left = maps:remove(Path, Homes),
    Kept = maps:without([{alone, Path}] -- maps:values(Left), Projects),
    Closed = Documents#documents{buffers = maps:remove(Path, Buffers), homes = Left, projects = Kept},
    load(having(Path, Closed), [], Closed).

%% @doc Takes in what has changed on the disk. A manifest that has come or gone gives files another home.
-spec refresh(t()) -> t().
refresh(#documents{homes = Before, projects = Projects} = Documents) ->
    Standing = maps:filter(fun(Home, _Project) -> is_standing(Home) end, Projects),
    Homes = maps:map(fun(Path, _Home) -> home(Path, Documents#documents{projects = Standing}) end, Before),
    load(maps:keys(Standing) ++ maps:values(Homes), [], Documents#documents{homes = Homes, projects = Standing}).

is_standing({alone, Path}) -> tree(Path) =:= none;
is_standing({_Sort, Root} = Tree) -> beamtalk_source_tree:find(Root) =:= Tree;
is_standing(library) -> true.

%% @doc The same for the project of one file.
-spec refresh(path(), t()) -> t().
refresh(Path, Documents) -> load([current_home(Path, Documents)], [Path], Documents).

%% @doc Also has the projects in these folders, or just below them.
-spec with_folders([path()], t()) -> t().
with_folders(Folders, #documents{projects = Projects} = Documents) ->
    Places = [
        filename:join(Folder, Inner)
     || Folder <- lists:map(fun beamtalk_build_files:path/1, Folders),
        Inner <- ["." | filelib:wildcard("*/beamtalk.toml", Folder) ++ filelib:wildcard("*/*/beamtalk.toml", Folder)],
        not lists:prefix("_build", Inner)
    ],
    load(
        [Tree || Tree <- lists:map(fun beamtalk_source_tree:find/1, Places), Tree =/= none] -- maps:keys(Projects),
        [],
        Documents
    ).

%% @doc Has a file, which need not be open.
-spec include(path(), t()) -> t().
include(Path, Documents) ->
    Home = current_home(Path, Documents),
    case lists:member(Home, having(Path, Documents)) of
        true -> Documents;
        false -> load([Home], [Path], Documents)
    end.

%% @doc The one that answers for a file which is included.
-spec index(path(), t()) -> beamtalk_editor_index:t().
index(Path, #documents{projects = Projects} = Documents) ->
    beamtalk_lsp_project:index(map_get(current_home(Path, Documents), Projects)).

current_home(Path, #documents{homes = Homes} = Documents) ->
    case Homes of
        #{Path := Home} -> Home;
        #{} -> home(Path, Documents)
    end.

%% A file of the library, or of a fetched dependency, is seen from a project that uses it.
home(Path, #documents{library = Library, projects = Projects} = Documents) ->
    IsFetched = lists:member(<<"_build">>, filename:split(Path)),
    Users = [
        Home
     || Home <- having(Path, Documents), beamtalk_lsp_project:role(map_get(Home, Projects), Path) =:= dependency
    ],
    case {beamtalk_lsp_project:role(Library, Path), Users} of
        {library, _} -> hd([Home || {Sort, _} = Home <- maps:keys(Projects), Sort =/= alone] ++ [library]);
        {none, [User | _]} when IsFetched -> User;
        {none, _} -> case tree(Path) of none -> {alone, Path}; Tree -> Tree end
    end.

tree(Path) ->
    case beamtalk_file_uri:is_file(Path) of
        true -> beamtalk_source_tree:find(Path);
        false -> none
    end.

having(Path, #documents{projects = Projects}) ->
    [Home || {Home, Project} <- maps:to_list(Projects), beamtalk_lsp_project:role(Project, Path) =/= none].

load(Wanted, Asked, #documents{library = Library, projects = Projects, buffers = Buffers, homes = Homes} = Documents) ->
    Load = fun(Home) ->
        Members = lists:usort(Asked ++ [Path || {Path, Own} <- maps:to_list(Homes), Own =:= Home]),
        {
            Home,
            beamtalk_lsp_project:refresh(
                maps:get(Home, Projects, beamtalk_lsp_project:new(Home, Library)), Members, Buffers
            )
        }
    end,
    Documents#documents{projects = maps:merge(Projects, maps:from_list(lists:map(Load, lists:usort(Wanted))))}.

-spec buffers(t()) -> beamtalk_lsp_project:buffers().
buffers(#documents{buffers = Buffers}) -> Buffers.

-spec indexes(t()) -> [beamtalk_editor_index:t()].
indexes(#documents{projects = Projects, library = Library}) ->
    lists:map(fun beamtalk_lsp_project:index/1, maps:values(Projects) ++ [Library || Projects =:= #{}]).

%% @doc What is wrong with the projects' manifests, by path.
-spec problems(t()) -> #{path() => [beamtalk_diagnostic:t()]}.
problems(#documents{projects = Projects}) ->
    All = [
        {beamtalk_build_files:text(beamtalk_build_files:absolute(filename:join(Root, Name))), Problem}
     || {{_Sort, Root}, Project} <- maps:to_list(Projects),
        #{file := File} = Problem <- beamtalk_lsp_project:problems(Project),
        Name <- [case File of nil -> "."; _ -> File end]
    ],
    maps:groups_from_list(fun({Path, _}) -> Path end, fun({_, Problem}) -> Problem end, lists:usort(All)).
