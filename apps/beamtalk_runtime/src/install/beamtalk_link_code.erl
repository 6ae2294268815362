%% @doc Writes a linked module: for each site, a test of the receiver and a jump to what a lookup finds now.
%%
%% Its calls are tail calls, so no process stays in the module and a purge of it never has long to wait.
-module(beamtalk_link_code).

-include("beamtalk_terms.hrl").

-export([functions/2]).

-import(beamtalk_link_tree, [tail_call/4]).

%% A larger answer is worked out each time.
-define(MAX_LITERAL_BYTES, 8192).
-define(HOOK, 'doesNotUnderstand:args:').
-define(RECEIVER, {x, 0}).

%% The registers are the receiver, the arguments, any state and any start of the lookup. Those from `arity' on are
%% spare.
-record(send, {selector :: atom(), passing :: plain | passed, args :: [{x, arity()}], arity :: arity()}).

%% @doc Also answers what keeps the modules that the code jumps to from being reused.
-spec functions(module(), [beamtalk_link:site()]) -> {[beamtalk_link_beam:function_code()], [beamtalk_code:hold()]}.
functions(Module, Sites) ->
    Linked = lists:flatmap(fun linked/1, Sites),
    Misses = [{Function, [[miss(Module, Function)]], []} || Function <- lists:usort([F || {F, _, _} <- Linked])],
    Paths = [{Function, Path} || {Function, Own, _} <- Linked ++ Misses ++ fixed(Module), Path <- Own],
    ByFunction = maps:groups_from_list(fun({Function, _}) -> Function end, fun({_, Path}) -> Path end, Paths),
    {beamtalk_link_tree:functions(Module, ByFunction), [Hold || {_, _, Holds} <- Linked, Hold <- Holds]}.

%% Erlang code may have made a call with any terms. It is left to the slow way, which tells the caller what is wrong.
linked(Site) ->
    try
        [site(Site) || beamtalk_link_beam:can_hold(Site)]
    catch
        error:_ -> []
    end.

fixed(Module) ->
    Info = fun(Arity) -> tail_call(Arity, erlang, get_module_info, [{term, Module} | registers(Arity)]) end,
    Undefined =
        case Module of
            beamtalk_fact_cache -> [{{Use, 3}, [[miss(Module, {Use, 3})]], []} || Use <- [find, run]];
            _ -> [{{'$handle_undefined_function', 2}, [[tail_call(2, beamtalk_link, miss, registers(2))]], []}]
        end,
    Undefined ++ [{{module_info, Arity}, [[Info(Arity)]], []} || Arity <- [0, 1]].

miss(beamtalk_fact_cache, {Use, 3}) -> tail_call(3, beamtalk_link_counts, Use, registers(3));
miss(_Link, {Name, Arity}) -> tail_call(Arity, beamtalk_link, miss, [{term, Name}, {elements, registers(Arity)}]).

site({'$class', Name}) ->
    Answer = known(fun beamtalk_link:resolve/1, Name, tail_call(1, beamtalk_link, resolve, registers(1))),
    {{'$class', 1}, [[select({x, 0}, Name), Answer]], []};
site({{Use, Fact}, Subject, WorkOut}) ->
    [{module, Module}, {name, Function}] = [erlang:fun_info(WorkOut, Item) || Item <- [module, name]],
    {Last, Holds} =
        case Use =:= run andalso WorkOut(Subject) of
            false -> {known(WorkOut, Subject, tail_call(3, Module, Function, [{x, 1}])), []};
            {value, Value} -> {known(fun(_) -> Value end, Subject, miss(beamtalk_fact_cache, {run, 3})), []};
            {Home, Code, Hold} -> {tail_call(3, Home, Code, []), [Hold]}
        end,
    {{Use, 3}, [[select({x, 0}, Fact) | subject_test(Subject)] ++ [Last]], Holds};
site({Selector, Passing, From, Shape}) ->
    {_, Count} = beamtalk_link:work_out(Selector),
    {Extra, Start} = trailer(Passing, From, Count + 1),
    Send = #send{selector = Selector, passing = Passing, args = tl(registers(Count + 1)), arity = Count + 1 + Extra},
    {Paths, Holds} =
        case body(Send, From, Shape) of
            {any_receiver, Ends, Held} when Start =/= [] -> {[Start ++ End || End <- Ends], Held};
            {with_tests, Whole, Held} -> {[Start ++ Path || Path <- Whole], Held};
            {_, Ends, Held} -> {[Start ++ Test ++ End || Test <- tests(Shape, spare(1, Send)), End <- Ends], Held}
        end,
    {{beamtalk_link:function(Selector, From), Send#send.arity}, Paths, Holds}.

subject_test({Key, Selector}) ->
    IsPair = [test(is_tuple, [{x, 1}], true), test(test_arity, [{x, 1}, 2], true)],
    IsPair ++
        [element_of({x, 1}, 1, {x, 3}), select({x, 3}, Key), element_of({x, 1}, 2, {x, 4}), select({x, 4}, Selector)];
subject_test(Key) ->
    [select({x, 1}, Key)].

known(WorkOut, Name, Otherwise) ->
    try
        answer(literal(WorkOut(Name)))
    catch
        error:_ -> Otherwise
    end.

%% How many registers follow the arguments, and the steps that test them.
trailer(Passing, {library, From}, Next) ->
    trailer(Passing, From, Next);
trailer(plain, default, _Next) ->
    {0, []};
trailer(passed, default, _Next) ->
    {1, []};
trailer(Passing, From, Next) ->
    IsPlain = test(is_eq_exact, [{x, Next}, {term, plain}], Passing =:= plain),
    {2, [IsPlain | start_test(From, {x, Next + 1}, {x, Next + 2})]}.

start_test({Way, Key}, Register, Spare) when is_atom(Key) ->
    [is_record(Register, Way, 2, true), element_of(Register, 2, Spare), select(Spare, Key)];
start_test(From, Register, _Spare) ->
    [test(is_eq_exact, [Register, {term, From}], true)].

%%% What a send does

body(#send{arity = Arity} = Send, From, {builtin, Class}) when Class =:= 'String'; Class =:= 'Binary' ->
    %% Telling the two apart reads every byte, so it is left out if they share the method.
    case [jump(Send, From, {builtin, Either}) || Either <- ['String', 'Binary']] of
        [Same, Same] ->
            Same;
        [{_, ForText, TextHolds}, {_, ForBytes, BytesHolds}] ->
            IsText = fun(Answer) -> [is_text(Arity), test(is_eq_exact, [{x, Arity}, {term, true}], Answer)] end,
            Ends = [IsText(true) ++ End || End <- ForText] ++ [IsText(false) ++ End || End <- ForBytes],
            {this_shape, Ends, TextHolds ++ BytesHolds}
    end;
body(Send, From, Shape) ->
    jump(Send, From, Shape).

%% Leaves the answer in the first spare register.
is_text(Arity) ->
    Saved = [{{x, Index}, {y, Index}} || {x, Index} <- registers(Arity)],
    do(
        [{allocate, [Arity, Arity]} | [{move, [X, Y]} || {X, Y} <- Saved]] ++
            [{call_ext, [1, {import, {beamtalk_text, is_text, 1}}]}, {move, [{x, 0}, {x, Arity}]}] ++
            [{move, [Y, X]} || {X, Y} <- Saved] ++ [{deallocate, [Arity]}]
    ).

jump(#send{selector = Selector} = Send, From, Shape) ->
    resolve(Send, beamtalk_lookup:start(Shape, Selector, From), Shape).

resolve(#send{selector = Selector, passing = Passing, args = Args, arity = Arity} = Send, From, {Kind, Key} = Shape) ->
    State = {x, length(Args) + 1},
    Message = [?RECEIVER, {term, Selector}, {elements, Args}],
    Call = fun(Module, Function, Arguments) -> [[tail_call(Arity, Module, Function, Arguments)]] end,
    case {Passing, beamtalk_lookup:find(Shape, Selector, From)} of
        {plain, {in_sender, {beamtalk_intrinsics, basicNew, _}}} when Kind =:= class, Args =:= [] ->
            {Class, _Side} = beamtalk_class:from_key(Key),
            {this_shape, instance(Send, Class, [], Call(beamtalk_intrinsics, basicNew, [?RECEIVER])), []};
        {plain, {in_sender, {Module, Function, Hold}}} ->
            {any_receiver, Call(Module, Function, [?RECEIVER | Args]), [Hold]};
        {plain, _} when Kind =:= actor, From =:= default ->
            {this_shape, Call(beamtalk_actor, call, Message ++ [{term, From}]), []};
        {plain, {plain, {Module, Function, Hold}}} ->
            {any_receiver, unless_diverted(Send, Module, Function, Call(Module, Function, [?RECEIVER | Args])), [Hold]};
        {passed, {stateful, {Module, Function, Hold}}} ->
            {
                any_receiver,
                unless_diverted(Send, Module, Function, Call(Module, Function, [?RECEIVER | Args ++ [State]])),
                [Hold]
            };
        {plain, {stateful, _}} when Kind =:= actor; Kind =:= class ->
            {this_shape, Call(beamtalk_actor, call, Message ++ [{term, From}]), []};
        {plain, none} when Selector =/= ?HOOK, Kind =/= class ->
            {this_shape, Call(beamtalk_link:module(?HOOK), ?HOOK, Message), []};
        {plain, {getter, Field}} when Kind =:= tagged ->
            {with_tests, [getter(Send, Key, Field)], []};
        {plain, Impl} ->
            {this_shape, generated(Send, Impl, Kind, Call(beamtalk_lookup, send, Message ++ [{term, From}])), []};
        {passed, {Convention, {Module, Function, Hold}}} when Convention =:= plain; Convention =:= in_sender ->
            Method = [{term, Module}, {term, Function}, {elements, [?RECEIVER | Args]}],
            Slowly = fun() -> Call(beamtalk_lookup, self_send, Message ++ [State, {term, From}]) end,
            Lending = Call(beamtalk_lookup, lending, [State | Method]),
            {any_receiver, unless_diverted(Send, Module, Function, Lending, Slowly), [Hold]};
        {passed, _} ->
            {this_shape, Call(beamtalk_lookup, self_send, Message ++ [State, {term, From}]), []}
    end.

unless_diverted(#send{args = Args, passing = Passing, arity = Arity} = Send, Module, Function, Direct) ->
    Arguments = [?RECEIVER | Args] ++ [{x, length(Args) + 1} || Passing =:= passed],
    Method = [{term, Module}, {term, Function}, {elements, Arguments}],
    Enter = fun() -> [[tail_call(Arity, beamtalk_watch:entry(), enter, Method)]] end,
    unless_diverted(Send, Module, Function, Direct, Enter).

%% The diverted way is made only if it is used, since asking for it loads the debugger.
unless_diverted(#send{selector = Selector} = Send, Module, Function, Direct, Diverted) ->
    case beamtalk_watch:diverts(Selector, Module, Function) of
        never ->
            Direct;
        always ->
            Diverted();
        if_followed ->
            Get = do([{bif1, [{label, 0}, {import, {erlang, get, 1}}, {term, beamtalk_watch:key()}, spare(2, Send)]}]),
            IsUnset = fun(Answer) -> [Get, test(is_eq_exact, [spare(2, Send), {term, undefined}], Answer)] end,
            [IsUnset(true) ++ End || End <- Direct] ++ [IsUnset(false) ++ End || End <- Diverted()]
    end.

%% One search finds the class and the field. An instance from before a reload may lack the field, and goes the slow way.
getter(Send, Class, Field) ->
    [Tag, Value] = [spare(1, Send), spare(2, Send)],
    Both = test(get_map_elements, [?RECEIVER, {list, [{term, ?TAG}, Tag, {term, Field}, Value]}], true),
    [is(is_map), Both, select(Tag, Class), answer(Value)].

generated(#send{args = [Value], arity = Arity}, {wither, Field}, tagged, Otherwise) ->
    Replace = test(put_map_exact, [?RECEIVER, {x, Arity}, Arity, {list, [{term, Field}, Value]}], true),
    [[Replace, answer({x, Arity})] | Otherwise];
generated(#send{args = Args} = Send, {constructor, Class, Fields}, _, _) when length(Fields) =:= length(Args) ->
    #send{selector = Selector, arity = Arity} = Send,
    Given = lists:zip(Fields, Args),
    New = tail_call(Arity + 1, beamtalk_instance, new, [{term, Class}, {term, Selector}, {x, Arity}]),
    instance(Send, Class, Given, [[do([new_map(Given, Arity)]), New]]);
generated(_Send, _Impl, _Kind, Otherwise) ->
    Otherwise.

instance(#send{arity = Arity}, Class, Given, Otherwise) ->
    try
        #{obstacle := none, blank := Blank, computed := Computed} = beamtalk_layout:work_out(Class),
        [] = [Name || #{name := Name} <- Computed, not lists:keymember(Name, 1, Given)],
        [[blank_with(Blank, Given, Arity)]]
    catch
        error:_ -> Otherwise
    end.

blank_with(Blank, [], _Arity) ->
    answer(literal(Blank));
blank_with(Blank, Given, Arity) ->
    Values = maps:merge(maps:map(fun(_Field, Default) -> literal(Default) end, Blank), maps:from_list(Given)),
    do([new_map(maps:to_list(Values), Arity), {move, [{x, Arity}, {x, 0}]}, {return, []}]).

%% Into the first spare register.
new_map(Fields, Arity) ->
    Entries = [Operand || {Field, Value} <- Fields, Operand <- [{term, Field}, Value]],
    {put_map_assoc, [{label, 0}, {term, #{}}, {x, Arity}, Arity, {list, Entries}]}.

%%% Tests of the receiver. Each fits only terms for which `beamtalk_object:shape/1' gives that shape.

tests({tagged, Class}, Spare) ->
    [[is(is_map), fetch(?TAG, Spare, true), select(Spare, Class)]];
tests({class, 'Metaclass'}, Spare) ->
    [reference('Metaclass', Spare) ++ [select(next(Spare), metaclass)]];
tests({class, Key}, Spare) ->
    [reference(Key, Spare) ++ [select(next(Spare), class)]];
tests({actor, Class}, Spare) ->
    Addresses =
        [test(is_pid, [next(Spare)], true), is_record(next(Spare), registered, record_info(size, registered), true)],
    [reference(Class, Spare) ++ [IsAddress] || IsAddress <- Addresses];
tests({supervisor, Class}, Spare) ->
    [[is_supervisor(true), element_of(?RECEIVER, #beamtalk_supervisor.class, Spare), select(Spare, Class)]];
tests({builtin, 'UndefinedObject'}, _Spare) ->
    [[select(?RECEIVER, nil)]];
tests({builtin, 'True'}, _Spare) ->
    [[select(?RECEIVER, true)]];
tests({builtin, 'False'}, _Spare) ->
    [[select(?RECEIVER, false)]];
tests({builtin, 'Symbol'}, _Spare) ->
    [[is(is_atom) | [test(is_eq_exact, [?RECEIVER, {term, Atom}], false) || Atom <- [nil, true, false]]]];
tests({builtin, 'Dictionary'}, Spare) ->
    [[is(is_map), fetch(?TAG, Spare, false)]];
tests({builtin, 'Tuple'}, _Spare) ->
    [[is(is_tuple), is_object(false), is_supervisor(false)]];
tests({builtin, Class}, _Spare) ->
    [[is(type_test(Class))]].

type_test('Integer') -> is_integer;
type_test('Float') -> is_float;
type_test('List') -> is_list;
type_test('String') -> is_binary;
type_test('Binary') -> is_binary;
type_test('Block') -> is_function;
type_test('Pid') -> is_pid;
type_test('Port') -> is_port;
type_test('Reference') -> is_reference.

%% Leaves the address in the register after `Spare'.
reference(Key, Spare) ->
    [
        is_object(true),
        element_of(?RECEIVER, #beamtalk_object.class, Spare),
        select(Spare, Key),
        element_of(?RECEIVER, #beamtalk_object.address, next(Spare))
    ].

is_object(Answer) -> is_record(?RECEIVER, beamtalk_object, record_info(size, beamtalk_object), Answer).

is_supervisor(Answer) -> is_record(?RECEIVER, beamtalk_supervisor, record_info(size, beamtalk_supervisor), Answer).

%%% Steps

is(Test) -> test(Test, [?RECEIVER], true).

is_record(Register, Name, Size, Answer) -> test(is_tagged_tuple, [Register, Size, {term, Name}], Answer).

fetch(Key, Register, IsPresent) -> test(get_map_elements, [?RECEIVER, {list, [{term, Key}, Register]}], IsPresent).

test(Instruction, Operands, Answer) -> {{test, Instruction, Operands}, Answer}.

select(Register, Atom) when is_atom(Atom) -> {{select, Register}, Atom}.

element_of(Tuple, Position, Register) -> do([{get_tuple_element, [Tuple, Position - 1, Register]}]).

answer(Operand) -> do([{move, [Operand, {x, 0}]}, {return, []}]).

do(Instructions) -> {{do, Instructions}, done}.

%% Raises for a term that code cannot hold.
literal(Term) ->
    true = erlang:external_size(Term) =< ?MAX_LITERAL_BYTES andalso beamtalk_link_beam:can_hold(Term),
    {term, Term}.

registers(Count) -> [{x, Index} || Index <- lists:seq(0, Count - 1)].

spare(Index, #send{arity = Arity}) -> {x, Arity + Index}.

next({x, Index}) -> {x, Index + 1}.
