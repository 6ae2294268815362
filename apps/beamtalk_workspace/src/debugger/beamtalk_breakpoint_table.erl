%% @doc The breakpoints that are set, by method. `beamtalk_debugger' alone writes the table.
-module(beamtalk_breakpoint_table).

-include("beamtalk_debug.hrl").

-export([create_table/0, all/0, insert/1, delete/1, methods/0, at/1]).

-type breakpoint() :: beamtalk_breakpoints:breakpoint().

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, duplicate_bag, {read_concurrency, true}]),
    ok.

%% @doc The oldest first.
-spec all() -> [breakpoint()].
all() ->
    [Breakpoint || {_, Breakpoint} <- lists:sort([{Id, Each} || {_, #{id := Id} = Each} <- ets:tab2list(?MODULE)])].

-spec insert(breakpoint()) -> true.
insert(#{method := Method} = Breakpoint) -> ets:insert(?MODULE, {Method, Breakpoint}).

-spec delete(breakpoint()) -> true.
delete(#{method := Method} = Breakpoint) -> ets:delete_object(?MODULE, {Method, Breakpoint}).

-spec methods() -> #{beamtalk_method_id:id() => true}.
methods() -> maps:from_keys(ets:select(?MODULE, [{{'$1', '_'}, [], ['$1']}]), true).

%% @doc Those at the frame's statement, whatever their conditions.
-spec at(#frame{}) -> [breakpoint()].
at(#frame{activation = #activation{origin = Origin, receiver = Receiver}, site = Site}) ->
    [
        Breakpoint
     || {_, Breakpoint} <- ets:lookup(?MODULE, Origin#origin.method),
        is_at(Breakpoint, Origin, Site),
        is_for(Breakpoint, Receiver)
    ].

%% If a patch has left no statement on its line, it is at the next one or, failing that, the last.
is_at(#{offset := entry}, _Origin, #site{is_first = IsFirst}) ->
    IsFirst;
is_at(#{offset := Offset}, #origin{header = Header, steps = Steps}, #site{position = Position}) ->
    case lists:dropwhile(fun({Line, _}) -> Line < Header + Offset end, Steps) of
        [Next | _] -> Position =:= Next;
        [] -> Position =:= lists:keyfind(element(1, lists:last(Steps)), 1, Steps)
    end.

is_for(#{for := Key}, Receiver) -> beamtalk_object:is_instance(Receiver, Key);
is_for(#{}, _Receiver) -> true.
