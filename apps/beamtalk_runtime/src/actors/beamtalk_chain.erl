%% @doc The callers that wait on a call, nearest first: a list of tuples whose second element is a home, which is a pid.
%%
%% Every call copies its chain to the callee. So that a long line of actors does not take quadratic time and space, all
%% but the nearest callers are packed into binaries, which processes share.
-module(beamtalk_chain).

-export([add/2, may_have/2, to_list/1]).
-export_type([chain/1]).

-record(packed, {hashes = <<>> :: binary(), runs = <<>> :: binary()}).

-type chain(Caller) :: [Caller | #packed{}].

-define(UNPACKED, 16).

-spec add(Caller, chain(Caller)) -> chain(Caller).
add(Caller, Chain) when length(Chain) < ?UNPACKED ->
    [Caller | Chain];
add(Caller, Chain) ->
    {Near, #packed{hashes = Hashes, runs = Runs}} = split(Chain),
    Hashed = [[hash(element(2, Each)) || Each <- Near], Hashes],
    [Caller, #packed{hashes = iolist_to_binary(Hashed), runs = iolist_to_binary([term_to_binary(Near), Runs])}].

%% @doc False only if the process is not in the chain.
-spec may_have(pid(), chain(_)) -> boolean().
may_have(_Pid, []) -> false;
may_have(Pid, [#packed{hashes = Hashes}]) -> binary:match(Hashes, hash(Pid)) =/= nomatch;
may_have(Pid, [Caller | Chain]) -> element(2, Caller) =:= Pid orelse may_have(Pid, Chain).

-spec to_list(chain(Caller)) -> [Caller].
to_list(Chain) ->
    {Near, #packed{runs = Runs}} = split(Chain),
    Near ++ unpack(Runs).

split(Chain) ->
    case lists:keytake(packed, 1, Chain) of
        {value, Packed, Near} -> {Near, Packed};
        false -> {Chain, #packed{}}
    end.

unpack(<<>>) ->
    [];
unpack(Runs) ->
    {Run, Used} = binary_to_term(Runs, [used]),
    Run ++ unpack(binary_part(Runs, Used, byte_size(Runs) - Used)).

hash(Pid) -> <<(erlang:phash2(Pid, 1 bsl 32)):32>>.
