%% @doc Which text each source file had when it was last loaded, by the workspace or as part of a built package.
-module(beamtalk_loaded_files).

-export([create_table/0, note/2, flushed/1, forget/1, hashes/0, hash/1, is_noted/2]).

%% @doc The calling process owns the table.
-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public]),
    ok.

-spec note(Path :: binary(), Hash :: binary()) -> ok.
note(Path, Hash) -> put_hash(Path, Hash).

%% @doc A file that held only what was loaded, and then what was flushed, has nothing new for a sync.
-spec flushed([beamtalk_file_writer:write()]) -> ok.
flushed(Writes) ->
    Hashes = hashes(),
    IsKnown = fun(Path, Old) -> Old =:= absent orelse maps:find(Path, Hashes) =:= {ok, hash(Old)} end,
    _ = [note(Path, hash(New)) || {Path, Old, New} <- Writes, New =/= absent, IsKnown(Path, Old)],
    ok.

-spec forget(binary()) -> ok.
forget(Path) -> put_hash(Path, deleted).

put_hash(Path, Hash) ->
    true = ets:insert(?MODULE, {Path, Hash}),
    ok.

%% @doc Whether the workspace has itself loaded or written this text.
-spec is_noted(Path :: binary(), Hash :: binary()) -> boolean().
is_noted(Path, Hash) -> ets:lookup(?MODULE, Path) =:= [{Path, Hash}].

%% @doc By absolute path.
-spec hashes() -> #{binary() => binary()}.
hashes() ->
    Built = [
        {beamtalk_paths:absolute(Path), Hash}
     || #{files := Files} <- maps:values(beamtalk_packages:all()),
        #{path := Path, source_hash := Hash} <- maps:values(Files)
    ],
    maps:filter(fun(_Path, Hash) -> Hash =/= deleted end, maps:from_list(Built ++ ets:tab2list(?MODULE))).

-spec hash(binary()) -> binary().
hash(Text) -> erlang:md5(Text).
