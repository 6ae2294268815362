%% @doc Runs one script in a session of its own, and answers what passed and what failed.
-module(beamtalk_script_run).

-export([file/2, parsed/3, open_scratch_workspace/0, close_scratch_workspace/1]).
-export_type([options/0, result/0, failure/0, scratch/0]).

%% `warnings' is what to do with those of the files that `@load' names.
-type options() :: #{warnings => show | hide | error, show_output => boolean(), _ => _}.
-type result() :: #{file := file:filename_all(), passed := non_neg_integer(), failures := [failure()]}.
-type failure() :: #{line := pos_integer(), input := binary(), expected := binary(), got := binary()}.
-opaque scratch() :: {Folder :: file:filename(), OldRoot :: term(), OldTmpdir :: string() | false}.

-define(INPUT_TIME_LIMIT_MS, 30000).

%% @doc Makes an empty folder both the workspace's package folder and `File tempDirectory'. So a script can flush the
%% files that it writes, and can never flush over its fixtures.
-spec open_scratch_workspace() -> scratch().
open_scratch_workspace() ->
    Name = io_lib:format("beamtalk-script-~s-~b", [os:getpid(), erlang:system_time()]),
    Folder = filename:join(os:getenv("TMPDIR", "/tmp"), Name),
    ok = file:make_dir(Folder),
    Scratch = {Folder, beamtalk_workspace:root(), os:getenv("TMPDIR")},
    true = os:putenv("TMPDIR", Folder),
    ok = beamtalk_workspace:set_root(Folder),
    Scratch.

-spec close_scratch_workspace(scratch()) -> ok.
close_scratch_workspace({Folder, OldRoot, OldTmpdir}) ->
    ok = beamtalk_workspace:set_root(OldRoot),
    true =
        case OldTmpdir of
            false -> os:unsetenv("TMPDIR");
            _ -> os:putenv("TMPDIR", OldTmpdir)
        end,
    _ = file:del_dir_r(Folder),
    ok.

-spec file(file:filename_all(), options()) -> result().
file(File, Options) ->
    case file:read_file(File) of
        {ok, Text} ->
            parsed(beamtalk_script:parse(Text), File, Options);
        {error, Reason} ->
            result(File, [failure(1, <<>>, <<"a file that can be read">>, list_to_binary(file:format_error(Reason)))])
    end.

%% @doc `File' is where the steps come from, and where their relative paths start.
-spec parsed([beamtalk_script:step()], file:filename_all(), options()) -> result().
parsed(Steps, File, Options) ->
    Locate = fun(Path) -> locate(Path, filename:dirname(File)) end,
    Engine = beamtalk_repl_engine:start(#{
        render => fun beamtalk_script_text:texts/1,
        confirm => fun(_Question) -> true end,
        locate => Locate,
        timeout => ?INPUT_TIME_LIMIT_MS
    }),
    Followers = [beamtalk_repl_transcript:follow() || maps:get(show_output, Options, false)],
    {Names, Places} = {beamtalk_namespace:hiding(), beamtalk_method_table:hiding()},
    try
        result(File, steps(Steps, Engine, Options#{locate => Locate}))
    after
        lists:foreach(fun beamtalk_repl_transcript:stop/1, Followers),
        beamtalk_repl_engine:stop(Engine),
        uncover_library(beamtalk_namespace:hiding() -- Names, beamtalk_method_table:hiding() -- Places)
    end.

%% Scripts share a node, and the next one means the library's classes and methods by these names.
uncover_library(Names, Places) ->
    _ = [
        beamtalk_class_registry:remove_method(Class, Side, Selector)
     || {Key, Selector} <- Places, {Class, Side} <- [beamtalk_class:from_key(Key)]
    ],
    {Classes, Aliases} = lists:partition(fun beamtalk_class:exists/1, Names),
    lists:foreach(fun beamtalk_class_registry:remove_alias/1, Aliases),
    Doomed = beamtalk_class:subclasses_first(beamtalk_class:with_descendants(Classes)),
    lists:foreach(fun beamtalk_class_change:unload/1, Doomed).

result(File, Verdicts) ->
    {Passed, Failures} = lists:partition(fun(Verdict) -> Verdict =:= ok end, Verdicts),
    #{file => File, passed => length(Passed), failures => Failures}.

locate(Path, ScriptFolder) ->
    Beside = filename:join(ScriptFolder, Path),
    case filelib:is_file(Beside) andalso filename:absname(Beside) =/= filename:absname(Path) of
        true -> Beside;
        false -> Path
    end.

steps([], _Engine, _Options) ->
    [];
steps([{load, Line, Path} | Steps], Engine, Options) ->
    case loaded(load(Path, Engine, Options), maps:get(warnings, Options, show)) of
        ok -> steps(Steps, Engine, Options);
        {got, Got} -> [failure(Line, <<"@load ", Path/binary>>, <<"the file loads">>, Got)]
    end;
steps([{load_error, Line, Path, Part} | Steps], Engine, Options) ->
    Verdict = verdict(Line, <<"@load-error ", Path/binary>>, <<"ERROR: ", Part/binary>>, load(Path, Engine, Options)),
    [Verdict | steps(Steps, Engine, Options)];
steps([{assertion, Line, Input, Expected} | Steps], Engine, Options) ->
    {Reply, Next} = beamtalk_script_commands:submit(Input, Engine),
    Verdict = verdict(Line, Input, Expected, Reply),
    [Verdict | steps(Steps, Next, Options)];
steps([{fault, Line, Text, Problem} | Steps], Engine, Options) ->
    [failure(Line, Text, <<"a well-formed script">>, Problem) | steps(Steps, Engine, Options)].

%% A directive is not a `:load', so `:reload' does not repeat it and it has no time limit.
load(Path, Engine, #{locate := Locate}) ->
    beamtalk_session:run(beamtalk_repl_engine:session(Engine), fun() ->
        _ = beamtalk_source_loader:load(Locate(Path)),
        [<<"the file loads">>]
    end).

loaded(#{result := {ok, _}, warnings := [_ | _] = Warnings}, error) ->
    {got, warnings(Warnings)};
loaded(#{result := {ok, _}, warnings := [_ | _] = Warnings}, show) ->
    io:put_chars(standard_error, [warnings(Warnings), "\n"]);
loaded(Reply, _Warnings) ->
    beamtalk_script_expectation:check(<<"_">>, Reply).

warnings(Warnings) ->
    iolist_to_binary(lists:join("\n", [beamtalk_diagnostic:render(Warning, full) || Warning <- Warnings])).

verdict(Line, Input, Expected, Reply) ->
    case beamtalk_script_expectation:check(Expected, Reply) of
        ok -> ok;
        {got, Got} -> failure(Line, Input, Expected, Got)
    end.

failure(Line, Input, Expected, Got) -> #{line => Line, input => Input, expected => Expected, got => Got}.
