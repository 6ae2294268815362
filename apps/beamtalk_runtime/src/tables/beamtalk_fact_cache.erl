%% @doc Facts: answers about a name that last until the classes change.
%%
%% This is the empty cache. `beamtalk_linker' replaces the module by one that has the hot answers built in.
-module(beamtalk_fact_cache).

-export([find/3]).

%% @doc `WorkOut' is the same for every use of `Fact', and is written `fun Module:Function/1'.
-spec find(Fact :: atom(), Name :: atom(), WorkOut :: fun((atom()) -> Answer)) -> Answer.
find(Fact, Name, WorkOut) -> beamtalk_link_counts:missed_fact(Fact, Name, WorkOut).
