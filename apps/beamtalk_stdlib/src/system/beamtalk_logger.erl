%% @doc The class Logger: passes events to OTP's logger, marked with the method that logged them.
-module(beamtalk_logger).

-export([log/4, show_by_default/1]).

%% @doc Whether OTP's default handler shows Beamtalk's events. As it comes, it drops every domain but OTP's own.
-spec show_by_default(boolean()) -> ok.
show_by_default(true) ->
    _ = logger:add_handler_filter(default, beamtalk, {fun logger_filters:domain/2, {log, sub, [beamtalk]}}),
    ok;
show_by_default(false) ->
    _ = logger:remove_handler_filter(default, beamtalk),
    ok.

-spec log(logger:level(), term(), term(), atom()) -> nil.
log(Level, Text, Metadata, Selector) ->
    beamtalk_argument:check(string, Text, {'Logger', Selector}),
    beamtalk_argument:check(dictionary, Metadata, {'Logger', Selector}),
    _ = logger:allow(Level, ?MODULE) andalso logger:log(Level, Text, maps:merge(Metadata, origin())),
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
