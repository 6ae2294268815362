%% @doc A link that works one way: workers end with their owner, but one that runs away does not take the owner along.
-module(beamtalk_tether).

-export([new/1, attach/1, cut/1]).

%% @doc Passes any abnormal end of `Owner' on to the processes that attach themselves.
-spec new(Owner :: pid()) -> pid().
new(Owner) ->
    Maker = self(),
    spawn(fun() ->
        process_flag(trap_exit, true),
        hold(monitor(process, Owner), monitor(process, Maker))
    end).

hold(Owner, Maker) ->
    receive
        {'DOWN', Owner, process, _, Reason} -> exit(Reason);
        {'DOWN', Maker, process, _, Reason} -> exit(Reason);
        cut -> ok
    end.

-spec attach(pid()) -> ok.
attach(Tether) ->
    try link(Tether) of
        true -> ok
    catch
        error:noproc -> exit(shutdown)
    end.

-spec cut(pid()) -> ok.
cut(Tether) ->
    unlink(Tether),
    Tether ! cut,
    ok.
