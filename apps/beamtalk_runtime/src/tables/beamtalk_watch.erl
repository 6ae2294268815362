%% @doc All that the runtime asks of a debugger, which a release may leave out.
%%
%% A process is *followed* while its dictionary has something under `key/0'. Sends to the program's own methods are
%% *diverted* to the debugger: in every process if the method is trapped, and otherwise in those that are followed.
%% Until a debugger is used no send is, and linked code asks nothing.
-module(beamtalk_watch).

-export([create_table/0, register/1, set_traps/1, set_following/1, key/0, is_followed/0]).
-export([diverts/3, entry/0, enter/3, calling/1, called/2, handled/1, handling/2, halt/0]).
-export([patience/2, is_excused/1, unwatched/1]).
-export_type([trail/0]).

%% What a call takes along so that its receiver is followed too.
-type trail() :: term().

%% The module whose `enter/3' runs a diverted send.
-callback entry() -> module().
-callback calling(Call :: fun((trail() | none) -> Answer)) -> Answer.
-callback called(trail(), Handle :: fun(() -> Answer)) -> Answer.
-callback handled(Reply :: term()) -> ok.
-callback handling(Filter :: term(), Block :: fun(() -> Answer)) -> Answer.
-callback halt() -> boolean().
-callback patience(Callee :: pid(), Timeout :: non_neg_integer()) -> non_neg_integer().
-callback is_excused(Caller :: pid()) -> boolean().
-callback unwatched(fun(() -> Answer)) -> Answer.

-compile({no_auto_import, [halt/0]}).

-define(KEY, '$beamtalk_followed').
%% These persistent terms hold only atoms, so changing one disturbs no process.
-define(DEBUGGER, '$beamtalk_debugger').
-define(FOLLOWING, '$beamtalk_following').
-define(TRAPPING, '$beamtalk_trapping').

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {read_concurrency, true}]),
    set_following(false),
    set_traps([]).

-spec register(module() | none) -> ok.
register(Debugger) -> persistent_term:put(?DEBUGGER, Debugger).

debugger() -> persistent_term:get(?DEBUGGER, none).

%% @doc The caller of this and of `set_following/1' tells the linker.
-spec set_traps([{Class :: atom(), instance | class, Selector :: atom()}]) -> ok.
set_traps(Methods) ->
    BySelector = maps:groups_from_list(fun({_, _, Selector}) -> Selector end, Methods),
    true = ets:insert(?MODULE, maps:to_list(BySelector)),
    [ets:delete(?MODULE, Selector) || {Selector, _} <- ets:tab2list(?MODULE), not is_map_key(Selector, BySelector)],
    persistent_term:put(?TRAPPING, Methods =/= []).

%% @doc Whether any process may be followed.
-spec set_following(boolean()) -> ok.
set_following(IsOn) -> persistent_term:put(?FOLLOWING, IsOn).

-spec key() -> atom().
key() -> ?KEY.

-spec is_followed() -> boolean().
is_followed() -> get(?KEY) =/= undefined.

%%% Sends

%% @doc When a send that has found this function goes to `enter/3' instead.
-spec diverts(Selector :: atom(), module(), Function :: atom()) -> never | if_followed | always.
diverts(Selector, Module, Function) ->
    case persistent_term:get(?TRAPPING) andalso is_trapped(ets:lookup(?MODULE, Selector), Module, Function) of
        true ->
            always;
        false ->
            case persistent_term:get(?FOLLOWING) andalso is_programs(atom_to_binary(Module)) of
                true -> if_followed;
                false -> never
            end
    end.

is_trapped([], _Module, _Function) ->
    false;
is_trapped([{_, Methods}], Module, Function) ->
    case beamtalk_method_table:function_owner(Module, Function) of
        {ok, Method} -> lists:member(Method, Methods);
        error -> false
    end.

is_programs(<<"bt@stdlib@", _/binary>>) -> false;
is_programs(<<"bt@", _/binary>>) -> true;
is_programs(<<"bt_test@", _/binary>>) -> true;
is_programs(_Erlang) -> false.

%% @doc The module of an `enter/3' that does what this one's does, with no detour. It holds until sends are unlinked.
-spec entry() -> module().
entry() ->
    case debugger() of
        none -> ?MODULE;
        Debugger -> Debugger:entry()
    end.

-spec enter(module(), atom(), [term()]) -> term().
enter(Module, Function, Arguments) ->
    case entry() of
        ?MODULE -> apply(Module, Function, Arguments);
        Entry -> Entry:enter(Module, Function, Arguments)
    end.

%%% Calls between processes

%% @doc Makes a call of a followed process, which hands `called/2' the trail.
-spec calling(fun((trail() | none) -> Answer)) -> Answer.
calling(Call) ->
    case debugger() of
        none -> Call(none);
        Debugger -> Debugger:calling(Call)
    end.

-spec called(trail() | none, fun(() -> Answer)) -> Answer.
called(Trail, Handle) ->
    case Trail =/= none andalso debugger() of
        Nobody when Nobody =:= false; Nobody =:= none -> Handle();
        Debugger -> Debugger:called(Trail, Handle)
    end.

%% @doc For the end of every message.
-spec handled(Reply :: term()) -> ok.
handled(Reply) ->
    case get(?KEY) =/= undefined andalso debugger() of
        Nobody when Nobody =:= false; Nobody =:= none -> ok;
        Debugger -> Debugger:handled(Reply)
    end.

%% @doc For how much longer a call that is out of time waits, because its receiver has been kept by a pause.
-spec patience(pid(), non_neg_integer()) -> non_neg_integer().
patience(Callee, Timeout) ->
    case debugger() of
        none -> 0;
        Debugger -> Debugger:patience(Callee, Timeout)
    end.

%% @doc Whether the caller may be waiting past its deadline for that reason.
-spec is_excused(pid()) -> boolean().
is_excused(Caller) ->
    case debugger() of
        none -> false;
        Debugger -> Debugger:is_excused(Caller)
    end.

%% @doc For a tool's own sends: they meet no breakpoint, and time out even if their receiver is paused.
-spec unwatched(fun(() -> Answer)) -> Answer.
unwatched(Fun) ->
    case debugger() of
        none -> Fun();
        Debugger -> Debugger:unwatched(Fun)
    end.

%%% Errors and halts

%% @doc Runs a block whose errors the caller handles if they fit the filter of an `on:do:'.
-spec handling(Filter :: term(), fun(() -> Answer)) -> Answer.
handling(Filter, Block) ->
    case get(?KEY) =/= undefined andalso debugger() of
        Nobody when Nobody =:= false; Nobody =:= none -> Block();
        Debugger -> Debugger:handling(Filter, Block)
    end.

%% @doc Pauses, and answers true, if a debugger is in use.
-spec halt() -> boolean().
halt() ->
    case debugger() of
        none -> false;
        Debugger -> Debugger:halt()
    end.
