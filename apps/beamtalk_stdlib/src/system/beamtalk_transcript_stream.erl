%% @doc The actor behind TranscriptStream: a bounded log, and the processes that follow it.
-module(beamtalk_transcript_stream).
-behaviour(gen_server).

-export([start_link/1]).
-export([init/1, handle_call/3, handle_cast/2, handle_info/2]).

-define(CLASS, 'TranscriptStream').
-define(DEFAULT_CAPACITY, 1000).

-record(log, {
    entries = queue:new() :: queue:queue(binary()),
    size = 0 :: non_neg_integer(),
    capacity :: pos_integer(),
    subscribers = #{} :: #{pid() => reference()}
}).

-spec start_link(map()) -> gen_server:start_ret().
start_link(Config) ->
    Capacity = maps:get(max_buffer, Config, ?DEFAULT_CAPACITY),
    gen_server:start_link(?MODULE, beamtalk_argument:check(positive, Capacity, {?CLASS, 'spawnWith:'}), []).

-spec init(pos_integer()) -> {ok, #log{}}.
init(Capacity) -> {ok, #log{capacity = Capacity}}.

-spec handle_call(term(), gen_server:from(), #log{}) -> {reply, {ok | error, term()}, #log{}}.
handle_call({Selector, Args, Context}, From, Log) when is_map(Context) ->
    beamtalk_actor:restore_propagated_ctx(Context),
    handle_call({Selector, Args}, From, Log);
handle_call({recent, []}, _From, #log{entries = Entries} = Log) ->
    {reply, {ok, queue:to_list(Entries)}, Log};
handle_call(Request, {Caller, _}, Log) ->
    {Reply, NewLog} = attempt(Request, Caller, Log),
    {reply, Reply, NewLog}.

-spec handle_cast(term(), #log{}) -> {noreply, #log{}}.
handle_cast({cast, Selector, Args, Context}, Log) when is_map(Context) ->
    beamtalk_actor:restore_propagated_ctx(Context),
    handle_cast({cast, Selector, Args}, Log);
handle_cast({cast, Selector, Args}, Log) ->
    {_Reply, NewLog} = attempt({Selector, Args}, nobody, Log),
    {noreply, NewLog};
handle_cast(_Request, Log) ->
    {noreply, Log}.

-spec handle_info(term(), #log{}) -> {noreply, #log{}}.
handle_info({'DOWN', _, process, Pid, _}, Log) -> {noreply, change({unsubscribe, []}, Pid, Log)};
handle_info(_Message, Log) -> {noreply, Log}.

attempt(Request, Caller, Log) ->
    try
        {{ok, beamtalk_native_actor:reference(?CLASS, self())}, change(Request, Caller, Log)}
    catch
        Class:Reason:Stack -> {{error, {Class, Reason, Stack}}, Log}
    end.

change({'add:', [Text]}, _Caller, Log) ->
    add(beamtalk_argument:check(string, Text, {?CLASS, 'show:'}), Log);
change({cr, []}, _Caller, Log) ->
    add(<<"\n">>, Log);
change({clear, []}, _Caller, Log) ->
    Log#log{entries = queue:new(), size = 0};
change({subscribe, []}, Caller, #log{subscribers = Subscribers} = Log) when is_map_key(Caller, Subscribers) ->
    Log;
change({subscribe, []}, Caller, #log{subscribers = Subscribers} = Log) when is_pid(Caller) ->
    Log#log{subscribers = Subscribers#{Caller => monitor(process, Caller)}};
change({unsubscribe, []}, Caller, #log{subscribers = Subscribers} = Log) ->
    _ = is_map_key(Caller, Subscribers) andalso demonitor(maps:get(Caller, Subscribers)),
    Log#log{subscribers = maps:remove(Caller, Subscribers)};
change({Selector, _Args}, _Caller, _Log) ->
    beamtalk_error:raise(beamtalk_error:does_not_understand(?CLASS, Selector)).

add(Text, #log{entries = Entries, size = Size, capacity = Capacity, subscribers = Subscribers} = Log) ->
    maps:foreach(fun(Pid, _Monitor) -> Pid ! {transcript_output, Text} end, Subscribers),
    case Size < Capacity of
        true -> Log#log{entries = queue:in(Text, Entries), size = Size + 1};
        false -> Log#log{entries = queue:in(Text, queue:drop(Entries))}
    end.
