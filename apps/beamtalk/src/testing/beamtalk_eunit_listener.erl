%% @doc Runs the EUnit tests of a package's Erlang module, and gives their outcomes the form of a test class's.
-module(beamtalk_eunit_listener).
-behaviour(eunit_listener).
%% EUnit declares no callbacks for it.
-dialyzer(no_undefined_callbacks).

-export([run/1]).
-export([start/1, init/1, handle_begin/3, handle_end/3, handle_cancel/3, terminate/2]).

-type state() :: {Caller :: pid(), module(), [beamtalk_test_result:test()]}.

-spec run(module()) -> [beamtalk_test_result:test()].
run(Module) ->
    _ = eunit:test(Module, [no_tty, {report, {?MODULE, [{for, {self(), Module}}]}}]),
    receive
        {?MODULE, Module, Tests} -> Tests
    end.

-spec start(list()) -> pid().
start(Options) -> eunit_listener:start(?MODULE, Options).

-spec init(list()) -> state().
init(Options) ->
    {Caller, Module} = proplists:get_value(for, Options),
    {Caller, Module, []}.

-spec handle_begin(test | group, list(), state()) -> state().
handle_begin(_Kind, _Data, State) -> State.

-spec handle_end(test | group, list(), state()) -> state().
handle_end(test, Data, State) ->
    case proplists:get_value(status, Data) of
        ok -> add(Data, passed, State);
        {error, Exception} -> add(Data, failed(eunit_lib:format_exception(Exception)), State);
        {skipped, Reason} -> add(Data, failed(io_lib:format("~tp", [Reason])), State)
    end;
handle_end(group, _Data, State) ->
    State.

%% @doc A cancellation is also reported for each enclosing group, with a reason that only blames another.
-spec handle_cancel(test | group, list(), state()) -> state().
handle_cancel(_Kind, Data, State) ->
    case proplists:get_value(reason, Data) of
        undefined -> State;
        {blame, _} -> State;
        {abort, Cause} -> add(Data, failed(eunit_lib:format_error(Cause)), State);
        Reason -> add(Data, failed(io_lib:format("cancelled: ~tp", [Reason])), State)
    end.

-spec terminate(term(), state()) -> term().
terminate(_Summary, {Caller, Module, Tests}) -> Caller ! {?MODULE, Module, lists:reverse(Tests)}.

add(Data, Outcome, {Caller, Module, Tests}) ->
    {_, Name, _} = proplists:get_value(source, Data, {Module, setup, 0}),
    {Caller, Module, [{Module, Name, Outcome} | Tests]}.

failed(Text) -> {failed, beamtalk_test_failure:new(unicode:characters_to_binary(string:trim(Text)), undefined)}.
