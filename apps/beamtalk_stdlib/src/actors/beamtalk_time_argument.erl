%% @doc A length of time that a method is given: an Integer of milliseconds, or a Duration.
-module(beamtalk_time_argument).

-export([milliseconds/4, alarm/2]).

%% About 70 years, in milliseconds. The VM refuses a timer that is far longer.
-define(LONGEST, (1 bsl 41)).

%% @doc Raises a `type_error' of `Class>>Selector' for anything else, and for less than `Least'.
-spec milliseconds(term(), Least :: non_neg_integer(), Class :: atom(), Selector :: atom()) -> non_neg_integer().
milliseconds(Time, Least, _Class, _Selector) when is_integer(Time), Time >= Least ->
    Time;
milliseconds(#{'$beamtalk_class' := 'Duration'} = Duration, Least, Class, Selector) ->
    milliseconds(beamtalk_dispatch:library_send(Duration, asMilliseconds, []), Least, Class, Selector);
milliseconds(_Other, Least, Class, Selector) ->
    Hint = io_lib:format("The time must be an Integer of milliseconds or a Duration, and at least ~b ms.", [Least]),
    beamtalk_error:raise_type_error(Class, Selector, Hint).

%% @doc Sends `Message' to this process later. Unlike `receive', it takes any length of time.
-spec alarm(non_neg_integer(), term()) -> reference().
alarm(Milliseconds, Message) -> erlang:send_after(min(Milliseconds, ?LONGEST), self(), Message).
