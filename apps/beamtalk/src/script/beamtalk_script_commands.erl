%% @doc The commands that answer something else in a script than at the prompt, and those that only scripts have.
-module(beamtalk_script_commands).

-export([submit/2]).

-spec submit(binary(), beamtalk_repl_engine:engine()) -> {beamtalk_repl_engine:reply(), beamtalk_repl_engine:engine()}.
submit(<<":", _/binary>> = Line, Engine) ->
    {Command, Argument} = beamtalk_repl_commands:parse(Line),
    Session = beamtalk_repl_engine:session(Engine),
    case action(Command, Argument, Session) of
        as_at_the_prompt -> beamtalk_repl_engine:submit(Line, Engine);
        answers_ok -> ok_unless_failed(beamtalk_repl_engine:submit(Line, Engine));
        Action -> beamtalk_repl_engine:perform(Action, Engine)
    end;
submit(Source, Engine) ->
    beamtalk_repl_engine:submit(Source, Engine).

action(clear, <<>>, _Session) ->
    answers_ok;
action(unload, <<_, _/binary>>, _Session) ->
    answers_ok;
action(bindings, <<>>, Session) ->
    Names = lists:sort(maps:keys(beamtalk_session:variables(Session))),
    {answer, beamtalk_repl_reports:listing(lists:map(fun atom_to_binary/1, Names), "No bindings")};
action(sync, <<>>, _Session) ->
    {run, fun() -> maps:get(summary, beamtalk_sync:sync()) end};
action(dirty, <<>>, _Session) ->
    {eval, "Workspace changes notEmpty"};
action(exit, <<>>, _Session) ->
    {answer, "Goodbye!"};
action(<<"kill">>, <<>>, _Session) ->
    {answer, "Usage: :kill Class | <pid>"};
action(<<"kill">>, Target, _Session) ->
    {run, fun() -> kill(Target, actors(Target)) end};
action(<<"complete">>, Text, Session) ->
    {_Word, Completions} = beamtalk_completion:complete(<<Text/binary, " ">>, Session),
    {answer, string:trim(lists:join(",", Completions))};
action(_Command, _Argument, _Session) ->
    as_at_the_prompt.

ok_unless_failed({#{result := {ok, _}}, Engine}) -> beamtalk_repl_engine:perform({answer, "ok"}, Engine);
ok_unless_failed(Failed) -> Failed.

actors(<<"<", _/binary>> = Pid) ->
    [Actor || Actor <- beamtalk_actors:all(), beamtalk_term_text:whole(beamtalk_actor:pid(Actor)) =:= Pid];
actors(Class) ->
    Name = beamtalk_vocabulary:fetch_class(Class),
    [Actor || Actor <- beamtalk_actors:all(), beamtalk_object:class_name(Actor) =:= Name].

kill(Target, []) ->
    beamtalk_workspace_error:raise(not_found, ["No actor found: ", Target]);
kill(_Target, [Actor | _]) ->
    Pid = beamtalk_actor:pid(Actor),
    Monitor = monitor(process, Pid),
    exit(Pid, kill),
    receive
        {'DOWN', Monitor, process, _, _} -> ok
    end.
