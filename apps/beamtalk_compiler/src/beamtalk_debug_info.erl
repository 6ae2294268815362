%% @doc What OTP's tools see of a compiled Beamtalk module.
%%
%% Dialyzer stops at a beam without debug information, so it is shown an empty module. `cover' would run what it was
%% shown, so there is no abstract code.
-module(beamtalk_debug_info).

-export([option/0, debug_info/4]).

%% @doc For the Erlang compiler.
-spec option() -> {debug_info, {module(), none}}.
option() -> {debug_info, {?MODULE, none}}.

-spec debug_info(Format :: atom(), module(), none, Options :: list()) -> {ok, cerl:c_module()} | {error, missing}.
debug_info(core_v1, Module, none, _Options) -> {ok, cerl:c_module(cerl:c_atom(Module), [], [])};
debug_info(_Format, _Module, none, _Options) -> {error, missing}.
