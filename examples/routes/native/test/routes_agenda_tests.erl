-module(routes_agenda_tests).

-include_lib("eunit/include/eunit.hrl").

equal_priorities_keep_their_order_test() ->
    Agenda = routes_agenda:add(routes_agenda:add(routes_agenda:empty(), z, 1), a, 1),
    ?assertEqual({ok, z}, routes_agenda:next(Agenda)),
    ?assertEqual({ok, a}, routes_agenda:next(routes_agenda:rest(Agenda))).
