%% @doc Moves compiled code to a module of the pool: it takes that name, and each block that it makes holds the module.
-module(beamtalk_pooled_forms).

-export([named/2]).

-spec named(module(), cerl:c_module()) -> cerl:c_module().
named(Module, Forms) ->
    Former = cerl:concrete(cerl:module_name(Forms)),
    Name = cerl:c_atom(Module),
    Move = fun(Node) ->
        case cerl:is_c_call(Node) of
            true -> moved(Node, Former, Name);
            false -> Node
        end
    end,
    Definitions = [{Function, cerl_trees:map(Move, Fun)} || {Function, Fun} <- cerl:module_defs(Forms)],
    cerl:update_c_module(Forms, Name, cerl:module_exports(Forms), cerl:module_attrs(Forms), Definitions).

moved(Call, Former, Name) ->
    [Module, Function] = Callee = [cerl:call_module(Call), cerl:call_name(Call)],
    cerl:update_c_call(
        Call, Module, Function, arguments(lists:map(fun atom/1, Callee), cerl:call_args(Call), Former, Name)
    ).

arguments([erlang, Function], [First | Rest] = Args, Former, Name) when
    Function =:= make_fun; Function =:= get_module_info
->
    case atom(First) of
        Former -> [Name | Rest];
        _ -> Args
    end;
%% An environment that is not written out is that of the running block, which has its hold.
arguments([beamtalk_block, new], [Arity, Entry, Environment] = Args, _Former, Name) ->
    case cerl:is_c_tuple(Environment) andalso cerl:tuple_es(Environment) of
        [Identity, _NoHold | Captured] ->
            Lease = cerl:c_call(cerl:c_atom(beamtalk_code), cerl:c_atom(lease), [Name]),
            [Arity, Entry, cerl:c_tuple([Identity, Lease | Captured])];
        false ->
            Args
    end;
arguments(_Callee, Args, _Former, _Name) ->
    Args.

atom(Node) -> cerl:is_c_atom(Node) andalso cerl:atom_val(Node).
