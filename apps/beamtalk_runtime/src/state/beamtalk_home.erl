%% @doc A block's home: the method that its `^' returns from, and the process that has its variables.
-module(beamtalk_home).

-export([open/0, close/1, return/2, caught/4]).
-export([is_waiting/1, is_waiting_nearby/1, run/3]).
-export_type([token/0]).

%% A method is running for as long as its process's dictionary has the id.
-type token() :: {beamtalk_role:home(), Id :: integer()}.

%%% Returning

-spec open() -> token().
open() ->
    Id = erlang:unique_integer([positive]),
    put(Id, open),
    {beamtalk_role:home(), Id}.

-spec close(token()) -> ok.
close({_Home, Id}) ->
    erase(Id),
    ok.

%% @doc The home is checked here, before anything unwinds, so that a handler around the `^' can catch the error.
-spec return(token(), term()) -> no_return().
return({Home, Id} = Token, Value) ->
    Method =
        case beamtalk_role:home() =:= Home orelse is_waiting(Home) andalso waiting of
            true -> get(Id);
            waiting -> run(Home, fun erlang:get/1, [Id]);
            false -> elsewhere
        end,
    case Method of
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

%% @doc Whether `Home' is another process, blocked in a call that this one is working on.
-spec is_waiting(beamtalk_role:home()) -> boolean().
is_waiting(Home) when Home =:= self() -> false;
is_waiting(Home) -> beamtalk_call:is_waiting(Home) andalso Home =/= beamtalk_role:home().

%% @doc The same for a home on this node.
-spec is_waiting_nearby(beamtalk_role:home()) -> boolean().
is_waiting_nearby(Home) when Home =:= self() -> false;
is_waiting_nearby(Home) -> node(Home) =:= node() andalso is_waiting(Home).

%% @doc Runs the block in the waiting process, with that one's state lent to it.
-spec run(beamtalk_role:home(), function(), [term()]) -> term().
run(Home, Block, Args) -> beamtalk_call:visit(Home, beamtalk_block:bound(Block, Args)).
