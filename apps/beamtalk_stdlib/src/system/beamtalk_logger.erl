%% @doc The class Logger: passes events to OTP's logger, marked with the method that logged them.
-module(beamtalk_logger).

-export([log/4, show_by_default/1]).

%% @doc Whether OTP's default handler shows Beamtalk's events. With the filters that OTP gives it, it drops every domain
%% but OTP's own. Any other filters are the host's choice, and stay as they are.
-spec show_by_default(boolean()) -> ok.
show_by_default(true) ->
    case logger:get_handler_config(default) of
        {ok, #{filter_default := stop, filters := [{remote_gl, _}, {domain, _}, {no_domain, _}]}} ->
            ok = logger:add_handler_filter(default, beamtalk, {fun logger_filters:domain/2, {log, sub, [beamtalk]}});
        _ ->
            ok
    end;
show_by_default(false) ->
    _ = logger:remove_handler_filter(default, beamtalk),
    ok.

-spec log(logger:level(), term(), term(), atom()) -> nil.
log(Level, Text, Metadata, Selector) ->
    beamtalk_argument:check(string, Text, {'Logger', Selector}),
    beamtalk_argument:check(dictionary, Metadata, {'Logger', Selector}),
    _ = logger:allow(Level, ?MODULE) andalso
        logger:log(Level, Text, maps:merge(beamtalk_log_metadata:apart(Metadata), origin())),
    nil.

%% A send to another object is never a tail call, so the sender's frame is on the stack.
origin() ->
    {current_stacktrace, Stack} = process_info(self(), current_stacktrace),
    Senders = [
        #{beamtalk_class => Class, beamtalk_selector => Selector}
     || Frame <- Stack, {ok, Class, _Side, Selector} <- [beamtalk_method:frame(Frame)], Class =/= 'Logger'
    ],
    Sender = hd(Senders ++ [#{}]),
    Sender#{domain => [beamtalk, user]}.
