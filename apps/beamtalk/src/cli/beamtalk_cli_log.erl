%% @doc The log of a VM that the command line owns. Nothing else in Beamtalk rearranges the logger.
-module(beamtalk_cli_log).

-export([to_stderr/0, for_sessions/1, briefly/1, flush/0]).

-define(BRIEF_CHARACTERS, 1000).

%% @doc OTP logs to stdout, which is for values and reports. A handler's device cannot change, so it is added anew.
-spec to_stderr() -> ok.
to_stderr() ->
    case logger:get_handler_config(default) of
        {ok, #{config := #{type := standard_io}}} ->
            ok = logger:remove_handler(default),
            ok = logger:add_handler(default, logger_std_h, #{
                config => beamtalk_log_settings:lossless(#{type => standard_error}),
                filters => [
                    {progress, {fun logger_filters:progress/2, stop}},
                    {supervisors, {fun beamtalk_cli_supervisor_report:filter/2, none}}
                ],
                formatter => {logger_formatter, #{single_line => false, template => [level, ": ", msg, "\n"]}}
            }),
            ok = logger:update_proxy_config(beamtalk_log_settings:lossless(#{}));
        _RemovedOrConfigured ->
            ok
    end.

%% @doc For the commands that open a session. With no level given, OTP's own default gives way to `info'.
-spec for_sessions(logger:level() | none) -> ok.
for_sessions(Level) ->
    case {Level, logger:get_primary_config()} of
        {none, #{level := notice}} -> ok = logger:set_primary_config(level, info);
        {none, #{}} -> ok;
        {_, #{}} -> ok = logger:set_primary_config(level, Level)
    end.

%% @doc Tests provoke many events, so each gets one line.
-spec briefly(fun(() -> Result)) -> Result.
briefly(Run) ->
    Layout = #{single_line => true, template => ["  [", level, "] ", msg, "\n"], chars_limit => ?BRIEF_CHARACTERS},
    _ = logger:set_handler_config(default, formatter, {logger_formatter, Layout}),
    try Run() after flush() end.

%% @doc Returns when every event so far is written. The proxy passes on those of the VM itself and of other nodes.
-spec flush() -> ok.
flush() ->
    _ = sys:get_state(logger_proxy, infinity),
    _ = [logger_std_h:filesync(Id) || #{id := Id, module := logger_std_h} <- logger:get_handler_config()],
    ok.
