%% @doc File names as the workspace keeps them: absolute binaries without `.' or `..'.
-module(beamtalk_paths).

-export([text/1, absolute/1, real/1, is_same/2, is_inside/2, relative/2]).
-export([is_package/1, state_folder/1, make_state_folder/1]).

-define(MAX_LINKS, 40).

-spec text(file:filename_all()) -> binary().
text(Path) when is_binary(Path) -> Path;
text(Path) -> <<_/binary>> = unicode:characters_to_binary(Path).

-spec absolute(file:filename_all()) -> binary().
absolute(Path) ->
    [Top | Parts] = filename:split(filename:absname(text(Path))),
    lists:foldl(fun step/2, Top, Parts).

step(<<".">>, Folder) -> Folder;
step(<<"..">>, Folder) -> filename:dirname(real(Folder));
step(Name, Folder) -> filename:join(Folder, Name).

%% @doc The same place with every symbolic link followed. It need not exist.
-spec real(binary()) -> binary().
real(Path) ->
    [Top | Parts] = filename:split(Path),
    follow(Top, Parts, ?MAX_LINKS).

follow(Folder, [], _Links) ->
    Folder;
follow(Folder, [<<".">> | Rest], Links) ->
    follow(Folder, Rest, Links);
follow(Folder, [<<"..">> | Rest], Links) ->
    follow(filename:dirname(Folder), Rest, Links);
follow(Folder, [Name | Rest], Links) ->
    Path = filename:join(Folder, Name),
    case file:read_link_all(Path) of
        {ok, Target} when Links > 0 -> follow(Folder, filename:split(text(Target)) ++ Rest, Links - 1);
        _ -> follow(Path, Rest, Links)
    end.

%% @doc Whether two paths lead to one place. `nil' leads nowhere.
-spec is_same(binary() | nil, binary() | nil) -> boolean().
is_same(A, B) -> A =/= nil andalso B =/= nil andalso real(A) =:= real(B).

%% @doc Whether `Path' lies under `Folder', as written or by way of a link.
-spec is_inside(binary(), binary() | none) -> boolean().
is_inside(_Path, none) ->
    false;
is_inside(Path, Folder) ->
    beamtalk_build_files:is_under(Path, Folder) orelse beamtalk_build_files:is_under(real(Path), real(Folder)).

%% @doc `Path' from `Folder' on, or all of it if it does not start there.
-spec relative(binary(), binary()) -> binary().
relative(Path, Folder) ->
    case string:prefix(Path, [Folder, $/]) of
        nomatch -> Path;
        Rest -> Rest
    end.

-spec is_package(binary()) -> boolean().
is_package(Folder) -> filelib:is_regular(filename:join(Folder, <<"beamtalk.toml">>)).

%% @doc Where a package's workspace keeps its own files. It is not under `_build', which people delete.
-spec state_folder(binary()) -> binary().
state_folder(Root) -> filename:join(Root, <<".beamtalk">>).

-spec make_state_folder(binary()) -> {ok, binary()} | {error, file:posix()}.
make_state_folder(Root) ->
    Folder = state_folder(Root),
    case filelib:ensure_path(Folder) of
        ok ->
            _ = file:write_file(filename:join(Folder, <<".gitignore">>), <<"*\n">>, [exclusive]),
            {ok, Folder};
        {error, Reason} ->
            {error, Reason}
    end.
