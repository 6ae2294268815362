%% @doc The twin of `SalesReport'.
-module(bench_sales_report).

-export([run/1]).

-spec run(pos_integer()) -> integer().
run(N) ->
    Regions = [<<"north">>, <<"south">>, <<"east">>, <<"west">>],
    Line = fun(I) ->
        [Id, Item, Price] = [integer_to_binary(X) || X <- [I, I rem 50, I * 37 rem 1000]],
        <<Id/binary, ", ", (lists:nth(I rem 4 + 1, Regions))/binary, " ,item", Item/binary, ",", Price/binary>>
    end,
    Text = iolist_to_binary(lists:join($\n, lists:map(Line, lists:seq(1, N)))),
    Totals = lists:foldl(fun add/2, #{}, binary:split(Text, <<"\n">>, [global])),
    Sum = fun({Region, Total}, SoFar) -> SoFar * 7 + Total + byte_size(Region) end,
    lists:foldl(Sum, 0, lists:sort(maps:to_list(Totals))).

add(Line, Totals) ->
    [_, Name, Item, Price] = [trim(Cell) || Cell <- binary:split(Line, <<",">>, [global])],
    case binary:last(Item) of
        $7 ->
            Totals;
        _ ->
            Region = <<<<(Letter band 16#DF)>> || <<Letter>> <= Name>>,
            Totals#{Region => maps:get(Region, Totals, 0) + binary_to_integer(Price)}
    end.

trim(<<" ", Rest/binary>>) -> trim(Rest);
trim(Text) when binary_part(Text, byte_size(Text), -1) =:= <<" ">> -> trim(binary_part(Text, 0, byte_size(Text) - 1));
trim(Text) -> Text.
