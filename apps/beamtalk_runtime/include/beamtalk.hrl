%% For Erlang modules that raise or match Beamtalk errors. The functions are in beamtalk_error.
-ifndef(BEAMTALK_HRL).
-define(BEAMTALK_HRL, true).

-record(beamtalk_error, {
    kind :: atom(),
    class :: atom(),
    selector :: atom(),
    message :: binary() | undefined,
    hint :: binary() | undefined,
    details = #{} :: map()
}).

-endif.
