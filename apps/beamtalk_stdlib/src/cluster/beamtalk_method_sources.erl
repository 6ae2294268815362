%% @doc What a node tells another that looks for drift. It needs no workspace.
-module(beamtalk_method_sources).

-export([digests/0, of_classes/1]).

%% @doc For each class that has methods which are not the library's own, a digest of those.
-spec digests() -> #{atom() => binary()}.
digests() ->
    Programs = [
        {Class, [atom_to_binary(Side), 0, Source, 0]}
     || #{class := Class, side := Side, origin := Origin, source := <<_, _/binary>> = Source} <- beamtalk_method:all(),
        Origin =/= defined orelse not beamtalk_class:is_library(Class)
    ],
    Texts = maps:groups_from_list(fun({Class, _}) -> Class end, fun({_, Text}) -> Text end, Programs),
    maps:map(fun(_Class, Own) -> erlang:md5(lists:sort(Own)) end, Texts).

-spec of_classes([atom()]) -> #{{Class :: atom(), beamtalk_class:side(), Selector :: atom()} => binary()}.
of_classes(Classes) ->
    maps:from_list([
        {{Class, Side, Selector}, Source}
     || Class <- Classes,
        beamtalk_class:exists(Class),
        Side <- [instance, class],
        #{
            selector := Selector, source := <<_, _/binary>> = Source
        } <- beamtalk_method_table:infos(beamtalk_class:key(Class, Side))
    ]).
