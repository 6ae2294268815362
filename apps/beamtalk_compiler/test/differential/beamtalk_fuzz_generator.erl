%% @doc Makes a program from a seed. Expressions are made by type, so the errors in a program are those put there.
-module(beamtalk_fuzz_generator).

-export([program/1, one_body/1]).

-import(beamtalk_fuzz_tree, [
    literal/1, name/1, variable/1, assign/2, field/1, assign_field/2, send/2, send/3, block/1, block/2, list/1,
    return/1, node/3, signal/0
]).

%% `block' takes an integer and answers one, `optional' is an integer or nil, and `any' is whatever can be compared.
-type type() :: integer | boolean | list | optional | block | any.

-record(scope, {
    context :: beamtalk_fuzz_tree:context() | portable,
    variables = [] :: [{atom(), type() | counter | exception}],
    %% Names are numbered along each chain of scopes, so a variable is hidden only on purpose.
    next_name = 1 :: pos_integer(),
    %% The type that `^' must have.
    returns = none :: type() | none,
    methods = [] :: [{atom(), type()}],
    %% The compiler refuses writes to state in a block that goes to Erlang.
    may_write_state = true :: boolean()
}).

%% The selectors of programs whose seeds are this close differ, so they can share a class.
-define(SLOTS, 256).

-spec program(Seed :: integer()) -> beamtalk_fuzz_tree:program().
program(Seed) ->
    rand:seed(exsss, Seed),
    Context = weighted([{4, actor}, {3, class}, {2, value}, {1, top}]),
    Install = weighted([{3, compiled}, {1, patched, Context =/= top}]),
    Count = weighted([{3, 0}, {2, 1, Context =/= top}, {1, 2, Context =/= top}]),
    Size = weighted([{10, 7}, {7, 14}, {2, 28}, {1, 50}]),
    AddMethod = fun(Index, Scope) -> method(selector(Seed, [Index], ":with:"), Size div 2, Scope) end,
    {Methods, Scope} = lists:mapfoldl(AddMethod, #scope{context = Context}, lists:seq(1, Count)),
    Main = main(Size, Scope#scope{returns = hd([any || Context =/= top] ++ [none])}),
    #{context => Context, install => Install, runs => 2, methods => [{selector(Seed, [], ""), block(Main)} | Methods]}.

%% @doc The same statements in every context. What is a field or a class variable in some is a local in the others.
-spec one_body(Seed :: integer()) -> [beamtalk_fuzz_tree:program()].
one_body(Seed) ->
    rand:seed(exsss, Seed),
    Handler = block([e], [send(variable(e), kind)]),
    Guarded = send(block(main(20, #scope{context = portable})), 'on:do:', ['Error', Handler]),
    Body = block([assign_field(a, 1), assign_field(b, 2), list([Guarded, field(a), field(b)])]),
    Local = beamtalk_fuzz_tree:map(fun as_local/1, Body),
    [
        #{context => Context, install => Install, runs => 1, methods => [{selector(Seed, [], ""), Tree}]}
     || {Context, Tree} <- [{actor, Body}, {class, Body}, {value, Local}, {top, Local}],
        Install <- [compiled | [patched || Context =/= top]]
    ].

as_local({field, Name, _}) -> variable(Name);
as_local({assign_field, Name, [Value]}) -> assign(Name, Value);
as_local(Tree) -> Tree.

selector(Seed, Index, Keywords) ->
    list_to_atom(lists:concat([run, Seed rem ?SLOTS] ++ [[$_, $0 + Each] || Each <- Index] ++ [Keywords])).

main(Size, Outer) ->
    Scope = add(y, integer, add(x, integer, Outer)),
    Answer = fun(Rest, Inner) -> list([expression(any, Rest, Inner), variable(x), variable(y)]) end,
    [assign(x, 3), assign(y, 4) | statements(Answer, Size, Scope)].

method(Selector, Size, #scope{methods = Methods} = Scope) ->
    Type = weighted([{3, integer}, {1, block}]),
    Body = body(Type, Size, add(step, block, add(n, integer, Scope#scope{returns = Type}))),
    {{Selector, block([n, step], Body)}, Scope#scope{methods = [{Selector, Type} | Methods]}}.

%%% Statements

body(Type, Size, Scope) -> statements(fun(Rest, Inner) -> expression(Type, Rest, Inner) end, Size, Scope).

statements(Last, Size, Scope) ->
    case Size > 1 andalso rand:uniform(5) > 2 of
        true ->
            [First, Rest] = split(Size, 2),
            {Statement, Next} = statement(First, Scope),
            [Statement | statements(Last, Rest, Next)];
        false ->
            [Last(Size, Scope)]
    end.

statement(Size, Scope) ->
    case weighted([{6, effect}, {1, integer}, {2, block}]) of
        effect ->
            {effect(Size, Scope), Scope};
        Type ->
            {Name, Reserved} = fresh(Scope),
            {assign(Name, initial(Name, Type, Size, Reserved)), add(Name, Type, Reserved)}
    end.

initial(Name, Type, Size, Scope) ->
    choose([
        {5, fun() -> expression(Type, Size, Scope) end},
        {1, fun() -> recursive_block(Name, Size, Scope) end, Type =:= block}
    ]).

recursive_block(Name, Size, Outer) ->
    {Depth, Scope} = declare(counter, Outer),
    Again = send(variable(Name), 'value:', [send(send(variable(Depth), '%', [4]), '-', [1])]),
    Deeper = block([send(Again, '+', [expression(integer, Size - 1, returning(integer, Scope))])]),
    block([Depth], [send(send(variable(Depth), '>', [0]), 'ifTrue:ifFalse:', [Deeper, block([0])])]).

effect(Size, Scope) when Size =< 1 ->
    write(1, Scope);
effect(Size, #scope{returns = Returns} = Scope) ->
    Make = maker(Size, Scope),
    choose([
        {6, fun() -> write(Size, Scope) end},
        {8, fun() -> control(any, Size, Scope) end},
        {6, fun() -> loop(Size, Scope) end},
        {3, fun() -> Make(pick(['ifTrue:', 'ifFalse:']), [condition, {[], any}]) end},
        {2, fun() -> conditionally(failure(Scope), Size, Scope) end},
        {2, fun() -> conditionally(return(leaf(Returns, Scope)), Size, Scope) end, Returns =/= none},
        {2, fun() -> note(expression(any, Size - 1, Scope)) end},
        {1, fun() -> node(destructure, [x, y], [node(collection, array, several(2, Size, Scope))]) end,
            lists:member(x, assignable(integer, Scope))},
        {1, fun() -> assign(pick(assignable(block, Scope)), expression(block, Size - 1, Scope)) end,
            assignable(block, Scope) =/= []},
        {3, fun() -> expression(integer, Size, Scope) end}
    ]).

conditionally(Exit, Size, Scope) -> send(expression(boolean, Size - 1, Scope), 'ifTrue:', [block([Exit])]).

%% The new value depends on the old one, so that a lost, repeated or reordered write shows.
write(Size, Scope) ->
    Mix = fun(Old) ->
        Value = expression(integer, Size - 1, Scope),
        weighted([{3, send(send(Old, '*', [3]), '+', [Value])}, {1, send(Value, '-', [Old])}, {1, Value}])
    end,
    Field = pick([a, b]),
    Local = pick(assignable(integer, Scope)),
    choose([
        {4, fun() -> assign(Local, Mix(variable(Local))) end},
        {3, fun() -> assign_field(Field, Mix(field(Field))) end, has_fields(Scope)},
        {2, fun() -> (maker(Size, Scope))('bump:', [own(), integer]) end, has_self(Scope)}
    ]).

failure(Scope) ->
    Again = [send(variable(Name), signal) || {Name, exception} <- Scope#scope.variables],
    Receivers = [other(Scope) | [self || has_self(Scope)]],
    Callee = [send(Receiver, 'fail:', [leaf(integer, Scope)]) || Receiver <- Receivers],
    Primitive = [
        signal(),
        send(literal(nil), 'error:', [literal(<<"failed">>)]),
        send(leaf(integer, Scope), unknown),
        send(leaf(integer, Scope), 'div:', [0]),
        send(list([1]), 'at:', [2])
    ],
    weighted([{3, pick(Again ++ Callee ++ Callee ++ Primitive)}, {1, misuse(Scope)}]).

%% An inlined send to a value of the wrong type. An optimiser may see that it fails, and must still let it.
misuse(Scope) ->
    Types = [integer, boolean, list, block],
    Other = fun(Type) -> pick([literal(nil) | [leaf(Each, Scope) || Each <- Types -- [Type]]]) end,
    Send = fun(Selector, Kinds) -> (maker(1, Scope))(Selector, Kinds) end,
    choose([
        {2, fun() -> Send(pick(['ifTrue:', 'and:']), [Other(boolean), {[], any}]) end},
        {1, fun() -> Send('not', [Other(boolean)]) end},
        {2, fun() -> Send(pick(['do:', 'collect:']), [Other(list), {[integer], any}]) end},
        {1, fun() -> Send('timesRepeat:', [Other(integer), {[], any}]) end},
        {1, fun() -> Send('to:do:', [integer, Other(integer), {[integer], any}]) end},
        {1, fun() -> Send('whileTrue:', [{[], integer}, {[], any}]) end},
        {1, fun() -> Send('value:', [Other(block), integer]) end},
        {1, fun() -> Send(value, [block]) end},
        {1, fun() -> Send('value:value:', [block, integer, integer]) end},
        {1, fun() -> Send(pick(['+', 'div:']), [Other(integer), integer]) end},
        {1, fun() -> Send(pick(['+', '<', '>=', 'max:']), [integer, Other(integer)]) end}
    ]).

loop(Size, Scope) ->
    Make = maker(Size, Scope),
    Count = {choice, [small, small, small, impostor]},
    choose([
        {2, fun() -> Make('timesRepeat:', [Count, {[], any}]) end},
        {2, fun() -> Make('to:do:', [Count, small, {[integer], any}]) end},
        {1, fun() -> Make('to:by:do:', [Count, small, literal(pick([-1, 0, 1, 2])), {[integer], any}]) end},
        {3, fun() -> Make('do:', [source, {[integer], any}]) end},
        {1, fun() -> Make('eachWithIndex:', [list, {[integer, integer], any}]) end},
        {3, fun() -> counted_loop(Size, Scope) end}
    ]).

%% A loop that would not end by itself, in a block that declares its counter.
counted_loop(Size, Outer) ->
    {Counter, Scope} = declare(counter, returning(any, Outer)),
    [TestSize, BodySize] = split(Size - 1, 2),
    Count = assign(Counter, send(variable(Counter), '+', [1])),
    [Within, Past] = [send(Count, Operator, [3]) || Operator <- ['<', '>=']],
    Test = block_of([], boolean, TestSize, Scope),
    {block, [], Statements} = Body = block_of([], any, BodySize, Scope),
    Until = fun(Exit) -> styled(block([send(Past, 'ifTrue:', [block([Exit])]) | Statements]), repeat, []) end,
    Loop = choose([
        {2, fun() -> styled(block([send(Within, 'and:', [Test])]), 'whileTrue:', [Body]) end},
        {2, fun() -> styled(block([send(Past, 'or:', [Test])]), 'whileFalse:', [Body]) end},
        {1, fun() -> send(block([Until(signal())]), 'on:do:', ['Error', block([0])]) end},
        {1, fun() -> Until(return(leaf(Scope#scope.returns, Scope))) end, is_method(Scope)}
    ]),
    send(block([assign(Counter, 0), Loop]), value).

%%% Expressions

expression(any, Size, Scope) when Size > 1 ->
    Make = maker(Size, Scope),
    choose([
        {8, fun() -> effect(Size, Scope) end},
        {4, fun() -> expression(pick([integer, boolean, list, optional]), Size, Scope) end},
        {1, fun() -> node(collection, string, several(2, Size, Scope)) end},
        {1, fun() -> Make(pick(['and:', 'or:']), [condition, {[], any}]) end}
    ]);
expression(Type, Size, Scope) when Size =< 1 ->
    leaf(Type, Scope);
expression(Type, Size, Scope) ->
    choose([
        {20, fun() -> specific(Type, Size, Scope) end},
        {10, fun() -> control(Type, Size, Scope) end},
        {1, fun() -> return(expression(Scope#scope.returns, Size - 1, Scope)) end, Scope#scope.returns =/= none}
    ]).

leaf(integer, Scope) ->
    Variables = [variable(Name) || {Name, Type} <- Scope#scope.variables, Type =:= integer orelse Type =:= counter],
    Fields = [field(Name) || Scope#scope.context =/= top, Name <- [a, b]],
    pick([literal(rand:uniform(9)) | Variables ++ Fields]);
leaf(boolean, Scope) ->
    Parity = send(send(leaf(integer, Scope), '%', [2]), pick(['=:=', '=/=', '==', '/=']), [0]),
    Order = send(leaf(integer, Scope), pick(['<', '>', '<=', '>=']), [leaf(integer, Scope)]),
    weighted([{2, Parity}, {2, Order}, {1, literal(pick([true, false]))}]);
leaf(list, Scope) ->
    list([leaf(integer, Scope) || _ <- lists:seq(1, weighted([{1, 0}, {2, 1}, {5, 2}, {2, 3}]))]);
leaf(optional, Scope) ->
    pick([literal(nil), leaf(integer, Scope)]);
leaf(block, Scope) ->
    {Name, Inner} = declare(integer, returning(integer, Scope)),
    Stored = [variable(Each) || {Each, block} <- Scope#scope.variables] ++ [field(kept) || has_state(Scope)],
    pick([block([Name], [write(1, Inner)]), block([Name], [leaf(integer, Inner)]) | Stored ++ Stored]);
leaf(any, Scope) ->
    Kinds = [note(send(variable(Name), kind)) || {Name, exception} <- Scope#scope.variables],
    pick([write(1, Scope), write(1, Scope), note(leaf(integer, Scope)) | Kinds]).

specific(integer, Size, Scope) ->
    Make = maker(Size, Scope),
    choose([
        {8, fun() -> write(Size, Scope) end},
        {4, fun() -> Make(pick(['+', '-', 'max:', 'bitAnd:', 'bitOr:', 'bitXor:']), [integer, integer]) end},
        {1, fun() -> Make(pick(['+', 'div:']), [impostor, integer]) end},
        {1, fun() -> Make('div:', [integer, integer]) end},
        {1, fun() -> send(Make('/', [integer, small]), floor) end},
        {1, fun() -> send(Make('**', [small, literal(pick([-1, 0, 2]))]), floor) end},
        {1, fun() -> Make(pick([negated, hash]), [integer]) end},
        {1, fun() -> reflection(Size, Scope) end},
        {2, fun() -> note(expression(integer, Size - 1, Scope)) end},
        {6, fun() -> Make('value:', [{choice, [block, block, block, impostor]}, integer]) end},
        {1, fun() -> Make('valueWithArguments:', [block, list([leaf(integer, Scope)])]) end},
        {2, fun() -> Make('inject:into:', [source, integer, {[integer, integer], integer}]) end},
        {1, fun() -> Make('count:', [collection, {[integer], boolean}]) end},
        {1, fun() -> Make('detect:ifNone:', [source, {[integer], boolean}, {[], integer}]) end},
        {1, fun() -> Make('ifNil:', [optional, {[], integer}]) end},
        {1, fun() -> Make('at:ifAbsent:', [dictionary, small, {[], integer}]) end},
        {1, fun() -> erlang_fold(Size, Scope) end},
        {1, fun() -> failure(Scope) end},
        {12, fun() -> object_send(Size, Scope) end}
    ]);
specific(boolean, Size, Scope) ->
    Make = maker(Size, Scope),
    choose([
        {4, fun() -> Make(pick(['<', '>=', '=:=']), [integer, integer]) end},
        {1, fun() -> Make('<', [impostor, integer]) end},
        {1, fun() -> Make('not', [boolean]) end},
        {1, fun() -> pick([Make('respondsTo:', [integer, literal(abs)]), send(Make(class, [integer]), isNil)]) end},
        {1, fun() -> Make(pick([isNil, notNil]), [optional]) end},
        {3, fun() -> Make(pick(['and:', 'or:']), [condition, {[], boolean}]) end},
        {2, fun() -> Make(pick(['anySatisfy:', 'allSatisfy:']), [source, {[integer], boolean}]) end}
    ]);
specific(list, Size, Scope) ->
    Make = maker(Size, Scope),
    choose([
        {3, fun() -> list(several(rand:uniform(3), Size, Scope)) end},
        {3, fun() -> send(Make('collect:', [collection, {[integer], integer}]), asList) end},
        {3, fun() -> send(Make(pick(['select:', 'reject:']), [collection, {[integer], boolean}]), asList) end},
        {1, fun() -> Make('takeWhile:', [list, {[integer], boolean}]) end}
    ]);
specific(optional, Size, Scope) ->
    choose([
        {1, fun() -> (maker(Size, Scope))('ifNotNil:', [optional, {pick([[], [integer]]), integer}]) end},
        {1, fun() -> expression(integer, Size, Scope) end}
    ]);
specific(block, Size, Scope) ->
    choose([
        {4, fun() -> block_of([integer], integer, Size - 1, Scope) end},
        {2, fun() -> own_method(block, Size, Scope) end, methods(block, Scope) =/= []}
    ]).

reflection(Size, #scope{context = Context} = Scope) ->
    Value = expression(integer, Size - 1, Scope),
    IsActor = Context =:= actor andalso has_self(Scope),
    weighted([
        {1, send(Value, 'perform:', [literal(negated)])},
        {1, send(Value, 'asType:', ['Integer'])},
        {1, send(Value, '+', [send(self, 'fieldAt:', [literal(a)])]), IsActor},
        {1, send(Value, '+', [send(send(self, fieldNames), size)]), IsActor},
        {2, send(self, 'fieldAt:put:', [literal(a), Value]), IsActor}
    ]).

%% What can answer any type.
control(Type, Size, Scope) ->
    Make = maker(Size, Scope),
    Some = {pick([[], [integer]]), Type},
    Filter = weighted([{6, name('Error')}, {1, literal(nil)}, {1, name('RuntimeError')}, {1, name('TypeError')}]),
    Parameters = lists:duplicate(rand:uniform(4) - 1, integer),
    Value = lists:nth(length(Parameters) + 1, [value, 'value:', 'value:value:', 'value:value:value:']),
    choose([
        {4, fun() -> Make('ifTrue:ifFalse:', [condition, {[], Type}, {[], Type}]) end},
        {1, fun() -> Make('ifNil:ifNotNil:', [optional, {[], Type}, Some]) end},
        {1, fun() -> Make('ifNotNil:ifNil:', [optional, Some, {[], Type}]) end},
        {2, fun() -> Make(Value, [{Parameters, Type} | Parameters]) end},
        {6, fun() -> Make('on:do:', [{failing, Type}, Filter, {pick([[], [exception]]), Type}]) end},
        {3, fun() -> Make('ensure:', [{choice, [{[], Type}, {[], Type}, {failing, Type}]}, {[], any}]) end},
        {3, fun() -> match(Type, Size, Scope) end}
    ]).

match(Type, Size, Scope) ->
    [SubjectSize | ArmSizes] = split(Size - 1, 3),
    {Name, Bound} = declare(integer, Scope),
    {Subject, Patterns} = pick([
        {operand(small, SubjectSize, Scope), [{literal, 1}, {bind, Name}]},
        {expression(optional, SubjectSize, Scope), [{literal, nil}, {integer, Name}]},
        {node(collection, array, several(2, SubjectSize, Scope)), [{array, [{bind, Name}, any]}, {array, [any]}]}
    ]),
    Arm = fun(Pattern, ArmSize) ->
        Binds = lists:member(Pattern, [{bind, Name}, {integer, Name}, {array, [{bind, Name}, any]}]),
        Inner = hd([Bound || Binds] ++ [Scope]),
        [GuardSize, BodySize] = split(ArmSize, 2),
        [pick([literal(true), expression(boolean, GuardSize, Inner)]), expression(Type, BodySize, Inner)]
    end,
    Arms = lists:append(lists:zipwith(Arm, Patterns, ArmSizes)),
    weighted([
        {7, node(match, Patterns ++ [any], [Subject | Arms] ++ [literal(true), leaf(Type, Scope)])},
        {1, node(match, Patterns, [Subject | Arms])}
    ]).

object_send(Size, Scope) ->
    Make = maker(Size, Scope),
    Runner = pick(['once:', 'twice:', 'twice:', 'guard:', 'guard:', 'finally:', 'failAfter:']),
    HasProcesses = Scope#scope.context =/= portable,
    Keeper = pick([name(peer), name(keeper) | [name(self) || has_state(Scope)]]),
    choose([
        {5, fun() -> Make(Runner, [own(), block]) end, has_self(Scope)},
        {8, fun() -> Make(Runner, [other(Scope), block]) end},
        {10, fun() -> own_method(integer, Size, Scope) end, methods(integer, Scope) =/= []},
        {1, fun() -> Make('visit:', [name(helper), name(self)]) end, has_self(Scope)},
        {1, fun() -> node(cascade, 'bump:', [operand(impostor, 1, Scope) | several(2, Size, Scope)]) end},
        {1, fun() -> Make('firstOf:', [impostor, list([expression(block, Size - 1, Scope)])]) end, HasProcesses},
        {2, fun() -> Make('elsewhere:', [name(helper), block]) end, HasProcesses},
        {2, fun() -> Make('keep:', [Keeper, block]) end, HasProcesses},
        {2, fun() -> Make('runKept:', [Keeper, integer]) end, HasProcesses},
        {2, fun() -> send(assign_field(kept, expression(block, Size - 1, Scope)), 'value:', [1]) end, has_state(Scope)}
    ]).

own_method(Type, Size, Scope) -> (maker(Size, Scope))(pick(methods(Type, Scope)), [name(self), integer, block]).

erlang_fold(Size, Scope) ->
    Block = block_of([integer, integer], integer, Size - 1, Scope#scope{may_write_state = false}),
    send(lists, 'foldl:from:over:', [Block, 0, leaf(list, Scope)]).

%%% Sends and their operands

%% Makes a send from a description of each operand, sharing the size among them.
maker(Size, Scope) ->
    fun(Selector, Kinds) ->
        Sizes = split(Size - 1, length(Kinds)),
        [Receiver | Arguments] = lists:zipwith(fun(Kind, Part) -> operand(Kind, Part, Scope) end, Kinds, Sizes),
        styled(Receiver, Selector, Arguments)
    end.

%% As written, with blocks that are not literal, or by `perform:'.
styled({name, super, _} = Receiver, Selector, Arguments) ->
    send(Receiver, Selector, Arguments);
styled(Receiver, Selector, Arguments) ->
    weighted([
        {12, send(Receiver, Selector, Arguments)},
        {1, send(not_literal(Receiver), Selector, lists:map(fun not_literal/1, Arguments))},
        {1, send(Receiver, 'perform:withArguments:', [literal(Selector), list(Arguments)]), Selector =/= '=:='}
    ]).

not_literal({block, _, _} = Block) -> send(Block, yourself);
not_literal(Tree) -> Tree.

operand({_, _, _} = Tree, _Size, _Scope) ->
    Tree;
operand({choice, Kinds}, Size, Scope) ->
    operand(pick(Kinds), Size, Scope);
operand({failing, Type}, Size, Scope) ->
    {block, [], Statements} = block_of([], Type, Size, Scope),
    Inner = returning(Type, Scope),
    Failure = weighted([{2, failure(Inner)}, {1, conditionally(failure(Inner), 1, Inner)}]),
    block(weighted([{1, Statements}, {2, Statements ++ [Failure, leaf(Type, Inner)]}]));
operand({Parameters, Type}, Size, Scope) ->
    block_of(Parameters, Type, Size, Scope);
operand(small, Size, Scope) ->
    pick([literal(rand:uniform(3)), send(expression(integer, Size, Scope), '%', [4])]);
operand(impostor, _Size, Scope) ->
    pick([other(Scope) | [name(self) || has_self(Scope)]]);
operand(condition, Size, Scope) ->
    operand(weighted([{7, boolean}, {1, impostor}]), Size, Scope);
operand(dictionary, Size, Scope) ->
    node(collection, dictionary, several(2, Size, Scope));
operand(source, Size, Scope) ->
    choose([
        {7, fun() -> operand(collection, Size, Scope) end},
        {1, fun() -> send('Stream', 'on:', [expression(list, Size, Scope)]) end}
    ]);
operand(collection, Size, Scope) ->
    choose([
        {5, fun() -> expression(list, Size, Scope) end},
        {1, fun() -> node(collection, array, several(2, Size, Scope)) end},
        {1, fun() -> send(expression(list, Size, Scope), asSet) end},
        {1, fun() -> send(1, 'to:', [operand(small, Size, Scope)]) end},
        {2, fun() -> operand(impostor, Size, Scope) end}
    ]);
operand(Type, Size, Scope) ->
    expression(Type, Size, Scope).

block_of(Types, Type, Size, Outer) ->
    {Names, Scope} = lists:mapfoldl(fun declare/2, returning(Type, Outer), Types),
    case Types =:= [integer] andalso rand:uniform(10) of
        1 -> block([y], body(Type, Size, add(y, integer, returning(Type, Outer))));
        _ -> block(Names, body(Type, Size, Scope))
    end.

several(Count, Size, Scope) -> [expression(integer, Part, Scope) || Part <- split(Size - 1, Count)].

note(Tree) -> send('FuzzProbe', 'note:', [Tree]).

own() -> weighted([{6, name(self)}, {1, name(super)}, {1, send(self, yourself)}]).

other(#scope{context = portable}) -> name(helper);
other(_Scope) -> name(pick([helper, helper, peer, keeper])).

%%% Scopes

fresh(#scope{next_name = Next} = Scope) -> {list_to_atom(lists:concat([v, Next])), Scope#scope{next_name = Next + 1}}.

declare(Type, Scope) ->
    {Name, Reserved} = fresh(Scope),
    {Name, add(Name, Type, Reserved)}.

add(Name, Type, #scope{variables = Variables} = Scope) -> Scope#scope{variables = [{Name, Type} | Variables]}.

%% Outside a method, `^' leaves only its own block.
returning(Type, #scope{context = top} = Scope) -> Scope#scope{returns = Type};
returning(_Type, Scope) -> Scope.

assignable(Type, #scope{variables = Variables}) -> [Name || {Name, Each} <- Variables, Each =:= Type].

methods(Type, Scope) -> [Selector || has_self(Scope), {Selector, Each} <- Scope#scope.methods, Each =:= Type].

is_method(#scope{context = Context}) -> Context =/= top andalso Context =/= portable.

has_self(Scope) -> is_method(Scope) andalso Scope#scope.may_write_state.

has_fields(#scope{context = Context} = Scope) ->
    Context =/= top andalso Context =/= value andalso Scope#scope.may_write_state.

has_state(Scope) -> has_self(Scope) andalso has_fields(Scope).

%%% Chance

%% Mostly lopsided, so that programs are deep and not wide.
split(Size, Count) ->
    Weights = [math:pow(rand:uniform(), 3) || _ <- lists:seq(1, Count)],
    [round(Size * Weight / lists:sum(Weights)) || Weight <- Weights].

pick(Choices) -> lists:nth(rand:uniform(length(Choices)), Choices).

%% A choice is `{Weight, Value}' or `{Weight, Value, IsPossible}'.
weighted(Choices) ->
    Possible = [Each || Each <- Choices, tuple_size(Each) =:= 2 orelse element(3, Each)],
    pick([element(2, Each) || Each <- Possible, _ <- lists:seq(1, element(1, Each))]).

choose(Makers) -> (weighted(Makers))().
