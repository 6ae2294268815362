%% @doc Writes a generated program as Beamtalk source.
-module(beamtalk_fuzz_source).

-export([class/4, patch/3, statements/1, program/1]).

%% @doc `Header' is the first line, without the name.
class(Header, Name, Context, Members) ->
    [Header, " ", atom_to_list(Name), "\n" | [["  ", member(Context, Member), "\n"] || Member <- Members]].

patch(Class, Context, Method) -> [atom_to_list(Class), [" class" || Context =:= class], " >> ", method(Method)].

statements(Statements) -> lists:join(". ", lists:map(fun expression/1, Statements)).

%% @doc For a person to read.
program(#{context := Context, install := Install, methods := Methods}) ->
    Lines = [
        [signature(Selector, Parameters), " =>", [["\n    ", expression(Each)] || Each <- Body], "\n"]
     || {Selector, {block, Parameters, Body}} <- Methods
    ],
    [io_lib:format("// ~s, ~s~n", [Context, Install]) | Lines].

member(Context, {field, Name, Default}) ->
    Keyword = maps:get(Context, #{actor => "state", class => "classState", value => "field"}),
    io_lib:format("~s: ~s = ~w", [Keyword, Name, Default]);
member(Context, Method) ->
    [["class " || Context =:= class], method(Method)].

method({Selector, {block, Parameters, Body}}) -> [signature(Selector, Parameters), " => ", statements(Body)].

signature(Selector, Parameters) -> message(Selector, lists:map(fun atom_to_list/1, Parameters)).

message(Selector, []) ->
    atom_to_list(Selector);
message(Selector, [Argument]) ->
    [atom_to_list(Selector), " ", Argument];
message(Selector, Arguments) ->
    Parts = re:split(atom_to_list(Selector), "(?<=:)", [trim]),
    lists:join(" ", lists:zipwith(fun(Part, Argument) -> [Part, " ", Argument] end, Parts, Arguments)).

expression({assign, Name, [Value]}) ->
    [atom_to_list(Name), " := ", assigned(Value)];
expression({assign_field, Name, [Value]}) ->
    ["self.", atom_to_list(Name), " := ", assigned(Value)];
expression({destructure, Names, [Value]}) ->
    ["#[", lists:join(", ", lists:map(fun atom_to_list/1, Names)), "] := ", assigned(Value)];
expression({return, _, [Value]}) ->
    ["^", assigned(Value)];
expression({send, Selector, [Receiver | Arguments]}) ->
    [operand(Receiver), " ", message(Selector, operands(Arguments))];
expression({cascade, Selector, [Receiver | Arguments]}) ->
    [operand(Receiver), " ", lists:join("; ", [message(Selector, [Each]) || Each <- operands(Arguments)])];
expression({match, Patterns, [Subject | Parts]}) ->
    [operand(Subject), " match: [", lists:join("; ", arms(Patterns, Parts)), "]"];
expression(Tree) ->
    operand(Tree).

assigned({return, _, _} = Tree) -> operand(Tree);
assigned(Tree) -> expression(Tree).

operands(Trees) -> lists:map(fun operand/1, Trees).

operand({literal, Value, _}) -> literal(Value);
operand({name, helper, _}) -> "(FuzzValueBase new)";
operand({name, keeper, _}) -> "FuzzClassBase";
operand({name, peer, _}) -> "(FuzzProbe peer)";
operand({name, lists, _}) -> "(Erlang lists)";
operand({Kind, Name, _}) when Kind =:= name; Kind =:= variable -> atom_to_list(Name);
operand({field, Name, _}) -> ["self.", atom_to_list(Name)];
operand({block, [], Body}) -> ["[", statements(Body), "]"];
operand({block, Parameters, Body}) ->
    ["[", [[":", atom_to_list(P), " "] || P <- Parameters], "| ", statements(Body), "]"];
operand({collection, Kind, Elements}) -> collection(Kind, operands(Elements));
operand(Tree) -> ["(", expression(Tree), ")"].

collection(list, Elements) ->
    ["#(", lists:join(", ", Elements), ")"];
collection(array, Elements) ->
    ["#[", lists:join(", ", Elements), "]"];
collection(dictionary, Elements) ->
    ["#{", lists:join(", ", [[integer_to_list(Key), " => ", Each] || {Key, Each} <- lists:enumerate(Elements)]), "}"];
collection(string, Elements) ->
    [$", [["{", Each, "} "] || Each <- Elements], $"].

arms([], []) ->
    [];
arms([Pattern | Patterns], [Guard, Body | Parts]) ->
    When = [[" when: [", expression(Guard), "]"] || Guard =/= {literal, true, []}],
    [[pattern(Pattern), When, " -> ", operand(Body)] | arms(Patterns, Parts)].

pattern(any) -> "_";
pattern({literal, Value}) -> literal(Value);
pattern({bind, Name}) -> atom_to_list(Name);
pattern({integer, Name}) -> [atom_to_list(Name), " :: Integer"];
pattern({array, Parts}) -> collection(array, lists:map(fun pattern/1, Parts)).

literal(Number) when is_integer(Number) -> integer_to_list(Number);
literal(Text) when is_binary(Text) -> [$", Text, $"];
literal(Word) when Word =:= nil; is_boolean(Word) -> atom_to_list(Word);
literal(Symbol) -> ["#'", atom_to_list(Symbol), "'"].
