%% @doc Gives a test a workspace whose package is a temporary folder, and ways to talk to it.
-module(beamtalk_test_workspace).

-include_lib("beamtalk_runtime/include/beamtalk.hrl").

-export([in_package/2, with_package/2, with_files/2, with_run/2, eval/1, shown/1, error_kind/1, warnings/1]).
-export([path/1, read/1, write/2, eventually/1, remove_classes_except/1]).

-define(MANIFEST, {"beamtalk.toml", "[package]\nname = \"lab\"\nversion = \"0.1.0\"\n"}).
-define(TIME_LIMIT_S, 120).

%% @doc `with_package/2' as an EUnit test, with time for a busy machine.
in_package(Files, Test) ->
    {name, Name} = erlang:fun_info(Test, name),
    {atom_to_list(Name), {timeout, ?TIME_LIMIT_S, fun() -> with_package(Files, Test) end}}.

%% @doc Runs `Test' with the files of `src/' loaded, and afterwards removes every class that has appeared.
with_package(Files, Test) ->
    {ok, _} = application:ensure_all_started(beamtalk),
    {Root, Classes} = {beamtalk_workspace:root(), beamtalk_class:all()},
    with_files(Files, fun(Folder) ->
        beamtalk_workspace:set_root(Folder),
        try
            _ = eval("Workspace changes clear. Session current clear"),
            _ = Files =/= [] andalso beamtalk_source_loader:load(path("src")),
            Test()
        after
            beamtalk_flush:set_autoflush(false),
            remove_classes_except(Classes),
            beamtalk_session:stop(beamtalk_session:of_node()),
            beamtalk_workspace:close(),
            beamtalk_workspace:set_root(Root)
        end
    end).

remove_classes_except(Kept) ->
    beamtalk_change_queue:run(fun beamtalk_change_log:clear/0),
    New = [{-length(beamtalk_class:ancestry(Class)), Class} || Class <- beamtalk_class:all() -- Kept],
    [beamtalk_class_change:unload(Class) || {_, Class} <- lists:sort(New)].

with_files(Files, Use) ->
    beamtalk_build_files:with_temporary(fun(Folder) ->
        beamtalk_test_command:write(Folder, [?MANIFEST | Files]),
        Use(Folder)
    end).

%% @doc Starts a VM in a package's folder, and halts it without warning when `Use' returns. `Use' gets a fun that
%% applies a function there.
with_run(Folder, Use) ->
    Path = [filename:absname(Each) || Each <- code:get_path(), not lists:prefix(code:root_dir(), Each), Each =/= "."],
    {ok, Peer, _} = peer:start(#{connection => standard_io, shutdown => halt, args => ["+fnu", "-pa" | Path]}),
    Call = fun(Module, Function, Arguments) -> peer:call(Peer, Module, Function, Arguments, infinity) end,
    try
        ok = Call(file, set_cwd, [Folder]),
        {ok, _} = Call(application, ensure_all_started, [beamtalk]),
        Use(Call)
    after
        peer:stop(Peer)
    end.

eval(Source) ->
    case beamtalk:eval(Source) of
        {ok, Value} -> Value;
        {error, Error} -> error({failed, Source, beamtalk:format_error(Error)})
    end.

%% @doc What the prompt would show for an input or a command, as a string.
shown(Input) ->
    Engine = beamtalk_repl_engine:start(#{render => fun beamtalk_display:value/1, confirm => fun(_) -> true end}),
    try beamtalk_repl_engine:submit(unicode:characters_to_binary(Input), Engine) of
        {#{result := {ok, Text}}, _} -> unicode:characters_to_list(Text);
        {#{result := {error, Error}}, _} -> unicode:characters_to_list(beamtalk:format_error(Error))
    after
        beamtalk_repl_engine:stop(Engine)
    end.

error_kind(Source) ->
    {error, #{error := #beamtalk_error{kind = Kind}}} = beamtalk:eval(Source),
    Kind.

warnings(Source) ->
    #{result := {ok, _}, warnings := Warnings} = beamtalk_session:eval(beamtalk_session:of_node(), Source),
    [Message || #{message := Message} <- Warnings].

path(File) -> filename:join(beamtalk_workspace:root(), File).

read(File) -> beamtalk_build_files:read(path(File)).

%% @doc In place, as an editor would.
write(File, Text) ->
    ok = filelib:ensure_dir(path(File)),
    ok = file:write_file(path(File), Text).

%% @doc Waits for something that happens in the background.
eventually(Holds) -> eventually(Holds, 1000).

eventually(_Holds, 0) -> error(never_held);
eventually(Holds, Tries) -> Holds() orelse timer:sleep(10) =:= ok andalso eventually(Holds, Tries - 1).
