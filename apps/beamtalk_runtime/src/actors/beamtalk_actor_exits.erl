%% @doc Lets `terminate:' run when a supervisor stops its child, which it does by an exit signal.
%%
%% So a supervised actor that has a `terminate:' is guarded: it traps exits. Unless the program has asked to trap them
%% too, any other signal then does what it would have done.
-module(beamtalk_actor_exits).

-export([has_cleanup/1, guard/1, trap/1, handle/2]).

%% Only a guarded actor has this key.
-define(PROGRAM_TRAPS, '$beamtalk_traps_exits').

%% @doc Whether the class's `terminate:' is any other than the library's, which does nothing.
-spec has_cleanup(Class :: atom()) -> boolean().
has_cleanup(Class) ->
    case beamtalk_method:find(Class, instance, 'terminate:') of
        #{class := 'Actor', origin := defined} -> false;
        Method -> Method =/= none
    end.

%% @doc Guards this process, a supervised actor, if its class needs that.
-spec guard(Class :: atom()) -> ok.
guard(Class) ->
    case get(?PROGRAM_TRAPS) =:= undefined andalso has_cleanup(Class) of
        true ->
            put(?PROGRAM_TRAPS, process_flag(trap_exit, true)),
            ok;
        false ->
            ok
    end.

%% @doc `process_flag(trap_exit, Traps)' as a program sees it.
-spec trap(boolean()) -> Before :: boolean().
trap(Traps) ->
    case get(?PROGRAM_TRAPS) of
        undefined -> process_flag(trap_exit, Traps);
        _ -> put(?PROGRAM_TRAPS, Traps)
    end.

%% @doc Deals with an `EXIT' message that is not from the supervisor. It may end this process.
-spec handle(pid() | port(), Reason :: term()) -> deliver | drop.
handle(From, Reason) ->
    case get(?PROGRAM_TRAPS) of
        false when Reason =:= normal, From =/= self() ->
            drop;
        false ->
            process_flag(trap_exit, false),
            exit(self(), Reason),
            drop;
        _ ->
            deliver
    end.
