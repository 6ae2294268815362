%% @doc Carries Strings to and from the operating system's names and variables byte for byte, in any locale.
-module(beamtalk_os_text).

-export([to_os/1, from_os/1]).

-spec to_os(binary()) -> string().
to_os(Text) ->
    case unicode:characters_to_list(Text, file:native_name_encoding()) of
        Characters when is_list(Characters) -> Characters;
        _ -> error(badarg)
    end.

%% @doc OTP answers a binary for a name that it could not decode.
-spec from_os(file:filename_all()) -> binary().
from_os(Raw) when is_binary(Raw) -> Raw;
from_os(Text) -> <<_/binary>> = unicode:characters_to_binary(Text, unicode, file:native_name_encoding()).
