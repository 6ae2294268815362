%% @doc A message that a process sends itself later. Unlike a `receive', it takes any length of time.
-module(beamtalk_alarm).

-export([set/2]).

%% About 70 years, in milliseconds. The VM refuses a timer that is far longer.
-define(LONGEST, (1 bsl 41)).

-spec set(Milliseconds :: non_neg_integer(), Message :: term()) -> reference().
set(Milliseconds, Message) -> erlang:send_after(min(Milliseconds, ?LONGEST), self(), Message).
