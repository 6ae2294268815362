%% @doc The table of commands and their options, and the help that is made from it.
-module(beamtalk_cli_commands).

-export([all/0, help/1]).
-export_type([command/0, option/0]).

-type option() ::
    {Key :: atom(), Spellings :: [string()], Value :: flag | string(), Help :: string()}
    | {unsupported, Spellings :: [string()], Why :: string()}.
-type command() :: #{
    name := string(),
    usage := string(),
    operands := {Least :: non_neg_integer(), Most :: non_neg_integer() | infinity},
    summary := string(),
    details := string(),
    options := [option()],
    %% After this many operands, nothing is an option.
    verbatim_after => pos_integer(),
    run := fun(([string()], #{atom() => true | string()}) -> beamtalk_cli:status())
}.

-define(NO_BACKGROUND, "background workspaces are not supported; 'beamtalk repl --remsh NODE' joins a running node").
-define(QUIET, {quiet, ["-q", "--quiet"], flag, "Show only failures and the totals"}).
-define(NO_WARNINGS, {no_warnings, ["--no-warnings"], flag, "Hide warnings and hints"}).
-define(STRICT, {warnings_as_errors, ["--warnings-as-errors"], flag, "Fail on any warning or hint"}).
-define(PRIMITIVES, {primitives, ["--allow-primitives", "--stdlib-mode"], flag, "Allow @primitive in any file"}).

-spec all() -> [command()].
all() ->
    [
        #{
            name => "repl",
            usage => "",
            operands => {0, 0},
            summary => "Open a prompt",
            details => "Builds and loads the package around the current folder, if any, and starts its [application].",
            options => [
                {remsh, ["--remsh"], "NODE", "Open the prompt in a running node, by Erlang distribution"},
                {cookie, ["--cookie"], "COOKIE", "That node's cookie, if it is not the one in ~/.erlang.cookie"},
                {no_color, ["--no-color"], flag, "Use no colour, as when NO_COLOR is set"},
                {log_level, ["--log-level"], "LEVEL", "Set the logger's level, from debug to emergency"},
                {unsupported, ["--workspace", "-e", "--ephemeral", "--foreground", "--timeout"], ?NO_BACKGROUND},
                {unsupported, ["--persistent", "--port", "--bind", "--confirm-network", "--node"], ?NO_BACKGROUND}
            ],
            run => fun beamtalk_cli_run:repl/2
        },
        #{
            name => "eval",
            usage => "EXPR",
            operands => {1, 1},
            summary => "Evaluate an expression and print its value",
            details => "EXPR is anything that the prompt takes. The package around the current folder is loaded first.",
            options => [],
            run => fun beamtalk_cli_run:eval/2
        },
        #{
            name => "run",
            usage => "CLASS SELECTOR [ARGS...]",
            operands => {0, infinity},
            verbatim_after => 2,
            summary => "Build the package and send a message to one of its classes",
            details => "A unary selector takes no ARGS. A selector of one keyword gets them as a List of Strings.",
            options => [{unsupported, ["--connect"], ?NO_BACKGROUND}],
            run => fun beamtalk_cli_run:run/2
        },
        #{
            name => "test",
            usage => "[PATH]",
            operands => {0, 1},
            summary => "Run TestCase classes",
            details => "PATH is a file or folder, by default the package's test/. Its fixtures/ are compiled with it.",
            options => [
                {jobs, ["-j", "--jobs"], "N", "Run at most N classes at once; 0, the default, is one for each core"},
                ?QUIET,
                ?NO_WARNINGS,
                ?STRICT
            ],
            run => fun beamtalk_cli_test:test/2
        },
        #{
            name => "test-script",
            usage => "PATH...",
            operands => {1, infinity},
            summary => "Run .btscript files",
            details => "Each PATH is a script or a folder of scripts.",
            options => [?QUIET, ?NO_WARNINGS, ?STRICT, {show_output, ["--show-output"], flag, "Show their Transcript"}],
            run => fun beamtalk_cli_test:test_script/2
        },
        #{
            name => "new",
            usage => "NAME",
            operands => {1, 1},
            summary => "Make a package",
            details => "NAME has 1 to 64 of a-z, 0-9 and _, and starts with a letter.",
            options => [{app, ["--app"], flag, "Make an application, with a supervisor and a Main class"}],
            run => fun beamtalk_cli_new:new/2
        },
        #{
            name => "build",
            usage => "[PATH]",
            operands => {0, 1},
            summary => "Compile a package into an OTP application",
            details => "PATH is a package, by default the current one, or a file, which goes to build/ beside it.",
            options => [
                {force, ["--force"], flag, "Compile unchanged files too"},
                ?NO_WARNINGS,
                ?STRICT,
                ?PRIMITIVES,
                {unsupported, ["--escript", "--entry", "-o"], "escripts are not supported; make a release with rebar3"}
            ],
            run => fun beamtalk_cli_build:build/2
        },
        #{
            name => "check",
            usage => "[PATH]",
            operands => {0, 1},
            summary => "Report what a build would, and write nothing",
            details => "PATH is a package, a folder or a file.",
            options => [
                {json, ["--json"], flag, "Print the diagnostics on stdout, as a JSON array"},
                ?NO_WARNINGS,
                ?STRICT,
                ?PRIMITIVES
            ],
            run => fun beamtalk_cli_build:check/2
        },
        #{
            name => "emit",
            usage => "core|ir FILE",
            operands => {2, 2},
            summary => "Print a file's Core Erlang or its intermediate form",
            details => "A file in a package is compiled as part of it.",
            options => [?PRIMITIVES],
            run => fun beamtalk_cli_build:emit/2
        }
    ].

-spec help(command() | none) -> unicode:chardata().
help(none) ->
    [
        "Beamtalk: a live, Smalltalk-like language on the Erlang VM\n\n"
        "Usage: beamtalk COMMAND [OPTIONS]\n\nCommands:\n",
        columns([{Name, Summary} || #{name := Name, summary := Summary} <- all()]),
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
