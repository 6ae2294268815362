%% @doc Facts: answers about a class that last until it, or a class above it, is defined again.
%%
%% This is the empty cache. `beamtalk_linker' replaces the module by one that has the hot answers built in.
-module(beamtalk_fact_cache).

-export([find/3, run/3]).
-export_type([subject/0, action/0]).

%% A fact about a class and a selector also lasts only until a method with that selector changes.
-type subject() :: beamtalk_class_table:key() | {beamtalk_class_table:key(), Selector :: atom()}.
-type action() :: {value, term()} | {module(), Function :: atom(), beamtalk_code:hold()}.

%% @doc `WorkOut' is the same for every use of `Fact', and is written `fun Module:Function/1'.
-spec find(Fact :: atom(), Subject, WorkOut :: fun((Subject) -> Answer)) -> Answer when Subject :: subject().
find(Fact, Subject, WorkOut) -> beamtalk_link_counts:find(Fact, Subject, WorkOut).

%% @doc The same for a fact that may be code, which is run each time.
-spec run(Fact :: atom(), Subject, WorkOut :: fun((Subject) -> action())) -> term() when Subject :: subject().
run(Fact, Subject, WorkOut) -> beamtalk_link_counts:run(Fact, Subject, WorkOut).
