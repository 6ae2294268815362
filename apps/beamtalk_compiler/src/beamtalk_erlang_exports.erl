%% @doc What the compiler is told of the Erlang modules that a source names. It loads none, since loading can run code.
-module(beamtalk_erlang_exports).

-export([of_modules/1]).

%% @doc A module whose file cannot be read is left out.
-spec of_modules([module()]) -> #{module() => [{atom(), arity()}] | missing}.
of_modules(Modules) -> maps:from_list([{Module, Found} || Module <- Modules, {ok, Found} <- [exports(Module)]]).

exports(Module) ->
    case erlang:module_loaded(Module) orelse code:which(Module) of
        true -> {ok, Module:module_info(exports)};
        non_existing -> {ok, missing};
        Path -> exports_in(beam_lib:chunks(Path, [exports]))
    end.

exports_in({ok, {_Module, [{exports, Exports}]}}) -> {ok, Exports};
exports_in({error, beam_lib, _Reason}) -> error.
