%% @doc The record of a run's last steps. Each process keeps its own, so an entry only refers to terms that exist.
%%
%% Steps are numbered through the whole run. Where the run arrives in a process, its log says from where, so any step
%% can be found by asking backwards. A process that waits, for a call or in a pause, has a *suspension* with its frames.
-module(beamtalk_debug_record).

-include("beamtalk_debug.hrl").

-export([add/2, make_room/0, moment/1, suspend/2, resume/2, join/2, arrived/2, part/1, forget/1, forget_in/2]).
-export([is_kept/1, locate/3, read/2, suspended/1, depth/0]).
-export_type([entry/0, place/0, moment/0]).

%% Steps come in batches, each under the number of its last.
-type entry() ::
    {Number :: non_neg_integer(), steps, #step{}, none}
    | {Number :: non_neg_integer(), {suspension, integer()}, [#frame{}], moment()}
    | {Number :: non_neg_integer(), arrived, peer(), none}.
%% What the frames alone do not tell of the past.
-type moment() :: {Owner :: term(), Slot :: term(), beamtalk_debug_variables:past()}.
-type peer() :: beamtalk_debug_peer:peer().
-type place() :: {peer(), {step, non_neg_integer()} | {suspension, integer()}}.

-define(DEPTH, 10000).
%% Has the log while the run is elsewhere, and the suspensions that last.
-define(KEPT(Session), {'$beamtalk_debug_record', Session}).
%% Has the process's own `min_heap_size', while that is so many words.
-define(OWN_HEAP, '$beamtalk_debug_heap').
-define(ROOM, 1000000).

%% @doc How many steps back it goes.
-spec depth() -> pos_integer().
depth() -> ?DEPTH.

%%% Writing

%% @doc Adds this step, and those that are linked before it.
-spec add(#step{}, #run{}) -> #run{}.
add(#step{taken = Taken} = Step, #run{count = Before, log = Log} = Run) ->
    Count = Before + Taken,
    trim(Run#run{count = Count, log = [{Count, steps, Step, none} | Log]}).

%% Cutting copies the entries that stay, so it is done the less often the more there are.
trim(#run{count = Count, cut_at = CutAt} = Run) when Count < CutAt ->
    Run;
trim(#run{count = Count, log = Log} = Run) ->
    Kept = cut(Log, Count - ?DEPTH - 1),
    Run#run{log = Kept, cut_at = Count + min(4 * length(Kept), ?DEPTH)}.

cut([Entry | Log], Oldest) when element(1, Entry) >= Oldest -> [Entry | cut(Log, Oldest)];
cut(_Older, _Oldest) -> [].

%% @doc For a process that takes many steps. In a heap several times the size of the record, most are dropped before a
%% collection has to copy them.
-spec make_room() -> ok.
make_room() ->
    case get(?OWN_HEAP) =:= undefined andalso process_info(self(), [min_heap_size, max_heap_size]) of
        [{_, Least}, {_, #{size := Most}}] when Least < ?ROOM, Most =:= 0 orelse Most > 32 * ?ROOM ->
            put(?OWN_HEAP, process_flag(min_heap_size, ?ROOM)),
            ok;
        _ ->
            ok
    end.

give_room_back() ->
    _ = [process_flag(min_heap_size, Own) || Own <- [erase(?OWN_HEAP)], Own =/= undefined],
    ok.

-spec moment([#frame{}]) -> moment().
moment(Frames) -> {beamtalk_state:owner(), beamtalk_state:slot(), beamtalk_debug_variables:past(Frames)}.

-spec suspend([#frame{}], #run{}) -> place().
suspend(Frames, #run{session = Session, count = Count, log = Log, cut_at = CutAt}) ->
    Tag = {suspension, erlang:unique_integer()},
    Entry = {Count, Tag, Frames, moment(Frames)},
    {_, _, Open} = kept(Session),
    put(?KEPT(Session), {[Entry | Log], CutAt, [Entry | Open]}),
    {beamtalk_debug_peer:this(), Tag}.

%% @doc A suspension that no step has come after is of no use to the record.
-spec resume(place(), #run{}) -> #run{}.
resume({_Peer, Tag}, #run{session = Session, count = Count} = Run) ->
    {Log, CutAt, Open} = kept(Session),
    put(?KEPT(Session), {[], CutAt, lists:keydelete(Tag, 2, Open)}),
    case Log of
        [{Count, Tag, _, _} | Earlier] -> Run#run{log = Earlier, cut_at = CutAt};
        _ -> Run#run{log = Log, cut_at = CutAt}
    end.

%% @doc Whether this process has a part of the session's record.
-spec is_kept(beamtalk_debugger:session()) -> boolean().
is_kept(Session) -> get(?KEPT(Session)) =/= undefined.

%% @doc Takes up a run that `Caller' hands over.
-spec join(Caller :: peer(), #run{}) -> #run{}.
join(Caller, #run{session = Session} = Run) ->
    {Log, CutAt, _Open} = kept(Session),
    arrived(Caller, Run#run{log = Log, cut_at = CutAt}).

%% @doc Of two arrivals with no step between them, only the first tells anything.
-spec arrived(From :: peer(), #run{}) -> #run{}.
arrived(_From, #run{count = Count, log = [{Count, _, _, _} | _]} = Run) -> Run;
arrived(From, #run{count = Count, log = Log} = Run) -> Run#run{log = [{Count, arrived, From, none} | Log]}.

%% @doc For a process that hands the run back. Only a server can be asked later, and be told when to forget.
-spec part(#run{}) -> ok.
part(#run{session = Session, mode = Mode} = Run) ->
    #run{log = Log, cut_at = CutAt} = trim(Run),
    case {kept(Session), beamtalk_debug_peer:is_server() andalso Mode =/= detached} of
        {{_, _, []}, false} -> erase(?KEPT(Session));
        {{_, _, Open}, _} -> put(?KEPT(Session), {Log, CutAt, Open})
    end,
    give_room_back().

kept(Session) ->
    case get(?KEPT(Session)) of
        undefined -> {[], 0, []};
        Kept -> Kept
    end.

-spec forget(beamtalk_debugger:session()) -> ok.
forget(Session) ->
    erase(?KEPT(Session)),
    give_room_back().

%% @doc Has these servers forget, each when it has time.
-spec forget_in([pid()], beamtalk_debugger:session()) -> ok.
forget_in(Servers, Session) -> beamtalk_debug_peer:tell(Servers, fun() -> forget(Session) end).

%%% Reading

%% @doc The place and the innermost frame, without its values, of the step with that number. Where its process cannot
%% tell, the numbers of the steps before and after the run was there.
-spec locate(beamtalk_debugger:session(), peer(), pos_integer()) ->
    {ok, place(), #frame{}} | {lost, Before :: non_neg_integer(), After :: pos_integer()}.
locate(Session, Peer, Number) -> locate(Session, Peer, Number, {[], {lost, 0, Number + 1}}).

locate(Session, Peer, Number, {Asked, Lost}) ->
    Search = fun() -> search(element(1, kept(Session)), Number, none) end,
    case lists:member(Peer, Asked) orelse beamtalk_debug_peer:ask(Peer, Search) of
        {ok, #frame{} = Top} -> {ok, {Peer, {step, Number}}, Top};
        {ok, {away, Other, Left, Back}} -> locate(Session, Other, Number, {[Peer | Asked], {lost, Left, Back + 1}});
        _Unknown -> Lost
    end.

search([{Last, steps, #step{taken = Taken} = Step, _} | _], Number, _) when Last >= Number, Last - Taken < Number ->
    {[#frame{activation = Activation} = Top | _], _Moment} = step(Last - Number, Step),
    Top#frame{values = {}, activation = Activation#activation{receiver = nil}};
search([{Later, arrived, From, _} | Log], Number, _) when Later >= Number -> search(Log, Number, {From, Later});
search([{Later, _, _, _} | Log], Number, Arrival) when Later >= Number -> search(Log, Number, Arrival);
search([{Left, _, _, _} | _], _Number, {From, Back}) -> {away, From, Left, Back};
search([], _Number, {From, Back}) -> {away, From, 0, Back};
search(_Earlier, _Number, none) -> none.

step(0, #step{frames = [Top | Below], site = Site, values = Values, moment = Moment}) ->
    {[Top#frame{site = Site, values = Values} | Below], Moment};
step(Back, #step{earlier = Earlier}) ->
    step(Back - 1, Earlier).

%% @doc What this process has at one of its places.
-spec read(beamtalk_debugger:session(), place()) -> {[#frame{}], moment() | none}.
read(Session, {_Peer, {step, Number}}) ->
    IsWanted = fun
        ({Last, steps, #step{taken = Taken}, _}) -> Last >= Number andalso Last - Taken < Number;
        (_Other) -> false
    end,
    case lists:search(IsWanted, element(1, kept(Session))) of
        {value, {Last, _, Step, _}} -> step(Last - Number, Step);
        false -> {[], none}
    end;
read(Session, {_Peer, Tag}) ->
    {Log, _, Open} = kept(Session),
    case lists:keyfind(Tag, 2, Open) of
        {_, _, Frames, Moment} -> {Frames, Moment};
        false -> hd([{Frames, Moment} || {_, Same, Frames, Moment} <- Log, Same =:= Tag] ++ [{[], none}])
    end.

%% @doc The frames of this process that wait, innermost first.
-spec suspended(beamtalk_debugger:session()) -> [#frame{}].
suspended(Session) -> lists:append([Frames || {_, _, Frames, _} <- element(3, kept(Session))]).
