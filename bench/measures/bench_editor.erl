%% @doc The language server in packages of 10 and 500 files, and the formatter against `check'.
%% `BENCH_EDITOR_FILES' and `BENCH_EDITOR_EDITS' make a shorter run.
-module(bench_editor).

-export([run/0]).

-define(ROUNDS, 41).
-define(EDITED, "src/Part5.bt").

-spec run() -> [bench_runner:figure()].
run() ->
    lists:foreach(fun load_support/1, [beamtalk_test_command, beamtalk_lsp_client]),
    Files = list_to_integer(os:getenv("BENCH_EDITOR_FILES", "500")),
    Edits = list_to_integer(os:getenv("BENCH_EDITOR_EDITS", "10000")),
    #{change := Small} = with_package(10, fun times/1),
    {Large, {Atoms, Resident}} = with_package(Files, fun(Root) -> {times(Root), growth(Root, Edits)} end),
    #{change := Change, start := Start, check := Check} = Large,
    In = [", in ", integer_to_list(Files), " files"],
    Over = [" over ", integer_to_list(Edits), " edits"],
    [
        figure(["a change to its diagnostics", In], Change, "ms", 50),
        figure("the same against 10 files", Change / Small, "times", 1.5)
        | [
            figure([atom_to_list(Query), In], map_get(Query, Large), "ms", 20)
         || Query <- [completion, hover, definition]
        ]
    ] ++
        [
            figure("start to the first diagnostics, against check", Start / Check, "times", 1),
            figure(["new atoms", Over], Atoms, "", 0),
            figure(["resident memory", Over], Resident, "times", 1.05),
            figure("fmt --check on the library, against check", formatter(), "times", 1)
        ].

figure(Name, Value, Unit, Target) -> #{name => Name, value => Value, unit => Unit, target => Target}.

load_support(Module) ->
    {ok, Module, Beam} = compile:file(filename:join("apps/beamtalk/test/support", Module), [binary]),
    {module, Module} = code:load_binary(Module, atom_to_list(Module), Beam).

with_package(Count, Use) ->
    beamtalk_build_files:with_temporary(fun(Root) ->
        Parts = [{lists:concat(["src/Part", N, ".bt"]), part(N, "total")} || N <- lists:seq(1, Count)],
        beamtalk_test_command:write(
            Root, [{"beamtalk.toml", "[package]\nname = \"parts\"\nversion = \"1.0.0\"\n"} | Parts]
        ),
        Use(Root)
    end).

part(N, Last) ->
    Method = "  step~b: items =>\n    total := items inject: self.weight into: [:sum :each | sum + each]\n"
        "    other := Part~b new\n    other label size + total\n",
    [
        io_lib:format(
            "/// A part.\nValue subclass: Part~b\n  field: weight :: Integer = 1\n  label => \"part {self.weight}\"\n",
            [N]
        ),
        [io_lib:format(Method, [Step, (N + Step) rem 10 + 1]) || Step <- lists:seq(1, 10)],
        ["  last: total => ", Last, "\n"]
    ].

times(Root) ->
    Began = erlang:monotonic_time(microsecond),
    Editor = beamtalk_lsp_client:start(Root, true, #{}),
    _ = beamtalk_lsp_client:open(Editor, ?EDITED, part(5, "total")),
    Start = (erlang:monotonic_time(microsecond) - Began) / 1000,
    Ask =
        fun(Method, Place) ->
            median(fun(_) -> {ok, _} = beamtalk_lsp_client:ask(Editor, Method, ?EDITED, Place) end)
        end,
    Times = #{
        start => Start,
        change => median(
            fun(N) -> beamtalk_lsp_client:change(Editor, ?EDITED, part(5, ["total + ", integer_to_list(N)])) end
        ),
        completion => Ask(completion, "other ¦label"),
        hover => Ask(hover, "other ¦label"),
        definition => Ask(definition, "other ¦label")
    },
    beamtalk_lsp_client:stop(Editor),
    Times#{check => milliseconds(fun() -> {0, _, _} = beamtalk_test_command:run(["check"], Root) end)}.

%% In this VM, to count its atoms. Every edit has new names, and the first tenth is for warming up.
growth(Root, Edits) ->
    Path = beamtalk_build_files:text(filename:join(Root, ?EDITED)),
    Client = maps:from_keys([snippets, document_changes, nested_symbols, markdown], true),
    Edit = fun(N, Before) ->
        Name = integer_to_list(N),
        Text = iolist_to_binary(part(5, ["New", Name, " new", Name, ": (Erlang new", Name, " f)"])),
        After = beamtalk_lsp_documents:change(Path, Text, N, Before),
        {ok, _} = beamtalk_editor_index:ask(
            beamtalk_lsp_documents:index(Path, After), Client, <<"beamtalk/diagnostics">>, Path, <<"{}">>
        ),
        After
    end,
    Opened = beamtalk_lsp_documents:open(beamtalk_file_uri:of_path(Path), <<>>, 0, beamtalk_lsp_documents:new(".")),
    Warm = lists:foldl(Edit, Opened, lists:seq(1, Edits div 10)),
    Resident = resident(),
    Atoms = erlang:system_info(atom_count),
    Last = lists:foldl(Edit, Warm, lists:seq(Edits + 1, 2 * Edits)),
    Growth = {erlang:system_info(atom_count) - Atoms, resident() / Resident},
    [_ | _] = beamtalk_lsp_documents:indexes(Last),
    Growth.

resident() ->
    erlang:garbage_collect(),
    list_to_integer(string:trim(os:cmd("ps -o rss= -p " ++ os:getpid()))).

formatter() ->
    Time = fun(Arguments) -> milliseconds(fun() -> beamtalk_test_command:run(Arguments ++ ["stdlib"], ".") end) end,
    Time(["fmt", "--check"]) / Time(["check", "--allow-primitives"]).

median(Work) ->
    lists:nth(?ROUNDS div 2 + 1, lists:sort([milliseconds(fun() -> Work(N) end) || N <- lists:seq(1, ?ROUNDS)])).

milliseconds(Work) -> element(1, timer:tc(Work)) / 1000.
