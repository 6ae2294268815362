%% @doc The primitives of Reference.
-module(beamtalk_reference_primitives).

-export([asString/1, demonitor/1]).

-compile({no_auto_import, [demonitor/1]}).

-spec asString(reference()) -> binary().
asString(Reference) -> list_to_binary(ref_to_list(Reference)).

-spec demonitor(reference()) -> true.
demonitor(Reference) -> node(Reference) =/= node() orelse erlang:demonitor(Reference).
