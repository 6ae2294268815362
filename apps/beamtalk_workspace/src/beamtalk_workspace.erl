%% @doc The workspace as a whole: the package folder that it saves to, and its three globals.
%%
%% Patching needs neither. The globals exist from the first session on, so a program that is only run or tested
%% never sees them.
-module(beamtalk_workspace).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([open/0, close/0, bind/2, unbind/1, root/0, set_root/1, package_root/0, package/0]).
-export([find_root/0, source_roots/0, log_root/0, is_release/0, project_root/0]).

-define(ROOT, {?MODULE, root}).
-define(SYSTEM_NAMES, ['Beamtalk', 'Workspace', 'Transcript']).

%% @doc Binds `Beamtalk', `Workspace' and `Transcript'.
-spec open() -> ok.
open() ->
    case beamtalk_globals:find('Transcript') of
        {ok, _} ->
            beamtalk_transcript_keeper:mend();
        error ->
            beamtalk_globals:put('Beamtalk', #{?TAG => 'BeamtalkInterface'}),
            beamtalk_globals:put('Workspace', #{?TAG => 'WorkspaceInterface'}),
            _ = beamtalk_transcript_keeper:open(),
            beamtalk_exception:keep_deep_stacks()
    end.

%% @doc Takes back what `open/0' did, and unbinds every other global too.
-spec close() -> ok.
close() ->
    case beamtalk_globals:find('Transcript') of
        {ok, _} ->
            beamtalk_transcript_keeper:close(),
            beamtalk_log_filter:set(beamtalk_log_filter:level(), []);
        error ->
            ok
    end,
    lists:foreach(fun beamtalk_globals:delete/1, beamtalk_globals:names()).

-spec bind(atom(), term()) -> ok.
bind(Name, Value) ->
    Text = atom_to_binary(Name),
    lists:member(Name, ?SYSTEM_NAMES) andalso
        beamtalk_workspace_error:raise(name_conflict, [Text, " is a system name and cannot be shadowed"]),
    _ = beamtalk_class:exists(Name) andalso beamtalk_warnings:warn(["The global ", Text, " shadows class ", Text]),
    beamtalk_globals:put(Name, Value).

-spec unbind(atom()) -> ok.
unbind(Name) ->
    lists:member(Name, beamtalk_globals:names() -- ?SYSTEM_NAMES) orelse
        beamtalk_workspace_error:raise(name_not_found, [atom_to_binary(Name), " is not a registered workspace name"]),
    beamtalk_globals:delete(Name).

%% @doc The folder whose files a flush may write.
-spec root() -> binary() | none.
root() -> persistent_term:get(?ROOT, none).

-spec set_root(file:filename_all() | none) -> ok.
set_root(none) -> persistent_term:put(?ROOT, none);
set_root(Folder) -> persistent_term:put(?ROOT, beamtalk_paths:absolute(Folder)).

%% @doc The root if it is a package's or a rebar3 project's. Only then does the workspace keep files of its own there.
-spec package_root() -> binary() | none.
package_root() ->
    Root = root(),
    case Root =/= none andalso (beamtalk_paths:is_package(Root) orelse applications(Root) =/= []) of
        true -> Root;
        false -> none
    end.

%% @doc The package around the current folder, or else the rebar3 project in it, if the running classes are its own.
-spec find_root() -> file:filename_all() | none.
find_root() ->
    case {is_release(), beamtalk_project:find("."), applications(beamtalk_paths:absolute("."))} of
        {true, _, _} -> none;
        {_, {ok, Root}, _} -> Root;
        {_, none, [_ | _]} -> ".";
        {_, none, []} -> none
    end.

%% The folders of a rebar3 project's own applications. Those of its dependencies are under `_build'.
applications(Root) ->
    [
        Folder
     || filelib:is_regular(filename:join(Root, "rebar.config")),
        #{name := Name, root := Folder, base := Base} <- maps:values(beamtalk_packages:all()),
        Name =/= ?LIBRARY,
        beamtalk_paths:is_same(beamtalk_paths:absolute(Base), Root),
        beamtalk_paths:is_inside(Folder, Root),
        not lists:member(<<"_build">>, filename:split(beamtalk_paths:relative(<<Folder/binary, "/">>, Root)))
    ].

%% @doc The folders whose `src' and `test' a sync loads.
-spec source_roots() -> [binary()].
source_roots() ->
    case {is_release(), beamtalk_project:find("."), root()} of
        {true, _, _} -> [];
        {_, {ok, Root}, _} -> [beamtalk_build_files:text(Root)];
        {_, none, none} -> [];
        {_, none, Root} -> applications(Root)
    end.

%% @doc A release has no sources, even if the files that it was built from are on this machine.
-spec is_release() -> boolean().
is_release() -> element(1, init:script_id()) =/= "Erlang/OTP".

%% @doc The folder in which a new class's file lies. For a release it is the project's, as that was named at the build.
-spec project_root() -> binary() | none.
project_root() ->
    Bases = [Base || #{name := Name, base := Base} <- maps:values(beamtalk_packages:all()), Name =/= ?LIBRARY],
    case {root(), is_release(), lists:sort(Bases)} of
        {none, true, [Base | _]} -> beamtalk_paths:absolute(Base);
        {Root, _, _} -> Root
    end.

%% @doc The folder that has the change log. A release's start script makes its root the current folder.
-spec log_root() -> binary() | none.
log_root() ->
    case {application:get_env(beamtalk, change_log_dir), is_release()} of
        {{ok, Folder}, _} -> beamtalk_paths:absolute(Folder);
        {undefined, true} -> beamtalk_paths:absolute(".");
        {undefined, false} -> package_root()
    end.

%% @doc The package at the root; empty if none is installed from there.
-spec package() -> map().
package() ->
    case root() =/= none andalso beamtalk_packages:at(root()) of
        {ok, Package} -> Package;
        _ -> #{}
    end.
