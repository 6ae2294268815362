%% @doc The native methods of DebugSession and DebugFrame.
-module(beamtalk_debug_session_object).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-compile({no_auto_import, [error/1]}).

-export([new/1, isPaused/1, reason/1, error/1, result/1, frames/1]).
-export([stepOver/1, stepInto/1, stepOut/1, stepBack/1, resume/1, restart/1, restart/2, retry/1, return/2, abort/1]).
-export([receiver/1, variables/1, fields/1, evaluate/2]).
-export_type([object/0]).

-type object() :: #{?TAG := 'stdlib@DebugSession', id := beamtalk_debugger:session()}.
-type frame() :: #{?TAG := 'stdlib@DebugFrame', atom() => term()}.

-spec new(beamtalk_debugger:session()) -> object().
new(Session) -> #{?TAG => 'stdlib@DebugSession', id => Session}.

-spec isPaused(object()) -> boolean().
isPaused(Session) -> reason(Session) =/= nil.

-spec reason(object()) -> atom().
reason(#{id := Id}) ->
    case beamtalk_debugger:status(Id) of
        {paused, #{reason := Reason}} -> Reason;
        _ -> nil
    end.

-spec error(object()) -> beamtalk_exception:exception() | nil.
error(#{id := Id}) ->
    case beamtalk_debugger:status(Id) of
        {paused, #{error := Exception}} -> Exception;
        {ended, {error, Exception}, _} -> Exception;
        _ -> nil
    end.

-spec result(object()) -> beamtalk_result:result() | nil.
result(#{id := Id}) ->
    case beamtalk_debugger:status(Id) of
        {ended, {ok, Value}, _} -> beamtalk_result:ok(Value);
        {ended, {error, Exception}, _} -> beamtalk_result:error(Exception);
        _ -> nil
    end.

-spec frames(object()) -> [frame()].
frames(#{id := Id}) ->
    case beamtalk_debugger:ask(Id, frames) of
        {ok, Frames} -> [frame(Id, Frame) || Frame <- beamtalk_debug_view:of_methods(Frames)];
        _ -> []
    end.

frame(Session, #{key := Key, kind := Kind, method := Method, line := Line}) ->
    {Class, Selector} =
        case Method of
            {Name, Side, Its} -> {beamtalk_class:object(Name, Side), Its};
            none -> {nil, nil}
        end,
    #{
        ?TAG => 'stdlib@DebugFrame',
        session => Session,
        key => Key,
        methodClass => Class,
        selector => Selector,
        line => Line,
        isBlock => Kind =:= block,
        hasVariables => Kind =/= native
    }.

-spec stepOver(object()) -> object().
stepOver(Session) -> command(Session, over).

-spec stepInto(object()) -> object().
stepInto(Session) -> command(Session, into).

-spec stepOut(object()) -> object().
stepOut(Session) -> command(Session, out).

-spec stepBack(object()) -> object().
stepBack(Session) -> command(Session, back).

-spec resume(object()) -> object().
resume(Session) -> command(Session, resume).

-spec restart(object()) -> object().
restart(Session) -> command(Session, {restart, innermost}).

-spec restart(object(), term()) -> object().
restart(Session, Frame) ->
    #{key := Key} =
        beamtalk_argument:check({instance, 'stdlib@DebugFrame'}, Frame, {'stdlib@DebugSession', 'restart:'}),
    command(Session, {restart, Key}).

-spec retry(object()) -> object().
retry(Session) -> command(Session, retry).

-spec return(object(), term()) -> object().
return(Session, Value) -> command(Session, {return, Value}).

-spec abort(object()) -> object().
abort(Session) -> command(Session, abort).

command(#{id := Id} = Session, Command) ->
    ok = beamtalk_debug_session:command(Id, Command),
    Session.

%%% Frames

-spec receiver(frame()) -> term().
receiver(Frame) -> map_get(receiver, details(Frame)).

-spec variables(frame()) -> map().
variables(Frame) -> map_get(variables, details(Frame)).

-spec fields(frame()) -> map().
fields(Frame) -> map_get(fields, details(Frame)).

details(#{session := Session, key := Key}) -> beamtalk_debug_session:ask(Session, {details, Key}).

-spec evaluate(frame(), term()) -> term().
evaluate(#{session := Session, key := Key}, Source) ->
    beamtalk_argument:check(string, Source, {'stdlib@DebugFrame', 'evaluate:'}),
    beamtalk_debug_session:ask(Session, {evaluate, Key, Source}).
