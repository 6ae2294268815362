%% @doc The ordering operators of Erlang's own terms, which compare with anything.
-module(beamtalk_term_order).

-export([method/1, '<'/2, '>'/2, '<='/2, '>='/2]).

%% @doc The method for a selector that a built-in class does not define itself.
-spec method(atom()) -> beamtalk_method_table:impl() | none.
method(Selector) when Selector =:= '<'; Selector =:= '>'; Selector =:= '<='; Selector =:= '>=' ->
    {plain, {?MODULE, Selector, none}};
method(_Selector) ->
    none.

-spec '<'(term(), term()) -> boolean().
'<'(A, B) -> A < B.

-spec '>'(term(), term()) -> boolean().
'>'(A, B) -> A > B.

-spec '<='(term(), term()) -> boolean().
'<='(A, B) -> A =< B.

-spec '>='(term(), term()) -> boolean().
'>='(A, B) -> A >= B.
