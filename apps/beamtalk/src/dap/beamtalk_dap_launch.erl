%% @doc The program of a launch, in a process of its own. It loads, says so, and runs once it is told to go.
-module(beamtalk_dap_launch).

-export([start/1, go/1, load_changed/0]).

%% The program's process waits until it is ended.
-dialyzer({no_return, start/1}).

%% @doc The caller owns the program's sessions. It is sent `{launch, Report}': `loaded', `{refused, Why}' or, once the
%% program has run, `{exited, Status}'.
-spec start(Arguments :: map()) -> pid().
start(Arguments) ->
    Adapter = self(),
    spawn_link(fun() ->
        Report =
            case beamtalk_build_diagnostic:catching(fun() -> run(program(Arguments), Adapter, mode(Arguments)) end) of
                {error, Diagnostics} -> {refused, lists:join("\n", [Message || #{message := Message} <- Diagnostics])};
                Status -> {exited, Status}
            end,
        Adapter ! {launch, Report},
        %% Its actors, and the evaluator's, end with it.
        timer:sleep(infinity)
    end).

-spec go(pid()) -> ok.
go(Program) ->
    Program ! go,
    ok.

program(Arguments) ->
    Folder = maps:get(<<"cwd">>, Arguments, <<".">>),
    is_binary(Folder) andalso file:set_cwd(Folder) =:= ok orelse
        beamtalk_build_diagnostic:stop(["The `cwd` is no folder: ", beamtalk_term_text:excerpt(Folder)]),
    case maps:to_list(maps:with([<<"eval">>, <<"test">>], Arguments)) of
        [{Kind, <<Text/binary>>}] -> {Kind, Text};
        _ -> beamtalk_build_diagnostic:stop("A launch takes one of `eval` (an input) and `test` (a path)")
    end.

%% With `stopOnEntry', runs begin by stepping until one has come to a statement.
mode(#{<<"stopOnEntry">> := true}) -> fun(Adapter) -> entry_mode(Adapter) end;
mode(#{}) -> fun(_Adapter) -> run end.

entry_mode(Adapter) ->
    Adapter ! {launch, {entry_mode, self()}},
    receive {entry_mode, Mode} -> Mode end.

run({<<"eval">>, Source}, Adapter, Mode) ->
    beamtalk_cli_system:open_workspace(none) =:= failed andalso
        beamtalk_build_diagnostic:stop("The package does not build"),
    await_go(Adapter),
    Start = Mode(Adapter),
    beamtalk_repl:perform({run, fun() -> beamtalk_debug_session:input(Adapter, Start, Source) end}, #{color => false});
run({<<"test">>, Path}, Adapter, Mode) ->
    Supervise = fun(RunTests) ->
        put(?MODULE, loaded),
        await_go(Adapter),
        beamtalk_test_debug:debugged(Adapter, fun() -> Mode(Adapter) end, RunTests)
    end,
    Status = beamtalk_cli_test:run([unicode:characters_to_list(Path)], #{}, Supervise),
    get(?MODULE) =:= loaded orelse beamtalk_build_diagnostic:stop("The package does not build"),
    Status.

await_go(Adapter) ->
    Adapter ! {launch, loaded},
    receive go -> ok end.

%% @doc Loads the source files that differ from what was loaded of them. Raises if one does not load.
-spec load_changed() -> ok.
load_changed() ->
    OfClasses = [
        {beamtalk_paths:absolute(Path), Hash}
     || Class <- beamtalk_class:all(), #{path := <<Path/binary>>, source_hash := Hash} <- [beamtalk_class:info(Class)]
    ],
    Hashes = maps:merge(maps:from_list(OfClasses), beamtalk_loaded_files:hashes()),
    Library = [
        Path
     || Class <- beamtalk_class:all(),
        beamtalk_class:is_library(Class),
        #{path := <<Path/binary>>} <- [beamtalk_class:info(Class)]
    ],
    Changed = [
        Path
     || {Path, Hash} <- maps:to_list(maps:without(lists:map(fun beamtalk_paths:absolute/1, Library), Hashes)),
        {ok, Text} <- [file:read_file(Path)],
        beamtalk_loaded_files:hash(Text) =/= Hash
    ],
    case beamtalk_source_loader:update_files(Changed, []) of
        #{failures := []} -> ok;
        #{failures := Failures} ->
            beamtalk_error:raise(beamtalk_workspace_error:combined([Error || {_File, Error} <- Failures]))
    end.
