%% @doc The native methods of BeamtalkInterface.
-module(beamtalk_system_interface).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([classNamed/2, globals/1, help/2, help/3, erlangHelp/2, erlangHelp/3]).
-export([logLevel/1, logLevel/2, logFormat/1, logFormat/2, loggerInfo/1]).
-export([debugTargets/1, activeDebugTargets/1, enableDebug/2, disableDebug/2, disableAllDebug/1]).

-type interface() :: #{?TAG := 'BeamtalkInterface'}.

-define(LEVELS, [debug, info, notice, warning, error, critical, alert, emergency]).

%%% Classes and help

-spec classNamed(interface(), term()) -> beamtalk_class:object() | nil.
classNamed(_, Name) ->
    beamtalk_interface:findClass(beamtalk_argument:check(symbol, Name, {'BeamtalkInterface', 'classNamed:'})).

-spec globals(interface()) -> #{atom() => beamtalk_class:object()}.
globals(_) ->
    maps:from_list([{beamtalk_namespace:spelling(Name), beamtalk_class:object(Name)} || Name <- beamtalk_class:all()]).

-spec help(interface(), term()) -> binary().
help(_, Subject) -> beamtalk_help:class_page(Subject).

-spec help(interface(), term(), term()) -> binary().
help(_, Subject, Selector) -> beamtalk_help:method_page(Subject, Selector).

-spec erlangHelp(interface(), term()) -> binary().
erlangHelp(_, Module) -> beamtalk_erlang_help:module_page(Module).

-spec erlangHelp(interface(), term(), term()) -> binary().
erlangHelp(_, Module, Function) -> beamtalk_erlang_help:function_page(Module, Function).

%%% Logging

-spec logLevel(interface()) -> logger:level() | all | none.
logLevel(_) -> beamtalk_log_filter:level().

-spec logLevel(interface(), term()) -> nil.
logLevel(_, Level) ->
    ok = beamtalk_log_filter:set(one_of(?LEVELS, Level, 'logLevel:'), beamtalk_log_filter:targets()),
    nil.

-spec logFormat(interface()) -> beamtalk_log_settings:format().
logFormat(_) -> beamtalk_log_settings:format().

-spec logFormat(interface(), term()) -> nil.
logFormat(_, Format) ->
    ok = beamtalk_log_settings:set_format(one_of([json, text], Format, 'logFormat:')),
    nil.

-spec loggerInfo(interface()) -> binary().
loggerInfo(Self) ->
    File =
        case beamtalk_log_settings:file() of
            none -> "none";
            Path -> Path
        end,
    Targets = beamtalk_print:elements("#(", activeDebugTargets(Self), ")"),
    Lines = "Log level: ~ts\nFormat: ~ts\nLog file: ~ts\nDebug targets: ~ts",
    <<_/binary>> = unicode:characters_to_binary(io_lib:format(Lines, [logLevel(Self), logFormat(Self), File, Targets])).

-spec debugTargets(interface()) -> [atom()].
debugTargets(_) -> beamtalk_log_filter:subsystems().

-spec activeDebugTargets(interface()) -> [beamtalk_log_filter:target()].
activeDebugTargets(_) -> beamtalk_log_filter:targets().

-spec enableDebug(interface(), term()) -> nil.
enableDebug(_, Target) ->
    set_targets(ordsets:add_element(target(Target, 'enableDebug:'), beamtalk_log_filter:targets())).

-spec disableDebug(interface(), term()) -> nil.
disableDebug(_, Target) -> set_targets(lists:delete(target(Target, 'disableDebug:'), beamtalk_log_filter:targets())).

-spec disableAllDebug(interface()) -> nil.
disableAllDebug(_) -> set_targets([]).

set_targets(Targets) ->
    ok = beamtalk_log_filter:set(beamtalk_log_filter:level(), Targets),
    nil.

target(Subsystem, Selector) when is_atom(Subsystem) ->
    one_of(beamtalk_log_filter:subsystems(), Subsystem, Selector);
target(Object, Selector) ->
    beamtalk_class:is_class(Object) orelse beamtalk_actor:is_actor(Object) orelse
        beamtalk_argument:refuse("one of debugTargets, a class or an actor", Object, {'BeamtalkInterface', Selector}),
    Object.

one_of(Choices, Value, Selector) -> beamtalk_argument:one_of(Choices, Value, {'BeamtalkInterface', Selector}).
