%% @doc Lays rows out in columns: the first to the left, and the figures to the right.
-module(beamtalk_columns).

-export([table/1]).

-spec table([[unicode:chardata(), ...], ...]) -> binary().
table([Heading | _] = Rows) ->
    Widths = [
        lists:max([string:length(lists:nth(Column, Row)) || Row <- Rows])
     || Column <- lists:seq(1, length(Heading))
    ],
    unicode:characters_to_binary(lists:join("\n", [line(lists:zip(Row, Widths)) || Row <- Rows])).

line([{Title, Width} | Figures]) ->
    [string:pad(Title, Width) | [["  ", string:pad(Figure, Own, leading)] || {Figure, Own} <- Figures]].
