%% @doc The workspace as the applications below it know it.
-module(beamtalk_workspace_service).
-behaviour(beamtalk_workspace_api).

-export([define/1, put_method/3, compile/5, remove_method/3, remove_class/1, reload/1, update_files/2]).
-export([class_source/1, precheck/4, evaluate/2]).
-export([has_text/2, deploy/1, drift/1]).

-spec define([map()]) -> ok | {error, beamtalk_error:error()}.
define(Manifests) ->
    try
        beamtalk_commit:commit([{define, Manifest, loaded} || Manifest <- Manifests])
    catch
        error:#{error := Error} -> {error, Error}
    end.

-spec put_method(module(), map(), beamtalk_commit:details()) -> ok.
put_method(Module, Method, Details) -> beamtalk_commit:commit([{put_method, Module, Method, Details}]).

-spec compile(atom(), beamtalk_class:side(), Selector :: term(), Source :: term(), durable | ephemeral) -> ok.
compile(Class, Side, Selector, Source, Intent) ->
    beamtalk_patch:compile({Class, Side, Selector}, Source, #{intent => Intent}).

-spec precheck(atom(), beamtalk_class:side(), term(), term()) -> map().
precheck(Class, Side, Selector, Source) ->
    beamtalk_recheck:summary(beamtalk_recheck:precheck({Class, Side, Selector}, Source)).

-spec remove_method(atom(), beamtalk_class:side(), atom()) -> ok.
remove_method(Class, Side, Selector) -> beamtalk_patch:remove({Class, Side, Selector}, #{}).

-spec remove_class(atom()) -> ok.
remove_class(Class) -> beamtalk_class_change:remove(Class).

-spec class_source(atom()) -> binary() | nil.
class_source(Class) -> beamtalk_class_text:of_class(Class).

-spec reload(atom()) -> ok.
reload(Class) -> beamtalk_source_loader:reload(Class).

-spec update_files([binary()], [binary()]) -> beamtalk_workspace_api:update().
update_files(Changed, Deleted) -> beamtalk_source_loader:update_files(Changed, Deleted).

-spec has_text(binary(), binary()) -> boolean().
has_text(File, Hash) -> beamtalk_loaded_files:is_noted(beamtalk_paths:absolute(File), Hash).

-spec evaluate(binary(), term()) -> term().
evaluate(Source, Self) ->
    Text = <<"[:self | ", Source/binary, "\n]">>,
    beamtalk_live_compiler:with_code(Text, beamtalk_typed_input:options(Text), fun(Manifest) ->
        #{module := Module, statements := {function, Function}} = Manifest,
        {Block, _Variables} = Module:Function(#{}),
        Block(Self)
    end).

-spec deploy([node()]) -> beamtalk_result:result().
deploy(Nodes) -> beamtalk_deploy:to(Nodes).

-spec drift([node()]) -> [map()].
drift(Nodes) -> beamtalk_drift:against(Nodes).
