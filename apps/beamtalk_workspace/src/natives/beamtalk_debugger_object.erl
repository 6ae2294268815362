%% @doc The native methods of Debugger and Breakpoint.
-module(beamtalk_debugger_object).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([run/1, break/2, break/3, breakpoints/0, clear/0, paused/0]).
-export([remove/1, printString/1, line/1]).

-type breakpoint() :: #{?TAG := 'stdlib@Breakpoint', id := pos_integer(), atom() => term()}.

-spec run(term()) -> beamtalk_debug_session_object:object().
run(Block) ->
    _ = beamtalk_workspace_api:require(),
    Session = beamtalk_debug_session:spawn(beamtalk_argument:check({block, 0}, Block, {'stdlib@Debugger', 'run:'})),
    _ = beamtalk_debug_session:await(Session),
    beamtalk_debug_session_object:new(Session).

%% @doc At a selector or at a line.
-spec break(term(), term()) -> breakpoint().
break(Class, Where) -> set(Class, Where, #{}).

-spec break(term(), term(), term()) -> breakpoint().
break(Class, Where, Condition) ->
    set(Class, Where, #{
        condition => beamtalk_argument:check(string, Condition, {'stdlib@Debugger', 'break:selector:when:'})
    }).

set(Class, Where, Options) ->
    _ = beamtalk_workspace_api:require(),
    Place = {'stdlib@Debugger', if is_integer(Where) -> 'break:line:'; true -> 'break:selector:' end},
    beamtalk_class:is_class(Class) orelse beamtalk_argument:refuse(class, Class, Place),
    Breakpoint =
        case is_integer(Where) of
            true ->
                beamtalk_breakpoints:at_line(
                    beamtalk_class:name(Class), beamtalk_argument:check(positive, Where, Place), Options
                );
            false ->
                beamtalk_breakpoints:at_entry(
                    beamtalk_class:key(Class), beamtalk_argument:check(symbol, Where, Place), Options
                )
        end,
    ok = beamtalk_debugger:add(Breakpoint),
    object(Breakpoint).

object(#{id := Id, method := {Class, Side, Selector}} = Breakpoint) ->
    #{
        ?TAG => 'stdlib@Breakpoint',
        id => Id,
        methodClass => beamtalk_class:object(Class, Side),
        selector => Selector,
        condition => maps:get(condition, Breakpoint, nil)
    }.

-spec breakpoints() -> [breakpoint()].
breakpoints() -> lists:map(fun object/1, beamtalk_breakpoint_table:all()).

-spec clear() -> nil.
clear() ->
    ok = beamtalk_debugger:remove(beamtalk_breakpoint_table:all()),
    nil.

-spec paused() -> [beamtalk_debug_session_object:object()].
paused() -> [beamtalk_debug_session_object:new(Session) || {Session, _Process} <- beamtalk_debugger:paused()].

-spec remove(breakpoint()) -> nil.
remove(Object) ->
    ok = beamtalk_debugger:remove(find(Object)),
    nil.

-spec line(breakpoint()) -> pos_integer() | nil.
line(Object) -> hd(lists:map(fun beamtalk_breakpoints:line/1, find(Object)) ++ [nil]).

-spec printString(breakpoint()) -> binary().
printString(Object) ->
    Place = hd(lists:map(fun beamtalk_breakpoints:describe/1, find(Object)) ++ [<<"removed">>]),
    <<"Breakpoint(", Place/binary, ")">>.

find(#{id := Id}) -> [Breakpoint || #{id := Same} = Breakpoint <- beamtalk_breakpoint_table:all(), Same =:= Id].
