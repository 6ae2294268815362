%% @doc The session of an editor that has attached to this node. Its answers are worded as the prompt's are.
-module(beamtalk_editor_session).

-export([serve/1]).
-export_type([request/0]).

%% A method has the binary keys `class', `side', `selector' and `source'.
-type request() :: greet | {evaluate | inspect, Source :: binary()} | {patch, Method :: map()}.

%% @doc Lasts as long as the editor's process, which sends `{perform, Id, request()}' and `{cancel, Id}'. That gets
%% `{answer, Id, Outcome}', and is the device for the session's output.
-spec serve(Editor :: pid()) -> ok.
serve(Editor) ->
    {ok, _} = application:ensure_all_started(beamtalk_repl),
    _ = monitor(process, Editor),
    true = group_leader(Editor, self()),
    Engine =
        beamtalk_repl_engine:start(#{render => fun beamtalk_display:brief/1, confirm => fun(_Question) -> false end}),
    Transcript = beamtalk_repl_transcript:follow(),
    try
        loop(Editor, Engine, [])
    after
        beamtalk_repl_transcript:stop(Transcript),
        beamtalk_repl_engine:stop(Engine),
        beamtalk_repl:hand_back_output(Editor, hd([Device || Device <- [whereis(user), whereis(init)], is_pid(Device)]))
    end.

%% The first in the queue is running.
loop(Editor, Engine, Queue) ->
    receive
        {perform, Id, Request} ->
            loop(Editor, Engine, Queue ++ [{Id, Request}], Queue =:= []);
        {cancel, Id} when element(1, hd(Queue)) =:= Id ->
            beamtalk_session:interrupt(beamtalk_repl_engine:session(Engine)),
            loop(Editor, Engine, Queue);
        {cancel, Id} ->
            _ = [Editor ! {answer, Id, {error, cancelled, "Interrupted"}} || lists:keymember(Id, 1, Queue)],
            loop(Editor, Engine, lists:keydelete(Id, 1, Queue));
        {done, Outcome} ->
            [{Id, _Request} | Rest] = Queue,
            Editor ! {answer, Id, Outcome},
            loop(Editor, Engine, Rest, Rest =/= []);
        {'DOWN', _, process, Editor, _Reason} ->
            ok
    end.

loop(Editor, Engine, [{_Id, Request} | _] = Queue, true) ->
    Self = self(),
    _ = spawn_link(
        fun() -> Self ! {done, outcome(element(1, beamtalk_repl_engine:perform(action(Request, Engine), Engine)))} end
    ),
    loop(Editor, Engine, Queue);
loop(Editor, Engine, Queue, false) ->
    loop(Editor, Engine, Queue).

action(greet, _Engine) ->
    {answer, ["Attached to ", atom_to_binary(node())]};
action({evaluate, Source}, _Engine) when is_binary(Source) ->
    {eval, Source};
action({inspect, Source}, Engine) when is_binary(Source) ->
    beamtalk_repl_commands:action(<<":inspect ", Source/binary>>, beamtalk_repl_engine:session(Engine));
action(
    {patch, #{<<"class">> := Class, <<"side">> := Side, <<"selector">> := Selector, <<"source">> := Source}}, _Engine
) ->
    Patch = fun() ->
        Method = {binary_to_atom(Class), binary_to_existing_atom(Side), binary_to_atom(Selector)},
        ok = beamtalk_patch:compile(Method, Source, #{intent => durable}),
        iolist_to_binary(["Patched ", beamtalk_method_id:describe(Method)])
    end,
    {run, Patch};
action(_Unreadable, _Engine) ->
    beamtalk_repl_commands:failure(runtime_error, "The file cannot be read").

outcome(#{result := Result} = Reply) ->
    Lines = [Line || {_Stream, Line} <- beamtalk_repl:lines(Reply, #{stdout => false, stderr => false})],
    Text = unicode:characters_to_binary(lists:join("\n", Lines)),
    case Result of
        {error, _Exception} -> {error, request_failed, Text};
        interrupted -> {error, cancelled, Text};
        _ -> {ok, Text}
    end.
