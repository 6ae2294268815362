%% @doc Any term as Erlang writes it, on one line. It sends no message, so it is safe in an error's text.
-module(beamtalk_term_text).

-export([whole/1, excerpt/1]).

-spec whole(term()) -> binary().
whole(Term) -> formatted(Term, []).

%% @doc Shortened to fit a hint.
-spec excerpt(term()) -> binary().
excerpt(Term) -> formatted(Term, [{chars_limit, 200}]).

formatted(Term, Options) -> <<_/binary>> = unicode:characters_to_binary(io_lib:format("~0tp", [Term], Options)).
