%% @doc The callers that wait on a call, nearest first: a list of tuples whose second element is a home, which is a pid.
%%
%% Every call copies its chain to the callee. So that a long line of actors does not take quadratic time and space, all
%% but the nearest callers are packed into binaries, which processes share. Packs of one size are merged, so a chain
%% has few, and a caller is copied into few.
-module(beamtalk_chain).

-export([add/2, may_have/2, to_list/1]).
-export_type([chain/1]).

-record(packed, {packs :: [{Hashes :: binary(), Runs :: binary()}]}).

-type chain(Caller) :: [Caller | #packed{}].

-define(UNPACKED, 16).

-spec add(Caller, chain(Caller)) -> chain(Caller).
add(Caller, Chain) when length(Chain) < ?UNPACKED ->
    [Caller | Chain];
add(Caller, Chain) ->
    {Near, Packs} = split(Chain),
    Hashes = iolist_to_binary([hash(element(2, Each)) || Each <- Near]),
    [Caller, #packed{packs = merged([{Hashes, term_to_binary(Near)} | Packs])}].

merged([{Hashes, Runs}, {OlderHashes, OlderRuns} | Packs]) when byte_size(Hashes) >= byte_size(OlderHashes) ->
    merged([{iolist_to_binary([Hashes, OlderHashes]), iolist_to_binary([Runs, OlderRuns])} | Packs]);
merged(Packs) ->
    Packs.

%% @doc False only if the process is not in the chain.
-spec may_have(pid(), chain(_)) -> boolean().
may_have(_Pid, []) -> false;
may_have(Pid, [#packed{packs = Packs}]) ->
    lists:any(fun({Hashes, _}) -> binary:match(Hashes, hash(Pid)) =/= nomatch end, Packs);
may_have(Pid, [Caller | Chain]) -> element(2, Caller) =:= Pid orelse may_have(Pid, Chain).

-spec to_list(chain(Caller)) -> [Caller].
to_list(Chain) ->
    {Near, Packs} = split(Chain),
    Near ++ [Caller || {_, Runs} <- Packs, Caller <- unpack(Runs)].

split(Chain) ->
    case lists:keytake(packed, 1, Chain) of
        {value, #packed{packs = Packs}, Near} -> {Near, Packs};
        false -> {Chain, []}
    end.

unpack(<<>>) ->
    [];
unpack(Runs) ->
    {Run, Used} = binary_to_term(Runs, [used]),
    Run ++ unpack(binary_part(Runs, Used, byte_size(Runs) - Used)).

hash(Pid) -> <<(erlang:phash2(Pid, 1 bsl 32)):32>>.
