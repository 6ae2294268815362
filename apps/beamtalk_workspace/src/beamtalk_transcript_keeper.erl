%% @doc Binds `Transcript', and replaces it when it ends.
-module(beamtalk_transcript_keeper).
-behaviour(gen_server).

-export([start_link/0, open/0, mend/0, close/0]).
-export([init/1, handle_continue/2, handle_call/3, handle_cast/2, handle_info/2]).

-type watched() :: reference() | none.

-spec start_link() -> gen_server:start_ret().
start_link() -> gen_server:start_link({local, ?MODULE}, ?MODULE, [], []).

%% @doc Answers a transcript that is alive.
-spec open() -> beamtalk_actor:actor().
open() -> beamtalk_service:call(beamtalk_workspace_sup, ?MODULE, open).

%% @doc For those who may have learnt of its end before this process has.
-spec mend() -> ok.
mend() ->
    _ = [open() || {ok, Transcript} <- [beamtalk_globals:find('Transcript')], not is_alive(Transcript)],
    ok.

-spec close() -> ok.
close() -> beamtalk_service:call(beamtalk_workspace_sup, ?MODULE, close).

-spec init([]) -> {ok, none, {continue, resume}}.
init([]) -> {ok, none, {continue, resume}}.

-spec handle_continue(resume, watched()) -> {noreply, watched()}.
handle_continue(resume, Watched) ->
    case beamtalk_globals:find('Transcript') of
        {ok, _} -> {noreply, watch(living(), Watched)};
        error -> {noreply, none}
    end.

-spec handle_call(open | close, gen_server:from(), watched()) -> {reply, term(), watched()}.
handle_call(open, _From, Watched) ->
    Transcript = living(),
    {reply, Transcript, watch(Transcript, Watched)};
handle_call(close, _From, _Watched) ->
    Found = beamtalk_globals:find('Transcript'),
    beamtalk_globals:delete('Transcript'),
    _ = [retire(Transcript) || {ok, Transcript} <- [Found]],
    {reply, ok, none}.

-spec handle_cast(term(), watched()) -> {noreply, watched()}.
handle_cast(_Request, Watched) -> {noreply, Watched}.

-spec handle_info(term(), watched()) -> {noreply, watched()}.
handle_info({'DOWN', Watched, process, _, _}, Watched) -> handle_continue(resume, none);
handle_info(_Other, Watched) -> {noreply, Watched}.

watch(Transcript, Before) ->
    _ = is_reference(Before) andalso demonitor(Before),
    beamtalk_actor_lifecycle:monitor(Transcript).

living() ->
    case [Bound || {ok, Bound} <- [beamtalk_globals:find('Transcript')], is_alive(Bound)] of
        [Transcript] ->
            Transcript;
        [] ->
            Transcript = beamtalk_actor:start('TranscriptStream', #{}),
            beamtalk_dispatch:send(beamtalk_class:object('TranscriptStream'), 'current:', [Transcript]),
            beamtalk_globals:put('Transcript', Transcript),
            Transcript
    end.

is_alive(Transcript) -> beamtalk_actor_lifecycle:is_alive(Transcript).

retire(Transcript) ->
    beamtalk_dispatch:send(beamtalk_class:object('TranscriptStream'), resetCurrent, []),
    beamtalk_actor_lifecycle:stop_or_kill(Transcript).
