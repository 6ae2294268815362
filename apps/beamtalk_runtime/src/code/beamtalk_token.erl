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
    Token = binary_to_term(Weak),
    case beamtalk_runtime_nif:is_token(Token) of
        true -> Token;
        false -> none
    end.
