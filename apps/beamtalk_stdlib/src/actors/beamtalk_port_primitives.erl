%% @doc The primitives of Port.
-module(beamtalk_port_primitives).

-export([asString/1]).

-spec asString(port()) -> binary().
asString(Port) -> list_to_binary(port_to_list(Port)).
