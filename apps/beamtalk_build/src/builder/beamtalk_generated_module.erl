%% @doc Makes the modules of a build that have no source file.
-module(beamtalk_generated_module).

-export([beam/3]).

%% @doc A module whose one function takes no arguments.
-spec beam(module(), atom(), cerl:cerl()) -> binary().
beam(Module, Function, Body) ->
    Key = cerl:c_var(key),
    Info = fun(Arguments) ->
        Call = cerl:c_call(cerl:c_atom(erlang), cerl:c_atom(get_module_info), [cerl:c_atom(Module) | Arguments]),
        cerl:c_fun(Arguments, Call)
    end,
    Definitions = [
        {cerl:c_fname(Function, 0), cerl:c_fun([], Body)},
        {cerl:c_fname(module_info, 0), Info([])},
        {cerl:c_fname(module_info, 1), Info([Key])}
    ],
    Tree = cerl:c_module(cerl:c_atom(Module), [Name || {Name, _} <- Definitions], Definitions),
    {ok, Module, Beam} = compile:noenv_forms(Tree, [from_core, beamtalk_debug_info:option(), binary]),
    Beam.
