%% @doc The debugger's answers to `beamtalk_watch'. Above all, it takes a run along with each call and back.
-module(beamtalk_debug_watch).
-behaviour(beamtalk_watch).

-include("beamtalk_debug.hrl").

-export([entry/0, calling/1, called/2, handled/1, handling/2, halt/0, patience/2, is_excused/1, unwatched/1]).

-compile({no_auto_import, [halt/0]}).

-spec entry() -> module().
entry() -> beamtalk_debug.

%% @doc The receiver hands the run back just before it answers.
-spec calling(fun((beamtalk_watch:trail()) -> Answer)) -> Answer.
calling(Call) ->
    case beamtalk_debug_process:run() of
        #run{} = Run ->
            Frames = beamtalk_debug_process:frames(),
            Place = beamtalk_debug_record:suspend(Frames, Run),
            Level = hd([Level || #frame{level = Level} <- lists:sublist(Frames, 1)] ++ [?LOWEST_LEVEL]),
            Caller = #frame{kind = caller, activation = none, level = Level, values = Place},
            Alias = alias(),
            try
                Call({travelling(Run), Caller, beamtalk_debug:handlers(), Alias})
            after
                unalias(Alias),
                put(?RUN, take_back(Alias, Place, Run))
            end;
        Muted ->
            Call(Muted)
    end.

travelling(Run) -> Run#run{log = [], code = #{}}.

take_back(Alias, Place, #run{ends_with = EndsWith, code = Code, signalled = Signalled, cut_at = CutAt} = Own) ->
    receive
        {Alias, Peer, #run{signalled = Now} = Run} ->
            Kept = Run#run{ends_with = EndsWith, cut_at = CutAt, code = if Now =:= Signalled -> Code; true -> #{} end},
            beamtalk_debug_record:arrived(Peer, beamtalk_debug_record:resume(Place, Kept))
    after 0 ->
        beamtalk_debug_record:resume(Place, Own)
    end.

%% A run stays on its node, whose debugger has its session.
-spec called(beamtalk_watch:trail(), fun(() -> Answer)) -> Answer.
called({muted, Owner}, Handle) ->
    beamtalk_debug_process:muted(Owner, Handle);
called({Run, #frame{values = {Peer, _}} = Caller, Handlers, Alias}, Handle) when node(Alias) =:= node() ->
    Outer = beamtalk_debug_run:swap({join(Peer, Run), #between{frames = [Caller]}, Handlers}),
    try
        Handle()
    after
        Last = beamtalk_debug_process:run(),
        _ = beamtalk_debug_run:swap(Outer),
        element(1, Outer) =:= undefined andalso erase(?AMENDMENTS),
        beamtalk_debug_record:part(Last),
        Alias ! {Alias, beamtalk_debug_peer:this(), travelling(Last)}
    end;
called(_FromAfar, Handle) ->
    Handle().

%% The debugger tells a server when to forget its part of the record.
join(Caller, #run{session = Session} = Run) ->
    case not beamtalk_debug_record:is_kept(Session) andalso beamtalk_debug_peer:is_server() of
        true -> beamtalk_debugger:joined(Session);
        false -> ok
    end,
    beamtalk_debug_record:join(Caller, Run#run{ends_with = answer}).

-spec handled(Reply :: term()) -> ok.
handled(Reply) -> beamtalk_debug_run:handled(Reply).

-spec handling(term(), fun(() -> Answer)) -> Answer.
handling(Filter, Block) ->
    Outer = beamtalk_debug:protect([Filter]),
    try
        Block()
    after
        put(?HANDLERS, Outer)
    end.

-spec halt() -> boolean().
halt() -> beamtalk_debug:halt().

-spec patience(pid(), non_neg_integer()) -> non_neg_integer().
patience(Callee, Timeout) ->
    case get(?RUN) of
        {muted, _} -> 0;
        _ -> beamtalk_debug_holds:patience(Callee, Timeout)
    end.

-spec is_excused(pid()) -> boolean().
is_excused(Caller) -> beamtalk_debug_holds:is_excused(Caller).

-spec unwatched(fun(() -> Answer)) -> Answer.
unwatched(Fun) -> beamtalk_debug_process:muted(beamtalk_debug_process:owner(), Fun).
