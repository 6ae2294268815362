-module(beamtalk_runtime_functions_tests).

-include_lib("eunit/include/eunit.hrl").

every_function_that_compiled_code_calls_is_exported_test() ->
    Functions = beamtalk_nif:runtime_functions(),
    ?assert(lists:member({beamtalk_intrinsics, onDo, 3}, Functions)),
    ?assertEqual([], [Function || Function <- Functions, not is_exported(Function)]).

the_runtime_has_every_link_module_that_a_send_can_go_to_test() ->
    Reached = [element(1, beamtalk_runtime_nif:link_of(<<"at", Byte>>)) || Byte <- lists:seq(1, 127)],
    ?assertEqual(beamtalk_link:modules(), lists:usort(Reached)).

is_exported({Module, Function, Arity}) ->
    code:ensure_loaded(Module) =:= {module, Module} andalso erlang:function_exported(Module, Function, Arity).
