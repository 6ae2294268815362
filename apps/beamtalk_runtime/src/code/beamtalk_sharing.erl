%% @doc Hands a value to another process when it may share its parts so often that a message's copy would never end.
-module(beamtalk_sharing).

-export([keeping/2]).

%% @doc Calls `Send' with the term. A persistent term keeps its sharing and is not copied by a send; once it is erased,
%% the VM gives each process that has it a copy, again with its sharing. `Send' must not wait for an answer.
-spec keeping(Term, Send :: fun((Term) -> Result)) -> Result.
keeping(Term, Send) ->
    case beamtalk_parts:fold_all(fun(_Part, Acc) -> {inside, Acc} end, none, Term) of
        {ok, none} ->
            Send(Term);
        too_large ->
            await_own_copy(),
            Key = {?MODULE, self()},
            persistent_term:put(Key, Term),
            try
                Send(persistent_term:get(Key))
            after
                persistent_term:erase(Key)
            end
    end.

%% The term may have come here in this way, and storing one that is still in another's area would lose its sharing. The
%% VM frees areas in the order of their erasing, so this erases one more, with a token in it, and waits for that.
await_own_copy() ->
    case [Sender || {{?MODULE, Sender}, _} <- persistent_term:get(), is_pid(Sender), is_process_alive(Sender)] of
        [] ->
            {Waiter, Id} = {self(), erlang:unique_integer()},
            _ = spawn(fun() ->
                persistent_term:put({?MODULE, Id}, beamtalk_runtime_nif:notify_when_collected(Waiter, Id)),
                persistent_term:erase({?MODULE, Id})
            end),
            receive {collected, Id} -> ok end;
        _ ->
            receive after 1 -> await_own_copy() end
    end.
