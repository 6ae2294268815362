%% @doc The heap limit that a class sets for its own process and its actors, with the class method `heapLimit'.
-module(beamtalk_heap_limit).

-export([impose/1]).

%% @doc Gives this process the class's limit, if it has one.
-spec impose(Class :: atom()) -> ok.
impose(Class) ->
    case beamtalk_layout:of_class(Class) of
        #{has_heap_limit := true} -> beamtalk_runaway:limit_heap(of_class(Class));
        _ -> ok
    end.

of_class(Class) ->
    Limit = beamtalk_dispatch:send(beamtalk_class:object(Class), heapLimit, []),
    case beamtalk_capacity:is_limit(Limit) of
        true -> Limit;
        false ->
            beamtalk_argument:refuse("an answer of #infinity or of 8388608 bytes or more", Limit, {Class, heapLimit})
    end.
