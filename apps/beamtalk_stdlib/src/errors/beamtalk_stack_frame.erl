%% @doc Makes StackFrames from an Erlang stack trace.
-module(beamtalk_stack_frame).

-export([from_stack/1]).
-export_type([frame/0]).

-type frame() :: #{'$beamtalk_class' := 'StackFrame', atom() => atom() | binary() | non_neg_integer()}.

-spec from_stack(beamtalk_exception:stack()) -> [frame()].
from_stack(Stack) -> [frame(Entry) || {_, _, _, _} = Entry <- without_operator(Stack)].

%% The VM reports failed arithmetic as a call to the operator, with no line. The line is in the frame below.
without_operator([{erlang, Function, Args, _} | [_ | _] = Rest] = Stack) when is_list(Args) ->
    case erl_internal:arith_op(Function, length(Args)) of
        true -> Rest;
        false -> Stack
    end;
without_operator(Stack) ->
    Stack.

frame({Module, Function, Arity, Location} = Entry) ->
    {Class, Method} =
        case beamtalk_method:frame(Entry) of
            {ok, Definer, _Side, Selector} -> {Definer, Selector};
            error -> {nil, Function}
        end,
    #{
        '$beamtalk_class' => 'StackFrame',
        method => Method,
        receiverClass => Class,
        arguments => arity(Arity),
        moduleName => atom_to_binary(Module),
        file => file(proplists:get_value(file, Location)),
        line => proplists:get_value(line, Location, nil)
    }.

arity(Args) when is_list(Args) -> length(Args);
arity(Arity) -> Arity.

file(undefined) -> nil;
file(Path) -> unicode:characters_to_binary(Path).
