%% @doc The class Digest: hashes and keyed hashes.
-module(beamtalk_digest).

-export([md5/1, sha256/1, sha512/1, hmacSha256/2, hmacSha512/2]).

-spec md5(term()) -> binary().
md5(Data) -> erlang:md5(bytes(Data, 'md5:')).

-spec sha256(term()) -> binary().
sha256(Data) -> crypto:hash(sha256, bytes(Data, 'sha256:')).

-spec sha512(term()) -> binary().
sha512(Data) -> crypto:hash(sha512, bytes(Data, 'sha512:')).

-spec hmacSha256(term(), term()) -> binary().
hmacSha256(Data, Key) -> hmac(sha256, Data, Key, 'hmacSha256:key:').

-spec hmacSha512(term(), term()) -> binary().
hmacSha512(Data, Key) -> hmac(sha512, Data, Key, 'hmacSha512:key:').

hmac(Hash, Data, Key, Selector) -> crypto:mac(hmac, Hash, bytes(Key, Selector), bytes(Data, Selector)).

bytes(Value, Selector) -> beamtalk_argument:check(string, Value, {'Digest', Selector}).
