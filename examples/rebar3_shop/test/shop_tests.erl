-module(shop_tests).

-include_lib("eunit/include/eunit.hrl").

erlang_calls_beamtalk_test() ->
    {ok, _} = application:ensure_all_started(shop),
    Before = shop:takings(),
    ?assertEqual(Before + 250, shop:sell(tea)).
