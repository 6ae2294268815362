%% @doc Makes StackFrames from an Erlang stack trace.
-module(beamtalk_stack_frame).

-export([from_stack/1]).
-export_type([frame/0]).

-type frame() :: #{'$beamtalk_class' := 'StackFrame', atom() => atom() | binary() | non_neg_integer()}.

-spec from_stack(beamtalk_exception:stack()) -> [frame()].
from_stack(Stack) ->
    Entries = [Entry || {_, _, _, _} = Entry <- Stack],
    case lists:dropwhile(fun is_machinery/1, Entries) of
        [] -> lists:map(fun frame/1, Entries);
        FromTheProgram -> lists:map(fun frame/1, FromTheProgram)
    end.

%% The trace starts at the line that failed, whether the operation there was compiled in place or sent to a primitive.
is_machinery({erlang, Function, Args, _}) when is_list(Args) ->
    erl_internal:arith_op(Function, length(Args));
is_machinery({Module, _, _, Location}) ->
    lists:prefix("beamtalk_", atom_to_list(Module)) andalso
        filename:extension(proplists:get_value(file, Location, "generated.erl")) =:= ".erl".

frame({Module, Function, Arity, Location} = Entry) ->
    {Class, Method} =
        case beamtalk_method:frame(Entry) of
            {ok, Definer, _Side, Selector} -> {beamtalk_class_name:shown(Definer), Selector};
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
