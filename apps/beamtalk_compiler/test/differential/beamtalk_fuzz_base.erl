%% @doc The methods that every generated program can send: to itself, and to the other objects, which have them too.
-module(beamtalk_fuzz_base).

-export([fields/0, inherited/1, overriding/1, built_in/0]).

-import(beamtalk_fuzz_tree, [
    literal/1, variable/1, assign/2, field/1, assign_field/2, send/2, send/3, block/1, block/2, list/1, signal/0
]).

fields() -> [{a, 1}, {b, 2}, {kept, nil}].

%% @doc The methods of the base class for a context.
inherited(Context) -> own(Context) ++ runners() ++ impostors().

%% @doc What the class of the generated methods adds, so that late binding and `super' make a difference.
overriding(value) ->
    [method('bump:', [k], [send(send(super, 'bump:', [variable(k)]), '+', [100])])];
overriding(_Stateful) ->
    [method('bump:', [k], [assign_field(b, send(field(b), '+', [1])), send(super, 'bump:', [variable(k)])])].

%% @doc What an actor's reflective selectors do, for the one field that programs give them.
built_in() ->
    [
        method('fieldAt:', [name], [field(a)]),
        method('fieldAt:put:', [name, value], [assign_field(a, variable(value))]),
        method(fieldNames, [], [list([literal(Name) || {Name, _} <- fields()])])
    ].

own(value) ->
    [method('bump:', [k], [send(field(a), '+', [variable(k)])])];
own(_Stateful) ->
    Mixed = send(send(send(field(a), '*', [3]), '+', [variable(k)]), '%', [1009]),
    [
        method(reset, [], [assign_field(kept, block([k], [variable(k)])), assign_field(a, 1), assign_field(b, 2)]),
        method('bump:', [k], [assign_field(a, Mixed)]),
        method('keep:', [block], [assign_field(kept, variable(block)), 0]),
        method('runKept:', [k], [bump(1), send(field(kept), 'value:', [variable(k)])])
    ].

runners() ->
    Outcome = send(send('Parallel', 'all:', [list([block([run(7)])])]), first),
    [
        method(report, [], [list([field(a), field(b)])]),
        method('fail:', [k], [bump(variable(k)), signal()]),
        method('visit:', [target], [send(variable(target), 'bump:', [7])]),
        method('once:', [block], [run(1)]),
        method('twice:', [block], [bump(1), assign(both, send(run(1), '+', [run(2)])), bump(variable(both))]),
        method('guard:', [block], [send(block([bump(2), run(3)]), 'on:do:', ['Error', block([bump(3)])])]),
        method('finally:', [block], [send(block([run(4)]), 'ensure:', [block([bump(4)])])]),
        method('failAfter:', [block], [bump(5), run(5), signal()]),
        method('firstOf:', [blocks], [bump(6), send(send(variable(blocks), first), 'value:', [6])]),
        method('elsewhere:', [block], [send(Outcome, 'ifOk:ifError:', [block([v], [variable(v)]), block([e], [-1])])])
    ].

%% Each has a selector that the compiler inlines, so a literal block reaches it only by the real send.
impostors() ->
    Elements = list([1, 2, 3]),
    Rows = [
        {literal(true), ['ifTrue:', 'ifFalse:', 'ifTrue:ifFalse:', 'and:', 'or:']},
        {literal(2), ['timesRepeat:', 'to:do:', 'to:by:do:', '+', 'div:', '<']},
        {Elements, ['do:', 'inject:into:', 'collect:', 'select:', 'reject:', 'anySatisfy:', 'allSatisfy:']},
        {Elements, ['count:', 'detect:ifNone:']},
        {block([k], [variable(k)]), ['value:']}
    ],
    [forwarder(Receiver, Selector) || {Receiver, Selectors} <- Rows, Selector <- Selectors].

forwarder(Receiver, Selector) ->
    Parameters = lists:sublist([p, q, r], max(1, length([$: || $: <- atom_to_list(Selector)]))),
    method(Selector, Parameters, [bump(8), send(Receiver, Selector, [variable(Each) || Each <- Parameters])]).

method(Selector, Parameters, Body) -> {Selector, block(Parameters, Body)}.

bump(Amount) -> send(self, 'bump:', [Amount]).

run(Argument) -> send(variable(block), 'value:', [Argument]).
