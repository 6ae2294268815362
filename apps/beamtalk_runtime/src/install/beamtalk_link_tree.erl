%% @doc Merges the paths through each function of a link module into a tree, which asks no question twice.
-module(beamtalk_link_tree).

-export([functions/2, tail_call/4]).
-export_type([path/0, step/0, argument/0]).

-type instruction() :: beamtalk_link_beam:instruction().
-type operand() :: beamtalk_link_beam:operand().
%% A question and its answer. If one answer is wrong the next path is tried, and the shortest comes last.
-type step() ::
    {{test, Instruction :: atom(), OperandsAfterLabel :: [operand()]}, boolean()}
    | {{select, operand()}, atom()}
    | {{do, [instruction()]}, done}.
%% Its last step leaves the function.
-type path() :: [step(), ...].
-type argument() :: operand() | {elements, [operand()]}.

%% @doc Each function needs one path that asks nothing.
-spec functions(module(), #{{atom(), arity()} => [path()]}) -> [beamtalk_link_beam:function_code()].
functions(Module, Paths) ->
    Function = fun({{Name, Arity}, Own}, Label) ->
        Head = [{label, [Label]}, {func_info, [{term, Module}, {term, Name}, Arity]}, {label, [Label + 1]}],
        {Body, Free} = tree(Own, Label, Label + 2),
        {{Name, Arity, Label + 1, Head ++ lists:flatten(Body)}, Free}
    end,
    element(1, lists:mapfoldl(Function, 1, maps:to_list(Paths))).

tree(Paths, Fail, Free) ->
    ByQuestion = maps:groups_from_list(fun([{Question, _} | Rest]) -> {Rest =:= [], Question} end, Paths),
    questions(lists:keysort(1, maps:to_list(ByQuestion)), Fail, Free).

questions([{{true, {do, Instructions}}, _} | _], _Fail, Free) ->
    {Instructions, Free};
questions([{{false, Question}, Paths}], Fail, Free) ->
    ask(Question, maps:groups_from_list(fun([{_, Answer} | _]) -> Answer end, fun tl/1, Paths), Fail, Free);
questions([First | Others], Fail, Next) ->
    {Code, Free} = questions([First], Next, Next + 1),
    {Rest, Last} = questions(Others, Fail, Free),
    {[Code, {label, [Next]}, Rest], Last}.

ask({do, Instructions}, #{done := Paths}, Fail, Free) ->
    before(Instructions, tree(Paths, Fail, Free));
ask({test, Name, Operands}, #{true := Paths} = Answers, Fail, Free) when map_size(Answers) =:= 1 ->
    before({Name, [{label, Fail} | Operands]}, tree(Paths, Fail, Free));
ask({test, Name, Operands}, #{false := Paths} = Answers, Fail, No) ->
    {IfSo, Free} =
        case Answers of
            #{true := Others} -> tree(Others, Fail, No + 1);
            #{} -> {{jump, [{label, Fail}]}, No + 1}
        end,
    before([{Name, [{label, No} | Operands]}, IfSo, {label, [No]}], tree(Paths, Fail, Free));
ask({select, Register}, Answers, Fail, Free) when map_size(Answers) =:= 1 ->
    [{Atom, Paths}] = maps:to_list(Answers),
    ask({test, is_eq_exact, [Register, {term, Atom}]}, #{true => Paths}, Fail, Free);
ask({select, Register}, Answers, Fail, First) ->
    Arm = fun({Atom, Paths}, Label) ->
        {Code, Free} = tree(Paths, Fail, Label + 1),
        {{[{term, Atom}, {label, Label}], [{label, [Label]}, Code]}, Free}
    end,
    {Arms, Last} = lists:mapfoldl(Arm, First, maps:to_list(Answers)),
    {Table, Bodies} = lists:unzip(Arms),
    {[{select_val, [Register, {label, Fail}, {list, lists:append(Table)}]}, Bodies], Last}.

before(Instructions, {Code, Free}) -> {[Instructions, Code], Free}.

%% @doc The last step of a path through a function of that arity.
-spec tail_call(arity(), module(), atom(), [argument()]) -> step().
tail_call(Live, Module, Function, Arguments) ->
    Arity = length(Arguments),
    Spare = max(Live, Arity),
    Misplaced = [{Index - 1, Argument} || {Index, Argument} <- lists:enumerate(Arguments), Argument =/= {x, Index - 1}],
    Words = 2 * lists:sum([length(Elements) || {elements, Elements} <- Arguments]),
    Instructions =
        [{test_heap, [Words, Live]} || Words > 0] ++
            [Instruction || {Index, Argument} <- Misplaced, Instruction <- load(Argument, {x, Spare + Index})] ++
            [{move, [{x, Spare + Index}, {x, Index}]} || {Index, _} <- Misplaced] ++
            [{call_ext_only, [Arity, {import, {Module, Function, Arity}}]}],
    {{do, Instructions}, done}.

load({elements, Elements}, Register) ->
    load({term, []}, Register) ++ [{put_list, [Element, Register, Register]} || Element <- lists:reverse(Elements)];
load(Operand, Register) ->
    [{move, [Operand, Register]}].
