%% @doc The programs that the fuzzer makes. Every node has the same shape, so walks need not know the kinds.
-module(beamtalk_fuzz_tree).

-export([literal/1, name/1, variable/1, assign/2, field/1, assign_field/2, send/2, send/3, block/1, block/2]).
-export([list/1, return/1, node/3, signal/0]).
-export([map/2, all/1, size/1, touches/1]).
-export_type([tree/0, context/0, program/0]).

-compile({no_auto_import, [size/1]}).

-type tree() ::
    {literal, integer() | atom() | binary(), []}
    %% `self', `super', a class, `lists', or one of the other objects: `helper', `peer' and `keeper'.
    | {name, atom(), []}
    | {variable | field, Name :: atom(), []}
    | {assign | assign_field, Name :: atom(), Value :: [tree()]}
    | {destructure, Names :: [atom()], Value :: [tree()]}
    | {send, Selector :: atom(), Operands :: [tree()]}
    %% One keyword, sent to the first operand with each of the others.
    | {cascade, Selector :: atom(), Operands :: [tree()]}
    | {block, Parameters :: [atom()], Statements :: [tree()]}
    | {collection, list | array | dictionary | string, Elements :: [tree()]}
    | {return, none, Value :: [tree()]}
    %% The subject, and then a guard and a body for each pattern.
    | {match, [pattern()], [tree()]}.
-type pattern() :: any | {literal, integer() | nil} | {bind | integer, atom()} | {array, [pattern()]}.
-type context() :: actor | class | value | top.
%% The first method is the one to run. At the top level it is the only one, and its statements are the input.
-type program() :: #{
    context := context(),
    install := compiled | patched,
    methods := [{Selector :: atom(), Block :: tree()}],
    runs := pos_integer()
}.

%%% Making. An integer stands for its literal, and an atom for its name.

literal(Value) -> {literal, Value, []}.
name(Name) -> {name, Name, []}.
variable(Name) -> {variable, Name, []}.
assign(Name, Value) -> node(assign, Name, [Value]).
field(Name) -> {field, Name, []}.
assign_field(Name, Value) -> node(assign_field, Name, [Value]).
send(Receiver, Selector) -> send(Receiver, Selector, []).
send(Receiver, Selector, Arguments) -> node(send, Selector, [Receiver | Arguments]).
block(Statements) -> block([], Statements).
block(Parameters, Statements) -> node(block, Parameters, Statements).
list(Elements) -> node(collection, list, Elements).
return(Value) -> node(return, none, [Value]).
signal() -> send('Error', 'signal:', [literal(<<"failed">>)]).

node(Kind, Detail, Children) -> {Kind, Detail, lists:map(fun tree/1, Children)}.

tree(Number) when is_integer(Number) -> literal(Number);
tree(Name) when is_atom(Name) -> name(Name);
tree({_, _, _} = Tree) -> Tree.

%%% Walking

%% @doc Rewrites from the leaves up.
map(Rewrite, {Kind, Detail, Children}) -> Rewrite({Kind, Detail, [map(Rewrite, Child) || Child <- Children]}).

all({_, _, Children} = Tree) -> [Tree | lists:flatmap(fun all/1, Children)].

size(Tree) -> length(all(Tree)).

%% @doc What is written anywhere in the tree: `{reads | assigns, Variable}', leaving out its own parameters and pattern
%% variables, and `reads_field', `assigns_field' and `sends_to_self'.
touches({Kind, Detail, Children} = Tree) ->
    Inner = lists:umerge(lists:map(fun touches/1, Children)),
    Own = [{Use, Name} || Use <- [assigns, reads], Name <- bound(Kind, Detail)],
    lists:usort(touch(Tree) ++ (Inner -- Own)).

touch({variable, Name, _}) -> [{reads, Name}];
touch({assign, Name, _}) -> [{assigns, Name}];
touch({destructure, Names, _}) -> [{assigns, Name} || Name <- Names];
touch({field, _, _}) -> [reads_field];
touch({assign_field, _, _}) -> [assigns_field];
touch({send, Selector, [{name, Own, _} | _]}) when Own =:= self; Own =:= super ->
    [sends_to_self || Selector =/= yourself];
touch({cascade, _, [{name, self, _} | _]}) -> [sends_to_self];
touch(_) -> [].

bound(block, Parameters) -> Parameters;
bound(match, Patterns) -> lists:flatmap(fun pattern_names/1, Patterns);
bound(_, _) -> [].

pattern_names({array, Parts}) -> lists:flatmap(fun pattern_names/1, Parts);
pattern_names({Kind, Name}) when Kind =/= literal -> [Name];
pattern_names(_) -> [].
