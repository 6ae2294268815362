%% @doc The twin of `StackMachine'.
-module(bench_stack_machine).

-export([run/1]).

-spec run(pos_integer()) -> integer().
run(N) ->
    Code = {
        {load, sum}, {load, i}, {push, 3}, {times}, {plus}, {store, sum},
        {load, i}, {push, -1}, {plus}, {store, i}, {load, i}, {unless_zero, 1}
    },
    step(Code, 1, [], #{sum => 0, i => N}).

step(Code, Counter, _Stack, #{sum := Sum}) when Counter > tuple_size(Code) ->
    Sum;
step(Code, Counter, Stack, Variables) ->
    case {element(Counter, Code), Stack} of
        {{push, Value}, _} -> step(Code, Counter + 1, [Value | Stack], Variables);
        {{load, Name}, _} -> step(Code, Counter + 1, [maps:get(Name, Variables) | Stack], Variables);
        {{store, Name}, [Top | Rest]} -> step(Code, Counter + 1, Rest, Variables#{Name => Top});
        {{plus}, [A, B | Rest]} -> step(Code, Counter + 1, [A + B | Rest], Variables);
        {{times}, [A, B | Rest]} -> step(Code, Counter + 1, [A * B | Rest], Variables);
        {{unless_zero, _}, [0 | Rest]} -> step(Code, Counter + 1, Rest, Variables);
        {{unless_zero, Target}, [_ | Rest]} -> step(Code, Target, Rest, Variables)
    end.
