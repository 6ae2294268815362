%% @doc The twin of `MazeSearch'.
-module(bench_maze_search).

-export([run/1]).

-spec run(pos_integer()) -> integer().
run(N) ->
    Start = #{x => 0, y => 0},
    lists:sum(maps:values(search(queue:from_list([Start]), #{Start => 0}, N))).

search(Waiting, Distances, N) ->
    case queue:out(Waiting) of
        {empty, _} ->
            Distances;
        {{value, #{x := X, y := Y} = Cell}, Others} ->
            Near = [#{x => X + DX, y => Y + DY} || {DX, DY} <- [{0, 1}, {1, 0}, {0, -1}, {-1, 0}]],
            Visit = fun
                (Each, {Queue, Known}) when is_map_key(Each, Known) -> {Queue, Known};
                (Each, {Queue, Known}) -> {queue:in(Each, Queue), Known#{Each => maps:get(Cell, Known) + 1}}
            end,
            {Queue, Known} = lists:foldl(Visit, {Others, Distances}, [Each || Each <- Near, is_open(Each, N)]),
            search(Queue, Known, N)
    end.

is_open(#{x := X, y := Y}, N) -> X >= 0 andalso X < N andalso Y >= 0 andalso Y < N andalso (X * 7 + Y * 3) rem 11 =/= 5.
