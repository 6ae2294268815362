-module(beamtalk_library_pages_tests).

-include_lib("eunit/include/eunit.hrl").

reference_is_current_test_() ->
    {timeout, 60, fun() ->
        {ok, _} = application:ensure_all_started(beamtalk),
        {Wanted, Found} = {beamtalk_library_reference:pages(), beamtalk_library_reference:existing()},
        Stale = lists:usort([Path || {Path, _} <- (Wanted -- Found) ++ (Found -- Wanted)]),
        ?assertEqual([], Stale, "run scripts/document-library")
    end}.
