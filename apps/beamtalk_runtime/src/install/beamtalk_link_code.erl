%% @doc Writes a linked module: for each site, a test of the receiver and a jump to what a lookup finds now.
%%
%% Its calls are tail calls, so no process stays in the module and a purge of it never has long to wait.
-module(beamtalk_link_code).

-include("beamtalk_terms.hrl").

-export([compile/2]).

-define(AT, erl_anno:new(0)).
%% A larger answer to a fact is worked out each time.
-define(MAX_LITERAL_BYTES, 8192).

%% @doc Also answers what keeps the modules that the code jumps to from being reused.
-spec compile(module(), [beamtalk_link:site()]) -> {binary(), [beamtalk_code:hold()]}.
compile(beamtalk_fact_cache, Facts) ->
    Parameters = [var(1), var(2), var(3)],
    Known = lists:usort([
        clause([atom(Fact), term(Name), var(3)], [], answer(WorkOut, Name, {call, ?AT, var(3), [term(Name)]}))
     || {Fact, Name, WorkOut} <- Facts
    ]),
    Otherwise = clause(Parameters, [], call(beamtalk_link_counts, missed_fact, Parameters)),
    {beam(beamtalk_fact_cache, [{function, ?AT, find, 3, Known ++ [Otherwise]}]), []};
compile(Module, Sites) ->
    Clauses = [{function_of(Site), clauses(Site)} || Site <- Sites],
    Groups = maps:groups_from_list(fun({Function, _}) -> Function end, fun({_, Own}) -> Own end, Clauses),
    Functions = [function(Name, Arity, lists:append(Own)) || {{Name, Arity}, Own} <- maps:to_list(Groups)],
    Handler = clause([var(0), var(1)], [], call(beamtalk_link, miss, [var(0), var(1)])),
    Beam = beam(Module, [{function, ?AT, '$handle_undefined_function', 2, [Handler]} | Functions]),
    {Beam, [Hold || {_, Own} <- Clauses, {_, Holds} <- Own, Hold <- Holds]}.

beam(Module, Functions) ->
    Exports = [{Name, Arity} || {function, _, Name, Arity, _} <- Functions],
    Forms = [{attribute, ?AT, module, Module}, {attribute, ?AT, export, Exports} | Functions],
    {ok, Module, Beam} = compile:noenv_forms(Forms, [binary, no_line_info, no_spawn_compiler_process, no_auto_import]),
    Beam.

answer(WorkOut, Name, Otherwise) ->
    try
        literal(WorkOut(Name))
    catch
        error:_ -> Otherwise
    end.

function_of({'$class', _Name}) ->
    {'$class', 1};
function_of({Selector, Passing, From, _Shape}) ->
    {beamtalk_link:function(Selector, From), 1 + length(args(Selector) ++ trailer(Passing, From))}.

%% Sorting brings like patterns together, which lets the compiler read a receiver's class once.
function(Name, Arity, Clauses) ->
    Parameters = [var(Index) || Index <- lists:seq(1, Arity)],
    Otherwise = clause(Parameters, [], call(beamtalk_link, miss, [atom(Name), list(Parameters)])),
    {function, ?AT, Name, Arity, lists:usort([Clause || {Clause, _Holds} <- Clauses]) ++ [Otherwise]}.

clauses({'$class', Name}) ->
    Answer = answer(fun beamtalk_link:resolve/1, Name, call(beamtalk_link, resolve, [term(Name)])),
    [{clause([term(Name)], [], Answer), []}];
clauses({Selector, Passing, From, Shape}) ->
    {Body, Holds} = body(Selector, Passing, From, Shape),
    {Pattern, Guard} = test(Shape),
    [{clause([{match, ?AT, Pattern, receiver()} | args(Selector) ++ trailer(Passing, From)], Guard, Body), Holds}].

trailer(Passing, {library, From}) -> trailer(Passing, From);
trailer(plain, default) -> [];
trailer(plain, From) -> [atom(plain), term(From)];
trailer(passed, default) -> [state()];
trailer(passed, From) -> [state(), term(From)].

%%% What a send does

body(Selector, Passing, From, {builtin, Class}) when Class =:= 'String'; Class =:= 'Binary' ->
    %% Telling the two apart reads every byte, so it is left out if they share the method.
    Bodies = [jump(Selector, Passing, From, {builtin, Either}) || Either <- ['String', 'Binary']],
    case Bodies of
        [Same, Same] ->
            Same;
        [{ForText, TextHolds}, {ForBytes, BytesHolds}] ->
            Arms = [clause([atom(true)], [], ForText), clause([atom(false)], [], ForBytes)],
            {{'case', ?AT, call(beamtalk_object, is_text, [receiver()]), Arms}, TextHolds ++ BytesHolds}
    end;
body(Selector, Passing, From, Shape) ->
    jump(Selector, Passing, From, Shape).

jump(Selector, Passing, From, Shape) -> resolve(Selector, Passing, beamtalk_lookup:start(Shape, Selector, From), Shape).

resolve(Selector, Passing, From, {Kind, _} = Shape) ->
    Args = args(Selector),
    Message = [receiver(), atom(Selector), list(Args)],
    case {Passing, beamtalk_lookup:find(Shape, Selector, From)} of
        {plain, {in_sender, {Module, Function, Hold}}} ->
            {call(Module, Function, [receiver() | Args]), [Hold]};
        {plain, _} when Kind =:= actor, From =:= default ->
            {call(beamtalk_actor, call, Message ++ [term(From)]), []};
        {plain, {plain, {Module, Function, Hold}}} ->
            {call(Module, Function, [receiver() | Args]), [Hold]};
        {passed, {stateful, {Module, Function, Hold}}} ->
            {call(Module, Function, [receiver() | Args ++ [state()]]), [Hold]};
        {plain, {stateful, _}} when Kind =:= actor; Kind =:= class ->
            {call(beamtalk_actor, call, Message ++ [term(From)]), []};
        {plain, Impl} ->
            {generated(Impl, Args, call(beamtalk_lookup, send, Message ++ [term(From)])), []};
        {passed, {Convention, {Module, Function, Hold}}} when Convention =:= plain; Convention =:= in_sender ->
            Method = [atom(Module), atom(Function), list([receiver() | Args])],
            {call(beamtalk_lookup, lending, [state() | Method]), [Hold]};
        {passed, _} ->
            {call(beamtalk_lookup, self_send, Message ++ [state(), term(From)]), []}
    end.

generated({getter, Field}, [], Otherwise) ->
    Value = {var, ?AT, 'Value'},
    Present = clause([{map, ?AT, [{map_field_exact, ?AT, atom(Field), Value}]}], [], Value),
    {'case', ?AT, receiver(), [Present, clause([any()], [], Otherwise)]};
generated({wither, Field}, [Value], Otherwise) ->
    %% Replacing a key is faster than adding one that may be there.
    Replaced = {map, ?AT, receiver(), [{map_field_exact, ?AT, atom(Field), Value}]},
    Present = clause([{map, ?AT, [{map_field_exact, ?AT, atom(Field), any()}]}], [], Replaced),
    {'case', ?AT, receiver(), [Present, clause([any()], [], Otherwise)]};
generated({constructor, Class, Fields}, Args, Otherwise) when length(Fields) =:= length(Args) ->
    try
        #{obstacle := none, blank := Blank, computed := Computed} = beamtalk_layout:work_out(Class),
        [] = [Name || #{name := Name} <- Computed] -- Fields,
        Rest = maps:without(Fields, Blank),
        Entries = lists:zip(Fields, Args) ++ [{Field, literal(Value)} || {Field, Value} <- maps:to_list(Rest)],
        {map, ?AT, [{map_field_assoc, ?AT, atom(Field), Value} || {Field, Value} <- Entries]}
    catch
        error:_ -> Otherwise
    end;
generated(_Impl, _Args, Otherwise) ->
    Otherwise.

%%% Tests of the receiver. Each fits only terms for which `beamtalk_object:shape/1' gives that shape.

test({tagged, Class}) ->
    {{map, ?AT, [{map_field_exact, ?AT, atom(?TAG), atom(Class)}]}, []};
test({class, 'Metaclass'}) ->
    {tuple([atom(beamtalk_object), atom('Metaclass'), any(), atom(metaclass)]), []};
test({class, Key}) ->
    {tuple([atom(beamtalk_object), atom(Key), any(), atom(class)]), []};
test({actor, Class}) ->
    Address = {var, ?AT, 'Address'},
    IsAddress = {op, ?AT, 'or', call(erlang, is_pid, [Address]), call(erlang, is_tuple, [Address])},
    {tuple([atom(beamtalk_object), atom(Class), any(), Address]), [IsAddress]};
test({supervisor, Class}) ->
    {tuple([atom(beamtalk_supervisor), atom(Class), any(), any()]), []};
test({builtin, 'UndefinedObject'}) ->
    {atom(nil), []};
test({builtin, 'True'}) ->
    {atom(true), []};
test({builtin, 'False'}) ->
    {atom(false), []};
test({builtin, 'Symbol'}) ->
    {any(), [is(is_atom) | [differs(receiver(), atom(Atom)) || Atom <- [nil, true, false]]]};
test({builtin, 'Dictionary'}) ->
    {any(), [is(is_map), {op, ?AT, 'not', call(erlang, is_map_key, [atom(?TAG), receiver()])}]};
test({builtin, 'Tuple'}) ->
    Tag = call(erlang, element, [term(1), receiver()]),
    HasNoTag = {op, ?AT, 'and', differs(Tag, atom(beamtalk_object)), differs(Tag, atom(beamtalk_supervisor))},
    {any(), [{op, ?AT, 'orelse', differs(call(erlang, tuple_size, [receiver()]), term(4)), HasNoTag}]};
test({builtin, Class}) ->
    {any(), [is(type_test(Class))]}.

type_test('Integer') -> is_integer;
type_test('Float') -> is_float;
type_test('List') -> is_list;
type_test('String') -> is_binary;
type_test('Binary') -> is_binary;
type_test('Block') -> is_function;
type_test('Pid') -> is_pid;
type_test('Port') -> is_port;
type_test('Reference') -> is_reference.

is(Test) -> call(erlang, Test, [receiver()]).

differs(Left, Right) -> {op, ?AT, '=/=', Left, Right}.

%%% Forms

%% Raises for a term that code cannot hold, such as a pid.
literal(Term) ->
    true = erlang:external_size(Term) =< ?MAX_LITERAL_BYTES,
    term(Term).

args(Selector) -> [var(Index) || Index <- lists:seq(1, element(2, beamtalk_link:locate(Selector)))].

receiver() -> {var, ?AT, 'Receiver'}.

state() -> {var, ?AT, 'State'}.

any() -> {var, ?AT, '_'}.

var(Index) -> {var, ?AT, list_to_atom([$A | integer_to_list(Index)])}.

atom(Atom) -> {atom, ?AT, Atom}.

term(Term) -> erl_parse:abstract(Term).

tuple(Elements) -> {tuple, ?AT, Elements}.

list(Elements) -> lists:foldr(fun(Head, Tail) -> {cons, ?AT, Head, Tail} end, {nil, ?AT}, Elements).

call(Module, Function, Args) -> {call, ?AT, {remote, ?AT, atom(Module), atom(Function)}, Args}.

clause(Patterns, Guard, Body) -> {clause, ?AT, Patterns, [Guard || Guard =/= []], [Body]}.
