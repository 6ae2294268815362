%% @doc The REPL: reads an input from the console, has the engine carry it out, and prints the reply.
-module(beamtalk_repl).

-export([run/1, shell/0, eval/2, perform/2, serve/2, serve/3, hand_back_output/2, lines/2]).

%% `failed' says that something went wrong before the prompt opened. With `debugging' it opens in a pause of a job,
%% whose sessions have that owner, and ends with the job.
-type options() :: #{color => boolean(), node => node(), failed => boolean(), debugging => debugging()}.
-type debugging() :: {Job :: pid(), Owner :: pid(), beamtalk_debugger:session()}.

%% @doc Takes over the standard input of a VM that was started with `-noinput +Bi', and answers the exit status.
%% With `node', the session is on that connected node and only the console is here.
%%
%% Someone at a terminal has seen each error. Input from a pipe or a file is a program, whose failure is its status.
-spec run(options()) -> byte().
run(Options) ->
    Console = beamtalk_repl_console:open(beamtalk_terminal_device),
    Node = maps:get(node, Options, node()),
    Arguments = [Console, colored(Options) | [Job || #{debugging := Job} <- [Options]]],
    try {erpc:call(Node, ?MODULE, serve, Arguments), beamtalk_terminal:is_interactive()} of
        {_Status, true} -> 0;
        {0, false} when map_get(failed, Options) -> 1;
        {Status, false} -> Status
    catch
        error:{erpc, noconnection} ->
            give_up(Console, "The connection to ~ts is lost", Node);
        error:{exception, undef, [{?MODULE, serve, _, _} | _]} ->
            give_up(Console, "~ts has no Beamtalk workspace", Node);
        exit:{exception, console_closed} ->
            1
    after
        beamtalk_repl_console:close(Console)
    end.

give_up(Console, Format, Node) ->
    beamtalk_repl_console:print(Console, stderr, ["Error: ", io_lib:format(Format, [Node])]),
    1.

%% @doc A prompt inside the Erlang shell, with that shell's line editor.
-spec shell() -> ok.
shell() ->
    Console = beamtalk_repl_console:open(beamtalk_shell_device),
    try serve(Console, colored(#{})) of
        _Status -> ok
    after
        beamtalk_repl_console:close(Console)
    end.

%% @doc Carries out one input as the prompt would, and answers the exit status.
-spec eval(unicode:chardata(), options()) -> byte().
eval(Source, Options) ->
    once(fun(Engine) -> beamtalk_repl_engine:submit(unicode:characters_to_binary(Source), Engine) end, Options).

%% @doc The same for an action.
-spec perform(beamtalk_repl_engine:action(), options()) -> byte().
perform(Action, Options) -> once(fun(Engine) -> beamtalk_repl_engine:perform(Action, Engine) end, Options).

once(Use, Options) ->
    Engine = beamtalk_repl_engine:start(#{render => fun beamtalk_display:all/1, confirm => fun(_) -> true end}),
    Transcript = beamtalk_repl_transcript:follow(),
    {Reply, _} = Use(Engine),
    beamtalk_repl_transcript:stop(Transcript),
    beamtalk_repl_engine:stop(Engine),
    Devices = #{stdout => standard_io, stderr => standard_error},
    [io:put_chars(maps:get(Stream, Devices), [Text, "\n"]) || {Stream, Text} <- lines(Reply, colored(Options))],
    status(Reply).

status(#{raw := {throw, {beamtalk_program_exit, Status}, _}}) -> Status;
status(#{result := {error, _}}) -> 1;
status(#{result := interrupted}) -> 1;
status(#{}) -> 0.

%% @doc Runs a session on this node until the user leaves. The console may be on another.
%% Answers the status of the last input that failed, or 0.
-spec serve(beamtalk_repl_console:console(), Colored :: #{stdout | stderr := boolean()}) -> byte().
serve(Console, Colored) -> serve(Console, Colored, none).

-spec serve(beamtalk_repl_console:console(), Colored :: #{stdout | stderr := boolean()}, debugging() | none) -> byte().
serve(Console, Colored, Debugging) ->
    {ok, _} = application:ensure_all_started(beamtalk_repl),
    Settings = #{
        render => fun beamtalk_display:value/1,
        render_answer => fun beamtalk_display:brief/1,
        confirm => fun(Question) -> confirm(Question, Console) end
    },
    Engine = beamtalk_repl_engine:start(Settings),
    Leader = group_leader(),
    true = group_leader(Console, self()),
    Transcript = beamtalk_repl_transcript:follow(),
    try
        beamtalk_repl_console:attach(Console, beamtalk_repl_engine:session(Engine)),
        Prompt = beamtalk_debug_prompt:start(Console, Engine, Settings),
        %% So that the first input does not wait for it.
        _ = spawn(fun beamtalk_recheck:watch/0),
        Watch = beamtalk_drift_watch:start(Console),
        Session = beamtalk_repl_engine:session(Engine),
        Front = #{console => Console, session => Session, watch => Watch, transcript => Transcript, colored => Colored},
        open(Debugging, Prompt, Front#{status => 0})
    after
        beamtalk_repl_transcript:stop(Transcript),
        beamtalk_repl_engine:stop(Engine),
        hand_back_output(Console, Leader)
    end.

open(none, Prompt, #{console := Console} = Front) ->
    greet(Console),
    loop(Prompt, Front);
open({Job, Owner, Session}, Prompt, Front) ->
    ok = beamtalk_debugger:listen(Owner, self()),
    Watch = beamtalk_recheck:watch(),
    {Reply, Next} = beamtalk_debug_prompt:adopt(Job, Session, Prompt),
    answer(Reply#{watch => Watch}, Next, Front).

greet(Console) ->
    {ok, Version} = application:get_key(beamtalk_repl, vsn),
    Pending = beamtalk_recovery:pending(),
    Unflushed = [["\n", beamtalk_repl_reports:unflushed(Pending)] || Pending =/= []],
    Banner = ["Beamtalk v", Version, "\nType :help for available commands, :exit to quit."],
    beamtalk_repl_console:print(Console, stdout, [Banner, Unflushed]).

loop(Before, #{console := Console, session := Session} = Front) ->
    case beamtalk_debug_prompt:read(Before) of
        {{ok, Input}, Prompt} ->
            beamtalk_repl_console:remember(Console, Input),
            Watch = beamtalk_recheck:watch(),
            case beamtalk_debug_prompt:is_paused(Prompt) of
                true -> ok;
                false -> advise(beamtalk_repl_findings:of_input(Input, Session), Front)
            end,
            {Reply, Next} = beamtalk_debug_prompt:submit(Input, Prompt),
            answer(Reply#{advice => beamtalk_habits:command(Input), watch => Watch}, Next, Front);
        {interrupted, Prompt} ->
            loop(Prompt, Front);
        {eof, Prompt} ->
            leave(Prompt, Front)
    end.

answer(#{result := exit}, Prompt, Front) ->
    leave(Prompt, Front);
answer(Reply, Prompt, #{console := Console, transcript := Transcript, colored := Colored} = Front) ->
    beamtalk_repl_transcript:catch_up(Transcript),
    [beamtalk_repl_console:print(Console, Stream, Text) || {Stream, Text} <- lines(Reply, Colored)],
    advise(beamtalk_repl_findings:of_changes(map_get(watch, Reply), map_get(warnings, Reply)), Front),
    beamtalk_drift_watch:catch_up(map_get(watch, Front)),
    case status(Reply) of
        0 -> loop(Prompt, Front);
        Status -> loop(Prompt, Front#{status := Status})
    end.

advise(Lines, #{console := Console, colored := #{stderr := IsColored}}) ->
    lists:foreach(fun(Line) -> beamtalk_repl_console:print(Console, stderr, paint(IsColored, yellow, Line)) end, Lines).

leave(Prompt, #{console := Console, status := Status}) ->
    beamtalk_debug_prompt:stop(Prompt),
    beamtalk_repl_console:print(Console, stdout, "Goodbye!"),
    Status.

confirm(Question, Console) ->
    case beamtalk_repl_console:read(Console, Question) of
        Answer when is_binary(Answer) -> re:run(Answer, "^\\s*y(es)?\\s*$", [caseless]) =/= nomatch;
        end_of_paste -> confirm(Question, Console);
        _EofOrInterrupted -> false
    end.

%% @doc Actors outlive the prompt that spawned them, and its console.
-spec hand_back_output(Console :: pid(), Leader :: pid()) -> ok.
hand_back_output(Console, Leader) ->
    [set_leader(Leader, Pid) || Pid <- processes(), process_info(Pid, group_leader) =:= {group_leader, Console}],
    ok.

set_leader(Leader, Pid) ->
    try
        group_leader(Leader, Pid)
    catch
        error:badarg -> false
    end.

%% @doc What is printed for a reply.
-spec lines(beamtalk_repl_engine:reply(), #{stdout | stderr := boolean()}) -> [{stdout | stderr, unicode:chardata()}].
lines(#{warnings := Warnings} = Reply, Colored) ->
    Lines = [{stderr, yellow, [<<"⚠ "/utf8>>, warning(Warning)]} || Warning <- Warnings] ++ result(Reply),
    [{Stream, paint(maps:get(Stream, Colored), Color, Text)} || {Stream, Color, Text} <- Lines].

%% The place of a warning about what was just typed would tell nothing.
warning(#{code := <<_/binary>>} = Finding) ->
    beamtalk_repl_findings:line(Finding);
warning(#{file := File} = Warning) ->
    case File =/= nil andalso filelib:is_regular(File) of
        true -> beamtalk_diagnostic:render(Warning, notice);
        false -> beamtalk_diagnostic:render(Warning#{file := nil}, notice)
    end.

result(#{raw := {throw, {beamtalk_program_exit, _Status}, _}}) -> [];
result(#{result := {ok, Text}}) -> [{stdout, cyan, Text}];
result(#{result := {error, Exception}} = Reply) ->
    Notes = maps:get(notes, Reply, []) ++ maps:get(advice, Reply, []),
    [{stderr, red, Text} || Text <- [beamtalk_error_report:format(Exception) | Notes]];
result(#{result := interrupted}) -> [{stdout, yellow, "Interrupted"}];
result(#{result := exit}) -> [].

paint(true, Color, Text) -> ["\e[", maps:get(Color, #{red => "31", yellow => "33", cyan => "36"}), "m", Text, "\e[0m"];
paint(false, _Color, Text) -> Text.

colored(Options) ->
    Allowed = os:getenv("NO_COLOR", "") =:= "" andalso os:getenv("TERM") =/= "dumb",
    Wanted = Allowed andalso maps:get(color, Options, true),
    maps:from_list([{Stream, Wanted andalso beamtalk_terminal:is_terminal(Stream)} || Stream <- [stdout, stderr]]).
