%% @doc Stores what the specs of Erlang modules say, for `beamtalk_conversion_table'. A module is read again when its
%% file has changed, or that of a type that it uses.
-module(beamtalk_build_specs).

-include_lib("kernel/include/file.hrl").

-export([collect/2, beams_in/1, stamp/1]).

-spec collect(Beams :: [string()], Cache :: string()) -> beamtalk_conversion_table:stored().
collect(Beams, Cache) ->
    Paths = maps:from_list([{list_to_atom(filename:basename(Beam, ".beam")), Beam} || Beam <- lists:reverse(Beams)]),
    Makers = [?MODULE, beamtalk_erlang_specs, beamtalk_conversion_plan, beamtalk_conversion_table],
    Version = erlang:md5([code:lib_dir(stdlib) | [Maker:module_info(md5) || Maker <- Makers]]),
    Before = beamtalk_build_cache:read(Cache, Version),
    Stamps = maps:map(fun(_Module, Path) -> stamp(Path) end, Paths),
    IsCurrent = fun(_Module, #{used := Used}) -> Used =:= stamps(Used, Stamps) end,
    Kept = maps:filter(IsCurrent, maps:with(maps:keys(Paths), Before)),
    Read = fun(Module, Reader) -> read(Module, Paths, Stamps, Reader) end,
    Stale = [Module || Module <- maps:keys(Paths), not is_map_key(Module, Kept)],
    {Fresh, _} = lists:mapfoldl(Read, beamtalk_erlang_specs:reader(Paths), Stale),
    Now = maps:merge(Kept, maps:from_list(Fresh)),
    case Now of
        Before -> ok;
        _ -> beamtalk_build_cache:write(Cache, Version, Now)
    end,
    maps:from_list([{Module, Entry} || {Module, #{entry := Entry}} <- maps:to_list(Now)]).

%% @doc The beams in these folders that were not compiled from Beamtalk.
-spec beams_in(Folders :: [string()]) -> [string()].
beams_in(Folders) ->
    [
        filename:join(Folder, Name)
     || Folder <- Folders, Name <- filelib:wildcard("*.beam", Folder),
        not lists:prefix("bt@", Name), not lists:prefix("bt_test@", Name)
    ].

read(Module, Paths, Stamps, Reader) ->
    {Specs, Files, After} = beamtalk_erlang_specs:read(Module, Reader),
    Used = stamps(maps:map(fun(_Module, Path) -> {Path, unknown} end, Files), Stamps),
    case beam_lib:md5(maps:get(Module, Paths)) of
        {ok, {_, Checksum}} when is_map(Specs) ->
            {{Module, #{used => Used, entry => beamtalk_conversion_table:entry(Checksum, Specs)}}, After};
        _ ->
            {{Module, #{used => Used}}, After}
    end.

stamps(Used, Stamps) ->
    Stamp = fun
        (Module, {Path, _}) when is_map_key(Module, Stamps) -> {Path, maps:get(Module, Stamps)};
        (_Module, {Path, _}) -> {Path, stamp(Path)}
    end,
    maps:map(Stamp, Used).

%% @doc Changes when the file does. OTP's files are many, and are not rewritten twice in one second.
-spec stamp(file:filename() | none) -> term().
stamp(none) ->
    missing;
stamp(Path) ->
    case lists:prefix(code:lib_dir(), Path) andalso file:read_file_info(Path, [raw, {time, posix}]) of
        {ok, #file_info{size = Size, mtime = Time}} -> {Size, Time};
        _ -> erlang:md5(term_to_binary(file:read_file(Path)))
    end.
