%% @doc Steps a debugged run to its end at random: in, over, out and back, and once from the start again.
-module(beamtalk_test_stepper).

-export([run/3]).

-define(MOST_STEPS, 60).

%% @doc `Start' begins a session for an owner, and its outcome is answered or raised. `Undo' is given the receiver of
%% the outermost method once that has been restarted, and takes back what others have done. With `none' nothing
%% restarts.
run(Seed, Start, Undo) ->
    Owner = self(),
    ok = beamtalk_debugger:listen(Owner, Owner),
    {Pid, Monitor} = spawn_monitor(fun() -> Owner ! {self(), beamtalk_call:attempt(fun() -> Start(Owner) end)} end),
    _ = rand:seed(exsss, Seed),
    receive
        {beamtalk_debugger, {opened, Session, _}} -> step(Session, Undo, ?MOST_STEPS);
        {'DOWN', Monitor, process, _, _} -> ok
    end,
    receive
        {Pid, Outcome} -> beamtalk_call:result(Outcome)
    end.

step(Session, Undo, Left) ->
    case beamtalk_debugger:await(Session) of
        {paused, _} when Left =< 0 ->
            ok = beamtalk_debugger:command(Session, resume),
            step(Session, Undo, 0);
        {paused, Why} ->
            Frames = beamtalk_debug_session:ask(Session, frames),
            #{variables := #{}} = beamtalk_debug_session:ask(Session, {details, map_get(key, any(Frames))}),
            Command = any([into, into, into, into, over, over, out, back, restart]),
            step(Session, command(Command, Session, Why, Frames, Undo), Left - 1);
        {ended, _, _} ->
            ok
    end.

command(restart, Session, Why, Frames, Undo) when Undo =/= none, not is_map_key(back, Why) ->
    #{key := Key} = lists:last(Frames),
    #{receiver := Receiver} = beamtalk_debug_session:ask(Session, {details, Key}),
    ok = beamtalk_debug_session:command(Session, {restart, Key}),
    Undo(Receiver),
    none;
command(restart, _Session, _Why, _Frames, Undo) ->
    Undo;
command(Command, Session, _Why, _Frames, Undo) ->
    ok = beamtalk_debugger:command(Session, Command),
    Undo.

any(List) -> lists:nth(rand:uniform(length(List)), List).
