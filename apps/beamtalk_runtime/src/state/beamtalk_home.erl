%% @doc A block's home: the method that its `^' returns from, and the process that has its variables.
-module(beamtalk_home).

-export([open/0, close/1, return/2, caught/4]).
-export([is_waiting/1, run/3]).
-export([inherit/2, is_inherited/1]).
-export_type([token/0]).

%% A method is running for as long as its process's dictionary has the id.
-type token() :: {pid(), Id :: integer()}.

-define(INHERITED, '$beamtalk_inherited_homes').

%%% Returning

-spec open() -> token().
open() ->
    Id = erlang:unique_integer(),
    put(Id, open),
    {self(), Id}.

-spec close(token()) -> ok.
close({_Pid, Id}) ->
    erase(Id),
    ok.

%% @doc The home is checked here, before anything unwinds, so that a handler around the `^' can catch the error.
-spec return(token(), term()) -> no_return().
return({Pid, Id} = Token, Value) ->
    Home =
        case Pid =:= self() orelse is_waiting(Pid) of
            true when Pid =:= self() -> get(Id);
            true -> run(Pid, fun erlang:get/1, [Id]);
            false -> elsewhere
        end,
    case Home of
        open -> throw({'$beamtalk_return', Token, Value});
        undefined -> refuse_return(<<"its method has already returned">>);
        elsewhere -> refuse_return(<<"its method is in another process, which is not waiting for this one">>)
    end.

-spec caught(token(), error | exit | throw, term(), beamtalk_exception:stack()) -> term().
caught(Token, throw, {'$beamtalk_return', Token, Value}, _Stack) ->
    close(Token),
    Value;
caught(Token, Class, Reason, Stack) ->
    close(Token),
    erlang:raise(Class, Reason, Stack).

-spec refuse_return(binary()) -> no_return().
refuse_return(Why) ->
    Hint = <<"Leave out the ^ to make the value the block's own.">>,
    Error = beamtalk_error:new(runtime_error, 'Block', undefined, Hint),
    beamtalk_error:raise(beamtalk_error:with_message(Error, [<<"A block cannot return with ^: ">>, Why])).

%%% Sending blocks home

%% @doc Whether `Pid' is another process, blocked in a call that this one is working on.
-spec is_waiting(pid()) -> boolean().
is_waiting(Pid) when Pid =:= self() -> false;
is_waiting(Pid) -> beamtalk_call:is_waiting(Pid) orelse heir_is_waiting(Pid).

%% @doc Runs the block in the waiting process, with that one's state lent to it.
-spec run(pid(), function(), [term()]) -> term().
run(Pid, Block, Args) ->
    Home =
        case lists:member(Pid, beamtalk_call:callers()) of
            true -> Pid;
            false -> first_caller()
        end,
    beamtalk_call:visit(Home, fun() -> apply(Block, Args) end).

%%% Homes that have moved

%% @doc Takes over from a process that has ended, and from all that it took over from.
-spec inherit(pid(), Dictionary :: [{term(), term()}]) -> ok.
inherit(Old, Dictionary) ->
    put(?INHERITED, maps:merge(inherited(), (proplists:get_value(?INHERITED, Dictionary, #{}))#{Old => true})),
    ok.

-spec is_inherited(pid()) -> boolean().
is_inherited(Pid) -> is_map_key(Pid, inherited()).

inherited() ->
    case get(?INHERITED) of
        undefined -> #{};
        Homes -> Homes
    end.

%% Only a session inherits, and nothing calls a session, so an heir can only be at the start of the chain.
heir_is_waiting(Pid) ->
    case first_caller() of
        First when is_pid(First), First =/= self(), node(Pid) =:= node() ->
            not is_process_alive(Pid) andalso beamtalk_call:is_waiting(First) andalso
                beamtalk_call:visit(First, fun() -> is_inherited(Pid) end);
        _ ->
            false
    end.

first_caller() ->
    case beamtalk_call:callers() of
        [] -> none;
        Callers -> lists:last(Callers)
    end.
