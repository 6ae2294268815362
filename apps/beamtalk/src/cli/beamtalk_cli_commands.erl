%% @doc The table of commands, and the help that is made from it.
-module(beamtalk_cli_commands).

-export([names/0, find/1, help/1]).

%% Each module is a `beamtalk_cli_command'. The help has them in this order.
table() ->
    [
        {"repl", beamtalk_cli_repl},
        {"eval", beamtalk_cli_eval},
        {"run", beamtalk_cli_run},
        {"script", beamtalk_cli_script},
        {"test", beamtalk_cli_test},
        {"test-script", beamtalk_cli_test_script},
        {"new", beamtalk_cli_new},
        {"build", beamtalk_cli_build},
        {"check", beamtalk_cli_check},
        {"type-coverage", beamtalk_cli_type_coverage},
        {"lint", beamtalk_cli_lint},
        {"fmt", beamtalk_cli_fmt},
        {"fmt-check", beamtalk_cli_fmt_check},
        {"lsp", beamtalk_cli_lsp},
        {"dap", beamtalk_cli_dap},
        {"doc", beamtalk_cli_doc},
        {"emit", beamtalk_cli_emit}
    ].

-spec names() -> [string()].
names() -> [Name || {Name, _Module} <- table()].

%% @doc The description, with the command's `name' and `module'.
-spec find(string()) -> {ok, beamtalk_cli_command:description()} | error.
find(Name) ->
    case lists:keyfind(Name, 1, table()) of
        {Name, Module} -> {ok, (Module:describe())#{name => Name, module => Module}};
        false -> error
    end.

-spec help(beamtalk_cli_command:description() | none) -> unicode:chardata().
help(none) ->
    [
        "Beamtalk: a live, Smalltalk-like language on the Erlang VM\n\n"
        "Usage: beamtalk COMMAND [OPTIONS]\n       beamtalk FILE.bt [ARGS...]\n\nCommands:\n",
        columns([{Name, map_get(summary, Module:describe())} || {Name, Module} <- table()]),
        "\nOptions:\n",
        columns([{"-h, --help", "Show this help, or after a command its own"}, {"-V, --version", "Show the version"}]),
        "\nThe exit status is 0 for success, 1 for a failure in your program and 2 for wrong usage.\n"
    ];
help(#{name := Name, usage := Usage, summary := Summary, details := Details, options := Options}) ->
    Rows = [
        {[lists:join(", ", Spellings) | [[" ", Value] || Value =/= flag]], Help}
     || {_Key, Spellings, Value, Help} <- Options
    ],
    [
        [Summary, "\n\n", string:trim(["Usage: beamtalk ", Name, " [OPTIONS] ", Usage]), "\n\n", Details, "\n"],
        "\nOptions:\n",
        columns(Rows ++ [{"-h, --help", "Show this help"}])
    ].

columns(Rows) ->
    Width = lists:max([string:length(Left) || {Left, _} <- Rows]),
    [["  ", string:pad(Left, Width), "  ", Right, "\n"] || {Left, Right} <- Rows].
