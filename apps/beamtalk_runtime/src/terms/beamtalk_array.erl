%% @doc The term of an Array. A short one has a tuple of its elements, which compiled code makes and matches. A longer
%% one has a tree of such tuples, full but for its last branch, so that equal Arrays are equal terms.
-module(beamtalk_array).

-compile({no_auto_import, [size/1]}).

-include("beamtalk_terms.hrl").

-export([from_list/1, to_list/1, size/1, at/2, put/3, batch/2, leading/3]).
-export_type([t/0]).

-define(BITS, 4).
-define(WIDTH, 16).
-define(SLOT(Offset, Shift), ((Offset bsr Shift) band (?WIDTH - 1) + 1)).

-type t() ::
    #{?TAG := 'Array', data := tuple()}
    | #{?TAG := 'Array', shift := pos_integer(), size := pos_integer(), tree := tuple()}.

-spec from_list(list()) -> t().
from_list(Elements) ->
    case length(Elements) of
        Size when Size =< ?WIDTH -> #{?TAG => 'Array', data => list_to_tuple(Elements)};
        Size -> tree(grouped(Elements), ?BITS, Size)
    end.

tree(Nodes, Shift, Size) when length(Nodes) =< ?WIDTH ->
    #{?TAG => 'Array', shift => Shift, size => Size, tree => list_to_tuple(Nodes)};
tree(Nodes, Shift, Size) ->
    tree(grouped(Nodes), Shift + ?BITS, Size).

grouped([A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P | Rest]) ->
    [{A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P} | grouped(Rest)];
grouped(Last) ->
    [list_to_tuple(Last) || Last =/= []].

-spec to_list(t()) -> list().
to_list(#{data := Data}) -> tuple_to_list(Data);
to_list(#{tree := Tree, shift := Shift}) -> prepend(Tree, tuple_size(Tree), Shift, []).

prepend(_Node, 0, _Shift, Later) ->
    Later;
prepend(Leaf, Slot, 0, Later) ->
    prepend(Leaf, Slot - 1, 0, [element(Slot, Leaf) | Later]);
prepend(Node, Slot, Shift, Later) ->
    Child = element(Slot, Node),
    prepend(Node, Slot - 1, Shift, prepend(Child, tuple_size(Child), Shift - ?BITS, Later)).

-spec size(t()) -> non_neg_integer().
size(#{data := Data}) -> tuple_size(Data);
size(#{size := Size}) -> Size.

%% @doc The index counts from 1, and must be in range.
-spec at(t(), pos_integer()) -> term().
at(#{data := Data}, Index) -> element(Index, Data);
at(#{tree := Tree, shift := Shift}, Index) -> element(?SLOT((Index - 1), 0), descend(Tree, Shift, Index - 1)).

descend(Leaf, 0, _Offset) -> Leaf;
descend(Node, Shift, Offset) -> descend(element(?SLOT(Offset, Shift), Node), Shift - ?BITS, Offset).

-spec put(t(), pos_integer(), term()) -> t().
put(#{data := Data}, Index, Element) ->
    #{?TAG => 'Array', data => setelement(Index, Data, Element)};
put(#{tree := Tree, shift := Shift} = Array, Index, Element) ->
    Array#{tree := replaced(Tree, Shift, Index - 1, Element)}.

replaced(Leaf, 0, Offset, Element) ->
    setelement(?SLOT(Offset, 0), Leaf, Element);
replaced(Node, Shift, Offset, Element) ->
    Slot = ?SLOT(Offset, Shift),
    setelement(Slot, Node, replaced(element(Slot, Node), Shift - ?BITS, Offset, Element)).

%% @doc For a loop, which may stop early: the elements of the leaf that starts at an offset. Unless they are the last,
%% the list ends in the arguments for the next batch.
-dialyzer({no_improper_lists, [batch/2, prepend/4]}).
-spec batch(t(), non_neg_integer()) -> maybe_improper_list(term(), [] | {'$beamtalk_array_from', t(), pos_integer()}).
batch(#{data := Data}, 0) ->
    tuple_to_list(Data);
batch(#{tree := Tree, shift := Shift, size := Size} = Array, Offset) when Offset + ?WIDTH < Size ->
    prepend(descend(Tree, Shift, Offset), ?WIDTH, 0, {'$beamtalk_array_from', Array, Offset + ?WIDTH});
batch(#{tree := Tree, shift := Shift}, Offset) ->
    tuple_to_list(descend(Tree, Shift, Offset)).

%% @doc For a pattern: a tuple of the first `Count' elements of an Array that has `exactly' or `at_least' so many.
-spec leading(term(), exactly | at_least, non_neg_integer()) -> tuple() | false.
leading(#{?TAG := 'Array'} = Array, How, Count) ->
    (size(Array) =:= Count orelse size(Array) > Count andalso How =:= at_least) andalso
        list_to_tuple([at(Array, Index) || Index <- lists:seq(1, Count)]);
leading(_Other, _How, _Count) ->
    false.
