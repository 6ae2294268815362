%% @doc The part of pattern matching that compiled code leaves to the runtime.
-module(beamtalk_pattern).

-include("beamtalk_terms.hrl").

-export([rest/2]).

%% @doc `...rest': an Array of all but the first `Count' elements of anything that has `at:' and `size'.
-spec rest(term(), non_neg_integer()) -> beamtalk_array:t().
rest(Collection, Count) -> beamtalk_array:from_list(after_first(Count, Collection)).

after_first(Count, #{?TAG := 'Array'} = Array) ->
    after_first(Count, beamtalk_array:to_list(Array));
%% For a List `at:' takes linear time.
after_first(Count, Sequence) when is_list(Sequence); is_binary(Sequence) ->
    Elements = beamtalk_dispatch:send(Sequence, asList, []),
    lists:nthtail(min(Count, length(Elements)), Elements);
after_first(Count, Indexed) ->
    Size = beamtalk_dispatch:send(Indexed, size, []),
    [beamtalk_dispatch:send(Indexed, 'at:', [Index]) || Index <- lists:seq(Count + 1, max(Count, Size))].
