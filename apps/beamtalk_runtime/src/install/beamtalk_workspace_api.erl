%% @doc All that the runtime, the library and a build ask of the workspace, which a release may leave out.
%%
%% While there is a workspace every change to a class goes through it, so that its log stays true.
-module(beamtalk_workspace_api).

-export([register/1, is_registered/0, require/0]).
-export([class_source/1, define/1, put_method/3]).
-export([compile/5, precheck/4, remove_method/3, remove_class/1, reload/1, update_files/2, evaluate/2]).
-export([has_text/2, deploy/1, drift/1]).
-export_type([update/0]).

-type side() :: beamtalk_class:side().
%% What the loaded files define, the files that did not load, and why some classes of deleted files had to stay.
-type update() :: #{
    classes := [atom()], failures := [{File :: binary(), beamtalk_error:error()}], kept := [beamtalk_error:error()]
}.

-callback define(Manifests :: [beamtalk_manifest:t()]) -> ok | {error, beamtalk_error:error()}.
-callback put_method(module(), beamtalk_manifest:method(), Details :: map()) -> ok.
-callback compile(atom(), side(), Selector :: term(), Source :: term(), durable | ephemeral) -> ok.
-callback precheck(atom(), side(), Selector :: term(), Source :: term()) -> map().
-callback remove_method(atom(), side(), Selector :: atom()) -> ok.
-callback remove_class(atom()) -> ok.
-callback evaluate(Source :: binary(), Self :: term()) -> term().
-callback class_source(atom()) -> binary() | nil.
-callback reload(atom()) -> ok.
-callback update_files(Changed :: [binary()], Deleted :: [binary()]) -> update().
-callback has_text(File :: binary(), Hash :: binary()) -> boolean().
-callback deploy([node()]) -> beamtalk_result:result().
-callback drift([node()]) -> [map()].

-spec register(module() | none) -> ok.
register(Workspace) -> persistent_term:put(?MODULE, Workspace).

-spec is_registered() -> boolean().
is_registered() -> workspace() =/= none.

%% @doc Raises `workspace_unavailable' if there is none.
-spec require() -> module().
require() ->
    case workspace() of
        none ->
            Message = "This system has no compiler and workspace running, so it cannot evaluate, load or patch code",
            Hint = "Start the beamtalk application",
            Error = beamtalk_error:new(workspace_unavailable, 'WorkspaceInterface', undefined, Hint),
            beamtalk_error:raise(beamtalk_error:with_message(Error, Message));
        Workspace ->
            Workspace
    end.

workspace() -> persistent_term:get(?MODULE, none).

%%% Changes that need no compiler, and so no workspace

%% @doc Defines everything in the manifests, or nothing.
-spec define([beamtalk_manifest:t()]) -> ok | {error, beamtalk_error:error()}.
define(Manifests) ->
    case workspace() of
        none -> beamtalk_class_installer:install_all(Manifests);
        Workspace -> Workspace:define(Manifests)
    end.

%% @doc For `beamtalk_object_class'. `Details' are the workspace's own.
-spec put_method(module(), beamtalk_manifest:method(), Details :: map()) -> ok.
put_method(Module, Method, Details) ->
    case workspace() of
        none -> beamtalk_class_installer:patch(Module, Method);
        Workspace -> Workspace:put_method(Module, Method, Details)
    end.

%%% Changes that only a workspace makes

-spec compile(atom(), side(), Selector :: term(), Source :: term(), durable | ephemeral) -> ok.
compile(Class, Side, Selector, Source, Intent) -> (require()):compile(Class, Side, Selector, Source, Intent).

-spec precheck(atom(), side(), Selector :: term(), Source :: term()) -> map().
precheck(Class, Side, Selector, Source) -> (require()):precheck(Class, Side, Selector, Source).

-spec remove_method(atom(), side(), atom()) -> ok.
remove_method(Class, Side, Selector) -> (require()):remove_method(Class, Side, Selector).

-spec remove_class(atom()) -> ok.
remove_class(Class) -> (require()):remove_class(Class).

-spec class_source(atom()) -> binary() | nil.
class_source(Class) -> (require()):class_source(Class).

-spec reload(atom()) -> ok.
reload(Class) -> (require()):reload(Class).

-spec update_files(Changed :: [binary()], Deleted :: [binary()]) -> update().
update_files(Changed, Deleted) -> (require()):update_files(Changed, Deleted).

%% @doc Whether the file was last loaded with this text, or got it from a flush.
-spec has_text(File :: binary(), Hash :: binary()) -> boolean().
has_text(File, Hash) -> (require()):has_text(File, Hash).

%% @doc The value of statements in which `self' is that object.
-spec evaluate(Source :: binary(), Self :: term()) -> term().
evaluate(Source, Self) -> (require()):evaluate(Source, Self).

-spec deploy([node()]) -> beamtalk_result:result().
deploy(Nodes) -> (require()):deploy(Nodes).

-spec drift([node()]) -> [map()].
drift(Nodes) -> (require()):drift(Nodes).
