%% @doc Runs a block in a new process on a node, as a call: the caller waits, and takes the block's visits.
-module(beamtalk_remote).

-export([call/3, run/4, at_origin/4, serve/1]).

%% How many milliseconds a process waits for the request of a caller that may have given up.
-define(ABANDONED, 60000).
-define(HANDLE_TIMEOUT, 5000).
-define(LONGEST_WAIT, 16#ffffffff).

%% @doc A reply is an outcome of `beamtalk_call'.
-spec call(node(), fun(() -> term()), timeout()) -> beamtalk_call:answer().
call(Node, Block, Timeout) ->
    Began = erlang:monotonic_time(millisecond),
    Spawn = erlang:spawn_request(Node, ?MODULE, serve, [self()], []),
    receive
        {spawn_reply, Spawn, ok, Pid} when Timeout =:= infinity -> beamtalk_call:request(Pid, {run, Block}, infinity);
        {spawn_reply, Spawn, ok, Pid} ->
            beamtalk_call:request(Pid, {run, Block}, beamtalk_call:remaining(Began + Timeout));
        {spawn_reply, Spawn, error, _} -> {node_down, Node}
    after min(Timeout, ?LONGEST_WAIT) ->
        _ = erlang:spawn_request_abandon(Spawn),
        receive
            {spawn_reply, Spawn, _, _} -> timeout
        after 0 -> timeout
        end
    end.

%% @doc Answers or raises as the block does.
-spec run(node(), fun(() -> Result), timeout(), beamtalk_argument:place()) -> Result.
run(Node, Block, Timeout, {Class, Selector}) ->
    beamtalk_reply:value(call(Node, Block, Timeout), Class, Selector, Timeout).

%% @doc Applies an exported function on the node that owns a handle.
-spec at_origin(node(), function(), [term()], beamtalk_argument:place()) -> term().
at_origin(Node, Function, Args, Place) -> run(Node, beamtalk_block:bound(Function, Args), ?HANDLE_TIMEOUT, Place).

%% @doc Its output, and that of what it starts, goes to this node's console, which outlasts the caller's node.
-spec serve(Caller :: pid()) -> ok.
serve(Caller) ->
    beamtalk_capacity:limit_heap(),
    _ = [group_leader(User, self()) || node(Caller) =/= node(), User <- [whereis(user)], is_pid(User)],
    receive
        {'$gen_call', {Caller, _} = From, Message} ->
            {ok, {run, Block, Context}} = beamtalk_call:open(Message),
            beamtalk_call:adopt(Context),
            beamtalk_call:reply(From, described(beamtalk_call:attempt(Block)))
    after ?ABANDONED ->
        ok
    end.

%% What a failure of Erlang's means can depend on the node.
described({'$beamtalk_raise', error, Reason, Stack}) ->
    {'$beamtalk_raise', error, beamtalk_exception:from_failure(error, Reason, Stack, unknown), Stack};
described(Outcome) ->
    Outcome.
