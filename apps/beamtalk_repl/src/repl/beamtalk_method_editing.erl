%% @doc `:edit': opens a method in the user's editor, and patches it at each save.
%%
%% The editor and its file are on the console's node, which with `--remsh' is not the session's.
-module(beamtalk_method_editing).

-export([edit/3, run_editor/3]).

%% How often, in milliseconds, the file is read while the editor is open.
-define(POLL, 200).

-type patch() :: fun((Source :: binary()) -> Reply :: map()).

%% @doc Answers the reply to the last save, if there was one. A text that was refused stays in its file, which is named.
-spec edit(beamtalk_method_id:id(), Console :: node(), patch()) ->
    unchanged | {saved, map()} | {refused, map(), binary()}.
edit(Method, Node, Patch) ->
    Tag = make_ref(),
    {Editor, Monitor} = spawn_monitor(Node, ?MODULE, run_editor, [{self(), Tag}, file_name(Method), text(Method)]),
    follow({Editor, Monitor, Tag}, Patch, unchanged).

follow({Editor, Monitor, Tag} = Session, Patch, Last) ->
    receive
        {Tag, saved, Source, Path} ->
            Outcome =
                case Patch(Source) of
                    #{result := {ok, _}} = Reply -> {saved, Reply};
                    Reply -> {refused, Reply, Path}
                end,
            Editor ! {Tag, element(1, Outcome)},
            follow(Session, Patch, Outcome);
        {'DOWN', Monitor, process, _, normal} ->
            Last;
        {'DOWN', Monitor, process, _, {shutdown, Why}} ->
            beamtalk_workspace_error:raise(runtime_error, Why);
        {'DOWN', Monitor, process, _, Reason} ->
            beamtalk_workspace_error:raise(runtime_error, ["The editor failed: ", beamtalk_term_text:excerpt(Reason)])
    end.

%% An inherited method starts as its copy, and a new one as its header.
text({Class, Side, Selector}) ->
    case beamtalk_method:find(Class, Side, Selector) of
        #{source := <<_, _/binary>> = Source} ->
            iolist_to_binary([lists:join("\n", beamtalk_method_text:indent(Source, <<>>)), "\n"]);
        _ -> iolist_to_binary([["class " || Side =:= class], header(atom_to_binary(Selector)), " =>\n  nil\n"])
    end.

header(Selector) ->
    Arity = beamtalk_compiled_method:arity(binary_to_atom(Selector)),
    case {binary:split(Selector, <<":">>, [global, trim_all]), Arity} of
        {_, 0} -> Selector;
        {[Selector], 1} -> [Selector, " other"];
        {Keywords, _} ->
            lists:join(" ", [[Word, ": arg", integer_to_list(Index)] || {Index, Word} <- lists:enumerate(Keywords)])
    end.

file_name({Class, _Side, _Selector}) -> <<(beamtalk_class_name:text(Class))/binary, ".bt">>.

%%% On the console's node

-spec run_editor({pid(), reference()}, Name :: binary(), Text :: binary()) -> ok.
run_editor(Client, Name, Text) ->
    Folder = filename:join(
        os:getenv("TMPDIR", "/tmp"), "beamtalk-edit-" ++ binary_to_list(binary:encode_hex(rand:bytes(8)))
    ),
    Path = unicode:characters_to_binary(filename:join(Folder, Name)),
    [check(Step(), Path) || Step <- [fun() -> file:make_dir(Folder) end, fun() -> file:change_mode(Folder, 8#700) end]],
    check(file:write_file(Path, Text), Path),
    Command = hd([Value || Variable <- ["EDITOR", "VISUAL"], [_ | _] = Value <- [os:getenv(Variable)]] ++ ["vi"]),
    {_, Monitor} =
        spawn_monitor(fun() -> exit({status, beamtalk_terminal:run(unicode:characters_to_binary(Command), Path)}) end),
    {Status, {_, Last}} = watch(Monitor, Client, Path, {Text, unchanged}),
    case Last of
        refused -> ok;
        _ -> file:del_dir_r(Folder)
    end,
    case {Status, Last} of
        {Failure, unchanged} when Failure =/= 0 ->
            exit({shutdown, io_lib:format("The editor '~ts' failed with status ~b", [Command, Failure])});
        _ -> ok
    end.

check(ok, _Path) -> ok;
check({error, Reason}, Path) -> exit({shutdown, ["Cannot write ", Path, ": ", file:format_error(Reason)]}).

watch(Monitor, Client, Path, Seen) ->
    receive
        {'DOWN', Monitor, process, _, {status, Status}} -> {Status, look(Client, Path, Seen)}
    after ?POLL ->
        watch(Monitor, Client, Path, look(Client, Path, Seen))
    end.

%% An editor may empty the file before it writes it.
look({Pid, Tag}, Path, {Known, _} = Seen) ->
    case file:read_file(Path) of
        {ok, <<_, _/binary>> = Text} when Text =/= Known ->
            Monitor = monitor(process, Pid),
            Pid ! {Tag, saved, Text, Path},
            Verdict = receive {Tag, Answer} -> Answer; {'DOWN', Monitor, process, _, _} -> refused end,
            demonitor(Monitor, [flush]),
            {Text, Verdict};
        _ ->
            Seen
    end.
