%% @doc Short questions to a node, and which node a handle belongs to.
-module(beamtalk_node).

-include("beamtalk_terms.hrl").

-export([ask/4, ask_all/4, answer/4, fail/3, error/3, origin/0, of_origin/1, require_here/2]).
-export_type([failure/0, origin/0]).

-compile({no_auto_import, [error/3]}).

-type failure() :: {node_down | silent, node()}.
-type origin() :: {'$beamtalk_origin', node()}.
-type place() :: beamtalk_argument:place().

%% A node that takes more milliseconds than this over a question that needs no work is frozen or cut off.
-define(PATIENCE, 3000).

%% @doc For a function that answers at once, and whose arguments and result have no blocks.
-spec ask(node(), module(), atom(), [term()]) -> {ok, term()} | failure().
ask(Node, Module, Function, Args) when Node =:= node() -> {ok, apply(Module, Function, Args)};
ask(Node, Module, Function, Args) -> hd(ask_all([Node], Module, Function, Args)).

%% @doc The same of many at once, in their order. A node that does not run Beamtalk counts as down.
-spec ask_all([node()], module(), atom(), [term()]) -> [{ok, term()} | failure()].
ask_all(Nodes, Module, Function, Args) ->
    lists:zipwith(fun outcome/2, Nodes, erpc:multicall(Nodes, Module, Function, Args, ?PATIENCE)).

outcome(_Node, {ok, _} = Answer) -> Answer;
outcome(Node, {error, {erpc, timeout}}) -> {silent, Node};
outcome(Node, _Failed) -> {node_down, Node}.

%% @doc The same as `ask/4', for a method that raises if there is no answer.
-spec answer(node(), {module(), atom()}, [term()], place()) -> term().
answer(Node, {Module, Function}, Args, {Class, Selector}) ->
    case ask(Node, Module, Function, Args) of
        {ok, Answer} -> Answer;
        Failure -> fail(Failure, Class, Selector)
    end.

-spec fail(failure(), Class :: atom(), Selector :: atom()) -> no_return().
fail(Failure, Class, Selector) -> beamtalk_error:raise(error(Failure, Class, Selector)).

-spec error(failure(), Class :: atom(), Selector :: atom()) -> beamtalk_error:error().
error({node_down, Node}, Class, Selector) ->
    about(Node, node_down, {Class, Selector}, "is down or cannot be reached", "What was sent may or may not have run.");
error({silent, Node}, Class, Selector) ->
    about(
        Node, timeout, {Class, Selector}, "does not answer", "It is frozen, or cut off and the VM does not know yet."
    ).

about(Node, Kind, {Class, Selector}, Problem, Hint) ->
    Message =
        io_lib:format("The node ~ts ~s ('~ts' on ~ts)", [Node, Problem, Selector, beamtalk_class_name:text(Class)]),
    Error = beamtalk_error:with_message(beamtalk_error:new(Kind, Class, Selector, Hint), Message),
    beamtalk_error:with_details(Error, #{node => Node}).

%% @doc Marks what belongs to this node. One from before the node had its name gets it on the way to another.
-spec origin() -> origin().
origin() -> ?ORIGIN(node()).

%% @doc The node of a map that has a mark under `origin'. Any other belongs here.
-spec of_origin(map()) -> node().
of_origin(#{origin := ?ORIGIN(Node)}) when Node =/= nonode@nohost -> Node;
of_origin(#{}) -> node().

%% @doc For a handle that works only on the node that it belongs to.
-spec require_here(node(), place()) -> ok.
require_here(Node, _Place) when Node =:= node(); Node =:= nonode@nohost ->
    ok;
require_here(Node, Place) ->
    Hint = "Use it there, in a block given to run: or through an actor.",
    beamtalk_error:raise(about(Node, wrong_node, Place, "owns the receiver, which works only there", Hint)).
