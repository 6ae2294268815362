%% @doc How much one process may take of what the whole VM shares: memory, and the table of atoms.
%%
%% The VM ends when it runs out of either, so a request for too much is refused before it is made.
-module(beamtalk_capacity).

-export([configure/0, node_limit/0, is_limit/1, limit_heap/0, limit_heap/1, heap_limit/1]).
-export([check_bytes/1, check_elements/1, joined/1, symbol/1]).
-export([has_room_for_symbols/1, check_symbols/1, has_room_for_source/1]).
-export_type([limit/0]).

-type limit() :: Bytes :: pos_integer() | infinity.

-define(DEFAULT_LIMIT, (1 bsl 30)).
-define(LEAST_LIMIT, (1 bsl 23)).
-define(WORD, 8).

%% @doc Reads the node's limit from the application's environment.
-spec configure() -> ok | {error, {bad_heap_limit, term()}}.
configure() ->
    Limit = application:get_env(beamtalk_runtime, heap_limit, ?DEFAULT_LIMIT),
    case is_limit(Limit) of
        true -> persistent_term:put(?MODULE, {Limit, flag(Limit)});
        false -> {error, {bad_heap_limit, Limit}}
    end.

-spec node_limit() -> limit().
node_limit() -> element(1, configured()).

configured() -> persistent_term:get(?MODULE, {infinity, 0}).

-spec is_limit(term()) -> boolean().
is_limit(Limit) -> Limit =:= infinity orelse (is_integer(Limit) andalso Limit >= ?LEAST_LIMIT andalso Limit < 1 bsl 56).

%% @doc From now on, the VM kills this process if its heap and stack pass the node's limit.
-spec limit_heap() -> ok.
limit_heap() -> set(element(2, configured())).

-spec limit_heap(limit()) -> ok.
limit_heap(Limit) ->
    put(?MODULE, Limit),
    set(flag(Limit)).

set(Flag) ->
    _ = process_flag(max_heap_size, Flag),
    ok.

flag(infinity) -> 0;
flag(Bytes) -> #{size => Bytes div ?WORD, kill => true, error_logger => false}.

%% @doc The limit in a process's `garbage_collection' information.
-spec heap_limit([{atom(), term()}]) -> limit().
heap_limit(Information) ->
    case proplists:get_value(max_heap_size, Information) of
        #{size := Words} when Words > 0 -> Words * ?WORD;
        _ -> infinity
    end.

%% @doc Raises if one value of this size is more than this process may have. Binaries are on no heap, so they need this.
-spec check_bytes(number()) -> ok.
check_bytes(Bytes) when Bytes =< ?LEAST_LIMIT ->
    ok;
check_bytes(Bytes) ->
    case own_limit() of
        Limit when is_integer(Limit), Bytes > Limit -> error({beamtalk_too_large, Limit});
        _ -> ok
    end.

own_limit() ->
    case get(?MODULE) of
        undefined -> node_limit();
        Own -> Own
    end.

%% @doc The same for a List of so many elements.
-spec check_elements(number()) -> ok.
check_elements(Count) -> check_bytes(Count * 2 * ?WORD).

%% @doc `iolist_to_binary/1', for pieces that may be one large binary many times over.
-spec joined(iodata()) -> binary().
joined(Pieces) ->
    check_bytes(iolist_size(Pieces)),
    iolist_to_binary(Pieces).

-spec symbol(binary()) -> atom().
symbol(Text) ->
    try
        binary_to_existing_atom(Text)
    catch
        error:badarg ->
            check_symbols(1),
            binary_to_atom(Text)
    end.

%% @doc The last tenth of the table is kept for code, so that a program which has filled the rest can still be mended.
-spec has_room_for_symbols(non_neg_integer()) -> boolean().
has_room_for_symbols(Count) -> erlang:system_info(atom_count) + Count =< erlang:system_info(atom_limit) * 9 div 10.

-spec check_symbols(non_neg_integer()) -> ok.
check_symbols(Count) ->
    case has_room_for_symbols(Count) of
        true -> ok;
        false -> error(beamtalk_too_many_symbols)
    end.

%% @doc Whether a source of this size may be compiled. It can draw on the reserve, but not use it up.
-spec has_room_for_source(Bytes :: non_neg_integer()) -> boolean().
has_room_for_source(Bytes) ->
    has_room_for_symbols(0) orelse
        erlang:system_info(atom_count) + Bytes =< erlang:system_info(atom_limit) * 98 div 100.
