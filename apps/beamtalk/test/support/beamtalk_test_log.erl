%% @doc Keeps the reports of processes that tests crash on purpose out of the output.
-module(beamtalk_test_log).

-export([quietly/1]).

quietly(Tests) -> {setup, fun() -> set_level(none) end, fun set_level/1, Tests}.

set_level(Level) ->
    {ok, #{level := Before}} = logger:get_handler_config(default),
    ok = logger:set_handler_config(default, level, Level),
    Before.
