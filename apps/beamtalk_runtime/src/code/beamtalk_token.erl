%% @doc Weak references to the tokens of `beamtalk_runtime_nif'. As bytes, a token does not keep itself alive.
-module(beamtalk_token).

-export([weaken/1, recover/1]).
-export_type([weak/0]).

-type weak() :: binary().

-spec weaken(reference()) -> weak().
weaken(Token) -> term_to_binary(Token).

%% @doc The very token, unless its last copy has been collected.
-spec recover(weak()) -> reference() | none.
recover(Weak) ->
    Token = renamed(binary_to_term(Weak)),
    case beamtalk_runtime_nif:is_token(Token) of
        true -> Token;
        false -> none
    end.

%% The bytes have the name that this node had then, and distribution may have been started or stopped since.
renamed(Token) when node(Token) =:= node() ->
    Token;
renamed(Token) ->
    <<131, 90, Words:16, _/binary>> = Old = term_to_binary(Token),
    <<131, 90, OwnWords:16, Own/binary>> = term_to_binary(make_ref()),
    Node = binary:part(Own, 0, byte_size(Own) - 4 * OwnWords),
    binary_to_term(<<131, 90, Words:16, Node/binary, (binary:part(Old, byte_size(Old), -4 * Words))/binary>>).
