%% @doc Makes StackFrames from an Erlang stack trace.
-module(beamtalk_stack_frame).

-include_lib("beamtalk_runtime/include/beamtalk_terms.hrl").

-export([from_stack/1]).
-export_type([frame/0]).

-type frame() :: #{?TAG := 'StackFrame', atom() => atom() | binary() | non_neg_integer()}.

-spec from_stack(beamtalk_exception:stack()) -> [frame()].
from_stack(Stack) -> lists:map(fun object/1, beamtalk_stack:frames(Stack)).

object(#{class := Class, selector := Selector, arity := Arity, module := Module, file := File, line := Line}) ->
    #{
        ?TAG => 'StackFrame',
        method => Selector,
        receiverClass => beamtalk_class_name:shown(Class),
        arguments => Arity,
        moduleName => atom_to_binary(Module),
        file => File,
        line => Line
    }.
