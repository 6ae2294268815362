%% @doc What the library asks of the workspace, through `beamtalk_live:call/2'.
-module(beamtalk_live_requests).

-export([load/1, compile/5, remove_method/3, reload/1, remove_class/1, built/1]).

-spec load(file:filename_all()) -> [beamtalk_class:object()].
load(Path) -> map_get(classes, beamtalk_source_loader:load(Path)).

-spec compile(atom(), beamtalk_class:side(), Selector :: term(), Source :: term(), durable | ephemeral) -> ok.
compile(Class, Side, Selector, Source, Intent) ->
    beamtalk_patch:compile({Class, Side, Selector}, Source, #{intent => Intent}).

-spec remove_method(atom(), beamtalk_class:side(), atom()) -> ok.
remove_method(Class, Side, Selector) -> beamtalk_patch:remove({Class, Side, Selector}, #{}).

-spec reload(atom()) -> ok.
reload(Class) -> beamtalk_source_loader:reload(Class).

-spec built(atom()) -> ok.
built(Class) -> beamtalk_class_change:defined_elsewhere([Class]).

-spec remove_class(atom()) -> ok.
remove_class(Class) -> beamtalk_class_change:remove(Class, #{}).
