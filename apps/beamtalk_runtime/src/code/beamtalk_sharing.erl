%% @doc Hands a value to another process when it may share its parts so often that a message's copy would never end.
-module(beamtalk_sharing).

-export([keeping/2]).

%% @doc Calls `Send' with the term. A persistent term keeps its sharing and is not copied by a send; once it is erased,
%% the VM gives each process that has it a copy, again with its sharing.
-spec keeping(Term, Send :: fun((Term) -> Result)) -> Result.
keeping(Term, Send) ->
    case beamtalk_parts:fold_all(fun(_Part, Acc) -> {inside, Acc} end, none, Term) of
        {ok, none} ->
            Send(Term);
        too_large ->
            Key = {?MODULE, make_ref()},
            persistent_term:put(Key, Term),
            try
                Send(persistent_term:get(Key))
            after
                persistent_term:erase(Key)
            end
    end.
