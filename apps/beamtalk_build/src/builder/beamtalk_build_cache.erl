%% @doc What the last build knew of each file. Another compiler or builder starts afresh.
-module(beamtalk_build_cache).

-export([version/0, read/2, write/3, is_intact/2]).
-export_type([entries/0]).

-include_lib("kernel/include/file.hrl").

-type entries() :: #{term() => term()}.

%% @doc Changes whenever the same source could compile differently.
-spec version() -> binary().
version() ->
    Compiler = filename:dirname(filename:dirname(code:which(beamtalk_compiler))),
    Nifs = [
        {Size, Time}
     || Nif <- beamtalk_build_files:find(Compiler ++ "/priv", "*.so"),
        {ok, #file_info{size = Size, mtime = Time}} <- [file:read_file_info(Nif, [{time, posix}])]
    ],
    Beams = [beamtalk_build_files:read(Beam) || Beam <- beamtalk_build_files:find(Compiler ++ "/ebin", "*.beam")],
    Builder = [Module:module_info(md5) || Module <- [beamtalk_driver, beamtalk_build_facts, beamtalk_build_unit]],
    erlang:md5([term_to_binary(Nifs), Beams, Builder, erlang:system_info(otp_release)]).

-spec read(string(), binary()) -> entries().
read(Path, Version) ->
    Size = byte_size(Version),
    case file:read_file(Path) of
        {ok, <<Version:Size/binary, Checksum:32, Entries/binary>>} ->
            case erlang:crc32(Entries) of
                Checksum -> binary_to_term(Entries);
                _ -> #{}
            end;
        _ ->
            #{}
    end.

-spec write(string(), binary(), entries()) -> ok.
write(Path, Version, Entries) ->
    Bytes = term_to_binary(Entries),
    beamtalk_build_files:write(Path, [Version, <<(erlang:crc32(Bytes)):32>>, Bytes]).

%% @doc Whether a file still has this MD5. An interrupted build leaves beams that are newer than the cache.
-spec is_intact(string(), binary()) -> boolean().
is_intact(Path, Hash) ->
    case file:read_file(Path) of
        {ok, Bytes} -> erlang:md5(Bytes) =:= Hash;
        {error, _} -> false
    end.
