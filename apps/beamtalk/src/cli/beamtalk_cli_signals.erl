%% @doc Takes the place of OTP's signal handler, for which a VM that is told to end has succeeded.
-module(beamtalk_cli_signals).
-behaviour(gen_event).

-export([forward/0]).
-export([init/1, handle_event/2, handle_call/2]).

%% @doc From now on, a signal that asks the VM to end reaches the caller as `{terminate, Status}'.
-spec forward() -> ok.
forward() -> ok = gen_event:swap_handler(erl_signal_server, {erl_signal_handler, []}, {?MODULE, self()}).

-spec init({pid(), term()}) -> {ok, pid()}.
init({Main, _FromTheOldHandler}) -> {ok, Main}.

-spec handle_event(atom(), pid()) -> {ok, pid()}.
handle_event(sigterm, Main) -> ending(sigterm, 15, Main);
handle_event(sigquit, Main) -> ending(sigquit, 3, Main);
handle_event(sigusr1, _Main) -> erlang:halt("Received SIGUSR1");
handle_event(_Other, Main) -> {ok, Main}.

%% The status is the one that a shell gives. A second signal ends the VM at once.
ending(Signal, Number, Main) ->
    ok = os:set_signal(Signal, default),
    Main ! {terminate, 128 + Number},
    {ok, Main}.

-spec handle_call(term(), pid()) -> {ok, ok, pid()}.
handle_call(_Request, Main) -> {ok, ok, Main}.
