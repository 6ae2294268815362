%% @doc The ordering operators of Erlang's own terms. A number compares only with a number, and the rest in term order.
-module(beamtalk_term_order).

-export([method/1, '<'/2, '>'/2, '<='/2, '>='/2, incomparable/3]).

%% @doc The method for a selector that a built-in class does not define itself.
-spec method(atom()) -> beamtalk_method_table:impl() | none.
method(Selector) when Selector =:= '<'; Selector =:= '>'; Selector =:= '<='; Selector =:= '>=' ->
    {plain, {?MODULE, Selector, none}};
method(_Selector) ->
    none.

-spec '<'(term(), term()) -> boolean().
'<'(A, B) when is_number(A) =:= is_number(B) -> A < B;
'<'(A, B) -> incomparable(A, '<', B).

-spec '>'(term(), term()) -> boolean().
'>'(A, B) when is_number(A) =:= is_number(B) -> A > B;
'>'(A, B) -> incomparable(A, '>', B).

-spec '<='(term(), term()) -> boolean().
'<='(A, B) when is_number(A) =:= is_number(B) -> A =< B;
'<='(A, B) -> incomparable(A, '<=', B).

-spec '>='(term(), term()) -> boolean().
'>='(A, B) when is_number(A) =:= is_number(B) -> A >= B;
'>='(A, B) -> incomparable(A, '>=', B).

%% @doc Raises for a number that was compared with something else.
-spec incomparable(term(), atom(), term()) -> no_return().
incomparable(Receiver, Selector, Argument) ->
    Hint = ["A number has no order with anything else: ", operand(Receiver), " was compared with ", operand(Argument)],
    beamtalk_error:raise_type_error(beamtalk_object:class_name(Receiver), Selector, Hint).

operand(Simple) when is_number(Simple); is_boolean(Simple); Simple =:= nil -> beamtalk_term_text:excerpt(Simple);
operand(Symbol) when is_atom(Symbol) -> [$#, atom_to_binary(Symbol)];
operand(Other) -> ["an instance of ", beamtalk_class_name:text(beamtalk_object:class_name(Other))].
