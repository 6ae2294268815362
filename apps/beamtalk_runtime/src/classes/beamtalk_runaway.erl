%% @doc Explains the end of a process whose heap passed its limit, of which the VM says only `killed'.
%%
%% The VM's system monitor reports heaps that are getting large, and this server notes what each such process is
%% running. A node has one system monitor. If the host has its own, the limits still hold, but their errors say less.
-module(beamtalk_runaway).
-behaviour(gen_server).

-export([create_table/0, start_link/0, limit_heap/1, is_growing/2, kill/1, explain/1, explain_to/2, exit_exception/2]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-record(suspect, {
    pid :: pid(),
    limit :: beamtalk_capacity:limit(),
    bytes = 0 :: non_neg_integer(),
    %% When it was first seen to be large, and last seen to grow.
    since = never :: integer() | never,
    grown = never :: integer() | never,
    stack = [] :: beamtalk_exception:stack(),
    stack_bytes = 0 :: non_neg_integer(),
    links = [] :: [pid() | port()],
    is_explained = false :: boolean()
}).

%% A heap is watched from this fraction of the lowest limit.
-define(WATCHED, 32).
%% A collection needs room for a second heap, so the limit is passed when the first is a good deal smaller.
-define(FATAL, 8).
%% In bytes. From here on, a stack that is short of room is worth helping.
-define(DEEP, (1 bsl 22)).
%% Heaps grow in steps. These are milliseconds.
-define(FIRST_STEP, 3000).
-define(REPORT_DELAY, 300).
-define(KEPT, 10000).

-spec create_table() -> ok.
create_table() ->
    ?MODULE = ets:new(?MODULE, [named_table, public, {keypos, #suspect.pid}]),
    ok.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], [{spawn_opt, [{priority, high}]}]).

%% @doc Gives this process a limit other than the node's.
-spec limit_heap(beamtalk_capacity:limit()) -> ok.
limit_heap(Limit) ->
    beamtalk_capacity:limit_heap(Limit),
    beamtalk_service:call(?MODULE, {limited, self(), Limit}).

%% @doc Whether the heap has become large in the last so many milliseconds, and has not stopped growing.
-spec is_growing(pid(), Within :: non_neg_integer()) -> boolean().
is_growing(Pid, Within) ->
    case find(Pid) of
        [#suspect{limit = Limit, bytes = Bytes, since = Since} = Suspect] when Bytes >= Limit div ?WATCHED ->
            now_ms() - Since =< Within andalso not has_settled(Suspect);
        _ ->
            false
    end.

%% Each step takes longer than the one before, since there is more to collect.
has_settled(#suspect{since = Since, grown = Grown}) -> now_ms() - Grown > ?FIRST_STEP + 3 * (Grown - Since).

%% @doc Kills a process on purpose, so that its size is not blamed.
-spec kill(pid()) -> true.
kill(Pid) ->
    _ = find(Pid) =/= [] andalso ets:update_element(?MODULE, Pid, {#suspect.limit, infinity}),
    exit(Pid, kill).

%% @doc The error of a process that was `killed', if that was for its heap or for that of one which was linked to it.
-spec explain(pid()) -> {ok, beamtalk_exception:exception()} | none.
explain(Pid) when node(Pid) =/= node() ->
    case beamtalk_node:ask(node(Pid), ?MODULE, explain_to, [node(), Pid]) of
        {ok, Answer} -> beamtalk_wire:unpack(Answer);
        _NoAnswer -> none
    end;
explain(Pid) ->
    case [Suspect || Suspect <- noted(Pid), is_blamed(Pid, Suspect)] of
        [#suspect{pid = Runaway} = Suspect | _] ->
            _ = ets:update_element(?MODULE, Runaway, {#suspect.is_explained, true}),
            {ok, exception(Suspect)};
        [] ->
            none
    end.

%% @doc The same, on its way to another node.
-spec explain_to(node(), pid()) -> term().
explain_to(Node, Pid) -> beamtalk_wire:pack(explain(Pid), Node).

%% The VM's reports come by a thread of their own, so that of a small heap may be behind the news of its end.
noted(Pid) ->
    case find(Pid) of
        [#suspect{is_explained = false, limit = Limit} = Suspect] when is_integer(Limit) ->
            _ = is_fatal(Suspect) orelse timer:sleep(100),
            beamtalk_service:call(?MODULE, all);
        _ ->
            [Suspect || ets:whereis(?MODULE) =/= undefined, Suspect <- ets:tab2list(?MODULE)]
    end.

is_blamed(Pid, #suspect{pid = Runaway, links = Links} = Suspect) ->
    is_fatal(Suspect) andalso lists:member(Pid, [Runaway | Links]) andalso not is_process_alive(Runaway).

is_fatal(#suspect{limit = Limit, bytes = Bytes}) -> is_integer(Limit) andalso Bytes >= Limit div ?FATAL.

%% @doc The exception for any end of a process.
-spec exit_exception(pid(), Reason :: term()) -> beamtalk_exception:exception().
exit_exception(Pid, Reason) ->
    case Reason =:= killed andalso explain(Pid) of
        {ok, Exception} -> Exception;
        _ -> beamtalk_exception:classify(exit, Reason, [])
    end.

find(Pid) -> [Suspect || ets:whereis(?MODULE) =/= undefined, Suspect <- ets:lookup(?MODULE, Pid)].

exception(#suspect{limit = Limit, bytes = Bytes, stack = Stack, stack_bytes = StackBytes}) ->
    {Class, Selector, Place} =
        case beamtalk_stack:methods(Stack) of
            [#{class := Owner, selector := Name} = Frame | _] ->
                {Owner, Name, [" in ", beamtalk_stack:format(Frame#{line := nil})]};
            [] ->
                {'Object', undefined, []}
        end,
    {Cause, Hint} =
        case StackBytes > Bytes div ?FATAL of
            true -> {"Runaway recursion", "Check that the recursion has a base case, and reaches it."};
            false -> {"Out of memory", "Look for a collection that grows without end, or raise the heap limit."}
        end,
    Message = [Cause, Place, " ended the process at its heap limit of ", beamtalk_term_text:bytes(Limit)],
    Error = beamtalk_error:with_message(beamtalk_error:new(resource_error, Class, Selector, Hint), Message),
    (beamtalk_exception:wrap(beamtalk_error:with_details(Error, #{heapLimit => Limit})))#{stacktrace => Stack}.

now_ms() -> erlang:monotonic_time(millisecond).

%%% The process

-spec init([]) -> {ok, Lowest :: beamtalk_capacity:limit()}.
init([]) ->
    Suspects = ets:tab2list(?MODULE),
    _ = [monitor(process, Pid) || #suspect{pid = Pid} <- Suspects],
    {ok, watch(lists:min([beamtalk_capacity:node_limit() | [Limit || #suspect{limit = Limit} <- Suspects]]))}.

watch(infinity) ->
    infinity;
watch(Limit) ->
    _ =
        case erlang:system_monitor() of
            {Host, _} when Host =/= self() -> taken;
            _ -> erlang:system_monitor(self(), [{large_heap, reported_from(Limit) div erlang:system_info(wordsize)}])
        end,
    Limit.

reported_from(Limit) -> lists:min([Limit div ?WATCHED | [?DEEP || cramps_stacks()]]).

%% Such a VM grows a heap only when the stack has all of it. Until then it collects ever more often, reading the whole
%% stack each time, so a recursion that makes garbage would take many minutes to reach its limit.
cramps_stacks() -> list_to_integer(erlang:system_info(otp_release)) < 28.

-spec handle_call(all | {limited, pid(), Limit}, gen_server:from(), Limit) -> {reply, term(), Limit}.
handle_call(all, _From, Lowest) ->
    {reply, ets:tab2list(?MODULE), Lowest};
handle_call({limited, Pid, Limit}, _From, Lowest) ->
    ets:insert(?MODULE, (suspect(Pid))#suspect{limit = Limit}),
    case Limit < Lowest of
        true -> {reply, ok, watch(Limit)};
        false -> {reply, ok, Lowest}
    end.

-spec handle_cast(term(), Limit) -> {noreply, Limit}.
handle_cast(_Request, Lowest) -> {noreply, Lowest}.

-spec handle_info(term(), Limit) -> {noreply, Limit}.
handle_info(Message, Lowest) ->
    _ = handle(Message),
    {noreply, Lowest}.

handle({monitor, Pid, large_heap, Sizes}) ->
    Bytes =
        fun(Keys) -> lists:sum([proplists:get_value(Key, Sizes, 0) || Key <- Keys]) * erlang:system_info(wordsize) end,
    Suspect = suspect(Pid),
    _ = cramps_stacks() andalso widen(Suspect, Bytes([heap_block_size]), Bytes([stack_size])),
    note(Suspect, Bytes([heap_block_size, old_heap_block_size]), Bytes([stack_size]));
handle({'DOWN', _, process, Pid, killed}) ->
    erlang:send_after(?REPORT_DELAY, self(), {report, Pid});
handle({'DOWN', _, process, Pid, _Reason}) ->
    ets:delete(?MODULE, Pid);
handle({report, Pid}) ->
    _ = [
        beamtalk_failure_log:report({runtime, 'Object'}, ["The process ", pid_to_list(Pid)], exception(Suspect))
     || #suspect{is_explained = false} = Suspect <- find(Pid), is_fatal(Suspect)
    ],
    erlang:send_after(?KEPT, self(), {forget, Pid});
handle({forget, Pid}) ->
    ets:delete(?MODULE, Pid);
handle(_Other) ->
    ok.

%% A full collection is reported in its turn, and the second in a row grows a heap that is nearly full.
widen(#suspect{pid = Pid, limit = Limit}, Block, Stack) ->
    is_integer(Limit) andalso 8 * Stack > 7 * Block andalso garbage_collect(Pid, [{async, widen}]).

suspect(Pid) ->
    case find(Pid) of
        [Known] ->
            Known;
        [] ->
            _ = monitor(process, Pid),
            Limit = hd(
                [beamtalk_capacity:heap_limit(Of) || {_, Of} <- [process_info(Pid, garbage_collection)]] ++ [infinity]
            ),
            New = #suspect{pid = Pid, limit = Limit},
            ets:insert(?MODULE, New),
            New
    end.

%% A process that was large once may have shrunk since, and then its growth starts anew.
note(#suspect{pid = Pid, limit = Limit, bytes = Before} = Suspect, Bytes, StackBytes) when
    is_integer(Limit), Bytes =/= Before
->
    Now = now_ms(),
    IsNew = Before < Limit div ?WATCHED orelse has_settled(Suspect),
    Sizes = [{#suspect.bytes, Bytes}, {#suspect.stack_bytes, StackBytes}],
    Times = [{#suspect.grown, Now} || IsNew orelse Bytes > Before] ++ [{#suspect.since, Now} || IsNew],
    true = ets:update_element(?MODULE, Pid, Sizes ++ Times),
    case Bytes > Before andalso process_info(Pid, [current_stacktrace, links]) of
        [{_, Stack}, {_, Links}] ->
            ets:update_element(?MODULE, Pid, [{#suspect.stack, Stack}, {#suspect.links, Links}]);
        _ -> false
    end;
note(_Suspect, _Bytes, _StackBytes) ->
    false.
