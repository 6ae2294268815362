%% @doc Paths as `file:' URIs, and back. A document with another scheme has its URI for a path.
-module(beamtalk_file_uri).

-export([to_path/1, of_path/1, is_file/1]).

-spec to_path(binary()) -> binary().
to_path(<<"file://localhost/", Rest/binary>>) -> to_path(<<"file:/", Rest/binary>>);
to_path(<<"file:", Path/binary>>) -> beamtalk_build_files:text(beamtalk_build_files:absolute(unquote(Path)));
to_path(Other) when is_binary(Other) -> Other.

%% Some editors leave a path as it is, and that may have a `%'.
unquote(Path) ->
    try uri_string:unquote(Path) of
        Plain when is_binary(Plain) -> Plain;
        _Invalid -> Path
    catch
        throw:{error, _, _} -> Path
    end.

%% @doc It is well formed, whatever the path.
-spec of_path(binary()) -> binary().
of_path(<<"/", _/binary>> = Path) -> <<"file://", (uri_string:quote(Path, "/"))/binary>>;
of_path(Other) -> uri_string:quote(Other, "/:%?=&@").

-spec is_file(binary()) -> boolean().
is_file(Path) -> filename:pathtype(Path) =:= absolute.
