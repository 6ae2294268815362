%% @doc What the tests need to see from outside the library.
-module(system_probe).

-export([printed_by/1]).
-export([eventually/1, logged_by/1, log/2, next_message/0, open_files/0]).

%% @doc Whether the condition comes to hold. The limit only keeps a failure from hanging.
eventually(Condition) -> eventually(Condition, 6000).

eventually(_Condition, 0) -> false;
eventually(Condition, Tries) -> Condition() orelse (timer:sleep(5) =:= ok andalso eventually(Condition, Tries - 1)).

%% @doc The events that a block logs in its own process, which go to no other handler.
logged_by(Block) ->
    #{level := Level} = logger:get_primary_config(),
    ok = logger:add_primary_filter(?MODULE, {fun ?MODULE:log/2, self()}),
    ok = logger:set_primary_config(level, all),
    try Block() after
        logger:set_primary_config(level, Level),
        logger:remove_primary_filter(?MODULE)
    end,
    events().

log(#{level := Level, msg := {string, Text}, meta := Meta}, Owner) when Owner =:= self() ->
    Owner ! {?MODULE, Meta#{level => Level, text => Text}},
    stop;
log(_Event, _Owner) ->
    ignore.

events() ->
    receive {?MODULE, Event} -> [Event | events()] after 0 -> [] end.

next_message() ->
    receive Message -> Message after 0 -> nil end.

open_files() -> length(beamtalk_open_file_sup:children()).

%% The first text that the block writes to standard output.
printed_by(Block) ->
    Worker = spawn_link(fun() -> receive go -> Block() end end),
    group_leader(self(), Worker),
    Worker ! go,
    receive
        {io_request, Worker, Tag, {put_chars, unicode, Text}} ->
            Worker ! {io_reply, Tag, ok},
            Text
    end.
