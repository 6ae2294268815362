%% @doc Carries out one input, code or command, in a session. The prompt and the script runner both sit on top of it,
%% and differ in how they get inputs and in what they do with the replies.
-module(beamtalk_repl_engine).

-export([start/1, stop/1, session/1, submit/2, eval_for_node/1, perform/2]).
-export_type([engine/0, options/0, action/0, reply/0]).

-opaque engine() :: #{session := pid(), options := options(), last_load := binary() | none}.

%% `render' runs in the session, since printing a value may run any code. `locate' turns a typed path into a real one.
-type options() :: #{
    render := fun((term()) -> term()),
    %% For what code answers, if that is not rendered as a command's text is.
    render_answer => fun((term()) -> term()),
    confirm := fun((Question :: binary()) -> boolean()),
    locate => fun((binary()) -> binary()),
    timeout => timeout()
}.

%% What an input asks for. A command's text is a String like any other value.
-type action() ::
    {answer, unicode:chardata()}
    | {eval, Source :: iodata()}
    | {run, fun(() -> term())}
    | {load, Path :: binary()}
    | {edit, fun(() -> beamtalk_method_id:id())}
    | reload
    | {confirm, Question :: iodata(), action()}
    | {fail, beamtalk_exception:exception()}
    | exit.

-type reply() :: #{
    result := {ok, Rendered :: term()} | {error, beamtalk_exception:exception()} | interrupted | timeout | exit,
    warnings := [map()],
    _ => _
}.

-spec start(options()) -> engine().
start(Options) ->
    {ok, Session} = beamtalk_session:start(),
    #{session => Session, options => Options, last_load => none}.

-spec stop(engine()) -> ok.
stop(#{session := Session}) -> beamtalk_session:stop(Session).

-spec session(engine()) -> pid().
session(#{session := Session}) -> Session.

-spec submit(binary(), engine()) -> {reply(), engine()}.
submit(<<":", _/binary>> = Command, #{session := Session} = Engine) ->
    case unicode:characters_to_binary(Command) of
        Command -> perform(beamtalk_repl_commands:action(string:trim(Command), Session), Engine);
        _ -> perform(beamtalk_repl_commands:failure(runtime_error, "The command is not valid UTF-8"), Engine)
    end;
submit(Source, Engine) ->
    perform({eval, Source}, Engine).

%% @doc For `beamtalk:eval/1': the node's session, values as they are, and no questions.
-spec eval_for_node(unicode:chardata()) -> term().
eval_for_node(Source) ->
    #{result := Result, warnings := Warnings} = submit_for_node(Source),
    beamtalk_warnings:report(Warnings),
    case Result of
        {ok, Value} -> Value;
        {error, Exception} -> erlang:error(Exception);
        exit -> nil;
        interrupted -> beamtalk_workspace_error:raise(interrupted, "The evaluation was interrupted")
    end.

submit_for_node(Source) ->
    Session = beamtalk_session:of_node(),
    case beamtalk_live_compiler:text(Source) of
        <<":", _/binary>> = Command ->
            Options = #{render => fun(Value) -> Value end, confirm => fun(_Question) -> true end},
            LastLoad = application:get_env(beamtalk_repl, last_load, none),
            {Reply, Engine} = submit(Command, #{session => Session, options => Options, last_load => LastLoad}),
            ok = application:set_env(beamtalk_repl, last_load, map_get(last_load, Engine)),
            Reply;
        Code ->
            beamtalk_session:eval(Session, Code)
    end.

-spec perform(action(), engine()) -> {reply(), engine()}.
perform({answer, Text}, #{options := #{render := Render}} = Engine) ->
    {reply({ok, Render(unicode:characters_to_binary(Text))}), Engine};
perform({eval, Source}, #{session := Session} = Engine) ->
    {evaluated(beamtalk_session:eval(Session, iolist_to_binary(Source), limit(Engine)), Engine), Engine};
perform({run, Fun}, Engine) ->
    {run(Fun, Engine), Engine};
perform({edit, Find}, Engine) ->
    try
        edit(Find(), Engine)
    catch
        Class:Reason:Stack -> perform({fail, beamtalk_exception:classify(Class, Reason, Stack)}, Engine)
    end;
perform({load, Path}, Engine) ->
    {load("Loaded", Path, Engine), Engine#{last_load := Path}};
perform(reload, #{last_load := none} = Engine) ->
    perform(beamtalk_repl_commands:failure(runtime_error, "No previous :load to repeat"), Engine);
perform(reload, #{last_load := Path} = Engine) ->
    {load("Reloaded", Path, Engine), Engine};
perform({confirm, Question, Action}, #{options := #{confirm := Confirm}} = Engine) ->
    case Confirm(iolist_to_binary([Question, " [y/N] "])) of
        true -> perform(Action, Engine);
        false -> perform({answer, "Aborted: nothing was changed."}, Engine)
    end;
perform({fail, Exception}, Engine) ->
    {reply({error, Exception}), Engine};
perform(exit, Engine) ->
    {reply(exit), Engine}.

edit({Class, Side, Selector} = Method, Engine) ->
    Patch = fun(Source) ->
        ok = beamtalk_patch:compile(Method, Source, #{intent => durable}),
        shown({method, Class, Side, Selector}, none)
    end,
    case
        beamtalk_method_editing:edit(
            Method, node(group_leader()), fun(Text) -> run(fun() -> Patch(Text) end, Engine) end
        )
    of
        unchanged ->
            perform({answer, "Nothing was changed."}, Engine);
        {saved, Reply} ->
            {Reply, Engine};
        {refused, Reply, Path} ->
            {Reply#{notes => [["Your text is kept in ", Path]]}, Engine}
    end.

reply(Result) -> #{result => Result, warnings => []}.

limit(#{options := Options}) -> maps:with([timeout], Options).

run(Fun, #{session := Session, options := #{render := Render}} = Engine) ->
    beamtalk_session:run(Session, fun() -> Render(Fun()) end, limit(Engine)).

evaluated(#{result := {ok, Value}, input := Input, warnings := Warnings}, #{options := Options} = Engine) ->
    Render = maps:get(render_answer, Options, map_get(render, Options)),
    maps:put(warnings, Warnings, run(fun() -> shown(Input, Value) end, Engine#{options := Options#{render := Render}}));
evaluated(Failed, _Engine) ->
    Failed.

shown({method, Class, Side, Selector}, _Method) ->
    Owner = beamtalk_class_name:text(beamtalk_class:key(Class, Side)),
    <<"a CompiledMethod (#", (atom_to_binary(Selector))/binary, " in ", Owner/binary, ")">>;
shown({protocol, Name}, _Protocol) ->
    <<"Protocol ", (beamtalk_class_name:text(Name))/binary, " defined">>;
shown({alias, Name}, _Alias) ->
    Name;
shown(_StatementsOrClass, Value) ->
    Value.

load(Verb, Given, #{options := Options} = Engine) ->
    Locate = maps:get(locate, Options, fun(Path) -> Path end),
    Path = Locate(Given),
    Load = fun() -> loaded(Verb, Given, filelib:is_dir(Path), beamtalk_source_loader:load(Path)) end,
    run(fun() -> iolist_to_binary(Load()) end, Engine).

loaded(Verb, _Path, false, #{classes := [_ | _] = Classes}) ->
    [Verb, ": ", lists:join(", ", [beamtalk_class_name:text(beamtalk_class:name(Class)) || Class <- Classes])];
loaded(Verb, Path, _IsFolder, #{files := Count}) ->
    Files = beamtalk_repl_reports:count(Count, "file"),
    [Verb, " ", Files, " from ", string:trim(Path, trailing, "/")].
