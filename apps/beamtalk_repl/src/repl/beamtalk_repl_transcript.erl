%% @doc Copies what is written to `Transcript' to the output of the process that follows it.
-module(beamtalk_repl_transcript).

-export([follow/0, catch_up/1, stop/1]).

-spec follow() -> pid().
follow() ->
    Owner = self(),
    Follower = spawn(fun() -> copy(monitor(process, Owner), subscribe(beamtalk_transcript_keeper:open()), false) end),
    catch_up(Follower),
    Follower.

%% @doc Returns when everything written so far has been copied, so that it comes before the input's value.
-spec catch_up(pid()) -> ok.
catch_up(Follower) ->
    Monitor = monitor(process, Follower),
    Follower ! {catch_up, self(), Monitor},
    receive
        {Monitor, done} -> true = demonitor(Monitor, [flush]), ok;
        {'DOWN', Monitor, process, _, _} -> ok
    end.

%% @doc Ends the line, if what was written since the last `catch_up/1' left one open.
-spec stop(pid()) -> ok.
stop(Follower) ->
    Follower ! stop,
    catch_up(Follower).

subscribe(Transcript) ->
    _ = beamtalk_call:attempt(fun() -> beamtalk_dispatch:send(Transcript, subscribe, []) end),
    beamtalk_actor_lifecycle:monitor(Transcript).

copy(Owner, Source, MidLine) ->
    receive
        {transcript_output, <<>>} ->
            copy(Owner, Source, MidLine);
        {transcript_output, Text} ->
            write(Text),
            copy(Owner, Source, binary:last(Text) =/= $\n);
        {catch_up, From, Tag} ->
            From ! {Tag, done},
            copy(Owner, Source, false);
        {'DOWN', Source, process, _, _} ->
            follow_successor(Owner, MidLine);
        {'DOWN', Owner, process, _, _} ->
            ok;
        stop ->
            MidLine andalso write(<<"\n">>)
    end.

%% A workspace that was closed has no next transcript.
follow_successor(Owner, MidLine) ->
    case beamtalk_call:attempt(fun() -> beamtalk_globals:read('Transcript'), beamtalk_transcript_keeper:open() end) of
        {ok, Transcript} -> copy(Owner, subscribe(Transcript), MidLine);
        _ -> ok
    end.

%% The output may have closed, or the text may be bytes; neither is worth a crash report.
write(Text) ->
    _ = io:request(standard_io, {put_chars, unicode, Text}),
    ok.
