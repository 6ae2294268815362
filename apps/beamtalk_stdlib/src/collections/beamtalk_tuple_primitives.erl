%% @doc The primitives of Tuple.
-module(beamtalk_tuple_primitives).

-compile({no_auto_import, [size/1]}).

-export(['class withAll:'/2, size/1, 'at:'/2, atRandom/1, asList/1, printString/1]).

-spec 'class withAll:'(tuple(), list()) -> tuple().
'class withAll:'(_Class, List) -> list_to_tuple(List).

-spec size(tuple()) -> non_neg_integer().
size(Tuple) -> tuple_size(Tuple).

-spec 'at:'(tuple(), term()) -> term().
'at:'(Tuple, Index) when is_integer(Index), Index >= 1, Index =< tuple_size(Tuple) -> element(Index, Tuple);
'at:'(Tuple, Index) -> beamtalk_refusal:index('Tuple', 'at:', Index, tuple_size(Tuple)).

-spec atRandom(tuple()) -> term().
atRandom({}) -> beamtalk_error:raise_type_error('Tuple', atRandom, <<"An empty Tuple has nothing to choose from.">>);
atRandom(Tuple) -> element(rand:uniform(tuple_size(Tuple)), Tuple).

-spec asList(tuple()) -> list().
asList(Tuple) -> tuple_to_list(Tuple).

-spec printString(tuple()) -> binary().
printString(Tuple) -> beamtalk_print:elements("{", tuple_to_list(Tuple), "}").
