%% @doc The twin of `Tokens'.
-module(bench_tokens).

-export([run/1]).

-spec run(pos_integer()) -> integer().
run(N) -> lists:sum([worth(Token) || Token <- tokens(binary:copy(<<"rate12 * (340 + base) - 7 ">>, N), [])]).

tokens(<<>>, Tokens) ->
    lists:reverse(Tokens);
tokens(<<" ", Rest/binary>>, Tokens) ->
    tokens(Rest, Tokens);
tokens(Text, Tokens) ->
    {Token, Rest} = split_binary(Text, max(1, word_size(Text, 0))),
    tokens(Rest, [Token | Tokens]).

word_size(<<C, Rest/binary>>, Size) when C >= $0, C =< $9; C >= $a, C =< $z -> word_size(Rest, Size + 1);
word_size(_Text, Size) -> Size.

worth(<<C, _/binary>> = Token) when C >= $0, C =< $9 -> binary_to_integer(Token);
worth(Token) -> byte_size(Token).
