%% @doc The stack of a pause or of a recorded step, through all the processes of the chain. Used by the paused process.
-module(beamtalk_debug_view).

-include("beamtalk_debug.hrl").

-export([new/3, frames/1, of_methods/1, details/2, evaluate/3, to_restart/3]).
-export_type([view/0, key/0, frame/0, details/0]).

-opaque view() :: {#run{}, beamtalk_debug_record:place(), now | past}.
%% It names a frame for as long as that lasts.
-type key() :: {Activation :: integer(), Depth :: non_neg_integer()}.
%% `source' begins at `first_line'. `file' is nil for a patch. `process' is the one that evaluates in it.
-type frame() :: #{
    key := key(),
    process := pid(),
    kind := method | block | native,
    method := beamtalk_method_id:id() | none,
    line := pos_integer(),
    column := pos_integer(),
    file := binary() | nil,
    source := binary(),
    first_line := pos_integer()
}.
-type details() :: #{receiver := term(), variables := map(), fields := map()}.

-spec new(#run{}, beamtalk_debug_record:place(), now | past) -> view().
new(Run, Place, When) -> {Run, Place, When}.

%% @doc Innermost first. A frame that has had no step and is in no method is shown only if there is nothing else.
-spec frames(view()) -> [frame()].
frames(View) ->
    All = [Frame || {Frame, _Place, _Index} <- located(View)],
    case [Frame || #{method := Method, source := Source} = Frame <- All, Method =/= none orelse Source =/= <<>>] of
        [] -> lists:sublist(All, 1);
        Shown -> Shown
    end.

%% @doc The block or input that a run began with is no method, so it stays only while the run is in it.
-spec of_methods([frame()]) -> [frame()].
of_methods([Innermost | Outer]) -> [Innermost | [Frame || #{method := {_, _, _}} = Frame <- Outer]];
of_methods([]) -> [].

located({#run{session = Session, base = Base}, Place, _When}) ->
    All = outline(Session, Place) ++ [{describe(Frame), base, Index} || {Index, Frame} <- lists:enumerate(Base)],
    Depths = lists:seq(length(All), 1, -1),
    [
        {Frame#{key := {Id, Depth}}, At, Index}
     || {{#{key := {Id, _}} = Frame, At, Index}, Depth} <- lists:zip(All, Depths)
    ].

outline(Session, {Peer, _} = Place) ->
    Describe = fun() -> lists:map(fun describe/1, element(1, beamtalk_debug_record:read(Session, Place))) end,
    case beamtalk_debug_peer:ask(Peer, Describe) of
        {ok, Frames} ->
            [{Frame, Place, Index} || {Index, #{} = Frame} <- lists:enumerate(Frames)] ++
                [Outer || {caller, Caller} <- Frames, Outer <- outline(Session, Caller)];
        error ->
            []
    end.

describe(#frame{kind = caller, values = Place}) ->
    {caller, Place};
describe(#frame{kind = Kind, activation = #activation{id = Id, origin = Origin}, site = Site}) ->
    #origin{method = Method, file = File, source = Source, line = First, header = Header} = Origin,
    {Line, Column} =
        case Site of
            #site{position = Position} -> Position;
            none -> {Header, 1}
        end,
    #{
        key => {Id, 0},
        process => self(),
        kind => Kind,
        method => Method,
        line => Line,
        column => Column,
        file => File,
        source => Source,
        first_line => First
    }.

-spec details(view(), key()) -> details().
details(View, Key) ->
    in_frame(View, Key, fun(Frames, Moment) ->
        Receiver = beamtalk_debug_variables:receiver(Frames),
        Variables = beamtalk_debug_variables:read(Frames, Moment),
        #{receiver => Receiver, variables => Variables, fields => beamtalk_debug_variables:fields(Receiver, Moment)}
    end).

-spec evaluate(view(), key(), binary()) -> term().
evaluate(View, Key, Source) ->
    in_frame(View, Key, fun(Frames, Moment) -> beamtalk_debug_eval:evaluate(Frames, Moment, Source) end).

%% A block that was sent home finds its method among the frames that wait there.
in_frame({#run{session = Session, base = Base}, _, When} = View, Key, Use) ->
    case [{Place, Index} || {#{key := Same}, Place, Index} <- located(View), Same =:= Key] of
        [{base, Index}] ->
            Use([lists:nth(Index, Base)], now);
        [{{Peer, _} = Place, Index}] ->
            Run = fun() ->
                {Frames, Moment} = beamtalk_debug_record:read(Session, Place),
                Own = lists:nthtail(Index - 1, Frames) ++ beamtalk_debug_record:suspended(Session),
                Use(Own, if When =:= now -> now; true -> Moment end)
            end,
            case beamtalk_debug_peer:ask(Peer, Run) of
                {ok, Answer} -> Answer;
                error -> gone()
            end;
        [] ->
            gone()
    end.

-spec gone() -> no_return().
gone() ->
    beamtalk_workspace_error:raise(runtime_error, "That frame has ended", "Ask the session for its frames again.").

%% @doc The activation to run again for a frame that is `Shown'. That of a block is its method's, or the whole run's.
-spec to_restart(Shown :: view(), Live :: view(), key() | innermost) -> {ok, integer()} | {error, Why :: string()}.
to_restart(Shown, Live, Key) ->
    Running = [Frame || {#{kind := method} = Frame, _, _} <- located(Live)],
    case [Frame || #{key := Same} = Frame <- frames(Shown), Key =:= innermost orelse Same =:= Key] of
        [#{kind := native} | _] ->
            {error, "its frame was entered before debugging began"};
        [#{key := {Id, _}, method := Method} | _] ->
            case [
                Each
             || #{key := {Each, _}, method := Its} <- Running, Each =:= Id orelse {Its, Method} =:= {none, none}
            ] of
                [Found | _] -> {ok, Found};
                [] -> {error, "its method has returned, or is running without the debugger"}
            end;
        [] ->
            {error, "its frame has ended"}
    end.
