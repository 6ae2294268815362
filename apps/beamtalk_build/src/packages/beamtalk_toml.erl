%% @doc Reads a TOML file, and says where in it a bad value is.
-module(beamtalk_toml).

-export([read/2, get/2, place/2, refuse/3, quote/1]).
-export_type([document/0]).

-opaque document() :: #{file := binary(), text := binary(), table := map()}.

%% @doc Diagnostics give the file's path from `Base'.
-spec read(string(), string()) -> document().
read(Path, Base) ->
    File = beamtalk_build_files:text(beamtalk_build_files:relative(Path, Base)),
    Bytes = beamtalk_text_input:without_mark(beamtalk_build_files:read(Path)),
    Text = binary:replace(Bytes, <<"\r\n">>, <<"\n">>, [global]),
    case beamtalk_toml_nif:parse(Text) of
        {ok, Table} -> #{file => File, text => Text, table => Table};
        {error, {Offset, Message}} -> beamtalk_build_diagnostic:stop(place_at(Offset, File, Text), Message)
    end.

%% @doc The value under a path of keys.
-spec get([binary()], document()) -> term() | undefined.
get(Keys, #{table := Table}) ->
    lists:foldl(fun(Key, #{} = Inner) -> maps:get(Key, Inner, undefined); (_, _) -> undefined end, Table, Keys).

%% @doc Where the last of the keys that the file has is written.
-spec place([binary()], document()) -> beamtalk_build_diagnostic:place().
place(Keys, #{file := File, text := Text}) ->
    Find = fun(Key, From) ->
        Pattern = ["(?m)^[^#\n]*?(?<![\\w-])(\\Q", binary:replace(Key, <<"\\">>, <<>>, [global]), "\\E)\"?\\s*[=.\\]]"],
        case re:run(Text, Pattern, [global, {capture, [1]}]) of
            {match, Matches} -> hd([At || [{At, _}] <- Matches, At >= From] ++ [From]);
            nomatch -> From
        end
    end,
    place_at(lists:foldl(Find, 0, Keys), File, Text).

place_at(Offset, File, Text) ->
    Before = binary:split(binary:part(Text, 0, Offset), <<"\n">>, [global]),
    {File, Text, length(Before), string:length(lists:last(Before)) + 1}.

-spec refuse([binary()], document(), unicode:chardata()) -> no_return().
refuse(Keys, Document, Message) -> beamtalk_build_diagnostic:stop(place(Keys, Document), Message).

%% @doc A text as a TOML string.
-spec quote(binary()) -> iodata().
quote(Text) -> [$", [escape(Byte) || <<Byte>> <= Text], $"].

escape(Byte) when Byte < $\s; Byte =:= $"; Byte =:= $\\; Byte =:= 127 -> io_lib:format("\\u~4.16.0B", [Byte]);
escape(Byte) -> Byte.
